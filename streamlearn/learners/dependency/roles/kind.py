"""The roles learner, as the registry knows it, and its versions as the commands show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from streamlearn.learners.dependency.hypothesis import TreeHypothesis
from streamlearn.learners.dependency.kind import TreeKind
from streamlearn.learners.dependency.roles.version import Revision, Version
from streamlearn.store.state import State
from streamlearn.trees.ldg import DependencyGrammar
from streamlearn.trees.tree import Tree

if TYPE_CHECKING:
    from streamlearn.learners.dependency.roles.model import RolesModel


class RolesKind(TreeKind):
    def model(self, state: State | None, version: int | None = None) -> RolesModel:
        from streamlearn.learners.dependency.roles.model import RolesModel

        return RolesModel(self, state, version)

    def language(self, revisions: Iterable[Sequence[Any]]) -> Version:
        version = Version()
        for revision in revisions:
            version.revise(Revision(*revision))
        return version

    def of_language(self, language: Any, state: State | None, version: int) -> RolesHypothesis:
        return RolesHypothesis(self, state, version, language)


class RolesHypothesis(TreeHypothesis):
    language: Version

    @cached_property
    def shown(self) -> DependencyGrammar:
        return self.language.grammar(suspects=False) if self.set_aside else self.dependencies

    @property
    def set_aside(self) -> dict[Tree, bool]:
        return {tree: self.language.exceptions[tree] for tree in self.language.suspects}
