"""The measure of over-generalisation: when it is taken, its history, and the notice of a collapse.

Readings are considered only at fixed places in the stream, and depend on the last one alone. So
they are the same however the input is cut into batches or runs.
"""

from typing import Any

from streamlearn.grammar.table import unmarked
from streamlearn.learners.library import Learner
from streamlearn.learners.sentences.near_misses import PROBES, Reading, measure
from streamlearn.settings import Settings
from streamlearn.store.events import Event
from streamlearn.store.journal import Journal
from streamlearn.store.model import Step
from streamlearn.text.tokens import separator

TOPIC = "near misses"  # of notes that each hold a reading
LEVEL = 25  # percent
FIRST = 32  # distinct sentences
FIRST_IF_CAUTIOUS = 1000  # for a notice: word classes start crude, and mend by themselves
LONGEST_GAP = 4096
ADVICE = (
    "some languages do; if yours does not, `streamlearn tune FILE` tries -k, -l and --caution,"
    " and `streamlearn forget` withdraws a stray line"
)


def history(journal: Journal) -> list[Reading]:
    return [Reading(**note) for _, note in journal.notes(TOPIC)]


class Gauge:
    def __init__(self, readings: list[Reading], settings: Settings) -> None:
        self._join = separator(settings).join
        self._first_notice = FIRST_IF_CAUTIOUS if settings.caution else FIRST
        self._last = readings[-1] if readings else Reading(0, 0, 0, 0, 0)
        self._told = any(map(self._alarming, readings))

    @staticmethod
    def distance(count: int) -> int:
        """How many more sentences there are until the next place for a reading."""
        gap = min(max(1 << count.bit_length() >> 4, FIRST), LONGEST_GAP)
        return gap - count % gap

    def passing(self, learner: Learner) -> Step:
        """What to store, if the learner is at a place for a reading and one is due."""
        last = self._last
        # One version is measured again only if chance may have kept it below the level.
        settled = learner.version == last.version and not LEVEL // 2 <= last.percent < LEVEL
        if settled or self.distance(learner.count - 1) != 1:
            return Step()
        # In a stream of mostly repeats, a change is measured once the stream has doubled.
        grown = learner.distinct - last.distinct >= min(last.distinct // 3, LONGEST_GAP)
        return self.read(learner) if grown or learner.count >= 2 * last.n else Step()

    def read(self, learner: Learner) -> Step:
        reading = learner.distinct >= FIRST and measure(learner, self._last.distinct)
        if not reading or not reading.tried:
            return Step()
        self._last, tell = reading, self._alarming(reading) and not self._told
        self._told |= tell
        events = [self._notice(learner, reading)] if tell else []
        return Step(notes=[(TOPIC, reading._asdict())], events=events)

    def status(self) -> dict[str, Any] | None:
        last = self._last
        fields = {"percent_accepted": last.percent, "tried": last.tried, "at_version": last.version}
        return fields if last.tried else None

    def _notice(self, learner: Learner, reading: Reading) -> Event:
        lines = [
            f"accepts {reading.percent}% of near misses: {reading.accepted} of {reading.tried}"
            " recent sentences with two neighbours swapped or a token inserted"
        ]
        merges = []
        for merge, *numbers in learner.graph.largest_merges(3):
            left, right = self._join(unmarked(merge.left)), self._join(unmarked(merge.right))
            sizes = merge.left_size, merge.right_size
            sentences = [self._join(learner.sentence(number)) for number in numbers]
            merges.append({"left": left, "right": right, "sizes": sizes, "sentences": sentences})
            lines.append(
                f'"{left}" ~ "{right}" joined classes of {sizes[0]:,} and {sizes[1]:,} phrases, in'
            )
            lines += [f"    {sentence}" for sentence in sentences]
        lines.append(ADVICE)
        facts = {"percent_accepted": reading.percent, **reading._asdict(), "merges": merges}
        return {"event": "notice", **facts, "message": "\n".join(lines)}

    def _alarming(self, reading: Reading) -> bool:
        enough = reading.distinct >= self._first_notice and reading.tried >= PROBES // 2
        return enough and reading.percent >= LEVEL
