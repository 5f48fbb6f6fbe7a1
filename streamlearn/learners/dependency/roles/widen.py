"""Try subtrees in the roles that the rules deny them, to find rules that no failure has called for.

A subtree stands for all that look like it: the same head over dependents with the same roles. The
frequent ones come first, in much used roles that have rules like theirs. A no also settles every
subtree whose dependents have only fewer roles. Slots are tried with some likely roles as well.
Last, each rule is tried on its own result, which finds recursion that the sample stops just short
of, as that of the paper's Example 4 does.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nlargest
from itertools import chain, compress, permutations, product, zip_longest
from operator import itemgetter

from streamlearn.learners.dependency.roles.rules import SENTENCE, Head, Role, Roles, Rule, head
from streamlearn.learners.dependency.roles.theory import Task, Theory
from streamlearn.trees.forest import Node

BUDGET = 1500  # questions
FEW = 50  # sentences; more show of themselves which roles a slot takes
SMALL = 200  # rules; the budget cannot complete a larger grammar
# Relations have named the roles of the sample's subtrees, so few are left to find at first.
A_GUESSED_RULE, A_FIND = 1, 10

Cell = tuple[Role, Node]


def room(theory: Theory) -> int:
    """How many more questions this is worth."""
    beliefs, budget = theory.beliefs, BUDGET
    if len(beliefs.proofs) >= SMALL:
        budget += len(beliefs.proofs) // 1000 * 1000 + 500  # in steps, as its finds add rules
    if beliefs.guessed:
        budget = min(budget, 20 + A_GUESSED_RULE * len(beliefs.proofs) + A_FIND * beliefs.finds)
    return max(0, budget - beliefs.spent.get("widen", 0))


def search(theory: Theory, thorough: bool) -> Task[list[Cell]]:
    """Ask until some roles turn out to hold more, and give those with the subtrees."""
    beliefs, known = theory.beliefs, theory.known
    left = len(beliefs.rows) + BUDGET if thorough else room(theory)
    # A role may take in others. That it holds what they do needs no question, but it needs rules.
    complete = thorough or len(beliefs.proofs) < SMALL
    cells, found = _cells(theory, left), list[Cell]()
    if not complete:
        cells = filter(None, chain.from_iterable(zip_longest(cells, _rivals(theory))))
    while left > 0 and not found:
        # Ranking the cells of a large grammar is too slow to do again after each find.
        size = min(left, max(8, len(beliefs.proofs) // 2)) if complete else left
        some: dict[Node, Cell] = {}
        for cell in cells:
            tree = theory.question(*cell)
            if not theory.accepts(tree):
                some.update([(tree, cell)] * (tree not in known))
            elif complete and cell not in beliefs.implied:
                beliefs.implied[cell] = None
                found.append(cell)
            if len(some) + len(found) >= size:
                break
        if not some:
            break
        answers = yield from theory.answers(list(some))
        found += compress(some.values(), answers)
        beliefs.finds += answers.count(True)
        left -= len(some)
    return found


def _cells(theory: Theory, most: int) -> Iterator[Cell]:
    """Roles with a subtree that they may hold, the most promising first."""
    roles = list(dict.fromkeys([SENTENCE, *(role for role, _ in theory.useful())]))
    refused: dict[tuple[Role, Head], list[tuple[Roles, ...]]] = {}
    for role, row in _denied(theory, roles, most):
        below = theory.rules.below(row)
        earlier = refused.setdefault((role, head(theory.forest.shapes[row])), [])
        tree = theory.forest.plug(theory.beliefs.contexts[role], row)
        if theory.known.get(tree) is False:
            earlier.append(below)
        elif not all(below) or not any(_within(below, other) for other in earlier):
            yield role, row
    yield from _homeless(theory)
    if len(theory.beliefs.sentences) <= FEW:
        yield from _kindred(theory)
    yield from _nested(theory)


def _denied(theory: Theory, roles: list[Role], most: int) -> list[Cell]:
    rules, rows, shapes = theory.rules, theory.beliefs.rows, theory.forest.shapes
    looks: dict[object, list[int]] = {}
    for row in sorted(rows, key=theory.forest.sizes.__getitem__):
        below = rules.below(row)
        look = (head(shapes[row]), below) if all(below) else row
        looks.setdefault(look, [0, row])[0] += rows[row]
    uses = [theory.odds.uses.get(role, 0) for role in roles]
    uses[0] += 1 + theory.odds.sizes.get(SENTENCE, 0)
    scored, few = [], len(theory.beliefs.proofs) < SMALL
    for count, row in nlargest(most // (1 if few else 4), looks.values(), key=itemgetter(0)):
        own, chances = rules.roles(row), theory.odds.chances(roles, shapes[row])
        # A subtree with no role at all is part of a fragment, which is waiting for a sentence.
        weight = count * (1 if own else 1000) * (1 + sum(map(len, rules.below(row))) / 1000)
        scored += [
            (weight * use * chance, role, row)
            for role, use, chance in zip(roles, uses, chances, strict=True)
            if role not in own
        ]
    scored.sort(key=itemgetter(0), reverse=True)
    return [(role, row) for _, role, row in scored]


def _within(below: tuple[Roles, ...], other: tuple[Roles, ...]) -> bool:
    return all(map(frozenset.issubset, below, other))


def _rivals(theory: Theory) -> Iterator[Cell]:
    """Where all that the sample has in a slot has a second role too, that may be the true one."""
    rules, beliefs, sizes = theory.rules, theory.beliefs, theory.odds.sizes
    shared: dict[Rule, tuple[int, tuple[Roles, ...]]] = {}
    for row, times in beliefs.rows.items():
        below = rules.below(row)
        for role in sorted(rules.roles(row)):
            for rule in rules.matching(row, role):
                count, sets = shared.get(rule, (0, below))
                shared[rule] = count + times, tuple(map(frozenset.intersection, sets, below))
    scored = [
        (count**0.5 * theory.odds.usual(rule, place, rival) * gain, rule, place, rival)
        for rule, (count, sets) in shared.items()
        for place, roles in enumerate(sets)
        for rival in sorted(roles)
        if rival != rule[1][2 + place] and beliefs.witnesses[rival]
        for gain in [sizes[rival] / (sizes[rival] + sizes[rule[1][2 + place]])]
    ]
    scored.sort(key=itemgetter(0), reverse=True)
    for _, rule, place, rival in scored:
        yield _with(theory, rule, place, beliefs.witnesses[rival][0])


def _kindred(theory: Theory) -> Iterator[Cell]:
    """Roles whose words take the same dependents, as `dog` and `dogs` do, may share some slots."""
    beliefs, rules = theory.beliefs, theory.rules
    kin: dict[object, dict[Role, None]] = {}
    for row in beliefs.rows:
        if dependents := theory.forest.shapes[row][2:]:
            family = kin.setdefault((theory.forest.shapes[row][1], dependents), {})
            family.update(dict.fromkeys(sorted(rules.roles(row) - {SENTENCE})))
    pairs = dict.fromkeys(pair for roles in kin.values() for pair in permutations(roles, 2))
    for (role, other), rule in product(pairs, theory.useful()):
        for place, filler in enumerate(rule[1][2:]):
            if filler == role and beliefs.witnesses[other]:
                yield _with(theory, rule, place, beliefs.witnesses[other][0])


def _with(theory: Theory, rule: Rule, place: int, dependent: Node) -> Cell:
    """The rule's role, and its proof with another dependent in one slot."""
    proof = theory.beliefs.proofs[rule]
    return rule[0], theory.built(rule, (*proof[:place], dependent, *proof[place + 1 :]))


def _homeless(theory: Theory) -> Iterator[Cell]:
    """A slot may take more than its role does, so a fragment with no role is tried in each."""
    beliefs = theory.beliefs
    fragments = [row for row in beliefs.fragments if not theory.rules.roles(row)]
    for rule in theory.useful() if fragments else ():
        for place, row in product(range(len(rule[1]) - 2), fragments):
            yield _with(theory, rule, place, row)


def _nested(theory: Theory) -> Iterator[Cell]:
    for rule in theory.useful():
        proof = theory.beliefs.proofs[rule]
        result = theory.built(rule, proof)
        for place, filler in enumerate(rule[1][2:]):
            _, row = _with(theory, rule, place, result)
            for role in dict.fromkeys([rule[0], filler]):
                if role not in theory.rules.roles(row):
                    yield role, row
