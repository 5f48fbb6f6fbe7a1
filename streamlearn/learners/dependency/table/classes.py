"""The classes of equal rows of the observation table, told apart by as few cells as possible.

The paper fills a whole row for every subtree and compares them. Here each class (a state) has one
*representative* subtree, each transition has one row (its word over representatives), and a
discrimination tree says which few columns to ask about to find a row's class.

Invariants:
- Two representatives differ, by real answers, in the context where their paths part. So there are
  never more states than the target's minimal automaton has.
- Every row was accepted in some context, its *home*. So no state or transition is useless.
- A transition has one row, so the table is always consistent in the paper's sense. What is an
  inconsistency there shows up here as a tree that the automaton gets wrong: see repair.py.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from streamlearn.learners.dependency.core import Answer
from streamlearn.learners.dependency.table.automaton import NO_STATE, State
from streamlearn.learners.dependency.table.evidence import Evidence
from streamlearn.trees.forest import HOLE, Context, Node
from streamlearn.trees.walks import Shape

T = TypeVar("T")
Dialogue = Generator[None, None, T]  # work that pauses whenever it waits for answers
Ask = Callable[[Sequence[Node]], Dialogue[list[Answer]]]


@dataclass(eq=False)
class _Fork:
    """A node of the discrimination tree: a leaf, or a context with sides for no and yes."""

    state: State = NO_STATE
    context: Context = HOLE
    sides: tuple[_Fork, ...] = ()
    above: _Fork | None = None


class Classes:
    def __init__(self, evidence: Evidence, ask: Ask) -> None:
        self.evidence = evidence
        self.forest = evidence.forest
        self.representatives: list[Node] = []
        self.into: list[list[Shape]] = []  # by state; first comes the representative's own
        self.rows: dict[Shape, Node] = {}
        self.homes: dict[Shape, Context] = {}
        self._ask = ask
        self._leaves: list[_Fork] = []
        self._root = _Fork()
        self._root.sides = (_Fork(above=self._root), _Fork(above=self._root))

    def to_data(self) -> tuple[Any, ...]:
        forks = [self._root]
        for fork in forks:
            forks += fork.sides
        tree = [(fork.state, fork.context, bool(fork.sides)) for fork in forks]
        numbers = {fork: number for number, fork in enumerate(forks)}
        leaves = [numbers[leaf] for leaf in self._leaves]
        return self.representatives, self.into, self.rows, self.homes, tree, leaves

    def restore(self, data: tuple[Any, ...]) -> None:
        representatives, into, self.rows, self.homes, tree, leaves = data
        self.representatives, self.into = list(representatives), list(map(list, into))
        forks = [self._root]
        for fork, (state, context, forked) in zip(forks, tree, strict=False):
            fork.state, fork.context = state, context
            fork.sides = (_Fork(above=fork), _Fork(above=fork)) if forked else ()
            forks += fork.sides
        self._leaves = [forks[number] for number in leaves]

    def path(self, state: State) -> Iterator[Context]:
        """The columns that set a state apart from all others."""
        fork = self._leaves[state].above
        while fork:
            yield fork.context
            fork = fork.above

    def columns(self) -> list[Context]:
        """Every column that sets some states apart."""
        return list(dict.fromkeys(chain.from_iterable(map(self.path, range(len(self.into))))))

    def place(self, homes: dict[Node, Context]) -> Dialogue[list[Node]]:
        """Give each new row a transition. Returns those that "don't know" left without one."""
        rows = list(homes)
        targets = {}
        unplaced = []
        for row, leaves in zip(rows, (yield from self._sift(rows)), strict=True):
            if len(leaves) > 1:
                state = yield from self._interchangeable(row, homes[row], leaves)
            elif (state := leaves[0].state) == NO_STATE:
                state = self._found(leaves[0], row, accepting=leaves[0] is self._root.sides[True])
            if state == NO_STATE:
                unplaced.append(row)
                continue
            shape = self.evidence.signature(row)
            self.rows[shape] = row
            self.homes[shape] = homes[row]
            self.into[state].append(shape)
            targets[shape] = state
        self.evidence.direct(targets)
        return unplaced

    def separate(self, shape: Shape, context: Context, member: bool) -> Dialogue[bool]:
        """Take a transition out of its class: in `context` its row gets the answer `member`, and
        the representative does not. False if "don't know" prevents it."""
        row = self.rows[shape]
        old = self.evidence.transitions[shape]
        ((leaf, *others),) = yield from self._sift([row])
        if others:
            return False
        moving = [shape]
        if leaf.state == NO_STATE:
            new = self._found(leaf, row, accepting=leaf is self._root.sides[True])
        elif leaf.state != old:  # it was placed by a guess, and the answer has come since
            new = leaf.state
        else:
            rest = [each for each in self.into[old][1:] if each != shape]
            cells = [self.forest.plug(context, self.rows[each]) for each in rest]
            answers = yield from self._ask(cells)
            moving += [each for each, answer in zip(rest, answers, strict=True) if answer == member]
            leaf.context = context
            leaf.sides = (_Fork(above=leaf), _Fork(above=leaf))
            self._leaves[old] = leaf.sides[not member]
            self._leaves[old].state = old
            new = self._found(leaf.sides[member], row, accepting=old in self.evidence.accepting)
        targets = dict.fromkeys(moving, new)
        self.into[old] = [each for each in self.into[old] if each not in targets]
        self.into[new] += moving
        self.evidence.direct(targets)
        return True

    def _found(self, leaf: _Fork, representative: Node, *, accepting: bool) -> State:
        leaf.state = len(self.representatives)
        self.representatives.append(representative)
        self.into.append([])
        self._leaves.append(leaf)
        if accepting:
            self.evidence.accepting.add(leaf.state)
        return leaf.state

    def _sift(self, rows: list[Node]) -> Dialogue[list[list[_Fork]]]:
        """The leaves that each row may belong to: one, unless "don't know" left both ways open."""
        leaves: list[list[_Fork]] = [[] for _ in rows]
        walkers = [(number, self._root) for number in range(len(rows))]
        while walkers:
            cells = [self.forest.plug(fork.context, rows[number]) for number, fork in walkers]
            answers = yield from self._ask(cells)
            asked, walkers = walkers, []
            for (number, fork), answer in zip(asked, answers, strict=True):
                for side in fork.sides if answer is None else [fork.sides[answer]]:
                    if side.sides:
                        walkers.append((number, side))
                    else:
                        leaves[number].append(side)
        return leaves

    def _interchangeable(self, row: Node, home: Context, leaves: list[_Fork]) -> Dialogue[State]:
        """The first of these states whose representative can change homes with the row."""
        for state in [leaf.state for leaf in leaves if leaf.state != NO_STATE]:
            there = self.forest.plug(self.homes[self.into[state][0]], row)
            here = self.forest.plug(home, self.representatives[state])
            if all((yield from self._ask([there, here]))):
                return state
        return NO_STATE
