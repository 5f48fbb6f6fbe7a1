"""A grammar in Lark's notation, with repetition and options written as such. `show` uses it too."""

import re
from collections.abc import Iterator, Sequence

from streamlearn.grammar.cfg import Body, Grammar, Pattern, Symbol
from streamlearn.grammar.export.common import printable, with_leading_bars
from streamlearn.learners.strings.syntax import is_blank, is_gap, required

ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}


def literal(text: str) -> str:
    return printable('"' + "".join([ESCAPES.get(one, one) for one in text]) + '"')


def _regex(regex: str) -> str:
    # Lark reads the escapes before Python does, and takes \\" for an escaped quote.
    return (
        "/"
        + re.sub(r'\\.|["/]', lambda one: {'"': r"\x22", "/": r"\/"}.get(one[0], one[0]), regex)
        + "/"
    )


class Writer:
    def __init__(self, grammar: Grammar, *, for_lark: bool) -> None:
        """For people a gap is `_`. For Lark it is optional white space, and seams are no more."""
        self._grammar, self._for_lark = grammar, for_lark

    def lines(self) -> Iterator[str]:
        for head, rule in enumerate(self._grammar.nonterminals):
            if rule.name:
                yield from with_leading_bars(f"{rule.name}:", self._alternatives(head, rule.bodies))
        patterns = [one for one in self._grammar.terminals() if isinstance(one, Pattern)]
        if self._for_lark:
            for gap in filter(is_gap, patterns):
                yield f"{self.symbol(gap)}: {required(gap).token}?"
            patterns = [required(one) if is_gap(one) else one for one in patterns]
        yield from [""] * bool(patterns)
        for pattern in sorted(dict.fromkeys(patterns), key=is_blank):
            if self._for_lark or not _keyword(pattern):
                yield f"{pattern.token}: {_regex(pattern.regex)}" + "?" * is_gap(pattern)

    def _alternatives(self, head: int, bodies: Sequence[Body]) -> list[str]:
        more = [body[1:] for body in bodies if body[:1] == (head,)]
        first = [body for body in bodies if body[:1] != (head,)]
        if not more or len(first) > 1 or len(more) > 2:
            return [self.body(body) or "()" for body in bodies]
        if more == first:
            return [self._either(first) + "+"]
        return [f"{self._either(first, bare=True)} {self._either(more)}*"]

    def _either(self, bodies: Sequence[Body], *, bare: bool = False) -> str:
        text = " | ".join(map(self.body, bodies))
        is_one = len(bodies) == 1 and (bare or (len(bodies[0]) == 1 and not text.endswith("?")))
        return text if is_one else f"({text})"

    def body(self, body: Body) -> str:
        return " ".join(map(self.symbol, body))

    def symbol(self, symbol: Symbol) -> str:
        if isinstance(symbol, str):
            return literal(symbol)
        if isinstance(symbol, Pattern):
            if self._for_lark:
                return required(symbol).token.lower() if is_gap(symbol) else symbol.token
            return literal(word) + "i" if (word := _keyword(symbol)) else symbol.token
        rule = self._grammar.nonterminals[symbol]
        return rule.name or self._either(list(filter(None, rule.bodies))) + "?" * (
            () in rule.bodies
        )


def _keyword(pattern: Pattern) -> str:
    """The word, if it is one in any letter case."""
    found = re.fullmatch(r"\(\?ai:([\w-]+)\)", pattern.regex)
    return found[1] if found else ""
