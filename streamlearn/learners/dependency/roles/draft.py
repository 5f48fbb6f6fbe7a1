"""A new rule for one subtree: the search for the role of each dependent.

A dependent gets the likeliest role that holds it and *fits* its slot, which is to say that the slot
accepts the role's witnesses. A slot that no role fits becomes a new role.

Once a dependent has its role, that role's first witness takes its place before the next slot is
tested. Otherwise `w(A, C)` and `w(B, D)` would give the false `w(A, D)`, by way of a dependent that
is both an A and a B. The other witnesses are seldom refused, so they come last, in all slots at
once.
"""

from __future__ import annotations

from collections.abc import Iterator

from streamlearn.learners.dependency.roles.odds import NO_ROLE
from streamlearn.learners.dependency.roles.review import Review
from streamlearn.learners.dependency.roles.rules import SENTENCE, Role, Rule
from streamlearn.learners.dependency.roles.theory import Task, Theory
from streamlearn.trees.forest import Node

GROWTH = 1.6  # of the number of roles tried in a round, after each round that finds none


class Draft:
    def __init__(self, theory: Theory, review: Review, role: Role, subtree: Node) -> None:
        self.theory, self.review, self.role = theory, review, role
        self.word, self.left, *self.real = theory.forest.shapes[subtree]
        self.body = [NO_ROLE] * len(self.real)
        self.proof = list(self.real)
        self._barred: list[list[Role]] = [[] for _ in self.real]

    @property
    def rule(self) -> Rule:
        return self.role, (self.word, self.left, *self.body)

    def complete(self) -> Task[bool]:
        """Find a rule that nothing known refutes. False if the answers allow none."""
        while True:
            # A new role waits until the other slots are settled: that makes its context stricter.
            for founding in (False, True):
                for place, filler in enumerate(self.body):
                    if filler == NO_ROLE:
                        yield from self._fill(place, founding)
            if NO_ROLE in self.body:
                return False
            refused = yield from self._objection()
            if refused is None:
                return True
            if not (yield from self._avoid(refused)):
                return False

    def _objection(self) -> Task[tuple[Node, ...] | None]:
        """Dependents for which the rule is wrong: from its ban, or the roles' other witnesses."""
        theory, rule = self.theory, self.rule
        rows = [theory.beliefs.bans[rule]] if theory.banned(rule) else theory.other_witnesses(rule)
        trees = [theory.trial(rule, row) for row in rows]
        for row, tree, answer in zip(rows, trees, (yield from theory.answers(trees)), strict=True):
            if answer is False and (yield from self.review.stands(tree)):
                return row
        return None

    def _avoid(self, refused: tuple[Node, ...]) -> Task[bool]:
        """Find another role for the slot where the refusal shows, and open those after it."""
        theory, places = self.theory, list(range(len(refused)))
        turn = yield from theory.turning_point(self.rule, self.real, refused, places)
        if turn and len(self._barred[turn[0]]) % 2:  # the fault may lie with a role to its left
            places.reverse()
            turn = yield from theory.turning_point(self.rule, self.real, refused, places)
        if not turn:
            return False
        place, mixed = turn
        filler, witnesses = self.body[place], theory.beliefs.witnesses
        self._barred[place].append(filler)
        if refused[place] in witnesses[filler]:  # it has shown itself to be a strict one
            witnesses[filler] = tuple(dict.fromkeys((refused[place], *witnesses[filler])))
        self.proof = list(mixed)
        for each in places[places.index(place) :]:
            self.body[each], self.proof[each] = NO_ROLE, self.real[each]
        yield from self._fill(place, founding=True)  # in the very context that showed the fault
        return self.body[place] != NO_ROLE

    def _fill(self, place: int, founding: bool) -> Task[None]:
        theory, dependent = self.theory, self.real[place]
        known, witnesses = theory.known, theory.beliefs.witnesses
        tried, size, unsure = set(self._barred[place]), 1.0, NO_ROLE
        while roles := self._likeliest(
            place, tried, founding
        ):  # other tasks may found more meanwhile
            while roles:
                some, roles = roles[: int(size)], roles[int(size) :]
                size *= GROWTH
                tried.update(some)
                if len(some) > 1:
                    yield from theory.answers([next(self._tests(place, each)) for each in some])
                for each in some:
                    witness, answers = witnesses[each][0], []
                    for tree in self._tests(place, each):
                        if tree not in known:
                            yield (tree,)
                        if founding and not known[tree] and each in theory.rules.roles(dependent):
                            yield from self.review.stands(tree)  # it alone forces a new role
                        answers.append(known[tree])
                        if known[tree] is False:
                            break
                    if all(answers):
                        self.body[place], self.proof[place] = each, witness
                        if theory.beliefs.retired.get(each):
                            theory.beliefs.retired[each] -= 1
                        return
                    if unsure == NO_ROLE and False not in answers and True in answers:
                        unsure = each  # "don't know" is no reason for a new role
        if founding:
            self.body[place] = self._found(place) if unsure == NO_ROLE else unsure

    def _likeliest(self, place: int, tried: set[Role], founding: bool) -> list[Role]:
        theory, dependent = self.theory, self.real[place]
        roles = [r for r, some in enumerate(theory.beliefs.witnesses) if some and r not in tried]
        shape, derived = theory.forest.shapes[dependent], theory.rules.roles(dependent)
        if roles[:1] == [SENTENCE] and not theory.odds.heads(SENTENCE, shape[0]):
            del roles[0]  # should it hold the dependent after all, the two roles are joined later
        active = [role for role in roles if not theory.beliefs.retired.get(role)]
        roles = active if active or not founding else roles
        before = self.body[place - 1] if place else NO_ROLE
        return theory.odds.ranked(roles, self.rule, place, before, shape, derived)

    def _tests(self, place: int, filler: Role) -> Iterator[Node]:
        """The trees that say whether a role fits the slot, and whether it holds the dependent.

        Every yes must be explained in the end. Few roles fit a slot, and many hold a subtree.
        """
        theory, proof = self.theory, self.proof
        witness = theory.beliefs.witnesses[filler][0]
        shape = (self.word, self.left, *proof[:place], witness, *proof[place + 1 :])
        yield theory.question(self.role, theory.forest.node(shape))
        if filler not in theory.rules.roles(self.real[place]):
            yield theory.question(filler, self.real[place])

    def _found(self, place: int) -> Role:
        beliefs, dependent = self.theory.beliefs, self.real[place]
        context = self.theory.slot(self.rule, self.proof, place)
        if (context, True) in zip(beliefs.contexts, map(bool, beliefs.witnesses), strict=True):
            return NO_ROLE  # a copy of that role would fare no better
        return self.theory.found(context, dependent, beliefs.relations.get(dependent, ""))
