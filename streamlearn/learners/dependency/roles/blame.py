"""Find the rule at fault when the grammar derives a tree that the oracle refuses.

Go down the derivation to the lowest rule whose role refuses its subtree, though the role of each
dependent holds that dependent. Its proof was accepted, so swap the proof's dependents for these,
one at a time. The dependent that turns the answer is a member of its role that this slot refuses:
the role is not what it was taken for, and is redefined.
"""

from __future__ import annotations

from streamlearn.learners.dependency.roles.redefine import redefine
from streamlearn.learners.dependency.roles.review import Review
from streamlearn.learners.dependency.roles.rules import SENTENCE, Rule
from streamlearn.learners.dependency.roles.theory import Task, Theory
from streamlearn.trees.forest import Node


def blame(theory: Theory, review: Review, tree: Node) -> Task[None]:
    if not theory.accepts(tree) or not (yield from review.stands(tree, always=True)):
        return
    role, subtree = SENTENCE, tree
    while rules := theory.rules.matching(subtree, role):  # another task may have dropped them
        rule, dependents = rules[0], theory.forest.shapes[subtree][2:]
        pairs = list(zip(rule[1][2:], dependents, strict=True))
        questions = [theory.question(*pair) for pair in pairs]
        # A no that is at hand saves asking about the other dependents.
        for pair, question in zip(pairs, questions, strict=True):
            if theory.known.get(question) is False:
                pairs, questions = [pair], [question]
        answers = yield from theory.answers(questions)
        if False not in answers:
            yield from _refute(theory, review, rule, dependents)
            return
        role, subtree = pairs[answers.index(False)]
        if not (yield from review.stands(questions[answers.index(False)])):
            return


def _refute(theory: Theory, review: Review, rule: Rule, dependents: tuple[Node, ...]) -> Task[None]:
    """The role of the rule refuses its word over these dependents."""
    proof = theory.beliefs.proofs.get(rule)
    if proof is None:
        return
    if (yield from theory.answer(theory.trial(rule, proof))) is False:
        if (yield from review.stands(theory.trial(rule, proof))):
            theory.drop(rule, proof)
        return
    turn = yield from theory.turning_point(rule, proof, dependents, range(len(proof)))
    if not turn or not (yield from review.stands(theory.trial(rule, turn[1]))):
        return
    place, refused = turn
    filler, member = rule[1][2 + place], refused[place]
    membership = theory.question(filler, member)
    holds = yield from theory.answer(membership)
    if holds and not (yield from review.stands(membership)):
        return
    if rule not in theory.beliefs.proofs:
        return
    if not holds or member in theory.beliefs.witnesses[filler]:
        theory.drop(rule, refused)
    else:
        yield from redefine(theory, review, rule, refused, place)
