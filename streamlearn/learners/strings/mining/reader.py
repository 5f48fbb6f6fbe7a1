"""A parser for the table as it stands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from streamlearn.grammar import cfg
from streamlearn.grammar.lexical import Seam, character_class, touching_regex
from streamlearn.grammar.parser import Parser, TooAmbiguous
from streamlearn.learners.strings.mining.lexemes import Gap, Leaf, Literal

if TYPE_CHECKING:
    from streamlearn.learners.strings.mining.table import Entry, Rule, Slot, Symbol, Table

MOST_STEPS, STEPS_A_CHARACTER = 1_000_000, 300  # of one parse


class Reader:
    def __init__(
        self, table: Table, without: Iterable[Entry] = (), *, strict: bool = False
    ) -> None:
        """It lacks the entries `without`. If `strict`, no keyword at all passes for a name."""
        self._keywords = tuple(table.keywords.values()) if strict else ()
        self.rules = [table.top, *table.rules]  # nonterminal n is rule n; the rows come after
        self.heads: dict[Rule | Slot, int] = {rule: at for at, rule in enumerate(self.rules)}
        self._seams = tuple(table.seams)
        self._bodies: list[tuple[cfg.Body, ...]] = [() for _ in self.rules]
        self._made: dict[tuple[cfg.Body, ...], int] = {}
        units = {rule: (at,) for at, rule in enumerate(self.rules)}
        for slot, row in left_branching(table, without):
            self.heads[slot] = self._nonterminal(tuple(map(units.__getitem__, row)))
        for at, rule in enumerate(self.rules):
            if rule.leaf and rule.leaf.is_text:
                self._bodies[at] = self._text(rule.leaf)
            else:
                self._bodies[at] = (tuple(map(self.symbol, rule.body)),)
        grammar = cfg.Grammar(tuple(cfg.Nonterminal("", bodies) for bodies in self._bodies))
        self.parser = Parser(
            grammar, scannerless=True, most_steps=MOST_STEPS, steps_each=STEPS_A_CHARACTER
        )

    def derives(self, text: str) -> bool:
        try:
            return self.parser.accepts(text)
        except TooAmbiguous:
            return False

    def reach(self, text: str) -> int | None:
        """Where the text fails, or None if it is derived."""
        try:
            return self.parser.reach(text)
        except TooAmbiguous:
            return 0

    def symbol(self, symbol: Symbol) -> cfg.Symbol:
        if not isinstance(symbol, Gap | Leaf | Literal):
            return self.heads[symbol]
        if isinstance(symbol, Gap):
            return _gap(symbol.characters, symbol.required, self._seams)
        if isinstance(symbol, Literal) and not symbol.any_case:
            return symbol.text
        if isinstance(symbol, Leaf) and self._keywords:
            return cfg.Pattern("", symbol.regex_without((*self._keywords, *symbol.reserved)))
        return cfg.Pattern("", symbol.regex)

    def _nonterminal(self, bodies: tuple[cfg.Body, ...]) -> int:
        if bodies not in self._made:
            self._made[bodies] = len(self._bodies)
            self._bodies.append(bodies)
        return self._made[bodies]

    def _text(self, leaf: Leaf) -> tuple[cfg.Body, ...]:
        alone, first, middle, last = (cfg.Pattern("", one) for one in leaf.classes)
        begun = len(self._bodies)
        self._bodies.append(((first,), (begun, middle)))
        return (alone,), (begun, last)


@cache
def _gap(characters: str, required: bool, seams: tuple[Seam, ...]) -> cfg.Pattern:
    blank = character_class(characters) + "+"
    return cfg.Pattern("", blank if required else f"{blank}|{touching_regex(seams)}")


def left_branching(table: Table, without: Iterable[Entry]) -> Iterator[tuple[Slot, list[Rule]]]:
    """The rows, less the entries that only let a chain such as `a,b,c` branch to the right too.

    With those, parsing a long list would take cubic time.
    """
    rows = {slot: slot.row for slot in table.slots}
    for slot, rule in without:
        rows[slot] = [other for other in rows[slot] if other is not rule]
    chains: dict[tuple[object, ...], set[Rule]] = {}
    for rule in table.rules:
        if rule.left and rule.right and rule in rows[rule.left] and rule in rows[rule.right]:
            hosts = [slot for slot, row in rows.items() if slot.fits.get(rule) and rule in row]
            left, right = frozenset(rows[rule.left]), frozenset(rows[rule.right])
            if left <= right:
                chains.setdefault((left, right, *hosts), set()).add(rule)
    dropped = {rule.right: chain for chain in chains.values() for rule in chain}
    for slot, row in rows.items():
        yield slot, [one for one in row if one not in dropped[slot]] if slot in dropped else row
