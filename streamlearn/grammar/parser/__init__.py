"""A parser for any `Grammar`: ambiguous, recursive on either side, with cycles or empty bodies.

It takes time in proportion to the input on the grammars that people write, and at worst its cube.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.cfg import Grammar, Pattern, Symbol, Terminal
from streamlearn.grammar.parser.earley import Earley, UsableRules

MOST_STEPS = 500_000_000  # some seconds' work


class TooAmbiguous(StreamlearnError):
    """The input has so many parses that the parser gave up."""


class Token(NamedTuple):
    """A terminal, and the part of the input that it matched."""

    terminal: Terminal
    start: int
    end: int


class Node(NamedTuple):
    """One use of a rule. It may be too deep for recursion, and so for `==` and `repr`."""

    head: int
    rule: int  # its place in `Grammar.rules()`
    start: int
    end: int
    children: list[Node | Token]  # one for each symbol of the body

    def walk(self) -> Iterator[Node | Token]:
        """Itself and all below it, parents first and from left to right."""
        stack: list[Node | Token] = [self]
        while stack:
            yield (node := stack.pop())
            if isinstance(node, Node):
                stack += reversed(node.children)


class Parse(NamedTuple):
    tree: Node
    log_weight: float  # the sum of its rules' log weights; 0 if they have none


class Failure(NamedTuple):
    """No sentence goes on as the input does at `position`, which may be its end."""

    position: int
    expected: tuple[Terminal, ...]


class Parser:
    """It holds the chart of the last input, so each thread needs its own.

    The input is a sequence of tokens, each of which a terminal matches in full. If `scannerless`,
    it is a string, and positions count characters: a literal matches its own text, and a pattern
    what `re.match` gives at that place, which may be nothing and may depend on the text around.

    `log_weights`, none above 0, are in the order of `grammar.rules()`. With them, `parse` gives
    the parse of greatest weight. The place of a failure is exact if the grammar is trimmed.
    """

    def __init__(
        self,
        grammar: Grammar,
        log_weights: Iterable[float] | None = None,
        *,
        scannerless: bool = False,
        most_steps: int = MOST_STEPS,
        steps_each: int = 0,
    ) -> None:
        self._scannerless, self._most_steps = scannerless, most_steps
        self._steps_each = steps_each  # further steps for each position of the input
        self._rules = list(grammar.rules())
        self._terminals = grammar.terminals()
        self._numbers: dict[Symbol, int] = {one: at for at, one in enumerate(self._terminals)}
        codes = {terminal: -2 - number for terminal, number in self._numbers.items()}
        rules: list[tuple[int, Any]] = [
            (head, tuple(map(codes.get, body, body))) for head, body in self._rules
        ]
        rules.append((len(grammar.nonterminals) + 1, (0,)))
        costs = None if log_weights is None else [*(-weight for weight in log_weights), 0.0]
        if costs is not None and (len(costs) != len(rules) or min(costs) < 0):
            raise ValueError("each rule needs one log weight, of at most 0")
        self._earley = Earley(rules, list(map(self._matcher, self._terminals)), costs)
        literal = [isinstance(terminal, str) for terminal in self._terminals]
        self._usable = None if scannerless else UsableRules(rules, literal)

    def accepts(self, source: Sequence[str]) -> bool:
        return bool(self._run(source, self._usable))

    def log_weight(self, source: Sequence[str]) -> float | None:
        """That of `parse`, without the work of making a tree. None if the input is rejected."""
        accepting = self._run(source, self._usable)
        return 0.0 - self._earley.describe(accepting)[3] if accepting else None

    def failure(self, source: Sequence[str]) -> Failure | None:
        """Where the input goes wrong, or None if it is accepted."""
        return None if self._run(source, self._usable) else self._failure(source)

    def reach(self, source: Sequence[str]) -> int | None:
        """Only the position of the failure, which is quicker."""
        return None if self._run(source) else self._earley.reached()

    def parse(self, source: Sequence[str]) -> Parse | Failure:
        accepting = self._run(source, self._usable)
        if not accepting:
            return self._failure(source)
        earley, roots = self._earley, list[Any]()
        due = [(earley.children(accepting)[0][0], roots, 0)]
        roots.append(None)
        while due:
            item, siblings, place = due.pop()
            rule, start, end, _ = earley.describe(item)
            head, body = self._rules[rule]
            children: list[Any] = [*body]
            siblings[place] = Node(head, rule, start, end, children)
            for at, (child, start, end) in enumerate(reversed(earley.children(item))):
                if child:
                    due.append((child, children, at))
                else:
                    children[at] = Token(children[at], start, end)
        return Parse(roots[0], 0.0 - earley.describe(accepting)[3])

    def spans(
        self, source: Sequence[str], starts: Iterable[int], heads: Sequence[int]
    ) -> list[dict[int, int]]:
        """The phrases within any input: bit `end` of `spans[start][head]` is set if `head`
        derives `source[start:end]`. That is complete for the given starts and heads."""
        self._run(source, None, frozenset(starts), heads)
        return self._earley.spans()

    def _matcher(self, terminal: Terminal) -> tuple[int, str | Callable[..., Any]]:
        if isinstance(terminal, Pattern):
            pattern = re.compile(terminal.regex)
            return -1, pattern.match if self._scannerless else pattern.fullmatch
        if not self._scannerless:
            return self._numbers[terminal], terminal
        return (ord(terminal[0]), terminal) if terminal else (-1, re.compile("").match)

    def _run(
        self,
        source: Sequence[str],
        usable: UsableRules | None = None,
        starts: frozenset[int] | None = None,
        heads: Sequence[int] = (),
    ) -> int:
        keys = None
        if not self._scannerless:
            source, unknown = list(source), len(self._numbers)
            keys = [self._numbers.get(token, unknown) for token in source]
        elif not isinstance(source, str):
            raise TypeError("a scannerless parser reads a string")
        most = self._most_steps + self._steps_each * len(source)
        accepting = self._earley.run(source, keys, most, starts, heads, usable)
        if accepting < 0:
            raise TooAmbiguous("this input is too long for a grammar with so many ways to read it")
        return accepting

    def _failure(self, source: Sequence[str]) -> Failure:
        if self._usable:  # what could have come depends on the other rules too
            self._run(source)
        position, tried, heads = self._earley.frontier()
        sought = set(heads)
        expected = {self._terminals[number] for number in tried}.union(
            body[0]
            for head, body in self._rules
            if head in sought and body and isinstance(body[0], str)
        )
        return Failure(position, tuple(sorted(expected, key=self._numbers.__getitem__)))
