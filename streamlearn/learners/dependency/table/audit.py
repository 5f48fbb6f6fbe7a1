"""Which cells of the observation table to check next, likeliest surprises first.

Repairs only ask what a failure needs, so the automaton may still merge classes that differ. When
it agrees with the whole table, and the sample is representative, it is the target (Lemma 1).

A wrong merge shows as a "no" where the automaton expects "yes": a row of some state in a column
that takes that state. Such cells make one block for each state. Rows that end in the same
transition tend to behave alike, and so do columns whose holes lie in the same *slot* (one dependent
of one transition), so one of each comes first. The cells outside the blocks come last: they mostly
find transitions that the sample lacks.

After the table, each transition is tried on its own result. That finds recursion which the sample
stops just short of, as the sample of the paper's Example 4 does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from typing import Any

from streamlearn.learners.dependency.table.automaton import NO_STATE, State
from streamlearn.learners.dependency.table.classes import Classes
from streamlearn.learners.dependency.table.sample import TableAxes
from streamlearn.trees.forest import HOLE, Context, Node
from streamlearn.trees.walks import Shape

Cell = tuple[Context, Node]
Block = tuple[Sequence[Context], Sequence[Node]]

SMALL_TABLE = 10_000  # cells; a table up to this size is always audited in full
LONG_QUESTION = 50  # words; the budget counts a longer question as several


class Audit:
    def __init__(self, sample: TableAxes, classes: Classes) -> None:
        self.sample = sample
        self.classes = classes
        self.evidence = classes.evidence
        self._done: set[Cell] = set()
        self._plan: Iterator[Cell] | None = None
        self._beside: list[Cell] = []  # done, but not in the table when last counted

    @property
    def audited(self) -> int:
        """How many cells of the sample's table were checked."""
        return len(self._done) - len(self._beside)

    @property
    def budget(self) -> int:
        """How many questions a large table is worth, with those that its surprises lead to."""
        sample = self.sample
        share = min(sample.cells // 300, 4 * (len(sample.rows) + len(sample.columns)))
        taper = SMALL_TABLE**2 // sample.cells  # so that there is no cliff above a small table
        return 500 + 30 * len(self.classes.representatives) + share + taper

    def to_data(self) -> tuple[Any, ...]:
        return list(self._done), self._beside

    def restore(self, data: tuple[Any, ...]) -> None:
        self._done, self._beside = set(data[0]), list(data[1])

    def replan(self) -> None:
        """The sample or the automaton has changed."""
        self._plan = None

    def next_cell(self) -> Cell | None:
        """A cell not yet checked. It counts as checked once it is passed to `finish`."""
        if self._plan is None:
            self._beside = [cell for cell in self._beside if not self._in_table(cell)]
            self._plan = (cell for cell in self._cells() if cell not in self._done)
        return next(self._plan, None)

    def finish(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            self._done.add(cell)
            if not self._in_table(cell):
                self._beside.append(cell)

    def slots(self) -> dict[State, list[Context]]:
        """One column for each slot, by the state that fills it in the sample."""
        states = self.evidence.states
        first: dict[tuple[State, Shape, int], Context] = {}
        for context, node in self.sample.columns.items():
            first.setdefault((states[node], *self._around(context)), context)
        slots: dict[State, list[Context]] = {}
        for (state, _, _), context in first.items():
            slots.setdefault(state, []).append(context)
        return slots

    def _around(self, context: Context) -> tuple[Shape, int]:
        """The transition right around a column's hole, less the hole, and where the hole is."""
        before, after = self.sample.forest.level(context)
        states = self.evidence.states
        return (before[0], before[1], *[states[each] for each in before[2:] + after]), len(after)

    def _taken(self) -> dict[Context, tuple[State, ...]]:
        """For each column, the states that the automaton accepts in it."""
        fillers: dict[tuple[Shape, int], list[tuple[State, State]]] = {}
        for (word, left, *below), target in self.evidence.transitions.items():
            for place, state in enumerate(below):
                around = (word, left, *below[:place], *below[place + 1 :])
                fillers.setdefault((around, len(below) - place - 1), []).append((state, target))

        @cache
        def inner(outer: tuple[State, ...], around: tuple[Shape, int]) -> tuple[State, ...]:
            return tuple(state for state, target in fillers.get(around, ()) if target in outer)

        taken = {HOLE: tuple(sorted(self.evidence.accepting))}
        for context in self.sample.columns:  # each comes after the one around it
            if context != HOLE:
                outer = self.sample.forest.outer(context)
                taken[context] = inner(taken[outer], self._around(context))
        return taken

    def _in_table(self, cell: Cell) -> bool:
        return cell[1] in self.sample.rows and (cell[0] in self.sample.columns or cell[0] == HOLE)

    def _cells(self) -> Iterator[Cell]:
        sample, classes = self.sample, self.classes
        states = range(len(classes.into))
        slots = self.slots()
        every_slot = [context for contexts in slots.values() for context in contexts]
        transitions = [[classes.rows[shape] for shape in shapes] for shapes in classes.into]

        yield from _diagonals([(every_slot, list(sample.orphans))])
        # A state that only answers have shown has no column in the sample, but it has a home.
        own = [slots.get(state) or [classes.homes[classes.into[state][0]]] for state in states]
        # Slots that take a state, though the sample fills them with another, are *borrowed*.
        taken = self._taken()
        columns: list[list[Context]] = [[] for _ in states]
        borrowed: list[dict[object, Context]] = [{} for _ in states]
        for context, row in sample.columns.items():
            for state in taken[context]:
                columns[state].append(context)
                if state != self.evidence.states[row]:
                    slot = (self.evidence.states[row], self._around(context))
                    borrowed[state].setdefault(slot, context)
        yield from _alternately(
            _diagonals(zip(own, transitions, strict=True)),
            _diagonals((list(borrowed[state].values()), transitions[state]) for state in states),
        )

        rows: list[list[Node]] = [[] for _ in states]
        for row in sample.rows:
            if (state := self.evidence.state(row)) != NO_STATE:
                rows[state].append(row)
        yield from _alternately(
            _diagonals(zip(columns, transitions, strict=True)),
            _diagonals(zip(columns, rows, strict=True)),
            # The columns that repairs have added. Lemma 1 needs only those on a row's own path.
            _diagonals((list(classes.path(state)), rows[state]) for state in states),
            _diagonals([(every_slot, list(classes.representatives))]),
        )
        yield from _diagonals([(sample.contexts, list(sample.rows))])
        yield from _diagonals([(classes.columns(), list(sample.rows))])
        yield from _diagonals([([contexts[0] for contexts in slots.values()], self._nested())])

    def _nested(self) -> list[Node]:
        """For each transition of the sample, a row of it with itself in place of a dependent."""
        forest, evidence = self.sample.forest, self.evidence
        first: dict[Shape, Node] = {}
        for row in self.sample.rows:
            first.setdefault(evidence.signature(row), row)
        nested = [
            forest.plug(forest.inside(HOLE, forest.shapes[row], position), row)
            for shape, row in first.items()
            if shape in evidence.transitions
            for position in range(len(shape[2:]))
        ]
        return [row for row in nested if evidence.state(row) == NO_STATE]


def _alternately(*plans: Iterator[Cell]) -> Iterator[Cell]:
    return filter(None, chain.from_iterable(zip_longest(*plans)))


def _diagonals(blocks: Iterable[Block]) -> Iterator[Cell]:
    """All cells of the blocks, in passes that each touch every row and column of every block."""
    remaining = list(blocks)
    shift = 0
    while remaining := [block for block in remaining if shift < min(map(len, block))]:
        for columns, rows in remaining:
            if len(rows) < len(columns):
                for number, column in enumerate(columns):
                    yield column, rows[(number + shift) % len(rows)]
            else:
                for number, row in enumerate(rows):
                    yield columns[(number + shift) % len(columns)], row
        shift += 1
