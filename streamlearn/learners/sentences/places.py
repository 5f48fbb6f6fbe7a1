"""Where the sentences of a learner's sample stand in the journal."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Self, TypeVar

T = TypeVar("T")
Span = tuple[int, int]  # the journal's sentences from one number up to another

_number = itemgetter(0)


class Places:
    """The sample has the journal's order, but lacks what was withdrawn or set aside."""

    def __init__(self, shifts: Iterable[Sequence[int]] = ()) -> None:
        # From this number in the sample on, a sentence stands so much later in the journal.
        self._shifts = [(number, shift) for number, shift in shifts]

    @classmethod
    def without(cls, withdrawn: Iterable[int] = (), spans: Iterable[Span] = ()) -> Self:
        gaps = [*spans, *((number, number + 1) for number in withdrawn)]
        shifts: dict[int, int] = {}
        shift = reached = 0
        for start, stop in sorted(gaps):
            if (start := max(start, reached)) < stop:
                shifts[start - shift] = shift + stop - start
                shift, reached = shift + stop - start, stop
        return cls(shifts.items())

    def __bool__(self) -> bool:
        """Whether any sentence has another number in the journal."""
        return bool(self._shifts)

    def __getitem__(self, number: int) -> int:
        index = bisect_right(self._shifts, number, key=_number)
        return number + self._shifts[index - 1][1] if index else number

    def end(self, size: int) -> int:
        """How far into the journal the first `size` sentences reach."""
        return self[size - 1] + 1

    def put(self, number: int, place: int) -> None:
        """Say where the sample's next sentence stands. Those after it follow on from there."""
        if self[number] != place:
            self._shifts.append((number, place - number))

    def shifts(self, size: int) -> list[tuple[int, int]]:
        """The places of the first `size` sentences, as plain data for `Places`."""
        return self._shifts[: bisect_left(self._shifts, size, key=_number)]

    def gaps(self, start: int, stop: int) -> list[Span]:
        """What the sample lacks just before each of its sentences from `start` up to `stop`."""
        first, last = (bisect_left(self._shifts, at, key=_number) for at in (start, stop))
        return [(self.end(number), number + shift) for number, shift in self._shifts[first:last]]

    def spans(self, start: int, stop: int) -> Iterator[Span]:
        """Where the sample's sentences from `start` up to `stop` are."""
        place = self.end(start)
        for gap, beyond in self.gaps(start, stop):
            yield place, gap
            place = beyond
        yield place, self.end(stop)


def read(
    rows: Callable[[int], Iterator[tuple[int, Sequence[T]]]], spans: Iterable[Span]
) -> Iterator[Sequence[T]]:
    """Some spans of `Journal.items` or the like, in runs, with no row unpacked twice."""
    first = 0
    row: Sequence[T] = ()
    for start, stop in spans:
        while start < stop:
            if start >= first + len(row):
                first, row = next(rows(start))
            yield (run := row[start - first : stop - first])
            start += len(run)
