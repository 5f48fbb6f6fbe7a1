"""Choosing a learner and its settings from positive sentences alone.

Each candidate is given nine tenths of the sentences. It should accept the other tenth, and refuse
near misses of those. A small sample has several tenths held out in turn. Candidates are judged a
few sentences at a time, and dropped once they are plainly worse than the best so far: the worst
ones are the slowest to check. Nothing depends on the clock, so the same input gives the same table.

Near misses are wrong among neighbours. Splices show errors at a distance, but many are right, so
one counts only if it is *doubted*: refused by a candidate that refuses hardly any good sentence.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from random import Random
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from streamlearn.analysis.near_misses import near_misses, splices
from streamlearn.grammar.table import Phrase
from streamlearn.learners.abilities import Trainable
from streamlearn.learners.base import Hypothesis
from streamlearn.learners.registry import kind_of
from streamlearn.settings import MiB, Settings
from streamlearn.store.memory import learner_room, memory_limit

PARTS = 10
HELD_OUT = 2000  # sentences to judge by, if there are that many
STRIDE = 10
FEWEST = 100  # sentences before a candidate can be dropped as worse
JUDGED_EVERY = 100  # sentences, while it runs
TIE = 0.3  # points of error: a few sentences, which another split could turn the other way
MOST_TOKENS = 600_000  # a larger input is sampled
# A graph's rules grow as its size times the length of its sentences. This bounds that product.
MOST_GRAPH, LONG = 8000 * MiB, 80
WORK_LIMIT = 2_000_000
MOST_SPANS = 500_000  # of held-out sentences for one candidate that parses, as long ones are slow
MOST_SEARCHED = 600  # held-out sentences, after which the weighted learner is not trained again
TOO_FEW = 10  # held-out sentences, to choose by
JUDGE = 99  # percent of good sentences that a candidate must accept to cast doubt on a splice


class Candidate(NamedTuple):
    k: int = 0
    l: int = 0
    caution: int = 0
    weighted: bool = False

    @property
    def has_graph(self) -> bool:
        return not self.caution and not self.weighted


# Of two that are tied and as small, the earlier wins: the paper's learner, with its guarantee.
CANDIDATES = (
    *(Candidate(k, l) for k, l in [(0, 0), (1, 0), (0, 1), (1, 1), (2, 2)]),
    Candidate(weighted=True),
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


@dataclass
class Trial:
    candidate: Candidate
    good: Tally = field(default_factory=Tally)
    near_misses: Tally = field(default_factory=Tally)
    bad: Tally = field(default_factory=Tally)
    splices: Tally = field(default_factory=Tally)  # `accepted` counts only the doubted
    passed: list[bool] = field(default_factory=list)  # the verdict on each splice that it tried
    cut_to: int | None = None  # how many sentences it learned, if all would have taken too long
    dropped: bool = False  # as plainly worse than another
    rules: int = 0  # the size of its grammar, which is measured only to break a tie

    @property
    def error(self) -> float:
        """Percent of good refused, of doubted splices accepted, and of the other bad accepted."""
        wrong = [tally.percent or 0 for tally in (self.near_misses, self.bad) if tally.tried]
        refused = 100 - (self.good.percent or 0)
        return round(refused + (self.splices.percent or 0) + sum(wrong) / max(len(wrong), 1), 6)

    def judge(self, trials: Iterable["Trial"]) -> None:
        """Count its splices by what the judges among these trials have said of them."""
        verdicts = [one.passed for one in trials if (one.good.percent or 0) >= JUDGE]
        tried = self.passed[: max(map(len, verdicts), default=0)]
        doubted = {at for passed in verdicts for at, yes in enumerate(passed) if not yes}
        self.splices = Tally(sum(yes and at in doubted for at, yes in enumerate(tried)), len(tried))

    def trails(self, error: float) -> bool:
        """Whether it is worse than that by over three standard errors, and by five mistakes."""
        tried = self.good.tried
        return bool(self.error - error > 300 * (self.error / 100 / tried) ** 0.5 + 500 / tried)


class Split(NamedTuple):
    train: dict[Phrase, int]
    good: list[Phrase]
    near_misses: list[Phrase]
    splices: list[Phrase]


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
            train = {one: distinct[one] for one in shuffled[:start] + shuffled[stop:used]}
            known = {token for sentence in train for token in sentence}
            # No candidate accepts a token that it has not seen, so such sentences say nothing.
            good = [sentence for sentence in shuffled[start:stop] if known.issuperset(sentence)]
            self.unknown += stop - start - len(good)
            del good[HELD_OUT - self.held_out :]
            if good:
                making = good, len(good) if spoil else 0, part, distinct.__contains__
                self.splits.append(Split(train, good, [*near_misses(*making)], [*splices(*making)]))
                self.held_out += len(good)
            if self.held_out == HELD_OUT:
                break

    def run(self, settings: Settings) -> Iterator[Trial]:
        """Try each candidate, and the settings' own if that is another.

        A later trial may doubt more splices, so no error is final until the last.
        """
        trials: list[Trial] = []
        for candidate in sorted(candidates(settings), key=_cost):
            trials.append(self._try(settings, candidate, trials))
            for trial in trials:
                trial.judge(trials)
            yield trials[-1]

    def best(self, trials: Sequence[Trial], settings: Settings) -> Trial:
        rivals = sorted(tied(trials), key=lambda one: candidates(settings).index(one.candidate))
        for trial in rivals if len(rivals) > 1 else ():
            hypothesis, _ = self._trained(settings, trial.candidate, self.splits[0])
            trial.rules = hypothesis.grammar().rule_count
        return min(rivals, key=lambda trial: trial.rules)

    def _trained(
        self, settings: Settings, candidate: Candidate, split: Split
    ) -> tuple[Hypothesis, int]:
        limit = min(settings.max_work or WORK_LIMIT, WORK_LIMIT)
        kind = kind_of(replace(settings, learner="", max_work=limit, **candidate._asdict()))
        assert isinstance(kind, Trainable)
        room = min(self._room, learner_room(memory_limit(settings)))
        return kind.trained(split.train, room if candidate.has_graph else None)

    def _try(self, settings: Settings, candidate: Candidate, others: list[Trial]) -> Trial:
        trial, spans = Trial(candidate), 0
        least = min((other.error for other in others), default=float("inf"))
        for split in self.splits:
            hypothesis, taken = self._trained(settings, candidate, split)
            trial.cut_to = taken if taken < len(split.train) else None
            for start in range(0, len(split.good), STRIDE):
                part = slice(start, start + STRIDE)
                trial.good.check(hypothesis, split.good[part])
                trial.near_misses.check(hypothesis, split.near_misses[part])
                trial.passed += [not one.reason for one in hypothesis.check(split.splices[part])]
                trial.bad.check(hypothesis, self.bad[trial.bad.tried : trial.bad.tried + STRIDE])
                if trial.good.tried >= FEWEST and trial.good.tried % JUDGED_EVERY < STRIDE:
                    trial.judge(others)
                if trial.good.tried >= FEWEST and trial.trails(least):
                    trial.dropped = True
                    return trial
                spans += sum(len(sentence) ** 2 // 2 for sentence in split.good[part])
                if spans > MOST_SPANS and candidate.has_graph:
                    return trial
            if trial.cut_to or (candidate.weighted and trial.good.tried >= MOST_SEARCHED):
                break
        trial.bad.check(hypothesis, self.bad[trial.bad.tried :])
        return trial


def _thinned(
    sentences: Iterable[Phrase], bad: set[Phrase]
) -> tuple[Counter[Phrase], int, set[Phrase]]:
    """The sentences counted, or one in so many of them whatever their order; and those in `bad`.

    A checksum picks them, so that no more than twice MOST_TOKENS are ever held.
    """
    kept, one_in, both, tokens = Counter[Phrase](), 1, set[Phrase](), 0

    def picked(sentence: Phrase) -> bool:
        return one_in == 1 or not xxh3_64_intdigest("\0".join(sentence).encode()) % one_in

    for sentence in sentences:
        if bad and sentence in bad:
            both.add(sentence)
        if picked(sentence):
            tokens += len(sentence) * (sentence not in kept)
            kept[sentence] += 1
            while tokens > 2 * MOST_TOKENS:
                one_in *= 2
                kept = Counter({one: count for one, count in kept.items() if picked(one)})
                tokens = sum(map(len, kept))
    return kept, one_in, both


def candidates(settings: Settings) -> list[Candidate]:
    own = Candidate(settings.k, settings.l, settings.caution, settings.weighted)
    return list(dict.fromkeys([*CANDIDATES, own]))


def tied(trials: Sequence[Trial]) -> list[Trial]:
    """Those that were not dropped, and whose error is as good as the least of them."""
    left = [trial for trial in trials if not trial.dropped]
    least = min(trial.error for trial in left)
    return [trial for trial in left if trial.error <= least + TIE]


def _cost(candidate: Candidate) -> tuple[bool, bool, int]:
    """Those that check quickly go first, so that the slow ones have something to fall behind."""
    return candidate.has_graph, candidate.weighted, -candidate.k - candidate.l
