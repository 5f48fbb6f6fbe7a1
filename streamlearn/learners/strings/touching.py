"""A grammar without seams, for the formats that can't look at a neighbouring character.

`not _ x` may lose its white space if `x` begins with a bracket, and not if with a letter. So it
becomes `not` followed by either white space and any `x`, or a *variant* of `x` that begins with no
letter. A variant is a symbol that is limited to some first and some last *sides*: a side is a
character that seams name, any character of a word, or any other. Bodies with no such gap stay.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, product

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Pattern, Symbol
from streamlearn.grammar.characters import EVERY, Characters, matching
from streamlearn.grammar.export.expressions import first, mirrored, of_regex
from streamlearn.grammar.lexical import WORD, side, side_regex
from streamlearn.learners.strings.syntax import Syntax, is_blank, is_gap, required

OTHER = ""
Sides = frozenset[str]
FIRST, LAST = 0, -1


@cache
def edge_characters(regex: str) -> tuple[Characters, Characters]:
    """Those that a match can begin with, and end with."""
    expression = of_regex(regex)
    return first(expression), first(mirrored(expression))


def without_seams(syntax: Syntax) -> Grammar:
    return _Parter(syntax).grammar() if syntax.whole.nonterminals else Grammar()


class _Parter:
    def __init__(self, syntax: Syntax) -> None:
        self._old, self._seams = syntax.whole.nonterminals, set(syntax.seams)
        self._marks = {one for seam in syntax.seams for one in seam}
        self._all = frozenset([*self._marks, OTHER])
        self._sides: dict[tuple[Symbol, int], Sides] = {}
        self._made: list[Nonterminal] = []
        self._variants: dict[tuple[int, Sides, Sides, bool], int] = {}
        grown = True
        while grown:
            grown = False
            for head, edge in product(range(1, len(self._old)), (FIRST, LAST)):
                old = self._of(head, edge)
                bodies = filter(None, self._old[head].bodies)
                self._sides[head, edge] = old.union(*[self._of(one[edge], edge) for one in bodies])
                grown |= self._sides[head, edge] != old

    def _of(self, symbol: Symbol, edge: int) -> Sides:
        """The sides that it can have at that edge."""
        if isinstance(symbol, int):
            return self._sides.get((symbol, edge), frozenset())
        if isinstance(symbol, str):
            return frozenset([one if (one := side(symbol[edge])) in self._marks else OTHER])
        if (symbol, edge) not in self._sides:
            members, found = edge_characters(symbol.regex)[edge], set()
            for mark in self._marks:
                own = matching(side_regex(mark), below=128) if mark == WORD else 1 << ord(mark)
                found |= {mark} if members & own else set()
                members &= ~own
            self._sides[symbol, edge] = frozenset(found | ({OTHER} if members & EVERY else set()))
        return self._sides[symbol, edge]

    def _is_optional(self, symbol: Symbol) -> bool:
        return isinstance(symbol, int) and () in self._old[symbol].bodies

    def grammar(self) -> Grammar:
        self._variants[0, self._all, self._all, True] = 0
        self._made.append(self._old[0])
        done = 0
        while done < len(self._variants):
            due, done = list(self._variants.items())[done:], len(self._variants)
            for (head, starts, ends, may_be_empty), place in due:
                bodies = [body for body in self._old[head].bodies if body or may_be_empty]
                new = [one for body in bodies for one in self._bodies(body, starts, ends)]
                self._made[place] = self._made[place]._replace(bodies=tuple(dict.fromkeys(new)))
        return Grammar(tuple(self._made)).trimmed()

    def _variant(
        self, symbol: Symbol, starts: Sides, ends: Sides, empty: bool = False
    ) -> Symbol | None:
        own = self._of(symbol, FIRST), self._of(symbol, LAST)
        starts, ends = starts & own[FIRST], ends & own[LAST]
        if not starts or not ends:
            return None
        limits = "_opening" * (starts != own[FIRST]) + "_closing" * (ends != own[LAST])
        if isinstance(symbol, int):
            key = symbol, starts, ends, empty and self._is_optional(symbol)
            if key not in self._variants:
                self._variants[key] = len(self._made)
                name = self._old[symbol].name
                self._made.append(
                    Nonterminal(name and name + limits + str(len(self._made)) * bool(limits), ())
                )
            return self._variants[key]
        if isinstance(symbol, str) or not limits:
            return symbol
        regex = (
            self._look("", own[FIRST], starts)
            + f"(?:{symbol.regex})"
            + self._look("<", own[LAST], ends)
        )
        code = "_".join(
            "".join(f"{ord(one or ' '):X}" for one in sorted(some)) for some in (starts, ends)
        )
        return Pattern(f"{symbol.token}_{code}", regex)

    def _look(self, way: str, own: Sides, wanted: Sides) -> str:
        if OTHER in wanted or own == wanted:
            return "".join(f"(?{way}!{side_regex(one)})" for one in sorted(own - wanted))
        return f"(?{way}={'|'.join(map(side_regex, sorted(wanted)))})"

    def _bodies(self, body: Body, starts: Sides, ends: Sides) -> Iterator[Body]:
        fillings = [
            [one for one, keep in zip(body, kept, strict=True) if keep]
            for kept in product(*[(True, False)[: 1 + self._is_optional(one)] for one in body])
        ]
        contested = any(
            len(ways) > 1 or ways[0][0] != gaps
            for one in fillings
            for gaps, ways in self._joints(one)[1]
        )
        for symbols in fillings if contested else [list(body)]:
            solid, joints = self._joints(symbols)
            if not solid:
                yield tuple(symbols)
                continue
            lead = symbols[: symbols.index(solid[0])]
            trail = symbols[len(symbols) - symbols[::-1].index(solid[-1]) :]
            options = [
                ways if contested else [(gaps, self._all, self._all)] for gaps, ways in joints
            ]
            if chosen := self._chain(solid, options, starts, ends, not contested):
                yield (*lead, *chosen, *trail)

    def _joints(
        self, symbols: Sequence[Symbol]
    ) -> tuple[list[Symbol], list[tuple[Body, list["Way"]]]]:
        """Its solid symbols, and between each two the gaps and the ways to write those."""
        solid: list[Symbol] = []
        joints: list[tuple[Body, list[Way]]] = []
        gaps: Body = ()
        for blank, run in groupby(symbols, is_blank):
            if blank:
                gaps = tuple(run)
                continue
            for symbol in run:
                if solid:
                    joints.append((gaps, self._ways(solid[-1], gaps, symbol)))
                solid.append(symbol)
                gaps = ()
        return solid, joints

    def _ways(self, left: Symbol, gaps: Body, right: Symbol) -> list["Way"]:
        classes: dict[Sides, set[str]] = {}
        rights = self._of(right, FIRST)
        for last in sorted(self._of(left, LAST)):
            allowed = frozenset(one for one in rights if (last, one) not in self._seams)
            classes.setdefault(allowed, set()).add(last)
        if not gaps or not all(map(is_gap, gaps)) or list(classes) == [rights]:
            return [(gaps, self._all, self._all)]
        spaced = dict.fromkeys(
            (required(gap), *gaps[at + 1 :])
            for at, gap in enumerate(gaps)
            if isinstance(gap, Pattern)
        )
        return [(one, self._all, self._all) for one in spaced] + [
            ((), frozenset(lasts), allowed) for allowed, lasts in classes.items() if allowed
        ]

    def _chain(
        self,
        solid: list[Symbol],
        joints: list[list["Way"]],
        starts: Sides,
        ends: Sides,
        empty: bool,
    ) -> Body:
        """One body, or nothing. A keyword has one side, so what lies between two is one group."""
        cut = next((at for at in range(1, len(solid) - 1) if self._is_plain(solid[at])), 0)
        if cut:
            left = self._chain(solid[: cut + 1], joints[:cut], starts, self._all, empty)
            right = self._chain(solid[cut:], joints[cut:], self._all, ends, empty)
            return left and right and left + right[1:]
        bodies = []
        for ways in product(*joints):
            firsts, lasts = [starts, *(way[2] for way in ways)], [*(way[1] for way in ways), ends]
            symbols = [self._variant(*one, empty) for one in zip(solid, firsts, lasts, strict=True)]
            if None not in symbols:
                between = [*(way[0] for way in ways), ()]
                bodies.append(
                    tuple(
                        x
                        for one, gaps in zip(symbols, between, strict=True)
                        for x in (one, *gaps)
                        if x is not None
                    )
                )
        if len(bodies) < 2:
            return bodies[0] if bodies else ()
        low, high = (int(len({body[edge] for body in bodies}) == 1) for edge in (FIRST, LAST))
        self._made.append(Nonterminal("", tuple(body[low : len(body) - high] for body in bodies)))
        return (*bodies[0][:low], len(self._made) - 1, *bodies[0][len(bodies[0]) - high :])

    def _is_plain(self, symbol: Symbol) -> bool:
        sides = len(self._of(symbol, FIRST)), len(self._of(symbol, LAST))
        return sides == (1, 1) and not self._is_optional(symbol)


Way = tuple[Body, Sides, Sides]  # white space, and the sides that it allows before and after it
