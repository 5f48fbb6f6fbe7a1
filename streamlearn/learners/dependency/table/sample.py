"""The rows and columns of the paper's observation table: S(D) and C(D) for the sample D."""

from __future__ import annotations

from typing import Any

from streamlearn.trees.forest import HOLE, Context, Forest, Node


class TableAxes:
    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.rows: dict[Node, None] = {}
        self.columns: dict[Context, Node] = {}  # each with the first subtree seen in it
        self.orphans: dict[Node, None] = {}  # the rows that are only known from fragments

    @property
    def contexts(self) -> list[Context]:
        """The columns. The bare hole is one even when there are only fragments."""
        return list(self.columns) or [HOLE]

    @property
    def cells(self) -> int:
        return len(self.rows) * (len(self.columns) or 1)

    def to_data(self) -> tuple[Any, ...]:
        return self.rows, self.columns, self.orphans

    def restore(self, data: tuple[Any, ...]) -> None:
        self.rows, self.columns, self.orphans = data

    def add_sentence(self, tree: Node) -> None:
        for context, node in self.forest.splits(tree):
            self.rows[node] = None
            self.columns.setdefault(context, node)
            self.orphans.pop(node, None)

    def add_fragment(self, tree: Node) -> None:
        for _, node in self.forest.splits(tree):
            if node not in self.rows:
                self.rows[node] = None
                self.orphans[node] = None
