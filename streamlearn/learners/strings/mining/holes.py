"""The places where one change would make the table derive a residue."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from streamlearn.grammar.cfg import Pattern
from streamlearn.learners.strings.mining.lexemes import Gap, Literal
from streamlearn.learners.strings.mining.reader import Reader
from streamlearn.learners.strings.mining.table import Rule, Slot, Symbol, Table, phrase_of
from streamlearn.learners.strings.mining.tokens import Tokens


class Hole(NamedTuple):
    """The residue would be derived if `rule.body[low:high]` derived its tokens `start` to `stop`.

    That part of the body is one slot, or else it would have to be *factored* out into a new one.
    """

    rule: Rule
    low: int
    high: int
    start: int
    stop: int
    above: tuple[tuple[Rule, int, int], ...]  # the rules around `rule`, each with its tokens

    @property
    def part(self) -> Sequence[Symbol]:
        return self.rule.body[self.low : self.high]

    @property
    def slot(self) -> Slot | None:
        part = self.part
        return part[0] if len(part) == 1 and isinstance(part[0], Slot) else None


class Chart:
    """What each symbol derives within a residue. A set of positions is the bits of a number."""

    def __init__(self, table: Table, tokens: Tokens) -> None:
        self.table, self.tokens, self._reader = table, tokens, Reader(table, strict=True)
        heads = list(dict.fromkeys(self._reader.heads.values()))
        self._spans = self._reader.parser.spans(tokens.text, tokens.cuts, heads)
        self._ends: dict[Symbol, list[int]] = {}
        self._cut = {position: cut for cut, position in enumerate(tokens.cuts)}
        self._factors: dict[tuple[Rule, int, int], bool] = {}

    def rules(self, start: int, stop: int) -> list[Rule]:
        """Those that derive the tokens between two cuts."""
        ends, end = self._spans[self.tokens.cuts[start]], self.tokens.cuts[stop]
        heads = self._reader.heads
        return [rule for rule in self.table.rules if ends.get(heads[rule], 0) >> end & 1]

    def matches(self, symbols: Sequence[Symbol], start: int, stop: int) -> bool:
        return bool(self._forwards(symbols, start)[-1] >> stop & 1)

    def _ends_of(self, symbol: Symbol) -> list[int]:
        """For each cut, the cuts at which the symbol can end if it begins there."""
        if symbol not in self._ends:
            text, cuts, form = self.tokens.text, self.tokens.cuts, self._reader.symbol(symbol)
            if isinstance(form, int):
                ends = [self._spans[position].get(form, 0) for position in cuts]
            else:
                regex = re.compile(form.regex if isinstance(form, Pattern) else re.escape(form))
                ends = [1 << one.end() if (one := regex.match(text, at)) else 0 for at in cuts]
            self._ends[symbol] = [
                sum(1 << self._cut[end] for end in _bits(some) if end in self._cut) for some in ends
            ]
        return self._ends[symbol]

    def _forwards(self, symbols: Sequence[Symbol], start: int) -> list[int]:
        reached = [1 << start]
        for symbol in symbols:
            after = 0
            for cut in _bits(reached[-1]):
                after |= self._ends_of(symbol)[cut]
            reached.append(after)
        return reached

    def _backwards(self, symbols: Sequence[Symbol], start: int, stop: int) -> list[int]:
        reached = [1 << stop]
        for symbol in reversed(symbols):
            ends, goal = self._ends_of(symbol), reached[-1]
            cuts = range(start, stop + 1) if goal else ()
            reached.append(sum(1 << cut for cut in cuts if ends[cut] & goal))
        return reached[::-1]

    def holes(self) -> Iterator[Hole]:
        """From the top down: a rule whose other symbols match passes the task to a slot."""
        level, text = self.tokens.level, self.tokens.text.lower()
        # A rule none of whose literals is in the residue has no part in it.
        present = {
            rule
            for rule in self.table.rules
            if not rule.leaf
            and (
                not (literals := [one for one in rule.body if isinstance(one, Literal)])
                or any(literal.text.lower() in text for literal in literals)
            )
        }
        tasks: list[tuple[tuple[Rule, int, int], ...]] = [((self.table.top, 0, len(self.tokens)),)]
        seen = set[tuple[Rule, int, int]]()
        for path in tasks:
            rule, first, last = path[-1]
            before = self._forwards(rule.body, first)
            after = self._backwards(rule.body, first, last)
            for low, high in self._parts(rule, before, after):
                for start in _bits(before[low]):
                    for stop in _bits(after[high] >> start << start):
                        if level[start] != level[stop]:
                            continue
                        if low == high and isinstance(rule.body[low - 1], Gap):
                            # The new slot will have a gap after it too.
                            while stop > start and self.tokens.words[stop - 1].isspace():
                                stop -= 1
                        yield (hole := Hole(rule, low, high, start, stop, path[1:-1]))
                        for inner in slot.row if (slot := hole.slot) and start < stop else ():
                            if inner in present and (inner, start, stop) not in seen:
                                seen.add((inner, start, stop))
                                tasks.append((*path, (inner, start, stop)))

    def _parts(self, rule: Rule, before: list[int], after: list[int]) -> Iterator[tuple[int, int]]:
        for low in range(len(rule.body) + 1):
            for high in range(low, len(rule.body) + 1) if before[low] else ():
                if after[high]:
                    if (key := (rule, low, high)) not in self._factors:
                        self._factors[key] = self._may_change(rule, low, high)
                    if self._factors[key]:
                        yield low, high

    def _may_change(self, rule: Rule, low: int, high: int) -> bool:
        part, rest = rule.body[low:high], rule.body[:low] + rule.body[high:]
        if len(part) == 1 and isinstance(part[0], Slot):
            return True
        if not any(isinstance(one, Literal) and one.text.strip() for one in rest):
            return False
        if not part:  # a new optional slot goes between two literals, after any gap
            solid = [one for one in rule.body[:low] if not isinstance(one, Gap)]
            neighbours = solid[-1:] + list(rule.body[low : low + 1])
            return len(neighbours) == 2 and all(isinstance(one, Literal) for one in neighbours)
        for end in (part[0], part[-1]):
            if isinstance(end, Gap) or (isinstance(end, Literal) and end.text.isspace()):
                return False
            if isinstance(end, Slot) and self.table.empty in end.row:
                return False
        before, inside = (self.table.spell(phrase_of(one)) for one in (rule.body[:low], part))
        tokens = Tokens(before + inside + self.table.spell(phrase_of(rule.body[high:])), self.table)
        levels = dict(zip(tokens.cuts, tokens.level, strict=True))
        return levels.get(len(before), "inside") == levels.get(len(before + inside))


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
