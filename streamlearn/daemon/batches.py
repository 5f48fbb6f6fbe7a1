"""A batch of texts in the pipeline: the slices it is cut into, its place, and what became of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from streamlearn.learners.base import ACCEPTED, NotTaken, Verdict
from streamlearn.store.journal import Step
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import Parsed
from streamlearn.wording import Facts

ROUND = 0.04  # seconds for one slice from every lane
SHORTEST_SLICE = 0.002
FIRST_SLICE, CARRIED_SLICE, LARGEST_SLICE = 32, 4096, 16_384  # texts


class Bookmark(Protocol):
    """Keeps a source's place, in the same commit as its texts. It is asked around each slice.

    `following` is the number of the next slice's first text, or None at the end of the batch.
    """

    def skipped(self, parsed: Parsed, following: int | None) -> Sequence[int]:
        """The numbers of the texts that are stored already."""

    def advance(self, done: int, following: int | None, refused: int | None) -> Step:
        """`done` counts the batch's texts so far. The model did not take the one at `refused`."""


@dataclass
class Outcome:
    """What became of a batch, by the numbers of its texts. One with no item is nowhere."""

    refusals: list[Refusal]
    verdicts: dict[int, str] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)  # why the hypothesis did not accept it
    details: dict[int, Facts] = field(default_factory=dict)  # what else a check says of it
    version: int = 0  # that checked the last of them

    def note(self, numbers: Sequence[int], verdicts: Sequence[Verdict], otherwise: str) -> None:
        """`otherwise` is the word for an item that was taken and not accepted."""
        self.verdicts.update(dict.fromkeys(numbers, "accepted"))
        if verdicts.count(ACCEPTED) == len(numbers):
            return
        for number, verdict in zip(numbers, verdicts, strict=True):
            if isinstance(verdict, NotTaken):
                self.refusals.append(Refusal(number, verdict.reason or ""))
            elif verdict.reason:
                self.verdicts[number], self.reasons[number] = otherwise, verdict.reason


class Slicer:
    """Cuts batches so that a turn of every lane takes about one ROUND. It serves them all."""

    def __init__(self, lanes: Callable[[], int]) -> None:
        """`lanes` says how many have work."""
        self._lanes, self._pace = lanes, FIRST_SLICE
        self.spent = 0.0  # by the job in hand, on its last turn; the pipeline sets it
        self.mid_turn = False  # whether the last slice was cut short, so that its turn goes on
        self.abandoned = False

    def cut(
        self, lines: Lines, longest: Callable[[], float] | None = None
    ) -> Iterator[tuple[Lines, int, int | None]]:
        """Slices, each with the index and the number of the next one's first text.

        The length of a turn sets the size of the next. A batch to be learned has a `longest`, which
        may cut a turn into shorter slices.
        """
        # A source that has the learner to itself goes on at the pace of its last batch.
        size = self._pace if longest and self._lanes() == 1 else FIRST_SLICE
        start, end, more = 0, size, True
        while more and not self.abandoned:
            stop = int(min(end, len(lines.texts), start + longest() if longest else end))
            more, self.mid_turn = stop < len(lines.texts), stop < end
            piece = Lines(lines.numbers[start:stop], lines.texts[start:stop], [])
            yield piece, stop, lines.numbers[stop] if more else None
            if (start := stop) == end:
                allowed = max(SHORTEST_SLICE, ROUND / max(1, self._lanes()))
                fits = int(size * allowed / max(self.spent, 1e-6))
                size = max(1, min(fits, 2 * size, LARGEST_SLICE))
                end += size
                self._pace = min(size, CARRIED_SLICE) if longest else FIRST_SLICE
