"""Test the rules on trees that they derive, to find those that take too much.

Each test is one rule in its role's context, with a member of its role in every slot, so a yes
vouches for all the slots at once. The members are subtrees of the sample, each set of roles being
as likely as any other, and later also small derivations. Rules that were least tested come first,
and the audit ends after a run of tests that all get a yes.
"""

from __future__ import annotations

from random import Random

from streamlearn.learners.dependency.roles.rules import SENTENCE, Role, Rule
from streamlearn.learners.dependency.roles.theory import Task, Theory
from streamlearn.trees.forest import Node

TESTS_A_SLOT, MOST_TESTS = 3, 400  # the length of that run
MIDWAY = 0.4  # the share of it that is due before more of the sample is taken up
SETBACK = 100  # tests that a no takes off the run
ROUNDS = 2  # to a run
SHORTEST = 10  # parts of the sample that would be sentences themselves, and are asked first
DERIVED = 0.6  # the chance that a member is a derivation


def due(theory: Theory, thorough: bool) -> int:
    """How many tests are still to come, if all go well."""
    return max(0, _run_length(theory, thorough) - theory.beliefs.clean)


def _run_length(theory: Theory, thorough: bool) -> int:
    beliefs = theory.beliefs
    tests = TESTS_A_SLOT * sum(theory.odds.uses.values())
    # Each rule that relations suggested needs a test, as no answer speaks for it yet.
    most = max(MOST_TESTS, len(beliefs.proofs) * bool(beliefs.guessed))
    length = 4 * tests if thorough else min(tests, most)
    return int(length * MIDWAY) if beliefs.waiting else length


class Audit:
    def __init__(self, theory: Theory) -> None:
        self.theory, beliefs = theory, theory.beliefs
        self._random = Random(beliefs.steps)
        rows = [*beliefs.rows, *(witness for some in beliefs.witnesses for witness in some)]
        rows.sort(key=theory.forest.sizes.__getitem__)
        self._members: dict[Role, list[list[Node]]] = {}  # in groups that have the same roles
        for roles, group in theory.rules.grouped(rows).items():
            for role in roles:
                self._members.setdefault(role, []).append(group)
        self._shortest = theory.rules.members(SENTENCE, rows)[:SHORTEST]
        self._rules: dict[Role, list[Rule]] = {}
        filled = set(self._members)
        for rule in theory.useful():
            if filled.issuperset(rule[1][2:]):
                self._rules.setdefault(rule[0], []).append(rule)

    def run(self, thorough: bool) -> Task[Node | None]:
        """Gives the first tree that is refused, or None once the run is complete."""
        theory, beliefs = self.theory, self.theory.beliefs
        length = _run_length(theory, thorough)
        rules = [rule for own in self._rules.values() for rule in own if len(rule[1]) > 2]
        first = [] if beliefs.guessed or beliefs.waiting else self._shortest
        while rules and beliefs.clean < length:
            rules.sort(key=lambda rule: beliefs.tests.get(rule, 0) + self._random.random())
            some = rules[
                : min(max(4, min(length // ROUNDS, theory.width(4))), length - beliefs.clean)
            ]
            # A role's context may itself wait for a rule, and a no then says nothing of this one.
            trees, first = list(filter(theory.accepts, [*first, *map(self._test, some)])), []
            answers = yield from theory.answers(trees)
            beliefs.clean += len(some)
            refused = [tree for tree, yes in zip(trees, answers, strict=True) if yes is False]
            if refused:
                beliefs.clean = max(0, beliefs.clean - SETBACK * len(refused))
                return min(refused, key=theory.forest.sizes.__getitem__)
        beliefs.clean = length
        return None

    def _test(self, rule: Rule) -> Node:
        theory = self.theory
        before = theory.beliefs.tests.get(rule, 0)
        theory.beliefs.tests[rule] = before + 1
        # A rule with no proof from an answer is first tried on the sample's own subtrees.
        depth = min(before + (not theory.beliefs.guessed), 2)
        return theory.trial(rule, [self._member(role, depth) for role in rule[1][2:]])

    def _member(self, role: Role, depth: int) -> Node:
        random = self._random
        if depth and role in self._rules and random.random() < DERIVED:
            rule = random.choice(self._rules[role])
            return self.theory.built(rule, [self._member(each, depth - 1) for each in rule[1][2:]])
        group = random.choice(self._members[role])
        return group[int(len(group) * random.random() ** 2)]  # the shorter, the likelier
