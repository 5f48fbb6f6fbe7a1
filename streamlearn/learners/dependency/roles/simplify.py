"""Do with fewer roles and rules.

A role is *within* another if each of its rules has a match there, whose roles are in turn no
smaller. Where the smaller role stands in a slot, the larger is tried, until slots refuse it. A
rule that a wider one makes needless goes, and a role that is left in no slot goes with it. This is
also what undoes a distinction that was made for an answer which has since changed.
"""

from __future__ import annotations

from streamlearn.learners.dependency.roles.review import Review
from streamlearn.learners.dependency.roles.rules import SENTENCE, Role, Rule
from streamlearn.learners.dependency.roles.theory import AGAIN, Task, Theory, together
from streamlearn.learners.dependency.roles.widen import SMALL
from streamlearn.trees.walks import Shape

FEWEST_RULES, RULES_A_SLOT = 5, 2  # of a role that is taken for a union
RECALL = 5  # times that it must be needed to come back
REFUSALS = 3  # more than acceptances, that end the trials of one role in another's slots

Order = set[tuple[Role, Role]]


def simplify(theory: Theory, review: Review) -> Task[None]:
    beliefs, uses = theory.beliefs, theory.odds.uses
    order = _within(theory)
    pairs = [
        (small, large)
        for small, large in sorted(order, key=lambda pair: (uses.get(pair[1], 0), pair))
        if small not in beliefs.guessed.values() and beliefs.witnesses[large]
        if (large < small if (large, small) in order else (small, large) not in beliefs.apart)
    ]
    tasks = [_promote(theory, review, order, small, large) for small, large in pairs]
    yield from together(tasks, theory.width(20))
    named = {SENTENCE, *beliefs.guessed.values()}
    for rule in reversed(theory.useful()):
        # The rules that relations suggested are kept, as `parse` finds the relations by them.
        guessed = beliefs.guessed and named.issuperset((rule[0], *rule[1][2:]))
        if not guessed and _needless(theory, order, rule):
            theory.drop(rule)


def prune(theory: Theory) -> None:
    """Keep only the rules that the known sentences need, preferring those of much used roles."""
    sentences = [tree for tree, member in theory.known.items() if member and tree < AGAIN]
    needed = theory.rules.needed(sentences, dict(theory.odds.uses))
    for rule in [rule for rule in theory.beliefs.proofs if rule not in needed]:
        theory.drop(rule)


def retire_unions(theory: Theory) -> None:
    """A role with many rules and few slots is mostly a union of others, and repeats their rules.

    From then on it gets a new slot or member only where no other role will do. If that keeps
    happening, it was no union.
    """
    beliefs, uses = theory.beliefs, theory.odds.uses
    for role, size in sorted(theory.odds.sizes.items()):
        spared = role == SENTENCE or role in beliefs.retired or role in beliefs.guessed.values()
        if not spared and size >= max(FEWEST_RULES, RULES_A_SLOT * uses.get(role, 0) + 1):
            beliefs.retired[role] = RECALL


def _promote(theory: Theory, review: Review, order: Order, small: Role, large: Role) -> Task[None]:
    beliefs, equal = theory.beliefs, (large, small) in order
    credit = 1 if len(beliefs.proofs) < SMALL else REFUSALS
    for rule in theory.users(small):
        if rule not in beliefs.proofs:
            continue
        wider = rule[0], (*rule[1][:2], *[large if role == small else role for role in rule[1][2:]])
        proof = theory.proof_with(rule, small, beliefs.witnesses[large][0])
        if equal:  # the language stays as it is
            theory.drop(rule)
        elif wider in beliefs.proofs or _needless(theory, order, wider):
            continue
        banned = [beliefs.bans[wider]] if theory.banned(wider) else []
        for row in [] if equal else [*banned, proof, *theory.other_witnesses(wider)]:
            tree = theory.trial(wider, row)
            if (yield from theory.answer(tree)) is False:
                yield from review.stands(tree)  # it alone may be what keeps the roles apart
            if not theory.known[tree]:
                credit -= 1
                break
        else:
            credit += 1
            theory.add(wider, proof)
        if not credit:
            beliefs.apart[small, large] = None
            return


def _needless(theory: Theory, order: Order, rule: Rule) -> bool:
    role, shape = rule
    return any(
        other[0] == role and other != rule and _covers(order, other[1], shape)
        for other in theory.rules.headed(shape)
    )


def _covers(order: Order, wide: Shape, narrow: Shape) -> bool:
    return order.issuperset(zip(narrow[2:], wide[2:], strict=True))


def _within(theory: Theory) -> Order:
    """The largest such relation. It starts from the roles that each role's members all have."""
    shapes: dict[Role, list[Shape]] = {}
    for role, shape in theory.useful():
        shapes.setdefault(role, []).append(shape)
    above = {role: set(shapes) for role in shapes}
    for roles in theory.rules.grouped(list(theory.beliefs.rows)):
        for role in roles & above.keys():
            above[role] &= roles
    order = {(small, large) for small, some in above.items() for large in some}

    def matched(shape: Shape, role: Role) -> bool:
        rules = theory.rules.headed(shape)
        return any(rule[0] == role and _covers(order, rule[1], shape) for rule in rules)

    while wrong := [
        (small, large)
        for small, large in order
        if small != large and not all(matched(shape, large) for shape in shapes[small])
    ]:
        order.difference_update(wrong)
    return order
