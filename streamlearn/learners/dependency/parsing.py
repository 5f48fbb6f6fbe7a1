"""From a plain sentence to its dependency trees.

A rule has one word, which heads the rest, so a derivation of the words gives their tree. A word of
the grammar that has spaces in it is parsed as several tokens.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Body, Grammar, Nonterminal
from streamlearn.grammar.parser import Failure, Node, Parser, Token
from streamlearn.text.tree_words import QUOTED, unquoted
from streamlearn.trees.forest import Forest
from streamlearn.trees.ldg import DependencyGrammar, Rule
from streamlearn.trees.tree import Tree

MOST_TREES = 1000  # of one sentence
LONGEST_FOR_ALL = 200  # tokens
LONGEST_WORD = 40  # characters, of a part that is cut off


class SentenceParser:
    def __init__(self, grammar: DependencyGrammar, weights: Mapping[Rule, float] | None) -> None:
        by_name: dict[str, list[Rule]] = {grammar.start: []}
        for rule in grammar.rules:
            by_name.setdefault(rule.name, []).append(rule)
        self._numbers = {name: number for number, name in enumerate(by_name)}
        self._by_head = [[(rule, self._body(rule)) for rule in own] for own in by_name.values()]
        self._rules = [rule for own in by_name.values() for rule in own]
        self.vocabulary = {token for rule in self._rules for token in rule.word.split()}
        words = Grammar(
            tuple(
                Nonterminal(name, tuple(body for _, body in own))
                for name, own in zip(by_name, self._by_head, strict=True)
            )
        )
        self._parser = Parser(words, [weights[rule] for rule in self._rules] if weights else None)

    def tokens(self, words: Sequence[str]) -> list[str]:
        """The grammar's tokens in a sentence as people write it, where `sing.` is two."""
        return [token for word in words for part in word.split() for token in self._cut(part)]

    def failure(self, tokens: Sequence[str]) -> Failure | None:
        return self._parser.failure(tokens)

    def best(self, tokens: Sequence[str]) -> Tree | None:
        found = self._parser.parse(tokens)
        if isinstance(found, Failure):
            return None
        nodes = [node for node in found.tree.walk() if isinstance(node, Node)]
        starts = {
            id(node): next(child.start for child in node.children if isinstance(child, Token))
            for node in nodes
        }
        nodes.sort(key=lambda node: starts[id(node)])
        numbers = {id(node): number for number, node in enumerate(nodes, 1)}
        heads = {id(child): numbers[id(node)] for node in nodes for child in node.children}
        words = tuple(self._rules[node.rule].word for node in nodes)
        return Tree(words, tuple(heads.get(id(node), 0) for node in nodes))

    def every(self, tokens: Sequence[str]) -> tuple[list[Tree], bool]:
        """The distinct trees of a sentence, up to MOST_TREES, and whether those are all."""
        if len(tokens) > LONGEST_FOR_ALL:
            raise InputError(f"--all is for sentences of up to {LONGEST_FOR_ALL} words")
        spans = self._parser.spans(tokens, range(len(tokens)), range(len(self._by_head)))
        chart = _Chart(self._by_head, tokens, spans)
        found = chart.trees(0, 0, len(tokens))
        return list(map(chart.forest.tree, found[:MOST_TREES])), len(found) <= MOST_TREES

    def _body(self, rule: Rule) -> Body:
        number = self._numbers.__getitem__
        return (*map(number, rule.left), *rule.word.split(), *map(number, rule.right))

    def _cut(self, text: str) -> list[str]:
        """Into the fewest known tokens, if it has punctuation or is in a script with no case."""
        known = self.vocabulary
        if text in known or (text.isalnum() and (text.isascii() or text.lower() != text.upper())):
            return [text]
        if re.fullmatch(QUOTED, text) and "\\" not in text and unquoted(text) in known:
            return [unquoted(text)]
        cuts: dict[int, list[str]] = {0: []}
        for end in range(1, len(text) + 1):
            starts = range(max(0, end - LONGEST_WORD), end)
            ways = [
                [*cuts[at], text[at:end]] for at in starts if at in cuts and text[at:end] in known
            ]
            if ways:
                cuts[end] = min(ways, key=len)
        # Where that fails, the part that is not known should be named without its punctuation.
        return cuts.get(len(text)) or re.findall(r"\w[\w'’-]*|.", text)


class _Chart:
    """Only phrases that are part of a parse are visited, each until it has enough trees."""

    def __init__(
        self,
        rules: list[list[tuple[Rule, Body]]],
        tokens: Sequence[str],
        spans: list[dict[int, int]],
    ) -> None:
        self.forest = Forest()
        self._rules, self._tokens, self._spans = rules, tokens, spans
        self._trees: dict[tuple[int, int, int], list[int]] = {}

    def trees(self, head: int, start: int, end: int) -> list[int]:
        if (head, start, end) not in self._trees:
            found: dict[int, None] = {}
            for node in self._derive(head, start, end):
                found[node] = None
                if len(found) > MOST_TREES:
                    break
            self._trees[head, start, end] = list(found)
        return self._trees[head, start, end]

    def _derive(self, head: int, start: int, end: int) -> Iterator[int]:
        for rule, body in self._rules[head]:
            for phrases in self._splits(body, start, end) if len(body) <= end - start else ():
                below = product(*[self.trees(*phrase) for phrase in phrases])
                for dependents in islice(below, MOST_TREES + 1):
                    yield self.forest.node((rule.word, len(rule.left), *dependents))

    def _splits(self, body: Body, start: int, end: int) -> list[list[tuple[int, int, int]]]:
        """Each way for the body to cover the tokens, as its nonterminals with their spans."""
        reached = [{start}]
        for symbol in body:
            reached.append({stop for at in reached[-1] for stop in self._stops(symbol, at, end)})
            if not reached[-1]:
                return []
        ways: list[tuple[int, list[tuple[int, int, int]]]] = [(end, [])] * (end in reached.pop())
        for symbol in reversed(body):
            starts = sorted(reached.pop())
            ways = [
                (at, [(symbol, at, stop), *rest] if isinstance(symbol, int) else rest)
                for stop, rest in ways[: MOST_TREES + 1]
                for at in starts
                if stop in self._stops(symbol, at, stop)
            ]
        return [phrases for _, phrases in ways]

    def _stops(self, symbol: object, start: int, end: int) -> list[int]:
        if start >= end:
            return []
        if not isinstance(symbol, int):
            return [start + 1] * (self._tokens[start] == symbol)
        ends = self._spans[start].get(symbol, 0)
        return [stop for stop in range(start + 1, end + 1) if ends >> stop & 1] if ends else []
