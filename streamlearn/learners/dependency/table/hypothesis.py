"""A version of the table learner: its automaton, and the table that it is read off."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from streamlearn.learners.base import Verdict, verdict
from streamlearn.learners.dependency.hypothesis import TreeHypothesis
from streamlearn.learners.dependency.kind import TreeKind
from streamlearn.learners.dependency.table import why
from streamlearn.learners.dependency.table.automaton import NO_STATE, Automaton
from streamlearn.learners.dependency.table.observations import Table, check_size, observations
from streamlearn.store.state import State
from streamlearn.text import brackets
from streamlearn.text.columns import columns
from streamlearn.trees.ldg import DependencyGrammar
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, bottom_up, dependents
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.analysis.report.history import History

_CELL = {True: "1", False: "0", None: "?"}


class TableHypothesis(TreeHypothesis):
    def __init__(
        self, kind: TreeKind, state: State | None, version: int, automaton: Automaton
    ) -> None:
        super().__init__(kind.settings, state, version)
        self._kind, self.automaton = kind, automaton

    @cached_property
    def dependencies(self) -> DependencyGrammar:
        return self.automaton.grammar()

    def check(self, items: Sequence[Example]) -> list[Verdict]:
        return list(map(verdict, map(self.automaton.objection, items)))

    def why(self, item: Example) -> Facts:
        return why.why(self, item)

    def why_alike(self, one: Example, other: Example) -> Facts:
        return why.why_alike(self, one.tree, other.tree)

    def sections(self, past: History) -> Facts:
        from streamlearn.learners.dependency.table.report import sections

        return sections(self, past)

    @cached_property
    def precedents(self) -> dict[Shape, Tree]:
        """For each transition, the first known sentence that uses it."""
        found: dict[Shape, Tree] = {}
        wanted = len(self.automaton.transitions)
        for tree, source in self.known.items():
            if source["member"] and len(found) < wanted and self.automaton.accepts(tree):
                for shape in self.shapes(tree)[1:]:
                    found.setdefault(shape, tree)
        return found

    def shapes(self, tree: Tree) -> list[Shape]:
        """For each word from 1, its shape over the automaton's states."""
        below, transitions = dependents(tree.heads), self.automaton.transitions
        shapes: list[Shape] = [()] * len(below)
        for word in bottom_up(below):
            states = [transitions.get(shapes[each], NO_STATE) for each in below[word]]
            shapes[word] = (tree.words[word - 1], sum(d < word for d in below[word]), *states)
        return shapes

    def describe_table(self) -> list[Facts]:
        table, rows, contexts = self._table()
        cells = ({"tree": row, "cells": own} for row, own in zip(rows, table.cells, strict=True))
        return [{"columns": contexts, "from_sample": table.from_sample}, *cells]

    def show_table(self) -> list[str]:
        table, rows, contexts = self._table()
        numbers = [str(number) for number in range(1, len(contexts) + 1)]
        width, margin = len(numbers[-1]), max(map(columns, rows), default=0)

        def line(label: str, cells: list[str]) -> str:
            gap = " " * (margin - columns(label) + 2)
            return label + gap + " ".join(cell.rjust(width) for cell in cells)

        lines = [
            f"column {number:>{width}}: {context}" + "  (added)" * (int(number) > table.from_sample)
            for number, context in zip(numbers, contexts, strict=True)
        ]
        lines += ["", line(" ", numbers)]
        for row, cells in zip(rows, table.cells, strict=True):
            lines.append(line(row, [_CELL[cell] for cell in cells]))
        unknown = any(None in cells for cells in table.cells)
        return lines + ["", "? was not asked, or not known"] * unknown

    def _table(self) -> tuple[Table, list[str], list[str]]:
        from streamlearn.learners.dependency.table.model import TableModel

        with self.state.journal() as journal:  # a large state is slow to open, so refuse it first
            check_size(journal.head().status.get("audit", {}).get("cells", 0))
        table = observations(TableModel(self._kind, self.state).learner)
        rows, contexts = (list(map(brackets.spell, trees)) for trees in (table.rows, table.columns))
        return table, rows, contexts
