"""The automaton under construction, held against every tree whose verdict is known.

A hypothesis must agree with all answers so far, and there can be millions. So the state of every
subtree is kept, and a change of transitions recomputes only the subtrees above it.

Invariant: for each subtree looked at so far, `states` is what the transitions give it, and
`wrong` holds exactly the evidence on which the automaton errs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from heapq import heapify, heappop, heappush
from typing import Any

from streamlearn.learners.dependency.table.automaton import NO_STATE, State
from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.walks import Shape, over


class Evidence:
    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.transitions: dict[Shape, State] = {}
        self.accepting: set[State] = set()  # a state is added before any transition leads to it
        self.state_count = 0
        self.states: list[State] = []  # of each subtree
        self.wrong: set[Node] = set()
        # Where `transitions` and `wrong` may have changed. Whoever publishes them empties these.
        self.redirected: set[Shape] = set()
        self.flipped: set[Node] = set()
        # Twice the order of arrival, plus one for a member: the order makes choices reproducible.
        self._verdicts: dict[Node, int] = {}
        self._parents: defaultdict[Node, list[Node]] = defaultdict(list)
        self._users: defaultdict[Shape, list[Node]] = defaultdict(list)  # some may be stale
        self._unindexed = 0  # restored subtrees that are not in those two, until a change needs it

    def __contains__(self, node: Node) -> bool:
        return node in self._verdicts

    def to_data(self) -> tuple[Any, ...]:
        verdicts, wrong = self._verdicts, list(self.wrong)
        return (
            self.transitions,
            list(self.accepting),
            self.state_count,
            self.states,
            verdicts,
            wrong,
        )

    def restore(self, data: tuple[Any, ...]) -> None:
        self.transitions, accepting, self.state_count, states, self._verdicts, wrong = data
        self.accepting, self.states, self.wrong = set(accepting), list(states), set(wrong)
        self._unindexed = len(states)

    def member(self, node: Node) -> bool:
        return bool(self._verdicts[node] & 1)

    def simplicity(self, node: Node) -> tuple[int, int]:
        """A key that puts small trees first, and older ones before newer."""
        return self.forest.sizes[node], self._verdicts[node]

    def hold(self, node: Node, member: bool) -> None:
        """From now on the automaton has to give this verdict."""
        if node not in self._verdicts:
            self._verdicts[node] = 2 * len(self._verdicts) + member
            if (self.state(node) in self.accepting) != member:
                self.wrong.add(node)
                self.flipped.add(node)

    def state(self, node: Node) -> State:
        states = self.states
        if node >= len(states):
            shapes = self.forest.shapes
            for new in range(len(states), len(shapes)):
                for dependent in shapes[new][2:]:
                    self._parents[dependent].append(new)
                states.append(self._step(new))
        return states[node]

    def signature(self, node: Node) -> Shape:
        """The transition that a subtree needs at its top."""
        return over(self.forest.shapes[node], self.states)

    def direct(self, targets: Mapping[Shape, State]) -> None:
        """Add transitions, or lead them elsewhere."""
        for node in range(self._unindexed if targets else 0):
            for dependent in self.forest.shapes[node][2:]:
                self._parents[dependent].append(node)
            self._step(node)
        self._unindexed *= not targets
        self.transitions.update(targets)
        self.redirected.update(targets)
        self.state_count = max(self.state_count, 1 + max(targets.values(), default=NO_STATE))
        queued = {node for shape in targets for node in self._users.pop(shape, ())}
        # Dependents have smaller numbers than their heads, so each subtree is visited once.
        heap = list(queued)
        heapify(heap)
        while heap:
            node = heappop(heap)
            state = self._step(node)
            if state == self.states[node]:
                continue
            self.states[node] = state
            if node in self._verdicts:
                self.flipped.add(node)
                if (state in self.accepting) == self.member(node):
                    self.wrong.discard(node)
                else:
                    self.wrong.add(node)
            for parent in self._parents.get(node, ()):
                if parent not in queued:
                    queued.add(parent)
                    heappush(heap, parent)

    def _step(self, node: Node) -> State:
        signature = over(self.forest.shapes[node], self.states)
        if NO_STATE in signature:
            return NO_STATE
        self._users[signature].append(node)
        return self.transitions.get(signature, NO_STATE)
