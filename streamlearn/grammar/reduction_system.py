"""The reduction system of section 5.2 of Clark and Eyraud.

Each phrase of a class reduces to the least one, by length and then by tokens. The paper first makes
the graph irreducible: where u reduces to v, a node lur becomes lvr. Here the phrases are taken
from the least up, and each is reduced by the rules so far before it can become a rule itself. A
rule that a later one can reduce goes round again. So no side of a rule can be reduced by another.

The system need not be confluent, so reducing a string means trying every way.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import Phrase

# Rules that keep the length can take exponentially many steps (Lohrey 2000), if rarely.
STEPS_FOR_A_PHRASE = 1_000_000

Trie = dict[str | None, Any]  # left sides, read backwards; None holds the right side


class Outcome(StrEnum):
    AXIOM = "reduces to the axiom"
    STUCK = "does not reduce to the axiom"
    UNDECIDED = "undecided"


class Reduction(NamedTuple):
    outcome: Outcome
    path: list[Phrase]  # from the string to the axiom, or else to the least string that was reached


def _order(phrase: Phrase) -> tuple[int, Phrase]:
    return len(phrase), phrase


class ReductionSystem:
    def __init__(self, classes: Iterable[Sequence[Phrase]], sentence: Phrase | None) -> None:
        """From the classes of a substitution graph, and any sentence of its sample."""
        self._rules: dict[Phrase, Phrase] = {}
        self._trie: Trie = {}
        due = []
        for members in classes:
            least = min(members, key=_order)
            due += [(member, least) for member in members if member != least]
            if sentence in members:
                sentence = least
        while due:
            for one, other in sorted(due, key=lambda pair: _order(pair[0])):
                self._equate(one, other)
            due = [(left, self._remove(left)) for left in [*self._rules] if self._stale(left)]
        self.axiom = sentence and self._normal(sentence)
        self.rules = [(left, self._normal(self._rules[left])) for left in self._rules]
        self.rules.sort(key=lambda rule: _order(rule[0]))
        for left, right in self.rules:
            self._add(left, right)

    def reduce(self, string: Phrase, steps: int) -> Reduction:
        """Search for a way to the axiom, the least strings first, with at most `steps` rewrites."""
        came_from: dict[Phrase, Phrase | None] = {string: None}
        frontier, least, outcome = [_order(string)], string, Outcome.STUCK
        while frontier and outcome is Outcome.STUCK:
            _, current = heapq.heappop(frontier)
            least = min(least, current, key=_order)
            if current == self.axiom:
                least, outcome = current, Outcome.AXIOM
                break
            for start, end, right in self._matches(current):
                if (steps := steps - 1) < 0:
                    outcome = Outcome.UNDECIDED
                    break
                if (reduced := current[:start] + right + current[end:]) not in came_from:
                    came_from[reduced] = current
                    heapq.heappush(frontier, _order(reduced))
        path = [least]
        while previous := came_from[path[-1]]:
            path.append(previous)
        return Reduction(outcome, path[::-1])

    def _equate(self, one: Phrase, other: Phrase) -> None:
        right, left = sorted([self._normal(one), self._normal(other)], key=_order)
        if left != right:
            self._add(left, right)

    def _add(self, left: Phrase, right: Phrase) -> None:
        self._rules[left] = self._node(left)[None] = right

    def _remove(self, left: Phrase) -> Phrase:
        del self._node(left)[None]
        return self._rules.pop(left)

    def _node(self, left: Phrase) -> Trie:
        node = self._trie
        for token in reversed(left):
            node = node.setdefault(token, {})
        return node

    def _stale(self, left: Phrase) -> bool:
        return any(end - start < len(left) for start, end, _ in self._matches(left))

    def _matches(self, string: Phrase) -> Iterator[tuple[int, int, Phrase]]:
        for end in range(1, len(string) + 1):
            node, start = self._trie, end
            while start and (node := node.get(string[start - 1], {})):
                start -= 1
                if None in node:
                    yield start, end, node[None]

    def _normal(self, phrase: Phrase) -> Phrase:
        """An irreducible string that it reduces to, always taking the match that ends first."""
        done: list[str] = []
        ahead, steps = [*reversed(phrase)], STEPS_FOR_A_PHRASE
        while ahead:
            done.append(ahead.pop())
            node, start = self._trie, len(done)
            while start and (node := node.get(done[start - 1], {})):
                start -= 1
                if None in node:
                    del done[start:]
                    ahead += reversed(node[None])
                    if (steps := steps - 1) < 0:
                        raise StreamlearnError("the reduction system takes too many steps to make")
                    break
        return tuple(done)
