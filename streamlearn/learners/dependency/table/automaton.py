"""What the tree learner publishes: a deterministic bottom-up automaton, and any exceptions to it.

An exception is a tree whose verdict is known but which the automaton gets wrong, because the
questions that would put it right were answered "don't know" or were too many. With a teacher who
knows a regular language there are none.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.ldg import START, DependencyGrammar, Rule
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, fold, over

State = int
NO_STATE: State = -1  # of a tree that needs a transition which is not there


class Revision(NamedTuple):
    """How one hypothesis differs from the last. NO_STATE and None stand for what is gone."""

    transitions: Sequence[tuple[Shape, State]]
    accepting: Sequence[State]  # all of them
    exceptions: Sequence[tuple[Tree, bool | None]]


@dataclass
class Automaton:
    """A new one is the empty language."""

    transitions: dict[Shape, State] = field(default_factory=dict)
    accepting: frozenset[State] = frozenset()
    exceptions: dict[Tree, bool] = field(default_factory=dict)

    def revise(self, revision: Revision) -> None:
        self.accepting = frozenset(revision.accepting)
        for shape, state in revision.transitions:
            if state == NO_STATE:
                del self.transitions[shape]
            else:
                self.transitions[shape] = state
        for tree, member in revision.exceptions:
            if member is None:
                del self.exceptions[Tree(*tree)]
            else:
                self.exceptions[Tree(*tree)] = member

    def state(self, tree: Tree) -> State:
        return fold(tree.words, tree.heads, self.transitions, lambda _: NO_STATE)

    def accepts(self, tree: Tree) -> bool:
        return self.exceptions.get(tree, self.state(tree) in self.accepting)

    def objection(self, example: Example) -> str | None:
        """Why this is not a sentence, or for a fragment not part of one. None if it is."""
        tree, fragment = example
        if self.accepts(tree) or (fragment and self.state(tree) != NO_STATE):
            return None
        if tree in self.exceptions:
            return "refused by an oracle"
        return "no derivation" if self.state(tree) == NO_STATE else "only part of a sentence"

    def grammar(self) -> DependencyGrammar:
        """The paper's G_T, with exactly this language."""
        return _Writer(self).grammar()


class _Kind(NamedTuple):
    """A nonterminal: the trees of a state other than `nodes`, or with NO_STATE just that one."""

    state: State
    nodes: frozenset[Node] = frozenset()


class _Writer:
    """Turns states into nonterminals. Without exceptions each transition is one rule."""

    def __init__(self, hypothesis: Automaton) -> None:
        self.hypothesis = hypothesis
        self.forest = Forest()
        self.exceptions = {
            self.forest.add(tree): member for tree, member in sorted(hypothesis.exceptions.items())
        }
        self.signatures: list[Shape] = []
        self.states: list[State] = []
        for shape in self.forest.shapes:
            self.signatures.append(over(shape, self.states))
            self.states.append(hypothesis.transitions.get(self.signatures[-1], NO_STATE))
        self.into: dict[State, list[Shape]] = {}
        for shape, state in sorted(hypothesis.transitions.items()):
            self.into.setdefault(state, []).append(shape)

    def grammar(self) -> DependencyGrammar:
        refused = [node for node, member in self.exceptions.items() if not member]
        starts = [
            _Kind(state, frozenset(node for node in refused if self.states[node] == state))
            for state in sorted(self.hypothesis.accepting)
        ]
        starts += [_only(node) for node, member in self.exceptions.items() if member]

        # Sentences need not share one state, and a grammar has one start symbol: then it takes
        # the rules of them all.
        names = {starts[0]: START} if len(starts) == 1 else {}
        todo = [(START, kind) for kind in starts]
        rules = []
        for name, kind in todo:
            for word, left, below in self._bodies(kind):
                for each in below:
                    if each not in names:
                        names[each] = f"N{len(names)}"
                        todo.append((names[each], each))
                body = tuple(names[each] for each in below)
                rules.append(Rule(name, body[:left], word, body[left:]))
        return DependencyGrammar(tuple(rules)).trimmed().renamed()

    def _bodies(self, kind: _Kind) -> Iterator[tuple[str, int, list[_Kind]]]:
        if kind.state == NO_STATE:
            (node,) = kind.nodes
            word, left, *below = self.forest.shapes[node]
            yield word, left, [_only(each) for each in below]
            return
        for shape in self.into.get(kind.state, ()):
            barred = [
                self.forest.shapes[node][2:]
                for node in sorted(kind.nodes)
                if self.signatures[node] == shape
            ]
            for kinds in _avoiding(shape[2:], barred):
                yield shape[0], shape[1], kinds


def _only(node: Node) -> _Kind:
    return _Kind(NO_STATE, frozenset([node]))


def _avoiding(states: Sequence[State], barred: list[tuple[Node, ...]]) -> Iterator[list[_Kind]]:
    """Dependents in these states, other than the barred rows: by where they first differ."""
    anything = [_Kind(state) for state in states]
    if not barred:
        yield anything
    for position, state in enumerate(states):
        following: dict[tuple[Node, ...], set[Node]] = {}
        for row in barred:
            following.setdefault(row[:position], set()).add(row[position])
        for same, nodes in following.items():
            yield [*map(_only, same), _Kind(state, frozenset(nodes)), *anything[position + 1 :]]
