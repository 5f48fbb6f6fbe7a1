"""The loops over every symbol of a grammar, which may have millions. cfg.py has the types.

They work on `Bodies`: for each nonterminal, by its number, the bodies of its rules.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any, TypeVar

import cython

if TYPE_CHECKING:
    from streamlearn.grammar.cfg import Bodies, Body, Symbol, Terminal
    from streamlearn.grammar.table import Phrase

T = TypeVar("T")


def span(body: Body, lengths: Mapping[int, int]) -> int:
    """How many tokens `body` makes, if each nonterminal makes as many as `lengths` says."""
    tokens = 0
    for symbol in body:
        tokens += lengths[symbol] if isinstance(symbol, int) else 1
    return tokens


def spell(body: Body, phrase_of: Callable[[int], Phrase]) -> Phrase:
    """The tokens of `body`, with `phrase_of` choosing a phrase for each nonterminal."""
    tokens: list[str] = []
    for symbol in body:
        if isinstance(symbol, int):
            tokens.extend(phrase_of(symbol))
        else:
            tokens.append(symbol if isinstance(symbol, str) else symbol.token)
    return tuple(tokens)


def substitute(bodies: Iterable[Body], symbols: dict[Symbol, Symbol]) -> tuple[Body, ...]:
    """`bodies` with the given symbols replaced, each body once."""
    return once([tuple([symbols.get(symbol, symbol) for symbol in body]) for body in bodies])


def once(some: Sequence[T]) -> tuple[T, ...]:
    return tuple(some if len(some) < 2 else dict.fromkeys(some))


def terminals(bodies: Bodies) -> list[Terminal]:
    """Each once, in order of first use."""
    return list({s: 0 for own in bodies for body in own for s in body if not isinstance(s, int)})


def reached(bodies: Bodies) -> list[int]:
    """The nonterminals that the start symbol leads to, in the order of their first mention."""
    order, seen = [0], bytearray(len(bodies))
    seen[0] = True
    for head in order:
        for body in bodies[head]:
            for symbol in body:
                if isinstance(symbol, int) and not seen[symbol]:
                    seen[symbol] = True
                    order.append(symbol)
    return order


def least(bodies: Bodies, measure: Callable[[Body, Mapping[int, T]], T]) -> dict[int, T]:
    """Knuth's generalisation of Dijkstra's algorithm. The result is in rising order."""
    found: dict[int, T] = {}
    best: list[Any] = [None] * len(bodies)
    heads = [head for head, own in enumerate(bodies) for _ in own]
    rules = [body for own in bodies for body in own]
    waiting = [0] * len(rules)
    users: list[list[int]] = [[] for _ in bodies]
    ready: list[int] = []
    for rule, body in enumerate(rules):
        count: cython.Py_ssize_t = 0
        for symbol in body:
            if isinstance(symbol, int):
                users[symbol].append(rule)
                count += 1
        waiting[rule] = count
        if not count:
            ready.append(rule)
    queue: list[tuple[T, int]] = []
    while ready or queue:
        while ready:
            rule = ready.pop()
            if (head := heads[rule]) not in found:
                value: Any = measure(rules[rule], found)
                if best[head] is None or value < best[head]:
                    best[head] = value
                    heappush(queue, (value, head))
        if queue and (head := heappop(queue)[1]) not in found:
            found[head] = best[head]
            for rule in users[head]:
                waiting[rule] -= 1
                if not waiting[rule]:
                    ready.append(rule)
    return found
