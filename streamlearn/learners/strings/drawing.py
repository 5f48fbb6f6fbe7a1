"""The loop that draws texts from a grammar, compiled, since a fuzzer wants them by the million."""

from collections.abc import Callable, Sequence
from typing import Any

import cython


@cython.final
@cython.cclass
class Drawer:
    """Each text has a budget of symbols. While it lasts, any body may be chosen, and long ones are
    favoured. It is split among the nonterminals of a body at random, so that some go deep."""

    rules: list  # type: ignore[type-arg]
    pools: list  # type: ignore[type-arg]
    endings: list  # type: ignore[type-arg]
    parted: object
    in_doubt = cython.declare(cython.bint, visibility="readonly")
    state: cython.ulonglong

    def __init__(
        self,
        rules: Sequence[Sequence[tuple[int, int, tuple[int, ...]]]],
        pools: list[list[str | None]],
        endings: list[str],
        parted: Callable[[int, str, str], bool],
        seed: int,
    ) -> None:
        """A nonterminal's bodies are (symbols beyond its shortest, nonterminals that can grow,
        symbols), the shortest first. A symbol is twice a nonterminal's number, plus 1 if it can
        grow, or else the complement of a pool's. None in a pool is a gap that is left empty,
        unless `parted` objects, given the pool and text before the gap and the text after.

        A pool's `endings` are the ASCII characters that may prolong its text. `in_doubt` says that
        the last text drawn has a piece that may run on into the next."""
        self.endings, self.in_doubt = endings, False
        self.rules, self.pools, self.parted = list(rules), pools, parted
        self.state = seed | 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def below(self, bound: cython.uint) -> cython.uint:
        self.state ^= self.state << 13
        self.state ^= self.state >> 7
        self.state ^= self.state << 17
        return (self.state >> 32) * bound >> 32

    def draw(self, budget: cython.int) -> str:
        pieces: list[str] = []
        symbols: list[int] = [0]
        budgets: list[int] = [budget]
        spare: cython.int = 0  # what a nonterminal could not use goes to the next
        before: cython.int = -1
        empty_gap: cython.bint = False
        self.in_doubt = False
        while symbols:
            symbol: cython.int = symbols.pop()
            share: cython.int = budgets.pop()
            if symbol >= 0:
                spare = self.expand(self.rules[symbol >> 1], share + spare, symbols, budgets)
                continue
            pool: list[Any] = self.pools[~symbol]
            piece = pool[self.below(len(pool))]
            if piece is None:
                empty_gap = True
                continue
            if empty_gap and pieces and self.parted(before, pieces[-1], piece):  # type: ignore[operator]
                pieces.append(" ")
            elif pieces and (ending := self.endings[before]):
                self.in_doubt |= piece[:1] in ending or piece[:1] > "\x7f"
            pieces.append(piece)
            before, empty_gap = ~symbol, False
        return "".join(pieces)

    @cython.cfunc
    @cython.exceptval(-1)
    def expand(
        self, bodies: list[Any], budget: cython.int, symbols: list[int], budgets: list[int]
    ) -> cython.int:
        count: cython.int = len(bodies)
        while bodies[count - 1][0] > budget:
            count -= 1
        chosen: tuple[Any, ...] = bodies[self.below(count)]
        if not chosen[1] and self.below(budget + 1) > 4:
            chosen = bodies[self.below(count)]
        growing: cython.int = chosen[1]
        spent: cython.int = chosen[0]
        budget -= spent
        symbol: cython.int
        for symbol in reversed(chosen[2]):
            share: cython.int = 0
            if symbol >= 0 and symbol & 1:
                share = budget if growing == 1 else self.below(2 * budget // growing + 1)
                budget, growing = budget - share, growing - 1
            symbols.append(symbol)
            budgets.append(share)
        return budget
