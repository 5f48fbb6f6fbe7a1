"""A grammar that differs from another on just a few listed trees."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, Rule
from streamlearn.trees.tree import Tree
from streamlearn.trees.walks import over


class _Kind(NamedTuple):
    """A nonterminal: the trees of an old one other than `nodes`, or with None just that one."""

    name: str | None
    nodes: frozenset[Node] = frozenset()


def with_exceptions(grammar: DependencyGrammar, verdicts: Mapping[Tree, bool]) -> DependencyGrammar:
    """The same language but for these verdicts, each of which the grammar gets wrong.

    Its nonterminals keep their names, and the new ones are numbered after them.
    """
    return _Writer(grammar, verdicts).written() if verdicts else grammar


class _Writer:
    def __init__(self, grammar: DependencyGrammar, verdicts: Mapping[Tree, bool]) -> None:
        self.grammar, self.forest = grammar, Forest()
        self.verdicts = {self.forest.add(tree): verdicts[tree] for tree in sorted(verdicts)}
        self.rules: dict[str, list[Rule]] = {}
        for rule in grammar.rules:
            self.rules.setdefault(rule.name, []).append(rule)
        self.names: list[frozenset[str]] = []  # that derive each subtree
        if not all(verdicts.values()):
            recogniser, states = Recogniser(grammar), list[int]()
            for shape in self.forest.shapes:
                states.append(recogniser.step(over(shape, states)))
            self.names = [recogniser.states[state] for state in states]

    def written(self) -> DependencyGrammar:
        start = self.grammar.start
        refused = frozenset(node for node, member in self.verdicts.items() if not member)
        starts = [_Kind(start, refused), *(_only(n) for n, yes in self.verdicts.items() if yes)]
        # No name has a space. The old start symbol gets a new name, in case a rule uses it.
        names = {_Kind(name): name for name in self.rules if name != start}
        todo = [(start, kind) for kind in starts] + [(name, kind) for kind, name in names.items()]
        rules = []
        for name, kind in todo:
            for word, left, below in self._bodies(kind):
                for each in below:
                    if each not in names:
                        names[each] = f"new {len(names)}"
                        todo.append((names[each], each))
                body = tuple(names[each] for each in below)
                rules.append(Rule(name, body[:left], word, body[left:]))
        kept = {name: name for name in self.rules}
        return DependencyGrammar(tuple(rules), start).trimmed().renamed(kept)

    def _bodies(self, kind: _Kind) -> Iterator[tuple[str, int, list[_Kind]]]:
        if kind.name is None:
            (node,) = kind.nodes
            word, left, *below = self.forest.shapes[node]
            yield word, left, [_only(each) for each in below]
            return
        shapes = [self.forest.shapes[node] for node in sorted(kind.nodes)]
        for rule in self.rules.get(kind.name, ()):
            head = rule.word, len(rule.left), len(rule.below)
            barred = [
                shape[2:]
                for shape in shapes
                if (shape[0], shape[1], len(shape) - 2) == head
                and all(n in self.names[d] for n, d in zip(rule.below, shape[2:], strict=True))
            ]
            for kinds in _avoiding(rule.below, barred):
                yield rule.word, len(rule.left), kinds


def _only(node: Node) -> _Kind:
    return _Kind(None, frozenset([node]))


def _avoiding(names: Sequence[str], barred: list[tuple[Node, ...]]) -> Iterator[list[_Kind]]:
    """Dependents of these nonterminals, other than the barred rows: by where they first differ."""
    anything = [_Kind(name) for name in names]
    if not barred:
        yield anything
    for position, name in enumerate(names):
        following: dict[tuple[Node, ...], set[Node]] = {}
        for row in barred:
            following.setdefault(row[:position], set()).add(row[position])
        for same, nodes in following.items():
            yield [*map(_only, same), _Kind(name, frozenset(nodes)), *anything[position + 1 :]]
