"""What to do when a slot refuses a member of the role that stands in it.

Either the slot or the member is out of place, and a poll of the role's other slots says which. If
most refuse the member too, the role's context takes too much: the slot becomes its context, and its
rules are tested there. Otherwise the rule is banned, the member becomes a witness, and the other
slots are tested with it. So a role keeps the larger part of what has been learned about it.

A small subtree tends to have many roles, so many slots accept it for the wrong reason. A word with
many dependents seldom has two. Such a member is used instead if the slot refuses it too, and as a
witness it takes over from all those whose work it can do.
"""

from __future__ import annotations

from functools import partial
from heapq import nsmallest
from itertools import compress

from streamlearn.learners.dependency.roles.review import Review
from streamlearn.learners.dependency.roles.rules import SENTENCE, Role, Rule
from streamlearn.learners.dependency.roles.theory import Task, Theory
from streamlearn.trees.forest import Context, Node

STRICTER = 3  # members that are tried as a better witness
LONGEST_WITNESS = 14  # of those, in words
FEWEST_POLLED, MOST_POLLED = 4, 7  # slots
STRICT_ENOUGH = 4  # dependents, for a witness that is not challenged
NARROWINGS = 4  # of one role, so that two contexts cannot take turns for ever


def redefine(
    theory: Theory, review: Review, rule: Rule, refused: tuple[Node, ...], place: int
) -> Task[None]:
    """The rule is wrong for these dependents, on account of the one at `place`."""
    beliefs, role, slot = theory.beliefs, rule[1][2 + place], theory.slot(rule, refused, place)
    context = beliefs.contexts[role]
    witness = yield from _strictest(theory, role, slot, refused[place])
    kept = yield from _poll(theory, role, slot, witness)
    if context != beliefs.contexts[role] or not beliefs.witnesses[role]:
        return  # another task has got there first
    if kept:
        beliefs.witnesses[role] = kept
        yield from _narrow(theory, role, slot)
        yield from _join_twin(theory, role)
        return
    theory.drop(rule, refused)
    if witness not in beliefs.witnesses[role]:
        yield from _appoint(theory, role, slot, witness)
        yield from _retest(theory, review, role, witness)


def challenge(theory: Theory) -> Task[Node | None]:
    """Try each role's strictest member in its slots, before more rules come to rest on them.

    One that all accept takes the place of the first witness. Gives a tree that is refused, if any.
    """
    beliefs, shapes = theory.beliefs, theory.forest.shapes
    best: dict[Role, Node] = {}
    rows = [row for row in beliefs.rows if theory.forest.sizes[row] <= LONGEST_WITNESS]
    for row in sorted(rows, key=partial(_laxity, theory), reverse=True):
        best.update(dict.fromkeys(theory.rules.roles(row), row))
    best = {
        role: row
        for role, row in sorted(best.items())
        if role in theory.odds.uses
        and beliefs.witnesses[role]
        and len(shapes[beliefs.witnesses[role][0]]) < min(len(shapes[row]), 2 + STRICT_ENOUGH)
    }
    tests = {theory.question(role, row): [role] for role, row in best.items()}
    for rule in theory.useful():
        body, proof = rule[1][2:], beliefs.proofs[rule]
        if tested := [role for role in body if role in best]:
            tests[theory.trial(rule, map(best.get, body, proof))] = tested
    answers = yield from theory.answers(list(tests))
    doubted = {role for tree, roles in tests.items() if not theory.known[tree] for role in roles}
    for role in [role for role in best if role not in doubted]:
        needed = [old for old in beliefs.witnesses[role] if (role, old) in beliefs.duties]
        beliefs.witnesses[role] = tuple(dict.fromkeys([best[role], *needed]))
    return list(tests)[answers.index(False)] if False in answers else None


def _laxity(theory: Theory, row: Node) -> tuple[int, int, int]:
    return -len(theory.forest.shapes[row]), len(theory.rules.roles(row)), theory.forest.sizes[row]


def _strictest(theory: Theory, role: Role, slot: Context, member: Node) -> Task[Node]:
    """A member of the role that the slot refuses, as it does this one."""
    shapes, sizes, laxity = theory.forest.shapes, theory.forest.sizes, partial(_laxity, theory)
    least = len(shapes[member])
    rows = [
        row
        for row in theory.rules.members(role, theory.beliefs.rows)
        if len(shapes[row]) >= least and sizes[row] <= LONGEST_WITNESS
    ]
    for row in nsmallest(STRICTER, rows, key=laxity):
        if laxity(row) < laxity(member):
            tests = [theory.forest.plug(slot, row), theory.question(role, row)]
            if (yield from theory.answers(tests)) == [False, True]:
                return row
    return member


