"""Besombes and Marion's learner, as the registry knows it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from streamlearn.learners.dependency.kind import TreeKind
from streamlearn.learners.dependency.table.automaton import Automaton, Revision
from streamlearn.learners.dependency.table.hypothesis import TableHypothesis
from streamlearn.store.state import State

if TYPE_CHECKING:
    from streamlearn.learners.dependency.table.model import TableModel


class TableKind(TreeKind):
    def model(self, state: State | None, version: int | None = None) -> TableModel:
        from streamlearn.learners.dependency.table.model import TableModel

        return TableModel(self, state, version)

    def language(self, revisions: Iterable[Sequence[Any]]) -> Automaton:
        automaton = Automaton()
        for revision in revisions:
            automaton.revise(Revision(*revision))
        return automaton

    def of_language(self, language: Any, state: State | None, version: int) -> TableHypothesis:
        return TableHypothesis(self, state, version, language)
