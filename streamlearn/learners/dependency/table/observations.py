"""The observation table as the paper prints it (Figures 3 and 5). The learner never builds it."""

from __future__ import annotations

from typing import NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.learners.dependency.core import Answer
from streamlearn.learners.dependency.table.audit import SMALL_TABLE
from streamlearn.learners.dependency.table.learner import TableLearner
from streamlearn.trees.forest import Context, Node
from streamlearn.trees.tree import Tree


class Table(NamedTuple):
    rows: list[Tree]
    columns: list[Tree]  # each with HOLE_WORD for its hole
    from_sample: int  # the columns after these were added by repairs
    cells: list[list[Answer]]  # by row; None if it was not asked, or not known


def check_size(cells: int) -> None:
    if cells > SMALL_TABLE:
        raise StreamlearnError(
            f"the table has {cells:,} cells, and only one of up to {SMALL_TABLE:,} is shown"
        )


def observations(learner: TableLearner) -> Table:
    """The sample's table, with those added columns that tell apart rows which it does not."""
    sample, forest = learner.sample, learner.forest
    check_size(sample.cells)

    def column(context: Context) -> dict[Node, Answer]:
        return {row: learner.verdict(forest.plug(context, row)) for row in sample.rows}

    columns = {context: column(context) for context in sample.contexts}

    def cells(row: Node) -> tuple[Answer, ...]:
        return tuple(answers[row] for answers in columns.values())

    for context in learner.classes.columns():
        answers = column(context)
        known = {(cells(row), answer) for row, answer in answers.items() if answer is not None}
        if len(known) > len({before for before, _ in known}):
            columns[context] = answers
    return Table(
        list(map(forest.tree, sample.rows)),
        list(map(forest.outline, columns)),
        len(sample.contexts),
        [list(cells(row)) for row in sample.rows],
    )
