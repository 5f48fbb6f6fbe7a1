"""Bring the automaton into agreement with a tree that it gets wrong: the loop of Figure 4.

Go through the tree from the bottom, and swap each subtree that has a state for that state's
representative. The automaton sees no difference. If the oracle does, then some single swap changes
its answer, and a binary search finds it: a row and its representative differ in the context made of
the rest of the tree. That is the new column. It differs from the printed one in two ways, and
without either the loop never ends: it keeps the whole tree around the word whose dependent is
swapped, and it has the dependents already swapped on one side of the hole and the others as they
were.

If the oracle sees no difference either, the tree is a member that needs a transition which the
automaton lacks, and the swapped tree is a home for the new row.
"""

from __future__ import annotations

from heapq import nsmallest

from streamlearn.learners.dependency.table.automaton import NO_STATE
from streamlearn.learners.dependency.table.classes import Ask, Classes, Dialogue
from streamlearn.trees.forest import HOLE, Context, Node
from streamlearn.trees.walks import Shape

TOGETHER = 128  # wrong trees whose missing transitions are placed in the same rounds


class Repairs:
    def __init__(self, classes: Classes, ask: Ask) -> None:
        self.classes = classes
        self.evidence = classes.evidence
        self.forest = classes.forest
        self.stuck: set[Node] = set()  # wrong trees that "don't know" keeps from being repaired
        self._ask = ask

    def pending(self) -> list[Node]:
        """The simplest wrong trees that there is hope for."""
        return nsmallest(TOGETHER, self.evidence.wrong - self.stuck, key=self.evidence.simplicity)

    def step(self, trees: list[Node]) -> Dialogue[None]:
        """Add a state or some transitions, or else give up on one of the trees."""
        for tree in trees:
            if self.evidence.state(tree) != NO_STATE:
                yield from self._separate(tree)
                return
        yield from self._extend(trees)

    def _extend(self, members: list[Node]) -> Dialogue[None]:
        gaps: dict[Node, tuple[Node, Node, Context]] = {}
        for tree in members:
            swapped = self._swap_all(tree)
            for context, row in self._gaps(swapped):
                gaps.setdefault(row, (tree, swapped, context))
        answers = yield from self._ask([swapped for _, swapped, _ in gaps.values()])
        homes = {}
        misled = []
        for (row, (tree, _, context)), answer in zip(gaps.items(), answers, strict=True):
            if answer is False:
                misled.append(tree)
            elif answer:
                homes[row] = context
            else:
                self.stuck.add(tree)
        if misled:
            yield from self._separate(misled[0])
        else:
            for row in (yield from self.classes.place(homes)):
                self.stuck.add(gaps[row][0])

    def _swap_all(self, tree: Node) -> Node:
        """The tree with a representative for each largest subtree that has a state."""
        shapes, states = self.forest.shapes, self.evidence.states
        nodes = [tree]
        for node in nodes:
            if states[node] == NO_STATE:
                nodes += shapes[node][2:]
        swapped: dict[Node, Node] = {}
        for node in reversed(nodes):
            if states[node] == NO_STATE:
                word, left, *below = shapes[node]
                swapped[node] = self.forest.node((word, left, *[swapped[each] for each in below]))
            else:
                swapped[node] = self.classes.representatives[states[node]]
        return swapped[tree]

    def _gaps(self, tree: Node) -> list[tuple[Context, Node]]:
        """The lowest subtrees that have no state, each in its context."""
        gaps = []
        todo = [(HOLE, tree)]
        for context, node in todo:
            shape = self.forest.shapes[node]
            lower = [
                (self.forest.inside(context, shape, position), dependent)
                for position, dependent in enumerate(shape[2:])
                if self.evidence.state(dependent) == NO_STATE
            ]
            todo += lower
            if not lower:
                gaps.append((context, node))
        return gaps

    def _separate(self, tree: Node) -> Dialogue[None]:
        """Find the swap that changes the oracle's answer, and split the class that it was in."""
        member = self.evidence.member(tree)
        swaps = self._swaps(tree)
        same, changed = 0, len(swaps)  # how many swaps keep the answer, and how many change it
        untried = list(range(1, changed))
        while untried:
            count = untried.pop(len(untried) // 2)
            context, shape = swaps[count]
            (answer,) = yield from self._ask([self.forest.plug(context, self.classes.rows[shape])])
            if answer == member:
                same = count
            elif answer is not None:
                changed = count
            untried = [count for count in untried if same < count < changed]
        if changed == same + 1:
            context, shape = swaps[same]
            if (yield from self.classes.separate(shape, context, member)):
                return
        self.stuck.add(tree)

    def _swaps(self, tree: Node) -> list[tuple[Context, Shape]]:
        """Each swap that changes the tree, in order: where it is made, and whose row goes."""
        forest, evidence = self.forest, self.evidence
        representatives = self.classes.representatives
        swaps = []
        # A subtree's context, the subtree with its first dependents swapped, and how many are.
        stack = [(HOLE, tree, 0)]
        while True:
            context, node, done = stack[-1]
            shape = forest.shapes[node]
            state = evidence.state(node)
            settled = state != NO_STATE and node == representatives[state]
            if not settled and done < len(shape[2:]):
                stack.append((forest.inside(context, shape, done), shape[2:][done], 0))
                continue
            if not settled and state != NO_STATE:
                swaps.append((context, evidence.signature(node)))
                node = representatives[state]
            stack.pop()
            if not stack:
                return swaps
            before, after = forest.level(context)
            outer, _, done = stack[-1]
            stack[-1] = (outer, forest.node((*before, node, *after)), done + 1)
