"""Textbook changes to a grammar that keep its language."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, product

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Body, Grammar, Symbol, substitute

MOST_NULLABLE = 16  # in one body, each of which doubles it
SMALL = 100_000  # symbols; in a larger grammar, a body is not copied to several places
# Tidying stops when a pass leaves this share of the nonterminals, or after so many rules in all.
SETTLED = 0.98
MOST_HANDLED = 400_000


def with_bodies(grammar: Grammar, bodies: Sequence[Sequence[Body]]) -> Grammar:
    return Grammar(
        tuple(
            old._replace(bodies=tuple(dict.fromkeys(new)))
            for old, new in zip(grammar.nonterminals, bodies, strict=True)
        )
    )


def deriving_nothing(grammar: Grammar) -> set[int]:
    """The nonterminals that derive the empty string, in a grammar that has empty bodies."""
    if all(body for _, body in grammar.rules()):
        return set()
    bare = [
        [body for body in nonterminal.bodies if all(isinstance(symbol, int) for symbol in body)]
        for nonterminal in grammar.nonterminals
    ]
    return set(with_bodies(grammar, bare).lengths())


def without_empty_rules(grammar: Grammar) -> Grammar:
    """The same language less the empty string, from a grammar that may have empty bodies."""
    nullable: set[Symbol] = {*deriving_nothing(grammar)}
    if not nullable:
        return grammar.trimmed()
    bodies: list[list[Body]] = [[] for _ in grammar.nonterminals]
    for head, body in grammar.rules():
        if body and nullable.isdisjoint(body) and body != (head,):
            bodies[head].append(body)
            continue
        if sum(symbol in nullable for symbol in body) > MOST_NULLABLE:
            raise InputError(
                f"a rule of {grammar.nonterminals[head].name} has more than {MOST_NULLABLE}"
                " symbols that can be empty"
            )
        choices = [((symbol,), ()) if symbol in nullable else ((symbol,),) for symbol in body]
        for parts in product(*choices):
            shorter = tuple([symbol for part in parts for symbol in part])
            if shorter and shorter != (head,):
                bodies[head].append(shorter)
    return with_bodies(grammar, bodies).trimmed()


def tidied(grammar: Grammar) -> Grammar:
    """Without the nonterminals that say nothing. All have phrases, and no unit rules a cycle."""
    handled = 0
    while True:
        before, handled = len(grammar.nonterminals), handled + grammar.rule_count
        grammar = _spelled_out(_twins_merged(grammar).reachable()).reachable()
        if len(grammar.nonterminals) >= SETTLED * before or handled > MOST_HANDLED:
            return grammar


def _twins_merged(grammar: Grammar) -> Grammar:
    first: dict[frozenset[Body], int] = {}
    twins: dict[Symbol, Symbol] = {
        head: twin
        for head, nonterminal in enumerate(grammar.nonterminals)
        if (twin := first.setdefault(frozenset(nonterminal.bodies), head)) != head
    }
    if not twins:
        return grammar
    bodies = [substitute(nonterminal.bodies, twins) for nonterminal in grammar.nonterminals]
    return with_bodies(grammar, bodies)


def _spelled_out(grammar: Grammar) -> Grammar:
    """Replace a nonterminal that has one body, or whose only use is to be a whole body."""
    uses = Counter(chain.from_iterable(body for _, body in grammar.rules()))
    small = uses.total() < SMALL
    only: dict[Symbol, Body] = {
        head: nonterminal.bodies[0]
        for head, nonterminal in enumerate(grammar.nonterminals)
        if head
        and len(nonterminal.bodies) == 1
        and (small or uses[head] == 1 or len(nonterminal.bodies[0]) == 1)
    }

    def spelled(body: Body) -> Sequence[Body]:
        if len(body) == 1 and isinstance(child := body[0], int) and child and uses[child] == 1:
            return grammar.nonterminals[child].bodies
        while not only.keys().isdisjoint(body):
            body = tuple([part for symbol in body for part in only.get(symbol, (symbol,))])
        return [body]

    bodies = [
        [new for body in nonterminal.bodies for new in spelled(body)]
        for nonterminal in grammar.nonterminals
    ]
    return with_bodies(grammar, bodies)
