"""Textbook changes to a grammar that keep its language.

Those that work on `Bodies` keep the nonterminals' numbers, and leave one that is gone no bodies.
"""

from collections.abc import Sequence
from itertools import product

import cython

from streamlearn.errors import InputError
from streamlearn.grammar.bodies import least, once, reached, span, substitute
from streamlearn.grammar.cfg import Bodies, Body, Grammar, Symbol

MOST_NULLABLE = 16  # in one body, each of which doubles it
SMALL = 100_000  # symbols; in a larger grammar, a body is not copied to several places
# Tidying stops when a pass leaves this share of the nonterminals, or after so many rules in all.
SETTLED = 0.98
MOST_HANDLED = 100_000


def with_bodies(grammar: Grammar, bodies: Bodies) -> Grammar:
    pairs = zip(grammar.nonterminals, bodies, strict=True)
    return Grammar(tuple([old._replace(bodies=once(new)) for old, new in pairs]))


def deriving_nothing(bodies: Bodies) -> set[int]:
    """The nonterminals that derive the empty string."""
    found = {head for head, own in enumerate(bodies) if () in own}
    if not found:
        return found
    # Most are ruled out at once, as they derive nothing that starts with one of those.
    starting: dict[Symbol, list[int]] = {}
    for head, own in enumerate(bodies):
        for body in own:
            if body:
                starting.setdefault(body[0], []).append(head)
    likely = list(found)
    for symbol in likely:
        likely += set(starting.get(symbol, ())) - found
        found.update(starting.get(symbol, ()))
    bare: Bodies = [
        [body for body in own if found.issuperset(body)] if head in found else ()
        for head, own in enumerate(bodies)
    ]
    return set(least(bare, span))


def without_empty_rules(grammar: Grammar) -> Grammar:
    """The same language less the empty string, from a grammar that may have empty bodies."""
    names = [nonterminal.name for nonterminal in grammar.nonterminals]
    return with_bodies(grammar, without_empty(grammar.bodies, names)).trimmed()


def without_empty(bodies: Bodies, names: Sequence[str] = ()) -> Bodies:
    """Those that derived nothing else are gone. `names` are for an error."""
    nullable: set[Symbol] = {*deriving_nothing(bodies)}
    if not nullable:
        return bodies
    # A nullable one derives something else if it leads to a symbol that is not.
    inside: Bodies = [
        [(s if s in nullable else "",) for body in own for s in body] if head in nullable else ()
        for head, own in enumerate(bodies)
    ]
    empty = nullable - least(inside, span).keys()
    optional = nullable - empty
    result: Bodies = []
    for head, own in enumerate(bodies):
        kept: list[Body] = []
        for body in own:
            if not empty.isdisjoint(body):
                body = tuple([symbol for symbol in body if symbol not in empty])
            if optional.isdisjoint(body):
                kept.append(body)
                continue
            choices = [((symbol,), ()) if symbol in optional else ((symbol,),) for symbol in body]
            if names and sum(map(len, choices)) - len(body) > MOST_NULLABLE:
                many = f"more than {MOST_NULLABLE} symbols that can be empty"
                raise InputError(f"a rule of {names[head]} has {many}")
            kept += [sum(parts, ()) for parts in product(*choices)]
        result.append(once([body for body in kept if len(body) > 1 or body not in ((), (head,))]))
    return result


def tidied(grammar: Grammar) -> Grammar:
    """Without the nonterminals that say nothing. All have phrases, and no unit rules a cycle."""
    return with_bodies(grammar, tidy(grammar.bodies)).reachable()


def tidy(bodies: Bodies) -> Bodies:
    handled, after = 0, sum(map(bool, bodies))
    while True:
        before, handled = after, handled + sum(map(len, bodies))
        bodies = _only_reached(_spelled_out(_twins_merged(bodies)))
        after = sum(map(bool, bodies))
        if after >= SETTLED * before or handled > MOST_HANDLED:
            return bodies


def _only_reached(bodies: Bodies) -> Bodies:
    kept: Bodies = [()] * len(bodies)
    for head in reached(bodies):
        kept[head] = bodies[head]
    return kept


def _twins_merged(bodies: Bodies) -> Bodies:
    first: dict[Body | frozenset[Body], int] = {}
    twins: dict[Symbol, Symbol] = {}
    for head, own in enumerate(bodies):
        if own and (twin := first.setdefault(frozenset(own) if own[1:] else own[0], head)) != head:
            twins[head] = twin
    if not twins:
        return bodies
    apart = twins.keys().isdisjoint
    merged = [own if all(map(apart, own)) else substitute(own, twins) for own in bodies]
    return [() if head in twins else own for head, own in enumerate(merged)]


def _spelled_out(bodies: Bodies) -> Bodies:
    """Replace a nonterminal that has one body, or whose only use is to be a whole body."""
    uses = [0] * len(bodies)
    size: cython.Py_ssize_t = 0
    for own in bodies:
        for body in own:
            size += len(body)
            for symbol in body:
                if isinstance(symbol, int):
                    uses[symbol] += 1
    only = [
        own[0]
        if head and len(own) == 1 and (size < SMALL or 1 in (uses[head], len(own[0])))
        else ()
        for head, own in enumerate(bodies)
    ]
    result: Bodies = []
    for head, own in enumerate(bodies):
        new: list[Body] = []
        for body in () if only[head] else own:
            child = body[0]
            if len(body) == 1 and isinstance(child, int) and child and uses[child] == 1:
                new += [_spelled(inner, only) for inner in bodies[child]]
            else:
                new.append(_spelled(body, only))
        result.append(once(new))
    return result


@cython.cfunc
def _spelled(body: Body, only: list[Body]) -> Body:
    symbols: list[Symbol] = []
    todo = list(body)
    while todo:
        symbol = todo.pop()
        if isinstance(symbol, int) and only[symbol]:
            todo.extend(only[symbol])
        else:
            symbols.append(symbol)
    symbols.reverse()
    return tuple(symbols)
