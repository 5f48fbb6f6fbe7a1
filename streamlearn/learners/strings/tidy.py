"""From the table to a grammar that a person would keep. The language stays the same.

Slots with equal rows become one nonterminal. Rules that differ only in an operator become one rule
with a group. What several rows share becomes a nonterminal of its own, and that is where the levels
of precedence appear. A string becomes one pattern.
"""

import re
from collections.abc import Sequence
from itertools import combinations, groupby

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Pattern, Symbol
from streamlearn.grammar.lexical import character_class, literal_regex
from streamlearn.learners.strings.mining.lexemes import Gap, Leaf, Literal
from streamlearn.learners.strings.mining.reader import left_branching
from streamlearn.learners.strings.mining.table import Rule, Slot, Table
from streamlearn.learners.strings.names import UNNAMED, named
from streamlearn.learners.strings.syntax import GAP, SPACE, Syntax

Row = frozenset[int]  # of rules, by their place in the table


def tidied(table: Table) -> Syntax:
    if not table.start.row:
        return Syntax()
    return Syntax(named(_Tidier(table).grammar()), tuple(table.seams))


class _Tidier:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows = {slot: _without_narrower(row) for slot, row in left_branching(table, ())}
        self._places = {rule: at for at, rule in enumerate(table.rules)}
        self._names: list[str] = ["start"]
        self._bodies: list[list[Body]] = [[]]
        self._heads: dict[Row, int] = {}
        self._groups: dict[tuple[Body, ...], int] = {}

    def grammar(self) -> Grammar:
        self._bodies[0] = [self._body(self._table.top)]
        bodies: dict[int, list[Body]] = {}
        while due := sorted({at for row in self._heads for at in row} - bodies.keys()):
            bodies |= {at: self._bodies_of(self._table.rules[at]) for at in due}
        rows = {head: set(row) for row, head in self._heads.items()}
        alike: dict[tuple[int, ...], list[int]] = {}
        for at in sorted(bodies):
            alike.setdefault(tuple(head for head in rows if at in rows[head]), []).append(at)
        # From here on a row is a set of bodies, each of which is one bit.
        items: dict[Body, int] = {}
        sets = dict.fromkeys(rows, 0)
        for heads, members in alike.items():
            for body in self._joined([body for at in members for body in bodies[at]]):
                for head in heads:
                    sets[head] |= 1 << items.setdefault(body, len(items))
        self._share(sets, items)
        for head, bits in sets.items():
            self._bodies[head] = [body for body, at in items.items() if bits >> at & 1]
        nonterminals = map(Nonterminal, self._names, map(tuple, self._bodies))
        return _inlined(Grammar(tuple(nonterminals)))

    def _new(self, name: str, bodies: Sequence[Body] = ()) -> int:
        self._names.append(name)
        self._bodies.append(list(bodies))
        return len(self._names) - 1

    def _group(self, bodies: Sequence[Body]) -> int:
        if (key := tuple(bodies)) not in self._groups:
            self._groups[key] = self._new("", key)
        return self._groups[key]

    def _slot(self, slot: Slot) -> Body:
        row = frozenset(self._places[rule] for rule in self._rows[slot] if rule.body)
        if row and row not in self._heads:
            self._heads[row] = self._new(UNNAMED)
        body = (self._heads[row],) if row else ()
        return (self._group([body, ()]),) if body and self._table.empty in slot.row else body

    def _bodies_of(self, rule: Rule) -> list[Body]:
        if not (leaf := rule.leaf):
            return [(token,) if (token := self._token(rule)) else self._body(rule)]
        if not leaf.is_text:
            return [(Pattern("", leaf.regex),)]
        # Free text may end anywhere, so it can't be a pattern, which takes the longest match.
        alone, first, middle, last = (Pattern("CHARACTER", one) for one in leaf.classes)
        if (key := ((first,), (middle,))) not in self._groups:
            self._groups[key] = head = self._new("text")
            self._bodies[head] = [(first,), (head, middle)]
        begun = self._groups[(first,), (middle,)]
        return [(begun,)] if alone == first and middle == last else [(alone,), (begun, last)]

    def _token(self, rule: Rule) -> Pattern | None:
        """One pattern for a rule that only puts delimiters around free text."""
        if len(rule.slots) != 1 or rule.ends or rule.has_gaps:
            return None
        [slot], last = rule.slots, rule.body[-1]
        leaves = [one.leaf for one in self._rows[slot] if one.body]
        leaf = leaves[0] if len(leaves) == 1 else None
        if not leaf or not leaf.is_text or rule.body[-2] is not slot:
            return None
        if not isinstance(last, Literal) or re.match("|".join(leaf.classes), last.text):
            return None
        inside = leaf.regex
        if self._table.empty in slot.row:
            is_run = inside == leaf.classes[0] + "+"
            inside = inside[:-1] + "*" if is_run else f"(?:{inside})?"
        parts = (one.regex if isinstance(one, Literal) else inside for one in rule.body)
        return Pattern("STRING", "".join(parts))

    def _body(self, rule: Rule) -> Body:
        body: list[Symbol] = []
        for is_literal, run in groupby(rule.body, lambda symbol: isinstance(symbol, Literal)):
            symbols = list(run)
            literals = [one for one in symbols if isinstance(one, Literal)]
            text = "".join(one.text for one in literals)
            if any(one.any_case for one in literals):
                regex = "".join(one.regex for one in literals)
                whole = literal_regex(text, True)
                is_word = all(one.any_case or not one.text.isalpha() for one in literals)
                body.append(Pattern(text, whole) if is_word else Pattern("", regex))
            elif is_literal:
                body.append(text)
            for symbol in symbols:
                if isinstance(symbol, Slot):
                    body += self._slot(symbol)
                elif isinstance(symbol, Gap):
                    blank = character_class(symbol.characters) + "+"
                    body.append(Pattern(SPACE if symbol.required else GAP, blank))
        return tuple(body)

    def _joined(self, bodies: list[Body]) -> list[Body]:
        """Bodies that stand in the same rows and differ in one terminal become one."""
        for at in range(max(map(len, bodies))):
            ways: dict[object, list[Body]] = {}
            for body in dict.fromkeys(bodies):
                symbol = body[at] if at < len(body) > 1 else 0
                can_vary = isinstance(symbol, str) or (
                    isinstance(symbol, Pattern) and not symbol.token.startswith(GAP)
                )
                ways.setdefault((body[:at], body[at + 1 :], 0) if can_vary else body, []).append(
                    body
                )
            bodies = [
                (*one[:at], self._group([(way[at],) for way in (one, *more)]), *one[at + 1 :])
                if more
                else one
                for one, *more in ways.values()
            ]
        return bodies

    def _share(self, sets: dict[int, int], items: dict[Body, int]) -> None:
        """While it saves alternatives, give the largest common part of two rows a nonterminal."""

        def saving(part: int) -> int:
            users = sum(bits & part == part for bits in sets.values())
            is_there = part in sets.values()
            return (users - is_there) * (part.bit_count() - 1) - part.bit_count() * (not is_there)

        while parts := {
            part for a, b in combinations(sets.values(), 2) if (part := a & b).bit_count() > 1
        }:
            best = max(sorted(parts), key=lambda part: (saving(part) > 0, part.bit_count()))
            if saving(best) <= 0:
                return
            head = next((head for head, bits in sets.items() if bits == best), None)
            head = head or self._new(UNNAMED)
            unit = 1 << items.setdefault((head,), len(items))
            for other, bits in sets.items():
                if bits & best == best:
                    sets[other] = bits & ~best | unit
            sets[head] = best


def _without_narrower(row: list[Rule]) -> list[Rule]:
    def is_within(leaf: Leaf, other: Leaf) -> bool:
        return other.includes(leaf) and set(other.reserved) <= set(leaf.reserved)

    kept: list[Rule] = []
    for at, rule in enumerate(row):
        others = [one.leaf for one in (*kept, *row[at + 1 :]) if one.leaf] if rule.leaf else []
        if not any(rule.leaf and is_within(rule.leaf, other) for other in others):
            kept.append(rule)
    return kept


def _inlined(grammar: Grammar) -> Grammar:
    """Without the nonterminals that stand for just one other symbol."""
    same: dict[Symbol, Symbol] = {
        head: one.bodies[0][0]
        for head, one in enumerate(grammar.nonterminals)
        if head and len(one.bodies) == 1 and len(one.bodies[0]) == 1
    }

    def final(symbol: Symbol) -> Symbol:
        while symbol in same:
            symbol = same[symbol]
        return symbol

    return Grammar(
        tuple(
            one._replace(
                bodies=tuple(dict.fromkeys(tuple(map(final, body)) for body in one.bodies))
            )
            for one in grammar.nonterminals
        )
    ).reachable()
