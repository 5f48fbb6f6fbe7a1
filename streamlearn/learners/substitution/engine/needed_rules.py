"""The rules that the language needs, as a first step of reducing the grammar.

Most classes are one phrase with one rule, U -> A B, and so derive just what A B does. A rule
C -> U V is then not needed if there are rules C -> A D and D -> B V, which bracket A B V the other
way. Those two may be dropped in turn, but that ends, as their left children are shorter than U.
Nor is a rule needed if only dropped rules lead to it from the start.
"""

import cython

from streamlearn.compiled.vector import Done, Vector

from .rules import Rules

FEW_HEADS = cython.declare(cython.int, 16)  # if B V has more, none is tried as D


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def mark_needed(
    rules: Rules, start: cython.int, needed: cython.p_char, seen: cython.p_char, stack: Vector
) -> Done:
    """Set `needed` for each such rule, and `seen` for each class that they reach."""
    stack.append(start)
    seen[start] = True
    while stack.count:
        stack.count -= 1
        link = cython.address(rules.symbol(stack.ints()[stack.count]).rule)
        while rule := rules.of_head(link):
            link = cython.address(rules.rule(rule).next_of_head)
            needed[rule] = not is_rebracketed(rules, rule)
            for side in range(2 if needed[rule] else 0):
                child = rules.child(rule, side)
                if not seen[child]:
                    seen[child] = True
                    stack.append(child)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_rebracketed(rules: Rules, rule: cython.int) -> cython.bint:
    left = rules.symbol(rules.child(rule, 0))
    if left.size != 1 or left.rules != 1:
        return False
    only = rules.of_head(cython.address(left.rule))
    inner = rules.pair(rules.find_pair(rules.child(only, 1), rules.child(rule, 1)))
    link = cython.address(inner.rule)
    while inner.rules <= FEW_HEADS and (middle := rules.of_pair(link)):
        link = cython.address(rules.rule(middle).next_of_pair)
        outer = rules.find_pair(rules.child(only, 0), rules.rule(middle).head)
        if outer and rules.has(rules.rule(rule).head, outer):
            return True
    return False
