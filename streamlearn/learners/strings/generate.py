"""Texts of a grammar, each once: varied and deep ones for a fuzzer, or the shortest first."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import count, islice, product
from random import Random

from streamlearn.grammar.cfg import Grammar, Pattern, Symbol, Terminal, span
from streamlearn.grammar.characters import Characters, ranges
from streamlearn.grammar.export.expressions import Choice, Expression, Look, Repeat, of_regex
from streamlearn.grammar.generate import shortest_first
from streamlearn.grammar.lexical import side
from streamlearn.learners.strings.drawing import Drawer
from streamlearn.learners.strings.syntax import Syntax, is_blank, is_gap
from streamlearn.learners.strings.touching import LAST, edge_characters, without_seams

POOL = 64  # texts of a pattern that are drawn from; one of all is renewed every few texts
RENEWAL = 4
PATIENCE = 1000  # texts in a row that are not new
REMEMBERED = 2_000_000  # texts, by their hash


class Speller:
    """Random texts of a pattern."""

    def __init__(self, pattern: Pattern, rng: Random) -> None:
        self._expression, self._rng = _expression(pattern.regex), rng
        self._matches = re.compile(pattern.regex).fullmatch

    def text(self) -> str:
        while not self._matches(text := self._spell(self._expression)):
            pass  # it was a reserved word
        return text

    def _spell(self, part: Expression) -> str:
        rng = self._rng
        if isinstance(part, int):
            plain, others = _choices(part)
            if plain and (not others or rng.random() < 0.97):
                return rng.choice(plain)
            return chr(rng.randint(*rng.choice(others)))
        if isinstance(part, Look):
            return ""
        if isinstance(part, Choice):  # the first is the usual one
            return self._spell(part.parts[0] if rng.random() < 0.6 else rng.choice(part.parts))
        if isinstance(part, Repeat):
            times = part.least + int(rng.expovariate(0.4))
            return "".join([self._spell(part.part) for _ in range(min(times, part.most or times))])
        return "".join(map(self._spell, part.parts))


_expression = cache(of_regex)


@cache
def _choices(members: Characters) -> tuple[str, list[tuple[int, int]]]:
    """Its ASCII characters, and the ranges of the others."""
    plain = "".join(chr(point) for point in range(128) if members >> point & 1)
    return plain, [(ord(low), ord(high)) for low, high in ranges(members >> 128 << 128)]


def at_random(syntax: Syntax, rng: Random, longest: int) -> Iterator[str]:
    """Each has at most `longest` symbols. It ends when chance finds no more."""
    grammar = syntax.whole
    lengths = grammar.lengths()
    if lengths.get(0, longest + 1) > longest:
        return
    terminals = grammar.terminals()
    spellers = {
        at: Speller(one, rng)
        for at, one in enumerate(terminals)
        if isinstance(one, Pattern) and not is_blank(one)
    }
    pools: list[list[str | None]] = []
    for at, one in enumerate(terminals):
        if isinstance(one, str):
            pools.append([one])
        elif at in spellers:
            pools.append([spellers[at].text() for _ in range(POOL)])
        else:
            odd = Speller(one, rng)
            pools.append([*[None] * 16 * is_gap(one), *" " * 12, *(odd.text() for _ in range(3))])
    # A pattern takes the longest match, so it must not touch what it could end with.
    ends = {at: edge_characters(terminals[at][1])[LAST] & (1 << 128) - 1 for at in spellers}

    @cache
    def is_seam(terminal: int, left: str, right: str) -> bool:
        return (side(left), side(right)) in syntax.seams or bool(
            ends.get(terminal, 0) >> ord(right) & 1
        )

    drawer = Drawer(
        _rules(grammar, lengths),
        pools,
        list(map(_endings, terminals)),
        lambda terminal, left, right: is_seam(terminal, left[-1], right[0]),
        rng.getrandbits(64),
    )
    seen, misses, renewed = set[int](), 0, list(spellers.items())
    for number in count():
        if renewed and not number % RENEWAL:
            at, speller = rng.choice(renewed)
            pools[at][rng.randrange(POOL)] = speller.text()
        text = drawer.draw(int(rng.random() * (longest - lengths[0] + 1)))
        if (key := hash(text)) not in seen and (not drawer.in_doubt or syntax.accepts(text)):
            seen, misses = seen if len(seen) < REMEMBERED else set(), 0
            seen.add(key)
            yield text
        elif (misses := misses + 1) == PATIENCE:
            return


def _endings(terminal: Terminal) -> str:
    """A pattern takes the longest match, so it may swallow what follows it with no gap between."""
    if isinstance(terminal, str) or not _repeats(_expression(terminal.regex)):
        return ""
    return _choices(edge_characters(terminal.regex)[LAST])[0]


def _repeats(part: Expression) -> bool:
    if isinstance(part, int | Look):
        return False
    return isinstance(part, Repeat) or any(map(_repeats, part.parts))


def _rules(
    grammar: Grammar, lengths: dict[int, int]
) -> list[list[tuple[int, int, tuple[int, ...]]]]:
    """As `Drawer` takes them."""
    codes: dict[Symbol, int] = {one: ~at for at, one in enumerate(grammar.terminals())}
    for head, rule in enumerate(grammar.nonterminals):
        codes[head] = 2 * head + any(isinstance(one, int) for body in rule.bodies for one in body)
    return [
        sorted(
            (
                span(body, lengths) - lengths[head],
                sum(isinstance(one, int) and codes[one] & 1 for one in body),
                tuple(map(codes.__getitem__, body)),
            )
            for body in rule.bodies
        )
        for head, rule in enumerate(grammar.nonterminals)
    ]


def shortest(syntax: Syntax, longest: int) -> Iterator[str]:
    """With one text for each pattern, and white space only where it has to be."""
    grammar, rng = without_seams(syntax), Random(0)
    texts: dict[Symbol, tuple[Symbol, ...]] = {
        one: ()
        if is_gap(one)
        else (" ",)
        if is_blank(one)
        else (min(islice(iter(Speller(one, rng).text, None), 20), key=len),)
        for one in grammar.terminals()
        if isinstance(one, Pattern)
    }
    lengths = grammar.lengths()

    def ways(symbol: Symbol) -> list[tuple[Symbol, ...]]:
        is_optional = isinstance(symbol, int) and not lengths[symbol]
        return [texts.get(symbol, (symbol,)), *[()] * is_optional]

    solid = tuple(
        rule._replace(
            bodies=tuple(
                dict.fromkeys(
                    filter(
                        None,
                        (sum(way, ()) for body in rule.bodies for way in product(*map(ways, body))),
                    )
                )
            )
        )
        for rule in grammar.nonterminals
    )
    seen = set[str]()
    for phrase in shortest_first(Grammar(solid).trimmed(), longest):
        if (text := "".join(phrase)) not in seen and syntax.accepts(text):
            seen.add(text)
            yield text
