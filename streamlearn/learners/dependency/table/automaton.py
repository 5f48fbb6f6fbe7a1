"""What the tree learner publishes: a deterministic bottom-up automaton, and any exceptions to it.

An exception is a tree whose verdict is known but which the automaton gets wrong, because the
questions that would put it right were answered "don't know" or were too many. With a teacher who
knows a regular language there are none.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from streamlearn.trees.exceptions import with_exceptions
from streamlearn.trees.ldg import START, DependencyGrammar, rule_of
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, fold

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
        tree, fragment, _ = example
        if self.accepts(tree) or (fragment and self.state(tree) != NO_STATE):
            return None
        if tree in self.exceptions:
            return "refused by an oracle"
        return "no derivation" if self.state(tree) == NO_STATE else "only part of a sentence"

    def whole(self) -> Revision:
        transitions, exceptions = list(self.transitions.items()), list(self.exceptions.items())
        return Revision(transitions, sorted(self.accepting), exceptions)

    def grammar(self) -> DependencyGrammar:
        """The paper's G_T, with exactly this language. Each transition is one rule."""
        into = sorted(self.transitions.items())
        named = [(str(state), shape) for shape, state in into]
        # Sentences need not share one state, and a grammar has one start symbol: then it takes
        # the rules of them all.
        start = str(min(self.accepting)) if len(self.accepting) == 1 else START
        for accepting in sorted(self.accepting) if start == START else ():
            named += [(START, shape) for shape, state in into if state == accepting]
        rules = tuple(rule_of(name, shape) for name, shape in named)
        return with_exceptions(DependencyGrammar(rules, start).trimmed().renamed(), self.exceptions)
