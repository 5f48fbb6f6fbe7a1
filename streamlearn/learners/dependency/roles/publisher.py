"""From the rules under construction to a series of versions, each as a difference from the last."""

from __future__ import annotations

from collections.abc import Collection

from streamlearn.learners.dependency.core import Answer, Publication, Reason
from streamlearn.learners.dependency.roles.theory import Question, Theory
from streamlearn.learners.dependency.roles.version import Revision, Version
from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.tree import Tree

NO_EXCEPTION: tuple[Answer, bool] = None, False


class Publisher:
    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.resume(Version())

    def resume(self, version: Version) -> None:
        """Have the next change revise this version, whatever was published here before."""
        self.hypothesis = version
        self.changes: list[Publication] = []  # for the caller to take away
        self.states = len({role for role, _ in version.rules})
        self._exceptions: dict[Node, tuple[Answer, bool]] = {
            self.forest.add(tree): (member, tree in version.suspects)
            for tree, member in version.exceptions.items()
        }
        self._unexplained: int | None = None

    def unexplained(self, given: Collection[Node]) -> int:
        """How many of these sentences are exceptions."""
        if self._unexplained is None:
            self._unexplained = sum(node in given for node in self._exceptions)
        return self._unexplained

    def admit(self, node: Node, tree: Tree, taken: int) -> None:
        """Accept a given sentence, with no change of rule."""
        if not self.hypothesis.accepts(tree):
            member = None if self._exceptions.pop(node, None) else True
            if member:
                self._exceptions[node] = True, False
            known, change = self._unexplained, Revision(exceptions=[(tree, member, False)])
            self._announce(change, taken, tree, Reason.FAILURE, True)
            self._unexplained = None if known is None else known + bool(member)

    def publish(
        self,
        theory: Theory,
        verdicts: dict[Question, Answer],
        taken: int,
        cause: Node | None,
        reason: Reason,
    ) -> None:
        """Bring the hypothesis level with the rules and verdicts, with a change if it is not."""
        old, beliefs = self.hypothesis, theory.beliefs
        rules = dict.fromkeys(theory.useful())
        roles = {role for role, _ in rules}
        wrong = theory.rules.errors(verdicts)
        exceptions: dict[Node, tuple[Answer, bool]] = {
            node: (bool(verdicts[node]), node in beliefs.aside) for node in wrong
        }
        changed = [node for node in self._exceptions if node not in exceptions]
        changed += [node for node in wrong if self._exceptions.get(node) != exceptions[node]]
        revision = Revision(
            [rule for rule in rules if rule not in old.rules],
            [rule for rule in old.rules if rule not in rules],
            [
                (role, name)
                for role, name in enumerate(beliefs.names)
                if name and role in roles and old.relations.get(role) != name
            ],
            [(self.forest.tree(node), *exceptions.get(node, NO_EXCEPTION)) for node in changed],
        )
        self._exceptions, self.states = exceptions, len(roles)
        if any(revision) or reason is Reason.WITHDRAWN:
            if cause is None:
                cause = (*changed, *beliefs.sentences, *beliefs.rows)[0]
            member = theory.accepts(cause) != (cause in exceptions)
            self._announce(revision, taken, self.forest.tree(cause), reason, member)

    def _announce(
        self, revision: Revision, taken: int, tree: Tree, reason: Reason, member: bool
    ) -> None:
        self.hypothesis.revise(revision)
        self._unexplained = None
        rules = len(self.hypothesis.rules)
        self.changes.append(Publication(taken, tree, member, reason, revision, rules, self.states))
