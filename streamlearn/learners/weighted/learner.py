"""The weighted learner's loop: check each sentence, accept a failure as itself, review at times.

A review is due when the distinct sentences, or all the sentences, have grown by a quarter. Every
few reviews one is *deep*: it searches longer and may change the word classes. The schedule depends
on counts alone, and a review on the last estimate and the sample alone. So the same stream gives
the same versions, however it is cut into batches or runs.

Invariant: the language accepts every sentence of `counts`, except between `add` and `fit`.
"""

from collections.abc import Collection, Iterable
from itertools import islice
from sys import intern
from typing import NamedTuple

from streamlearn.errors import InputError
from streamlearn.grammar.parser import MOST_STEPS
from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.estimate import MANY_RULES, Estimate
from streamlearn.learners.weighted.language import Language, Reason
from streamlearn.learners.weighted.sample import LONGEST, TINY, Sample, foreign

FEWEST_REPEATS = 32  # that bring on a review with no new sentence
# The first review at or past each of these sizes is deep. One comes just before the sample has
# 1,000 lines, as from there on versions are to be steady.
DEEP_AT = [20, 50, 128, 320, *(800 * 5**step // 2**step for step in range(20))]


class Marks(NamedTuple):
    """How large the sample was at the last review."""

    sentences: int = 0
    distinct: int = 0
    weight: int = 0


class Change(NamedTuple):
    """A new version."""

    version: int
    n: int  # the place of `sentence` in the stream, from 1
    sentence: Phrase
    reason: Reason
    unknown: Phrase  # the sentence's unknown tokens, each once
    reviewed: bool  # if not, the version is the last one and this sentence


def footprint(sentence: Phrase) -> int:
    """The bytes that a distinct sentence may take, with its share of a review."""
    return 600 + 40 * len(sentence) + sum(map(len, sentence))


class WeightedCore:
    def __init__(self, separator: str = " ", most_steps: int = 0) -> None:
        self._separator, self._most_steps = separator, most_steps or MOST_STEPS
        self.counts: dict[Phrase, int] = {}  # in order of arrival
        self.version = self.count = 0
        self.resume(Estimate(), (), Marks())

    def resume(self, estimate: Estimate, pending: Iterable[Phrase], marks: Marks) -> None:
        self.language = Language(estimate, pending, self._separator, self._most_steps)
        self.marks = marks
        # Reviews of free text are dear and mend little, so they wait until the sample has doubled.
        share = 4 if len(estimate.rules) <= MANY_RULES else 1
        self._due_distinct = marks.distinct + max(1, marks.distinct // share)
        self._due = marks.sentences + max(FEWEST_REPEATS, marks.sentences // share)

    def add(self, sentence: Phrase, times: int = 1) -> None:
        """Take a sentence with no check."""
        if sentence in self.counts:
            self.counts[sentence] += times
        elif sentence:
            self.counts[tuple(map(intern, sentence))] = times
        else:
            raise InputError("a sentence needs at least one token")
        self.count += times

    def learn(self, sentence: Phrase) -> Change | None:
        found = 0.0 if sentence in self.counts else self.language.check(sentence)
        failure = found if isinstance(found, Reason) else None
        self.add(sentence)
        due = self.count >= self._due or len(self.counts) >= self._due_distinct
        if not failure and not due:
            return None
        unknown = tuple(
            [word for word in dict.fromkeys(sentence) if word not in self.language.words]
        )
        if due:
            self._review(afresh=False)
        else:
            self.language.add(sentence)
        self.version += 1
        return Change(self.version, self.count, sentence, failure or Reason.REVIEW, unknown, due)

    def fit(self) -> Change:
        """Search afresh. The result depends on the counts alone, and not on their order."""
        self._review(afresh=True)
        self.version += 1
        return Change(self.version, self.count, next(reversed(self.counts)), Reason.BATCH, (), True)

    def forget(self, sentences: Collection[Phrase]) -> bool:
        """Make one version that owes nothing to these sentences. Returns whether by a review."""
        gone = set(sentences)
        reviewed = not gone.isdisjoint(islice(self.counts, self.marks.distinct))
        for sentence in gone:
            del self.counts[sentence]
        if reviewed:
            self._review(afresh=True)
        else:
            pending = [sentence for sentence in self.language.pending if sentence not in gone]
            self.resume(self.language.estimate, pending, self.marks)
        self.version += 1
        return reviewed

    def _review(self, afresh: bool) -> None:
        from streamlearn.learners.weighted.fitting import Fitter

        left_out = [sentence for sentence in self.counts if len(sentence) > LONGEST]
        left_out = sorted({*left_out, *foreign(self.counts)})
        evidence = self.counts.copy()
        for sentence in left_out:
            del evidence[sentence]
        marks, last, sample = self.marks, self.language.estimate, Sample(evidence)
        distinct = len(self.counts)
        sizes = (marks.distinct, distinct), (marks.weight, sample.total)
        deep = any(old < size <= new for size in DEEP_AT for old, new in sizes)
        if not sample.sentences:
            estimate = Estimate()
        elif afresh or last.lines < TINY:
            estimate = Fitter(sample).afresh()
        else:
            estimate = Fitter(sample).review(last, deep)
        marks = Marks(self.count, distinct, sample.total)
        self.resume(estimate, (), marks)
        if refused := [one for one in left_out if isinstance(self.language.check(one), Reason)]:
            slips = [(one, self.counts[one]) for one in refused if len(one) <= LONGEST]
            long = [one for one in refused if len(one) > LONGEST]
            self.resume(estimate._replace(slips=[*estimate.slips, *slips], long=long), (), marks)
