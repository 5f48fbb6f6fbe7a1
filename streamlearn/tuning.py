"""Choosing a learner's settings from positive sentences alone.

Each candidate is given nine tenths of the sentences. It should accept the other tenth, and refuse
near misses of those. A small sample has several tenths held out in turn. Candidates are judged a
few sentences at a time, and dropped once they are plainly worse than the best so far: the worst
ones are the slowest to check. Nothing depends on the clock, so the same input gives the same table.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from streamlearn.analysis.near_misses import near_misses
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis, Trainable
from streamlearn.learners.registry import kind_of
from streamlearn.settings import MiB, Settings

PARTS = 10
HELD_OUT = 2000  # sentences to judge by, if there are that many
STRIDE = 10
FEWEST = 100  # sentences before a candidate can be dropped as worse
TIE = 0.3  # points of error: a few sentences, which another split could turn the other way
MOST_TOKENS = 600_000  # a larger input is sampled
# A graph's rules grow as its size times the length of its sentences. This bounds that product.
MOST_GRAPH, LONG = 8000 * MiB, 80
WORK_LIMIT = 2_000_000
MOST_SPANS = 500_000  # of held-out sentences for one candidate that parses, as long ones are slow


class Candidate(NamedTuple):
    k: int = 0
    l: int = 0
    caution: int = 0


# Of two that are tied the earlier wins: the paper's learner, with its guarantee, is first.
CANDIDATES = (
    *(Candidate(k, l) for k, l in [(0, 0), (1, 0), (0, 1), (1, 1), (2, 2)]),
    *(Candidate(caution=caution) for caution in (3, 4, 2, 5, 1)),
)


@dataclass
class Tally:
    accepted: int = 0
    tried: int = 0

    def check(self, hypothesis: Hypothesis, sentences: Sequence[Phrase]) -> None:
        self.accepted += sum(not verdict.reason for verdict in hypothesis.check(sentences))
        self.tried += len(sentences)

    @property
    def percent(self) -> float | None:
        return 100 * self.accepted / self.tried if self.tried else None


class Trial(NamedTuple):
    candidate: Candidate
    good: Tally
    near_misses: Tally
    bad: Tally
    cut_to: int | None = None  # how many sentences it learned, if all would have taken too long

    @property
    def error(self) -> float:
        """Percent of good refused, plus the mean of near misses and bad examples accepted."""
        wrong = [tally.percent or 0 for tally in (self.near_misses, self.bad) if tally.tried]
        return round(100 - (self.good.percent or 0) + sum(wrong) / max(len(wrong), 1), 6)

    def trails(self, error: float) -> bool:
        """Whether it is worse than that by over three standard errors, and by five mistakes."""
        tried = self.good.tried
        return bool(self.error - error > 300 * (self.error / 100 / tried) ** 0.5 + 500 / tried)


class Split(NamedTuple):
    train: list[Phrase]
    good: list[Phrase]
    near_misses: list[Phrase]


class Experiment:
    """The sentences, cut up for trials. Without `spoil`, only the `bad` examples count against."""

    def __init__(self, sentences: Iterable[Phrase], bad: Iterable[Phrase], spoil: bool) -> None:
        bad = set(bad)
        distinct, self.one_in, both = _thinned(sentences, bad)
        rng = Random(0)
        shuffled = rng.sample(sorted(distinct), len(distinct))
        used = sum(total <= MOST_TOKENS for total in accumulate(map(len, shuffled)))
        self.distinct, self.used = len(distinct) * self.one_in, used
        length = sum(map(len, shuffled[:used])) // max(used, 1)
        self._room = MOST_GRAPH // min(max(length, 1), LONG)
        self.contradicted = sorted(both)
        bad = sorted(bad - both)
        self.bad = rng.sample(bad, min(len(bad), HELD_OUT))
        self.splits: list[Split] = []
        self.held_out = self.unknown = 0
        for part in range(PARTS):
            start, stop = used * part // PARTS, used * (part + 1) // PARTS
            train = shuffled[:start] + shuffled[stop:used]
            known = {token for sentence in train for token in sentence}
            # No candidate accepts a token that it has not seen, so such sentences say nothing.
            good = [sentence for sentence in shuffled[start:stop] if known.issuperset(sentence)]
            self.unknown += stop - start - len(good)
            del good[HELD_OUT - self.held_out :]
            if good:
                misses = near_misses(good, len(good) if spoil else 0, part, distinct.__contains__)
                self.splits.append(Split(train, good, list(misses)))
                self.held_out += len(good)
            if self.held_out == HELD_OUT:
                break

    def run(self, settings: Settings) -> Iterator[Trial]:
        """Try each candidate, and the settings' own if that is another."""
        least = float("inf")
        for candidate in sorted(candidates(settings), key=_cost):
            trial = self._try(replace(settings, **candidate._asdict()), candidate, least)
            least = min(least, trial.error)
            yield trial

    def _try(self, settings: Settings, candidate: Candidate, least: float) -> Trial:
        trial, spans = Trial(candidate, Tally(), Tally(), Tally()), 0
        limit = min(settings.max_work or WORK_LIMIT, WORK_LIMIT)
        kind = kind_of(replace(settings, learner="", max_work=limit))
        assert isinstance(kind, Trainable)
        for split in self.splits:
            hypothesis, taken = kind.trained(split.train, None if candidate.caution else self._room)
            if taken < len(split.train):
                trial = trial._replace(cut_to=taken)
            for start in range(0, len(split.good), STRIDE):
                good = split.good[start : start + STRIDE]
                trial.good.check(hypothesis, good)
                trial.near_misses.check(hypothesis, split.near_misses[start : start + STRIDE])
                trial.bad.check(hypothesis, self.bad[trial.bad.tried : trial.bad.tried + STRIDE])
                if trial.good.tried >= FEWEST and trial.trails(least):
                    return trial
                spans += sum(len(sentence) ** 2 // 2 for sentence in good)
                if spans > MOST_SPANS and not candidate.caution:
                    return trial
            if trial.cut_to:
                break
        trial.bad.check(hypothesis, self.bad[trial.bad.tried :])
        return trial


def _thinned(sentences: Iterable[Phrase], bad: set[Phrase]) -> tuple[set[Phrase], int, set[Phrase]]:
    """The distinct sentences, or one in so many of them, whatever their order; and those in `bad`.

    A checksum picks them, so that no more than twice MOST_TOKENS are ever held.
    """
    kept, one_in, both, tokens = set[Phrase](), 1, set[Phrase](), 0

    def picked(sentence: Phrase) -> bool:
        return one_in == 1 or not xxh3_64_intdigest("\0".join(sentence).encode()) % one_in

    for sentence in sentences:
        if bad and sentence in bad:
            both.add(sentence)
        if picked(sentence) and sentence not in kept:
            kept.add(sentence)
            tokens += len(sentence)
            while tokens > 2 * MOST_TOKENS:
                one_in *= 2
                kept = set(filter(picked, kept))
                tokens = sum(map(len, kept))
    return kept, one_in, both


def candidates(settings: Settings) -> list[Candidate]:
    return list(dict.fromkeys([*CANDIDATES, Candidate(settings.k, settings.l, settings.caution)]))


def best(trials: Sequence[Trial], settings: Settings) -> Trial:
    least = min(trial.error for trial in trials)
    tied = [trial for trial in trials if trial.error <= least + TIE]
    return min(tied, key=lambda trial: candidates(settings).index(trial.candidate))


def _cost(candidate: Candidate) -> tuple[bool, int]:
    """The quick ones go first, so that the slow ones have something to fall behind."""
    return not candidate.caution, -candidate.k - candidate.l
