"""Besombes and Marion's learner, as the registry knows it."""

from streamlearn.learners.dependency.kind import TreeKind
from streamlearn.learners.dependency.table.hypothesis import TableHypothesis
from streamlearn.learners.dependency.table.model import TableModel, open_automaton
from streamlearn.store.state import State


class TableKind(TreeKind):
    def model(self, state: State | None) -> TableModel:
        return TableModel(self, state)

    def hypothesis(self, state: State, version: int) -> TableHypothesis:
        return TableHypothesis(self, state, version, open_automaton(state, version))
