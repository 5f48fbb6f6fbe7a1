"""One version of a sentence learner, with what it takes to speak of it to a person."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from streamlearn.analysis.sample import Link, Sample
from streamlearn.grammar.table import Phrase, padded, unmarked
from streamlearn.store.state import State
from streamlearn.store.versions import rebuild
from streamlearn.text.tokens import separator

Facts = dict[str, Any]  # a JSON object; docs/explaining.md gives the fields

EFFORT = 2000  # steps for a check that may be given up, times the square of the sentence's length


class Subject:
    def __init__(self, state: State, version: int | None = None) -> None:
        self.state, self.version = state, state.chosen_version(version)
        self.learner, self.withdrawn, _ = rebuild(state, self.version)
        self.separator = separator(state.settings)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.learner)

    @cached_property
    def arrivals(self) -> list[int]:
        """The n of each of the learner's sentences: where it first came in the stream."""
        gone = set(self.withdrawn)
        with self.state.journal() as journal:
            arrivals = journal.arrivals(journal.head().items)
        return [n for number, n in enumerate(arrivals) if number not in gone]

    @cached_property
    def fed(self) -> dict[Phrase, int]:
        """The n of each sentence ever fed: also of the pending, the later and the withdrawn."""
        with self.state.journal() as journal:
            count = journal.head().items
            sentences = (sentence for _, run in journal.items(0, count) for sentence in run)
            return dict(zip(sentences, journal.arrivals(count), strict=True))

    def sentences(self) -> Iterable[Phrase]:
        """Those that the hypothesis is made from."""
        return map(self.learner.sentence, range(self.learner.folded))

    def padded(self, sentence: Phrase) -> Phrase:
        return padded(sentence, self.learner.k, self.learner.l)

    def text(self, phrase: Iterable[str]) -> str:
        return self.separator.join(unmarked(phrase))

    def cite(self, number: int) -> Facts:
        return {"n": self.arrivals[number], "sentence": self.text(self.learner.sentence(number))}

    def link(self, link: Link) -> Facts:
        return {
            "from": self.text(link.left),
            "to": self.text(link.right),
            "before": self.text(link.before),
            "after": self.text(link.after),
            "inputs": list(map(self.cite, link.numbers)),
        }

    def chain(self, one: Phrase, other: Phrase) -> list[Facts]:
        return list(map(self.link, self.sample.chain(one, other)))

    def quick_verdicts(self, sentences: Sequence[Phrase]) -> list[bool | None]:
        """Whether each is accepted; None where that would take long to tell."""
        learner, limit = self.learner, self.learner.work_limit
        longest = min(max(map(len, sentences), default=0) + learner.k + learner.l, 30)
        learner.work_limit = min(limit, EFFORT * longest**2)
        try:
            reasons = learner.check_many(sentences)
        finally:
            learner.work_limit = limit
        return [None if reason == "undecided" else not reason for reason in reasons]