def _poll(theory: Theory, role: Role, slot: Context, member: Node) -> Task[tuple[Node, ...]]:
    """If most of the role's slots refuse the member, the witnesses that this slot accepts."""
    beliefs = theory.beliefs
    fixed = role == SENTENCE or beliefs.narrowed.get(role, 0) >= NARROWINGS
    if fixed or theory.odds.uses.get(role, 0) < FEWEST_POLLED:
        return ()
    users, witnesses = theory.users(role), beliefs.witnesses[role]
    polled = users[:: 1 + len(users) // MOST_POLLED]
    tests = [theory.trial(rule, theory.proof_with(rule, role, member)) for rule in polled]
    answers = yield from theory.answers(tests + [theory.forest.plug(slot, w) for w in witnesses])
    votes, accepted = answers[: len(tests)], answers[len(tests) :]
    return tuple(compress(witnesses, accepted)) if votes.count(False) > votes.count(True) else ()


def _narrow(theory: Theory, role: Role, context: Context) -> Task[None]:
    beliefs = theory.beliefs
    beliefs.contexts[role] = context
    beliefs.narrowed[role] = beliefs.narrowed.get(role, 0) + 1
    for rule in [rule for rule in beliefs.bans if role in rule[1][2:]]:
        del beliefs.bans[rule]  # the refused dependent may be no member now
    own = {rule: proof for rule, proof in beliefs.proofs.items() if rule[0] == role}
    answers = yield from theory.answers([theory.trial(*each) for each in own.items()])
    for (rule, proof), answer in zip(own.items(), answers, strict=True):
        if answer is False:
            theory.drop(rule, proof)


def _join_twin(theory: Theory, role: Role) -> Task[None]:
    """A narrowed role may have become another: then each holds the other's witnesses."""
    beliefs, uses = theory.beliefs, theory.odds.uses
    sets = theory.rules.grouped(theory.rules.members(role, beliefs.rows))
    others = sorted(frozenset().union(*sets) - {role, SENTENCE}, key=lambda r: (-uses.get(r, 0), r))
    others = [other for other in others if beliefs.witnesses[other] and beliefs.witnesses[role]]
    answers = yield from theory.answers(
        [theory.question(other, beliefs.witnesses[role][0]) for other in others]
    )
    for other in compress(others, answers):
        pairs = (role, other), (other, role)
        tests = [theory.question(one, w) for one, two in pairs for w in beliefs.witnesses[two]]
        alike = all((yield from theory.answers(tests)))
        named = {role, other}.issubset(beliefs.guessed.values())
        if alike and not named and beliefs.witnesses[role] and beliefs.witnesses[other]:
            _merge(theory, *sorted(pairs[0], key=lambda r: (r not in beliefs.guessed.values(), r)))
            return


def _merge(theory: Theory, kept: Role, gone: Role) -> None:
    beliefs = theory.beliefs
    for rule, proof in list(beliefs.proofs.items()):
        if gone in (roles := (rule[0], *rule[1][2:])):
            role, *body = [kept if each == gone else each for each in roles]
            theory.drop(rule)
            if not theory.banned(renamed := (role, (*rule[1][:2], *body))):
                theory.add(renamed, proof)
    beliefs.witnesses[gone] = ()


def _appoint(theory: Theory, role: Role, slot: Context, witness: Node) -> Task[None]:
    witnesses, duties, plug = theory.beliefs.witnesses, theory.beliefs.duties, theory.forest.plug
    elders = {old: duties.get((role, old), ()) for old in witnesses[role]}
    witnesses[role], duties[role, witness] = (witness, *elders), (slot,)
    yield from theory.answers([plug(each, witness) for slots in elders.values() for each in slots])
    for old, slots in elders.items():
        relieved = all(theory.known[plug(each, witness)] is False for each in slots)
        if relieved and witness in witnesses[role]:
            witnesses[role] = tuple(each for each in witnesses[role] if each != old)
            duties[role, witness] = duties.get((role, witness), ()) + duties.pop((role, old), ())


def _retest(theory: Theory, review: Review, role: Role, witness: Node) -> Task[None]:
    proofs = theory.beliefs.proofs
    harder = {rule: theory.proof_with(rule, role, witness) for rule in theory.users(role)}
    trees = [theory.trial(*each) for each in harder.items()]
    yield from theory.answers(trees)
    for (rule, dependents), tree in zip(harder.items(), trees, strict=True):
        if theory.known[tree] is False and (yield from review.stands(tree)):
            theory.drop(rule, dependents)
        elif theory.known[tree] and rule in proofs:
            proofs[rule] = dependents
