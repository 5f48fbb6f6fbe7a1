"""A version of the table learner: it can show the table that it is read off."""

from __future__ import annotations

from typing import TYPE_CHECKING

from streamlearn.learners.dependency.hypothesis import TreeHypothesis
from streamlearn.text import brackets
from streamlearn.text.columns import columns
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.dependency.table.observations import Table

_CELL = {True: "1", False: "0", None: "?"}


class TableHypothesis(TreeHypothesis):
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
        from streamlearn.learners.dependency.table.observations import check_size, observations

        with self.state.journal() as journal:  # a large state is slow to open, so refuse it first
            check_size(journal.head().status.get("audit", {}).get("cells", 0))
        table = observations(TableModel(self.kind, self.state).learner)
        rows, contexts = (list(map(brackets.spell, trees)) for trees in (table.rows, table.columns))
        return table, rows, contexts
