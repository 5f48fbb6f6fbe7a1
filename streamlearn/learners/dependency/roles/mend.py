"""Undo what rested on a corrected answer, or on a withdrawn tree. Nothing is asked here.

The rest of the grammar stays, so there is no dialogue to go through again.
"""

from __future__ import annotations

from collections.abc import Collection

from streamlearn.learners.dependency.core import Answer
from streamlearn.learners.dependency.roles.guess import anchor
from streamlearn.learners.dependency.roles.rules import SENTENCE, Role
from streamlearn.learners.dependency.roles.theory import AGAIN, Theory
from streamlearn.trees.forest import Node


def correct(theory: Theory, tree: Node, member: Answer) -> None:
    beliefs, known = theory.beliefs, theory.known
    before, known[tree] = known.get(tree), member
    beliefs.reviewed[tree] = True
    beliefs.aside.pop(tree, None)
    if before is None or before == member:
        return
    beliefs.apart.clear()
    beliefs.tidy, beliefs.clean = False, 0
    for rule, refused in list(beliefs.bans.items()):
        if member and theory.trial(rule, refused) == tree:
            theory.add(rule, beliefs.bans.pop(rule))
    for role, witnesses in enumerate(beliefs.witnesses):
        members = tuple(w for w in witnesses if known.get(theory.question(role, w)) is not False)
        beliefs.witnesses[role] = members
        if witnesses and not members:
            _abandon(theory, role)


def withdraw(theory: Theory, trees: Collection[Node]) -> None:
    """The trees have left the sample. The rules that only they used go, and so do the words."""
    beliefs, rules, shapes = theory.beliefs, theory.rules, theory.forest.shapes
    remaining = [*beliefs.sentences, *beliefs.waiting]
    needed = rules.needed(remaining, dict(theory.odds.uses))
    words = {shapes[row][0] for row in beliefs.rows}
    theirs = [row for tree in trees for _, row in theory.forest.splits(tree)]
    doomed = [
        rule
        for row in theirs
        if row not in beliefs.rows
        for role in sorted(rules.roles(row))
        for rule in rules.matching(row, role)
    ]
    doomed += [rule for rule in beliefs.proofs if rule[1][0] not in words]
    doomed += [r for tree in trees for r in rules.matching(tree, SENTENCE)]
    for rule in doomed:
        if rule not in needed:
            theory.drop(rule)

    stale = [
        role
        for role, witnesses in enumerate(beliefs.witnesses)
        if not all(theory.accepts(theory.question(role, each)) for each in witnesses)
    ]
    for role in anchor(theory, stale):
        _abandon(theory, role)
    for rule, proof in beliefs.proofs.items():
        beliefs.proofs[rule] = tuple(
            old if role in rules.roles(old) else (*beliefs.witnesses[role], old)[0]
            for role, old in zip(rule[1][2:], proof, strict=True)
        )
    # A yes that the rules no longer give was asked on account of these trees.
    for question in rules.errors(theory.known):
        if theory.known[question] and question not in beliefs.sentences:
            for again in range(3):
                theory.known.pop(question + again * AGAIN, None)
            beliefs.aside.pop(question, None)
            beliefs.reviewed.pop(question, None)
    beliefs.claims.clear()


def _abandon(theory: Theory, role: Role) -> None:
    beliefs = theory.beliefs
    beliefs.witnesses[role] = ()
    beliefs.guessed = {name: other for name, other in beliefs.guessed.items() if other != role}
    if role != SENTENCE:
        theory.drop_role(role)
