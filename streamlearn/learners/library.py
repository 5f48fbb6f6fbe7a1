"""`streamlearn.Learner`: the learners of the paper's loop behind one name, for use as a library."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any, Self, cast

from streamlearn.errors import StreamlearnError
from streamlearn.learners.cautious.learner import CautiousLearner
from streamlearn.learners.registry import kind_of
from streamlearn.learners.sentences.changes import Change, Lesson, Reason
from streamlearn.learners.sentences.intake import Intake
from streamlearn.learners.sentences.kind import Folding, SentenceKind
from streamlearn.learners.sentences.places import Places
from streamlearn.learners.sentences.versions import Rebuilt, rebuild
from streamlearn.learners.substitution.learner import SubstitutionLearner
from streamlearn.library import Inputs, PublicLearner, checked_settings, several
from streamlearn.store.memory import learner_room, memory_limit

if TYPE_CHECKING:
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.grammar.parse_tree import ParseTree
    from streamlearn.learners.base import Hypothesis
    from streamlearn.learners.cautious.word_classes import WordClasses
    from streamlearn.learners.substitution.engine.native import GraphView
    from streamlearn.store.state import State

Sentence = str | Sequence[str]


class Learner(PublicLearner):
    """Algorithm 2. A sentence is a string, or a sequence of tokens.

    `settings` are those of the command, such as `tokens`, `lowercase`, `mask` and `open_classes`.

    >>> learner = Learner(tokens="chars")
    >>> [learner.learn(sentence).version for sentence in ("c", "acb")]
    [1, 2]
    >>> learner.learn("aacbb") is None, learner.accepts("aacb")
    (True, False)

    The long calls release the GIL. Calls from several threads take turns.
    """

    opens = ("substitution", "cautious", "templates")

    def __init__(
        self, k: int = 0, l: int = 0, *, caution: int = 0, work_limit: int = 0, **settings: Any
    ) -> None:
        given = {"k": k, "l": l, "caution": caution, "max_work": work_limit, **settings}
        kind = kind_of(checked_settings(given))
        if kind.settings.learner not in self.opens:
            raise StreamlearnError(f"the {kind.settings.learner} learner has a class of its own")
        self._kind, self.settings = cast(SentenceKind[Any], kind), kind.settings
        self.k, self.l, self.caution = k, l, caution
        self._core: Folding = self._kind.new_learner()
        self._inputs = Inputs(kind.notation(), kind.settings)
        self._last: Hypothesis | None = None

    @property
    def version(self) -> int:
        """How many times the hypothesis has changed. Version 0 is the empty language."""
        return self._core.version

    @property
    def count(self) -> int:
        """How many sentences have been taken, with repeats."""
        return self._core.count

    @property
    def distinct(self) -> int:
        return self._core.distinct

    @property
    def pending(self) -> int:
        """How many distinct sentences were accepted since the last change, and are not yet used."""
        return self._core.distinct - self._core.folded

    @property
    def memory(self) -> int:
        """The bytes held."""
        return self._core.memory

    @property
    def graph(self) -> GraphView:
        """The substitution graph. The cautious learner's stays empty."""
        inner = self._inner()
        return (inner if isinstance(inner, SubstitutionLearner) else SubstitutionLearner()).graph

    def word_classes(self) -> WordClasses:
        if not isinstance(inner := self._inner(), CautiousLearner):
            raise StreamlearnError("only the cautious learner has word classes")
        return inner.word_classes()

    def learn(self, sentence: Sentence) -> Change | None:
        """Take one sentence. Returns the change that it caused, or None if it was accepted."""
        return next(iter(self.learn_many([sentence]).changes), None)

    def learn_many(self, sentences: Iterable[Sentence], room: int | None = None) -> Lesson:
        """Take sentences in order. Stop at a new one that would not fit `room` once folded."""
        return self._take(self._core.learn_many, several(sentences), room)

    def add(self, sentences: Iterable[Sentence], room: int | None = None) -> Lesson:
        """Like `learn_many`, but take each sentence as accepted, with no check."""
        return self._take(self._core.add, several(sentences), room)

    def fold(self) -> Change:
        """Algorithm 1: make the grammar of all sentences so far the next version."""
        return self._core.fold()

    def accepts(self, sentence: Sentence) -> bool:
        return self.check_many([sentence])[0] is None

    def check_many(self, sentences: Iterable[Sentence]) -> list[Reason | None]:
        """For each sentence, why it is not accepted, or None if it is. Nothing is learned."""
        if self._goes_unchecked(given := several(sentences)):
            with suppress(TypeError):
                reasons = self._core.check_many(given)
                if any(reasons):  # a token that is no string is unknown
                    self._inputs.many(compress(given, reasons))
                return reasons
        return self._core.check_many(self._inputs.many(given))

    def parse(self, sentence: Sentence) -> ParseTree | None:
        """Its tree under `grammar()`. None if it is rejected."""
        item = self._inputs.one(sentence)
        return self._hypothesis().parse_tree(item) if self.accepts(item) else None

    def grammar(self, *, raw: bool = False) -> Grammar:
        """The hypothesis in few rules, with exactly its language; with `raw`, in its own rules."""
        view = self._hypothesis()
        return replace(view.grammar(raw), title=view.title, separator=view.separator)

    def export(self, form: str) -> str:
        """In a format of the command: "nltk", "lark", "gbnf" or "dot"."""
        return "".join([line + "\n" for line in self._hypothesis().export(form)])

    def _take(self, take: Callable[..., Lesson], given: list[Any], room: int | None) -> Lesson:
        if self._goes_unchecked(given):
            with suppress(TypeError):  # then nothing was taken
                return take(given, room)
        return take(self._inputs.to_learn(given), room)

    def _goes_unchecked(self, given: list[Any]) -> bool:
        """Looking at the type of each token would take as long as a compiled engine does."""
        return self._core is self._inner() and set(map(type, given)) <= {list, tuple}

    def _inner(self) -> object:
        return getattr(self._core, "inner", self._core)

    def _hypothesis(self) -> Hypothesis:
        if not self._last or self._last.version != self.version:
            self._last = self._kind.view(self._kind, None, Rebuilt(self._core, [], Places()))
        return self._last

    def to_data(self) -> Any:
        """A version follows from its sentences, so those are all there is to keep."""
        core, settings = self._core, self.settings
        return {
            "settings": {**settings.language(), "plain": settings.plain},
            "work_limit": settings.max_work,
            "sentences": list(map(core.sentence, range(core.distinct))),
            "counts": (core.folded, core.version, core.count),
        }

    @classmethod
    def from_data(cls, data: Any, **functions: Any) -> Self:
        learner = cls(**data["settings"], work_limit=data["work_limit"], **functions)
        core, (folded, version, count) = learner._core, data["counts"]
        if folded:
            core.add(data["sentences"][:folded])
            core.fold()
        core.add(data["sentences"][folded:])
        core.version, core.count = version, count
        return learner

    @classmethod
    def from_state(cls, state: State, version: int, **functions: Any) -> Self:
        learner = cls(**state.settings.language(), **functions)
        room = learner_room(memory_limit(learner.settings))
        rebuilt = rebuild(learner._kind, state, version, room)
        learner._core = rebuilt.learner
        with state.journal() as journal:
            if (head := journal.head()).version == version:
                Intake(rebuilt.learner, rebuilt.places, room).resume(journal, rebuilt.withdrawn)
                rebuilt.learner.count = head.sentences
        return learner
