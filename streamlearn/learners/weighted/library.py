"""`streamlearn.WeightedLearner`: the weighted learner, for use as a library."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.grammar.table import Phrase
from streamlearn.learners.registry import kind_of
from streamlearn.learners.weighted import versions
from streamlearn.learners.weighted.estimate import Estimate
from streamlearn.learners.weighted.hypothesis import WeightedHypothesis
from streamlearn.learners.weighted.kind import WeightedKind
from streamlearn.learners.weighted.language import Reason
from streamlearn.learners.weighted.learner import Change, Marks
from streamlearn.library import Inputs, PublicLearner, checked_settings
from streamlearn.store.state import State

Sentence = str | Sequence[str]


class WeightedLearner(PublicLearner):
    """A small weighted grammar. A sentence is a string, or a sequence of tokens.

    `settings` are those of the command that say how a string is read, such as `tokens`.

    >>> learner = WeightedLearner(tokens="chars")
    >>> _ = learner.fit("a" * n + "b" * n for n in range(1, 8) for _ in range(2 ** (8 - n)))
    >>> learner.accepts("a" * 20 + "b" * 20), learner.accepts("aab")
    (True, False)
    """

    opens = ("weighted",)

    def __init__(self, **settings: Any) -> None:
        chosen = kind_of(checked_settings({**settings, "weighted": True}))
        if not isinstance(chosen, WeightedKind):
            raise StreamlearnError(f"the {chosen.settings.learner} learner has a class of its own")
        self._kind = kind = chosen
        self.settings = kind.settings
        self._core, self._inputs = kind.new_core(), Inputs(kind.notation(), kind.settings)
        self._last: WeightedHypothesis | None = None

    @property
    def version(self) -> int:
        return self._core.version

    def learn(self, sentence: Sentence) -> Change | None:
        """The new version, if the sentence failed or brought on a review."""
        return self._core.learn(self._inputs.one(sentence))

    def learn_many(self, sentences: Iterable[Sentence]) -> list[Change]:
        return list(filter(None, map(self._core.learn, self._many(sentences))))

    def fit(self, sentences: Iterable[Sentence] = ()) -> Change | None:
        """Take these too, and search afresh on all there are, as `learn --batch` does."""
        for sentence in self._many(sentences):
            self._core.add(sentence)
        return self._core.fit() if self._core.counts else None

    def forget(self, sentence: Sentence) -> None:
        """Withdraw a sentence that was fed, with all its repeats."""
        if (item := self._inputs.one(sentence)) not in self._core.counts:
            raise InputError(f"{sentence!r:.60} is not among the sentences that were fed")
        self._core.forget([item])

    def accepts(self, sentence: Sentence) -> bool:
        return self.log_probability(sentence) is not None

    def log_probability(self, sentence: Sentence) -> float | None:
        """The natural logarithm, for its likeliest parse. None if it is rejected."""
        found = self._core.language.check(self._inputs.one(sentence))
        return None if isinstance(found, Reason) else found

    def parse(self, sentence: Sentence) -> ParseTree | None:
        """Its likeliest parse. None if it is rejected."""
        return self._hypothesis().parse_tree(self._inputs.one(sentence))

    def slips(self) -> list[Phrase]:
        """The sentences that the last review set aside."""
        return [sentence for sentence, _ in self._core.language.estimate.slips]

    def grammar(self) -> Grammar:
        """With a count for each rule. It prints as `show` does."""
        view = self._hypothesis()
        return replace(view.grammar(), separator=view.separator, page="\n".join(view.show()))

    def export(self, form: str) -> str:
        """In a format of the command, such as "pcfg" or "lark"."""
        return "\n".join(self._hypothesis().export(form)) + "\n"

    def _hypothesis(self) -> WeightedHypothesis:
        if not self._last or self._last.version != self.version:
            language = self._core.language
            self._last = WeightedHypothesis(self._kind.settings, None, self.version, language)
        return self._last

    def _many(self, sentences: Iterable[Sentence]) -> list[Phrase]:
        if not all(items := self._inputs.to_learn(sentences)):
            raise InputError("a sentence needs at least one token")
        return items

    def to_data(self) -> Any:
        core, language = self._core, self._core.language
        return {
            "settings": self.settings.language()
            | {"plain": self.settings.plain, "max_work": self.settings.max_work},
            "counts": list(core.counts.items()),
            "version": (core.version, core.count),
            "review": (language.estimate, language.pending, core.marks),
        }

    @classmethod
    def from_data(cls, data: Any, **functions: Any) -> Self:
        learner = cls(**data["settings"])
        core, (estimate, pending, marks) = learner._core, data["review"]
        for sentence, count in data["counts"]:
            core.add(sentence, count)
        core.resume(Estimate(*estimate), pending, Marks(*marks))
        core.version, core.count = data["version"]
        return learner

    @classmethod
    def from_state(cls, state: State, version: int, **functions: Any) -> Self:
        learner = cls(**state.settings.language())
        with state.journal() as journal:
            versions.restore(learner._core, journal, version)
        return learner
