"""The tree of a sentence, named as `show` names things, and the ways to write it.

A tree may be as deep as its sentence is long, so nothing here recurses over a whole one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from math import log

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.parser import Node, Parse, Parser, Token, TooAmbiguous

_IN_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}  # as the Penn Treebank has them


class ParseTree:
    """`symbol` is the name of a nonterminal, as in the JSON export; `label` is as `show` has it."""

    __slots__ = ("children", "label", "symbol")

    def __init__(self, symbol: str, label: str, children: list[ParseTree | str]) -> None:
        self.symbol, self.label, self.children = symbol, label, children

    @classmethod
    def of(cls, node: Node, grammar: Grammar, source: Sequence[str]) -> ParseTree:
        """From a parse of `source`, which is tokens, or the text that a scannerless parser read."""

        def named(head: int) -> ParseTree:
            name = grammar.nonterminals[head].name
            return cls(name, f"[{name}]" if head else "S", [])

        due = [(node, root := named(node.head))]
        for parent, tree in due:
            for child in parent.children:
                if not isinstance(child, Token):
                    due.append((child, named(child.head)))
                    tree.children.append(due[-1][1])
                elif child.start < child.end:
                    tree.children.append("".join(source[child.start : child.end]))
        return root

    def walk(self) -> Iterator[ParseTree | str | None]:
        """From left to right: each node as it opens, each token, and None where a node closes."""
        stack: list[ParseTree | str | None] = [self]
        while stack:
            yield (one := stack.pop())
            if isinstance(one, ParseTree):
                stack += [None, *reversed(one.children)]

    def tokens(self) -> list[str]:
        return [one for one in self.walk() if isinstance(one, str)]

    def brackets(self) -> str:
        """For `nltk.Tree.fromstring`, which ends a label or token at any space or round bracket."""
        pieces = [""]
        for one in self.walk():
            if one is None:
                pieces.append(" )" if pieces[-1].endswith("\\") else ")")  # `\)` is an escape
            elif isinstance(one, str):
                pieces.append(" " + _one_word(one, "␣"))
            else:
                pieces.append(" (" + _one_word(one.label, "_"))
        return "".join(pieces)[1:]

    def json(self) -> str:
        pieces = ["["]
        for one in self.walk():
            comma = "," * (one is not None and pieces[-1][-1] != "[")
            if isinstance(one, ParseTree):
                pieces.append(f'{comma}{{"symbol":{_quoted(one.symbol)},"children":[')
            else:
                pieces.append("]}" if one is None else comma + _quoted(one))
        return "".join(pieces[1:])

    def __repr__(self) -> str:
        return self.brackets()


class TreeParser:
    """Trees of sequences of tokens. Of several it gives the likeliest, or else the smallest."""

    def __init__(self, grammar: Grammar) -> None:
        weights = (
            map(log, grammar.probabilities()) if grammar.weighted else [-1.0] * grammar.rule_count
        )
        self._grammar, self._parser = grammar, Parser(grammar, weights)

    def tree(self, tokens: Sequence[str]) -> ParseTree | None:
        """None if there is none, or the parser gives up."""
        try:
            found = self._parser.parse(tokens)
        except TooAmbiguous:
            return None
        return ParseTree.of(found.tree, self._grammar, tokens) if isinstance(found, Parse) else None


def _one_word(text: str, space: str) -> str:
    return re.sub(r"[\s()]", lambda found: _IN_BRACKETS.get(found[0], space), text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
