"""The measure of over-generalisation: when it is taken, its history, and the notice of a collapse.

Readings are considered only at fixed places in the stream, and depend on the last one alone. So
they are the same however the input is cut into batches or runs.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from streamlearn.analysis.near_misses import near_misses
from streamlearn.grammar.table import unmarked
from streamlearn.learners.sentences.kind import Folding, SentenceKind
from streamlearn.store.events import Notice
from streamlearn.store.journal import Journal, Step
from streamlearn.text.tokens import separator
from streamlearn.wording import Facts

TOPIC = "near misses"  # of notes that each hold a reading
LEVEL = 25  # percent
FIRST = 32  # distinct sentences
LONGEST_GAP = 4096
ADVICE = (
    "some languages do; if yours does not, --weighted withstands stray lines, `streamlearn tune"
    " FILE` compares it with -k, -l and --caution, and `streamlearn forget` withdraws a line"
)
PROBES = 64  # near misses for one reading
EFFORT = 30  # steps for each, times the square of its length
SHORT = 20  # tokens; sentences up to this length are measured however few they are
PAID_BY = 32  # how many new sentences pay for one near miss of a longer one


class Reading(NamedTuple):
    """How many near misses one version accepted, `n` sentences into the stream."""

    version: int
    n: int
    distinct: int
    tried: int
    accepted: int

    @property
    def percent(self) -> int:
        return round(100 * self.accepted / max(self.tried, 1))


@dataclass(kw_only=True)
class Collapse(Notice):
    n: int
    distinct: int
    tried: int
    accepted: int
    percent_accepted: int
    merges: list[Facts]


def measure(learner: Folding, since: int) -> Reading | None:
    """Try near misses of recent sentences, given how many were distinct at the last reading.

    Refusing a near miss can cost a hundred times what learning a sentence does, but most
    acceptances are found at once. So each gets little work, and the share is a lower bound.
    There is no reading while too few sentences have come to pay for checking such long ones.
    """
    if not (distinct := learner.distinct):
        return None
    # Neighbouring sentences are often alike, so these are spread over all that are new.
    stride = max((distinct - since) // PROBES, 1)
    recent = list(map(learner.sentence, range(distinct - 1, -1, -stride)[:PROBES]))
    usual = sorted(map(len, recent))[len(recent) // 2]
    count = min(PROBES, max(PROBES * SHORT**2 // usual**2, (distinct - since) // PAID_BY))
    if count < PROBES // 2:
        return None
    recent = [sentence for sentence in recent if len(sentence) <= 2 * usual]
    misses = list(near_misses(recent, count, distinct, learner.seen))
    limit, accepted = learner.work_limit, 0
    try:
        for length, group in groupby(sorted(misses, key=len), key=len):
            learner.work_limit = min(limit, EFFORT * (length + learner.k + learner.l) ** 2)
            accepted += learner.check_many(group).count(None)
    finally:
        learner.work_limit = limit
    return Reading(learner.version, learner.count, distinct, len(misses), accepted)


def history(journal: Journal) -> list[Reading]:
    return [Reading(**note) for _, note in journal.notes(TOPIC)]


class Overgeneralisation:
    def __init__(self, readings: list[Reading], kind: SentenceKind[Any]) -> None:
        self._kind, self._join = kind, separator(kind.settings).join
        self._last = readings[-1] if readings else Reading(0, 0, 0, 0, 0)
        self._told = any(map(self._alarming, readings))

    @staticmethod
    def distance(count: int) -> int:
        """How many more sentences there are until the next place for a reading."""
        gap = min(max(1 << count.bit_length() >> 4, FIRST), LONGEST_GAP)
        return gap - count % gap

    def passing(self, learner: Folding) -> Step:
        """What to store, if the learner is at a place for a reading and one is due."""
        last = self._last
        # One version is measured again only if chance may have kept it below the level.
        settled = learner.version == last.version and not LEVEL // 2 <= last.percent < LEVEL
        if settled or self.distance(learner.count - 1) != 1:
            return Step()
        # In a stream of mostly repeats, a change is measured once the stream has doubled.
        grown = learner.distinct - last.distinct >= min(last.distinct // 3, LONGEST_GAP)
        return self.read(learner) if grown or learner.count >= 2 * last.n else Step()

    def read(self, learner: Folding) -> Step:
        reading = learner.distinct >= FIRST and measure(learner, self._last.distinct)
        if not reading or not reading.tried:
            return Step()
        self._last, tell = reading, self._alarming(reading) and not self._told
        self._told |= tell
        events = [self._notice(learner, reading)] if tell else []
        return Step(notes=[(TOPIC, reading._asdict())], events=events)

    def status(self) -> Facts | None:
        last = self._last
        fields = {"percent_accepted": last.percent, "tried": last.tried, "at_version": last.version}
        return fields if last.tried else None

    def _notice(self, learner: Folding, reading: Reading) -> Collapse:
        lines = [
            f"accepts {reading.percent}% of near misses: {reading.accepted} of {reading.tried}"
            " recent sentences with two neighbours swapped or a token inserted"
        ]
        merges = []
        for merge, *pair in self._kind.largest_merges(learner, 3):
            left, right = self._join(unmarked(merge.left)), self._join(unmarked(merge.right))
            sizes = merge.left_size, merge.right_size
            sentences = list(map(self._join, pair))
            merges.append({"left": left, "right": right, "sizes": sizes, "sentences": sentences})
            lines.append(
                f'"{left}" ~ "{right}" joined classes of {sizes[0]:,} and {sizes[1]:,} phrases, in'
            )
            lines += [f"    {sentence}" for sentence in sentences]
        lines.append(ADVICE)
        facts = {"percent_accepted": reading.percent, **reading._asdict()}
        return Collapse(**facts, merges=merges, message="\n".join(lines))

    def _alarming(self, reading: Reading) -> bool:
        enough = reading.distinct >= self._kind.first_notice and reading.tried >= PROBES // 2
        return enough and reading.percent >= LEVEL
