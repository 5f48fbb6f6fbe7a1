"""The reasons behind a sentence learner's verdicts. Each learner has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from typing import Generic, NamedTuple, Self, TypeVar

from streamlearn.analysis.report.classes import Class, Line
from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.prefixes import beginning
from streamlearn.grammar.table import Phrase, RuleTable, padded, unmarked
from streamlearn.learners.sentences import telling
from streamlearn.learners.sentences.changes import Reason
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.kind import Folding
from streamlearn.learners.sentences.places import read
from streamlearn.learners.sentences.repairs import Fault, rejection
from streamlearn.wording import Facts

EFFORT = 2000  # steps for a check that may be given up, times the square of the sentence's length
EXAMPLES = 5

L = TypeVar("L", bound=Folding)


class Classes(NamedTuple):
    """For the report."""

    listed: list[Class]
    total: int
    unit: str
    growth: dict[int, int]  # by n, the size of the largest class


class Explainer(ABC, Generic[L]):
    """`learner` is the hypothesis's own, or one that it wraps."""

    only_grows = True  # whether each version accepts all that the last did, if none is withdrawn
    draws_unseen = True  # whether the report draws sentences that were never fed

    def __init__(self, hypothesis: SentenceHypothesis, learner: L) -> None:
        self.hypothesis, self.learner, self.separator = hypothesis, learner, hypothesis.separator
        self.numbers: Sequence[int] | None = None  # of a wrapped learner's sentences, among all

    @cached_property
    @abstractmethod
    def table(self) -> RuleTable: ...

    @abstractmethod
    def evidence(self, sentence: Phrase, accepted: bool) -> Facts: ...

    @abstractmethod
    def alike(self, one: Phrase, other: Phrase) -> Facts: ...

    @abstractmethod
    def tell_accepted(self, facts: Facts, full: bool) -> Iterable[str]: ...

    @abstractmethod
    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]: ...

    def tell_rejected(self, facts: Facts, full: bool) -> Iterable[str]:
        return telling.rejected(
            facts, self.separator, telling.expected(facts, self.separator, full)
        )

    @abstractmethod
    def classes(self) -> Classes: ...

    def templates(self) -> list[Facts]:
        """For the report: those in force, with the lines that each takes."""
        return []

    @abstractmethod
    def joining(self, apart: Self, most: int | None) -> Facts:
        """Its classes that are made of several of another version's."""

    def successors(self, own: Grammar, new: Self, theirs: Grammar) -> dict[int, int]:
        """Nonterminals that live on in another version, as far as their classes tell."""
        return {}

    @cached_property
    def marks(self) -> tuple[int, int]:
        """How many stand before and after each sentence of the `table`."""
        return self.learner.k, self.learner.l

    @cached_property
    def arrivals(self) -> list[int]:
        """The n of each of the learner's sentences: where it first came in the stream."""
        places, size = self.hypothesis.rebuilt.places, self.hypothesis.learner.distinct
        with self.hypothesis.state.journal() as journal:
            kept = [*chain(*read(journal.arrival_runs, places.spans(0, size)))]
        return kept if self.numbers is None else [kept[number] for number in self.numbers]

    def inputs(self) -> Iterator[tuple[Phrase, int]]:
        """Each sentence in the journal with its n, whatever has become of it."""
        with self.hypothesis.state.journal() as journal:
            sentences = chain.from_iterable(run for _, run in journal.items())
            arrivals = chain.from_iterable(run for _, run in journal.arrival_runs(0))
            yield from zip(sentences, arrivals, strict=False)  # more may come meanwhile

    def sentences(self) -> Iterable[Phrase]:
        """Those that the hypothesis is made from."""
        return map(self.learner.sentence, range(self.learner.folded))

    def padded(self, sentence: Phrase) -> Phrase:
        return padded(sentence, self.learner.k, self.learner.l)

    def text(self, phrase: Iterable[str]) -> str:
        return self.separator.join(unmarked(phrase))

    def cite(self, number: int) -> Facts:
        return {"n": self.arrivals[number], "sentence": self.text(self.learner.sentence(number))}

    def line(self, number: int, before: Phrase, phrase: Phrase, after: Phrase) -> Line:
        return f"#{self.arrivals[number]}", self.text(before), self.text(phrase), self.text(after)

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

    def why(self, sentence: Phrase, reason: str | None) -> Facts:
        facts = self.evidence(sentence, not reason)
        if not reason:
            return facts
        if reason == Reason.UNDECIDED:
            return facts | {"place": None}
        fault = self.fault(sentence)
        return facts | rejection(sentence, fault, self.known, self._accepted, self.text)

    def _accepted(self, sentences: Sequence[Phrase]) -> list[Phrase]:
        return list(compress(sentences, self.quick_verdicts(sentences)))

    @cached_property
    def known(self) -> list[str]:
        return list(unmarked(self.table.tokens))

    def fault(self, sentence: Phrase) -> Fault:
        if unknown := set(sentence).difference(self.known):
            return Fault(min(map(sentence.index, unknown)), [], unknown)
        return self.stop(sentence)

    def stop(self, sentence: Phrase) -> Fault:
        """Where it ceases to be the beginning of a sentence."""
        if found := beginning(self.table, padded(sentence, *self.marks)):
            place = min(max(found.length - self.marks[0], 0), len(sentence))
            return Fault(place, found.following, set())
        return Fault(None, [], set())
