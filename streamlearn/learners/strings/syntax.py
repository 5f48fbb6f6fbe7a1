"""A version of the grammar: a value for plain text, which needs nothing of the learner.

It is a `Grammar` whose terminals match characters, with no tokenizer before it. A literal matches
its own text, and a pattern its longest match. A *gap* is white space that may be left out, except
at a *seam*: a pair of characters, such as two letters, that would join two tokens into one.

Invariants: a nonterminal with an empty body is never first or last in a body, and neither is a gap,
except in the start symbol's. A nonterminal with no name is a group, to be written in brackets.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Pattern, Symbol
from streamlearn.grammar.lexical import Seam, touching_regex
from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.grammar.parser import Node, Parser, Token, TooAmbiguous

GAP, SPACE = "_", "_WS"  # how the names of gaps begin, and those of white space that is required


def is_gap(symbol: Symbol) -> bool:
    return isinstance(symbol, Pattern) and symbol.token.rstrip("0123456789") == GAP


def is_blank(symbol: Symbol) -> bool:
    return isinstance(symbol, Pattern) and symbol.token.startswith(GAP)


def required(gap: Pattern) -> Pattern:
    return gap._replace(token=SPACE + gap.token.removeprefix(GAP))


@dataclass(frozen=True)
class Syntax:
    grammar: Grammar = Grammar()  # the `token` of a pattern is its name  # noqa: RUF009
    seams: tuple[Seam, ...] = ()
    listed: tuple[str, ...] = ()  # examples that no rule explains, and that are accepted as such

    @property
    def alternatives(self) -> int:
        named = (one for one in self.grammar.nonterminals if one.name)
        return sum(len(one.bodies) for one in named) + len(self.listed)

    @cached_property
    def whole(self) -> Grammar:
        """With the listed examples as alternatives of the start symbol."""
        if not self.listed:
            return self.grammar
        start, *others = self.grammar.nonterminals or [Nonterminal("start", ())]
        listed = tuple((text,) if text else () for text in self.listed)
        return Grammar((start._replace(bodies=start.bodies + listed), *others))

    @cached_property
    def parser(self) -> Parser:
        """For `whole`. After its nonterminals comes one for each gap."""
        own, touching = self.whole.nonterminals, Pattern("", touching_regex(self.seams))
        gaps = [one for one in self.whole.terminals() if is_gap(one)]
        heads: dict[Symbol, Symbol] = {gap: len(own) + at for at, gap in enumerate(gaps)}
        nonterminals = [
            one._replace(bodies=tuple(tuple(map(heads.get, body, body)) for body in one.bodies))
            for one in own
        ]
        nonterminals += [Nonterminal(GAP, ((gap,), (touching,))) for gap in gaps]
        return Parser(Grammar(tuple(nonterminals)), scannerless=True)

    def failure(self, text: str) -> int | None:
        """Where the text goes wrong, or None if it is accepted. Raises TooAmbiguous."""
        return None if text in self._listed else self.parser.reach(text)

    def accepts(self, text: str) -> bool:
        try:
            return self.failure(text) is None
        except TooAmbiguous:
            return False

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self.listed)

    def listing(self, texts: tuple[str, ...]) -> Syntax:
        return replace(self, listed=self.listed + texts) if texts else self

    def tree(self, root: Node, text: str) -> ParseTree:
        """Groups and gaps get no node, and the items of a list are siblings."""
        nonterminals = self.whole.nonterminals
        due = [(root, tree := ParseTree("start", "start", []))]
        for node, parent in due:
            stack: list[tuple[Node | Token, bool]] = list(_children(node))
            while stack:
                child, is_first = stack.pop()
                if child.start == child.end:
                    continue
                if isinstance(child, Token) or child.head >= len(nonterminals):
                    parent.children.append(text[child.start : child.end])
                elif not (name := nonterminals[child.head].name) or (
                    is_first and child.head == node.head
                ):
                    stack += _children(child)
                else:
                    due.append((child, below := ParseTree(name, name, [])))
                    parent.children.append(below)
        return tree

    def to_data(self) -> Any:
        rules = [(one.name, one.bodies) for one in self.grammar.nonterminals]
        return rules, self.seams, self.listed

    @classmethod
    def from_data(cls, data: Any) -> Syntax:
        def body(symbols: Any) -> Body:
            return tuple(one if isinstance(one, int | str) else Pattern(*one) for one in symbols)

        rules, seams, listed = data
        nonterminals = (Nonterminal(name, tuple(map(body, bodies))) for name, bodies in rules)
        return cls(Grammar(tuple(nonterminals)), tuple(map(tuple, seams)), tuple(listed))


def _children(node: Node) -> Iterator[tuple[Node | Token, bool]]:
    return ((node.children[at], at == 0) for at in reversed(range(len(node.children))))
