"""What readers of a tree state need of its journal: the given trees, and the versions."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from streamlearn.store.journal import Journal
from streamlearn.store.state import State
from streamlearn.store.withdrawals import withdrawn_by
from streamlearn.trees.tree import Example, Tree, example_of

HYPOTHESIS = "hypothesis"


class Given:
    """A tree that comes again with other relations is a repeat, and keeps its first."""

    def __init__(self) -> None:
        self.examples: list[Example] = []
        self.arrivals: list[int] = []
        self.repeats = Counter[int]()
        self._numbers: dict[tuple[Tree, bool], int] = {}  # of those that are not withdrawn

    @classmethod
    def read(cls, journal: Journal, version: float = inf) -> Given:
        """Less the trees that were withdrawn by that version."""
        stop = journal.head().items
        stored = [one for _, run in journal.items(0, stop) for one in run]
        gone = withdrawn_by(journal, version)
        return cls.from_data((stored, journal.arrivals(stop), journal.repeats(), gone))

    def until(self, arrival: int) -> Given:
        """Those that had come by this place in the stream."""
        stored, arrivals, repeats, gone = self.to_data()
        stop = bisect(arrivals, arrival)
        return self.from_data((stored[:stop], arrivals[:stop], repeats, gone))

    def to_data(self) -> tuple[Any, ...]:
        gone = set(range(len(self.examples))).difference(self._numbers.values())
        return self.examples, self.arrivals, dict(self.repeats), sorted(gone)

    @classmethod
    def from_data(cls, data: Sequence[Any]) -> Given:
        given, (stored, arrivals, repeats, withdrawn) = cls(), data
        given.examples, given.arrivals = list(map(example_of, stored)), list(arrivals)
        given.repeats.update(repeats)
        gone = set(withdrawn)
        given._numbers = {one[:2]: n for n, one in enumerate(given.examples) if n not in gone}
        return given

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, example: Example) -> int | None:
        return self._numbers.get(example[:2])

    def add(self, example: Example, arrival: int) -> None:
        self._numbers[example[:2]] = len(self.examples)
        self.examples.append(example)
        self.arrivals.append(arrival)

    def withdraw(self, number: int) -> None:
        del self._numbers[self.examples[number][:2]]

    def sentences(self) -> Iterator[tuple[Example, int, int]]:
        """Each that is no fragment, with its place in the stream and how often it came."""
        for (_, fragment), number in self._numbers.items():
            if not fragment:
                yield self.examples[number], self.arrivals[number], 1 + self.repeats[number]


def revisions(state: State, version: int) -> Iterator[Sequence[Any]]:
    with state.journal() as journal:
        for _, (number, *revision) in journal.notes(HYPOTHESIS):
            if number > version:
                return
            yield revision
