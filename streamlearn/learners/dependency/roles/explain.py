"""Add the rules by which a role derives a subtree that it is known to hold.

Go from the top. If a rule of the role has the right head, and its roles hold the dependents, then
only the dependents need explaining. Otherwise a new rule is drafted first.
"""

from __future__ import annotations

from streamlearn.learners.dependency.roles.draft import Draft
from streamlearn.learners.dependency.roles.review import Review
from streamlearn.learners.dependency.roles.rules import SENTENCE, Role, Rule, head
from streamlearn.learners.dependency.roles.theory import Task, Theory
from streamlearn.trees.forest import Node


class Explainer:
    """Makes tasks for `together`, and appends to `tasks` those that they lead to."""

    def __init__(self, theory: Theory, review: Review) -> None:
        self.theory, self.review = theory, review
        self.tasks: list[Task[None]] = []
        self._begun: set[tuple[Role, Node]] = set()
        self._busy: set[object] = set()

    def sentence(self, tree: Node) -> Task[None]:
        """Explain a yes, starting at the role that the question was about."""
        theory = self.theory
        if theory.accepts(tree) or not (yield from self.review.stands(tree)):
            return
        role, subtree = theory.beliefs.claims.get(tree, (SENTENCE, tree))
        in_use = role in theory.odds.uses and not theory.beliefs.retired.get(role)
        moved = theory.question(role, subtree) != tree  # the role has another context by now
        if not in_use or moved or role in theory.rules.roles(subtree):
            role, subtree = SENTENCE, tree
        yield from self.member(role, subtree)

    def member(self, role: Role, subtree: Node) -> Task[None]:
        rules, shape = self.theory.rules, self.theory.forest.shapes[subtree]
        if (role, subtree) in self._begun:
            return
        self._begun.add((role, subtree))
        # Subtrees that look alike would each ask for the same rule, so they take turns.
        while (look := (role, head(shape), rules.below(subtree))) in self._busy:
            yield ()
        if role in rules.roles(subtree):
            return
        self._busy.add(look)
        rule = yield from self._old_rule(role, subtree)
        if not rule:
            draft = Draft(self.theory, self.review, role, subtree)
            if (yield from draft.complete()):
                self.theory.add(rule := draft.rule, draft.proof)
        self._busy.remove(look)
        for filler, dependent in zip(rule[1][2:], shape[2:], strict=True) if rule else ():
            if filler not in rules.roles(dependent):
                self.tasks.append(self.member(filler, dependent))

    def _old_rule(self, role: Role, subtree: Node) -> Task[Rule | None]:
        theory = self.theory
        shapes, below = theory.forest.shapes, theory.rules.below(subtree)
        dependents = shapes[subtree][2:]
        rules = theory.rules.headed(shapes[subtree])
        for rule in theory.odds.promising(
            rules, role, [shapes[each] for each in dependents], below
        ):
            for filler, dependent, roles in zip(rule[1][2:], dependents, below, strict=True):
                if filler not in roles:
                    if theory.beliefs.retired.get(filler):
                        break
                    holds = yield from theory.answer(theory.question(filler, dependent))
                    if not holds:
                        break
            else:
                return rule
        return None
