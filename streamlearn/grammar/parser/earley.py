"""Earley's algorithm (1970), with Leo's shortcut for right recursion (1991).

An *item* is a rule with a dot in it and an origin: what stands before the dot derives the input
from the origin to the item's position. Positions are taken in order. All the items of a position
that have one nonterminal after the dot are listed in a *goal*, and move on when it is completed.

- A terminal has at most one match at a position, of any length. That serves tokens and plain text
  alike. A match may be empty, and so may a body: a goal remembers that it was completed on the
  spot, for the items that join it later.
- A goal with one item, which it would complete, only passes the news up. Leo's shortcut goes
  straight to the top of such a chain, and `children` walks the chain when a tree is wanted.
- Rules that begin with a literal are indexed by it, so a large lexicon costs nothing to predict.
- With costs, the items of a position are taken cheapest first (Knuth, 1977), so each keeps its
  cheapest derivation. Without, it keeps the first. Neither can hold a cycle.
"""

from collections.abc import Callable, Sequence
from typing import Any

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals

from streamlearn.compiled.heap import Heap
from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .usable import UsableRules

__all__ = ["Earley", "UsableRules"]

END = cython.declare(cython.int, -1)  # after the last symbol. Terminal t is -2 - t.
UNKEYED = cython.declare(cython.int, -1)  # the key of rules that begin with no literal

Dot: Any = cython.struct(
    symbol=cython.int,
    head=cython.int,
    rule=cython.int,
    sibling=cython.int,
    rest=cython.int,  # how many symbols come after it
    cost=cython.double,
)
Opening: Any = cython.struct(head=cython.int, key=cython.int, dot=cython.int)
Match: Any = cython.struct(key=cython.int, position=cython.int, end=cython.int)
Item: Any = cython.struct(
    dot=cython.int,
    origin=cython.int,
    position=cython.int,
    before=cython.int,  # the item with the dot one symbol back
    child=cython.int,  # the complete item for that symbol; negated if a chain lies between
    next=cython.int,  # in its goal, or among the items that a match has sent ahead
    taken=cython.bint,
    cost=cython.double,
)
Goal: Any = cython.struct(
    position=cython.int,
    head=cython.int,
    first=cython.int,
    empty=cython.int,  # the item that completed it on the spot
    completed=cython.int,  # one more than the position at which it was last completed
    top=cython.int,  # of its chain: an item, -1 if there is no chain, 0 if not yet known
    cost=cython.double,  # of the items in the chain
)
Seen: Any = cython.struct(dot=cython.int, origin=cython.int, item=cython.int)


@cython.final
@cython.cclass
class Earley:
    """A grammar in integers, and the chart of the last input."""

    dots: Vector
    openings: Table  # (head, key) -> the first of its rules, which `sibling` links
    matches: Vector  # for each terminal
    matchers: list  # type: ignore[type-arg]
    weighted: cython.bint
    usable: UsableRules  # if it is None, all rules are predicted

    keys: Vector  # of the input
    source: object
    is_text: cython.bint
    items: Vector
    goals: Table
    seen: Table  # the items of this position
    ahead: Vector  # for each position, the items that a match has sent there
    queue: Vector
    heap: Heap
    chain: Vector
    shortcuts: cython.bint
    counted: cython.bint  # whether an item is dropped if it has more symbols left than tokens
    position: cython.int
    steps: cython.longlong

    def __init__(
        self,
        rules: Sequence[tuple[int, Sequence[int]]],
        terminals: Sequence[tuple[int, str | Callable[..., Any]]],
        costs: Sequence[float] | None,
    ) -> None:
        """The last rule is the start rule. A terminal is a literal with the key of its first
        token or character, or else UNKEYED and a function that matches it."""
        self.dots, self.matches = Vector(cython.sizeof(Dot)), Vector(cython.sizeof(Match), 0)
        self.openings, self.goals = Table(cython.sizeof(Opening)), Table(cython.sizeof(Goal))
        self.items, self.seen = Vector(cython.sizeof(Item)), Table(cython.sizeof(Seen))
        self.keys, self.ahead, self.queue, self.chain = [Vector(4, 0) for _ in range(4)]
        self.matchers, self.weighted = [matcher for _, matcher in terminals], costs is not None
        self.matches.resize(len(terminals))
        for number, (key, _) in enumerate(terminals):
            self.match(number).key = key
        # Backwards, so that each list of siblings comes out in the grammar's order.
        for number in reversed(range(len(rules))):
            head, body = rules[number]
            self.add_rule(number, head, body, 0 if costs is None else costs[number])

    @cython.cfunc
    def add_rule(
        self, number: cython.int, head: cython.int, body: Sequence[int], cost: cython.double
    ) -> Done:
        first: cython.int = self.dots.count
        for symbol in (*body, END):
            dot = self.dot(self.dots.push())
            dot.symbol, dot.head, dot.rule, dot.cost = symbol, head, number, cost
            dot.rest = first + len(body) + 1 - self.dots.count
        leader = self.dot(first).symbol
        key = self.match(-2 - leader).key if leader < END else UNKEYED
        opening = self.opening(self.openings.find(head, key) or self.openings.add(head, key))
        self.dot(first).sibling, opening.dot = opening.dot, first

    @cython.cfunc
    @cython.exceptval(check=False)
    def dot(self, number: cython.int) -> cython.pointer[Dot]:
        return cython.cast(cython.pointer[Dot], self.dots.data) + number

    @cython.cfunc
    @cython.exceptval(check=False)
    def match(self, terminal: cython.int) -> cython.pointer[Match]:
        return cython.cast(cython.pointer[Match], self.matches.data) + terminal

    @cython.cfunc
    @cython.exceptval(check=False)
    def item(self, number: cython.int) -> cython.pointer[Item]:
        return cython.cast(cython.pointer[Item], self.items.data) + number

    @cython.cfunc
    @cython.exceptval(check=False)
    def goal(self, number: cython.int) -> cython.pointer[Goal]:
        return cython.cast(cython.pointer[Goal], self.goals.key(number))

    @cython.cfunc
    @cython.exceptval(check=False)
    def opening(self, number: cython.int) -> cython.pointer[Opening]:
        return cython.cast(cython.pointer[Opening], self.openings.key(number))

    @cython.cfunc
    @cython.exceptval(check=False)
    def goal_of(self, item: cython.int) -> cython.int:
        """The goal that this item would complete."""
        return self.goals.find(self.item(item).origin, self.dot(self.item(item).dot).head)

    def run(
        self,
        source: Sequence[str],
        keys: Sequence[int] | None,
        most_steps: cython.longlong,
        starts: frozenset[int] | None = None,
        heads: Sequence[int] = (),
        usable: UsableRules | None = None,
    ) -> int:
        """Fill the chart, and give the item that accepts the input, 0, or -1 if out of steps.

        Without `keys` the source is text. With `starts`, each of `heads` is sought at each.
        With `usable` it is quicker, but the chart does not tell where a rejected input goes wrong.
        """
        self.begin(source, keys)
        self.shortcuts, self.usable = starts is None, cython.cast(UsableRules, usable)
        self.counted = usable is not None and not self.usable.has_empty
        if usable is not None:
            self.usable.find(self.keys)
        self.send_ahead(1, 0, 0, 0, 0)
        position: cython.int
        for position in range(self.keys.count):
            seeking: cython.bint = starts is not None and position in starts
            if not seeking and not self.ahead.ints()[position]:
                continue
            self.enter(position)
            if seeking:
                for head in heads:
                    self.predict(head)
            self.close()
            if self.steps > most_steps:
                return -1
            PyErr_CheckSignals()
        if self.position + 1 < self.keys.count:
            return 0
        return cython.cast(cython.pointer[Seen], self.seen.key(self.seen.find(2, 0))).item

    @cython.cfunc
    def begin(self, source: Sequence[str], keys: Sequence[int] | None) -> Done:
        self.source, self.is_text, self.steps, self.heap = source, keys is None, 0, Heap()
        self.keys.count = 0
        if keys is None:
            character: cython.Py_UCS4
            for character in cython.cast(str, source):
                self.keys.append(cython.cast(cython.int, character))
        else:
            for key in keys:
                self.keys.append(key)
        self.keys.append(UNKEYED - 1)
        self.ahead.renew(self.keys.count)
        self.items.empty()
        self.items.resize(1)
        self.goals.clear()
        terminal: cython.int
        for terminal in range(self.matches.count):
            self.match(terminal).position = -1

    @cython.cfunc
    def enter(self, position: cython.int) -> Done:
        self.position, self.queue.count = position, 0
        self.seen.clear()
        cython.cast(cython.pointer[Seen], self.seen.key(0)).item = 0
        sent: cython.int = self.ahead.ints()[position]
        while sent:
            item = self.item(sent)[0]
            self.add(item.dot, item.origin, item.before, 0, item.cost)
            sent = item.next

    @cython.cfunc
    def close(self) -> Done:
        taken: cython.int = 0
        while taken < self.queue.count:
            self.take(self.queue.ints()[taken])
            taken += 1
        while taken := self.heap.pop():
            self.take(taken)

    @cython.cfunc
    def send_ahead(
        self,
        dot: cython.int,
        origin: cython.int,
        before: cython.int,
        end: cython.int,
        cost: cython.double,
    ) -> Done:
        number = self.items.push()
        self.item(number)[0] = Item(
            dot, origin, end, before, 0, self.ahead.ints()[end], False, cost
        )
        self.ahead.ints()[end] = number

    @cython.cfunc
    def add(
        self,
        dot: cython.int,
        origin: cython.int,
        before: cython.int,
        child: cython.int,
        cost: cython.double,
    ) -> Done:
        self.steps += 1
        symbol = self.dot(dot).symbol
        if symbol < END and self.end_of(-2 - symbol) < 0:
            return 0
        if self.counted and self.position + self.dot(dot).rest >= self.keys.count:
            return 0
        known = self.seen.find(dot, origin)
        number: cython.int
        if known:
            number = cython.cast(cython.pointer[Seen], self.seen.key(known)).item
            if self.item(number).taken or self.item(number).cost <= cost:
                return 0
        else:
            number, known = self.items.push(), self.seen.add(dot, origin)
            cython.cast(cython.pointer[Seen], self.seen.key(known)).item = number
        self.item(number)[0] = Item(dot, origin, self.position, before, child, 0, False, cost)
        if self.weighted:
            self.heap.push(cost, number)
        else:
            self.queue.append(number)

    @cython.cfunc
    @cython.exceptval(-2)
    def end_of(self, terminal: cython.int) -> cython.int:
        """Where the terminal's match at this position ends, or -1."""
        match, position = self.match(terminal), self.position
        if match.position == position:
            return match.end
        match.position, match.end = position, -1
        if match.key != UNKEYED and match.key != self.keys.ints()[position]:
            return -1
        matcher = self.matchers[terminal]
        if not self.is_text:
            if position + 1 < self.keys.count and (
                match.key != UNKEYED or matcher(cython.cast(list, self.source)[position])
            ):
                match.end = position + 1
        elif match.key == UNKEYED:
            if (found := matcher(self.source, position)) is not None:
                match.end = found.end()
        elif cython.cast(str, self.source).startswith(matcher, position):
            match.end = position + len(matcher)
        return match.end

    @cython.cfunc
    def take(self, number: cython.int) -> Done:
        item = self.item(number)[0]
        if item.taken:
            return 0
        self.item(number).taken = True
        symbol = self.dot(item.dot).symbol
        if symbol == END:
            self.complete(number)
        elif symbol > END:
            found = self.predict(symbol)
            goal = self.goal(found)
            self.item(number).next, goal.first = goal.first, number
            if goal.empty:
                cost = item.cost + self.item(goal.empty).cost
                self.add(item.dot + 1, item.origin, number, goal.empty, cost)
        elif (end := self.end_of(-2 - symbol)) > self.position:
            self.send_ahead(item.dot + 1, item.origin, number, end, item.cost)
        else:
            self.add(item.dot + 1, item.origin, number, 0, item.cost)

    @cython.cfunc
    @cython.exceptval(-1)
    def predict(self, head: cython.int) -> cython.int:
        goal = self.goals.find(self.position, head)
        if not goal:
            goal = self.goals.add(self.position, head)
            self.open(head, self.keys.ints()[self.position])
            self.open(head, UNKEYED)
        return goal

    @cython.cfunc
    def open(self, head: cython.int, key: cython.int) -> Done:
        dot: cython.int = self.opening(self.openings.find(head, key)).dot
        while dot:
            if self.usable is None or self.usable.has(self.dot(dot).rule):
                self.add(dot, self.position, 0, 0, self.dot(dot).cost)
            dot = self.dot(dot).sibling

    @cython.cfunc
    def complete(self, child: cython.int) -> Done:
        number, cost = self.goal_of(child), self.item(child).cost
        goal = self.goal(number)
        if not number or goal.completed > self.position:
            return 0
        goal.completed = self.position + 1
        if goal.position == self.position:
            goal.empty = child
        elif self.shortcuts and (top := self.top_of(number)) > 0:
            parent = self.item(top)[0]
            return self.add(parent.dot + 1, parent.origin, top, -child, goal.cost + cost)
        waiting: cython.int = goal.first
        while waiting:
            parent = self.item(waiting)[0]
            self.add(parent.dot + 1, parent.origin, waiting, child, parent.cost + cost)
            waiting = parent.next

    @cython.cfunc
    @cython.exceptval(-2)
    def top_of(self, number: cython.int) -> cython.int:
        """The last item of the chain that begins at this goal of an earlier position, or -1."""
        self.chain.count = 0
        above: cython.int = number
        while above and not self.goal(above).top:
            only = self.goal(above).first
            if self.item(only).next or self.dot(self.item(only).dot + 1).symbol != END:
                self.goal(above).top = -1
            else:
                self.chain.append(above)
                above = self.goal_of(only)
        while self.chain.count:
            self.chain.count -= 1
            below = self.chain.ints()[self.chain.count]
            goal = self.goal(below)
            goal.top, goal.cost = goal.first, self.item(goal.first).cost
            if above and self.goal(above).top > 0:
                goal.top, goal.cost = self.goal(above).top, goal.cost + self.goal(above).cost
            above = below
        return self.goal(number).top

    def describe(self, number: cython.int) -> tuple[int, int, int, float]:
        """The rule, start, end and cost of a complete item."""
        item = self.item(number)
        return self.dot(item.dot).rule, item.origin, item.position, item.cost

    def children(self, number: cython.int) -> list[tuple[int, int, int]]:
        """For each symbol of a complete item, last first: its item (or 0), start and end."""
        found = []
        while before := self.item(number).before:
            child: cython.int = self.item(number).child
            if child < 0:
                child = self.unfold(-child, before)
            found.append((child, self.item(before).position, self.item(number).position))
            number = before
        return found

    @cython.cfunc
    @cython.exceptval(-1)
    def unfold(self, child: cython.int, top: cython.int) -> cython.int:
        """Make the complete items that the shortcut left out, and give the highest."""
        while (waiting := self.goal(self.goal_of(child)).first) != top:
            parent, end = self.item(waiting)[0], self.item(child).position
            number = self.items.push()
            self.item(number)[0] = Item(
                parent.dot + 1, parent.origin, end, waiting, child, 0, True, 0
            )
            child = number
        return child

    def reached(self) -> int:
        return self.position

    def frontier(self) -> tuple[int, list[int], list[int]]:
        """The last position reached, and the terminals and nonterminals that were sought there."""
        at = self.position
        terminals = [t for t in range(self.matches.count) if self.match(t).position == at]
        goals = range(1, self.goals.records.count)
        return at, terminals, [self.goal(g).head for g in goals if self.goal(g).position == at]

    def spans(self) -> list[dict[int, int]]:
        """For each position and each nonterminal sought there, its ends as the bits of a number."""
        found: list[dict[int, int]] = [{} for _ in range(self.keys.count)]
        number: cython.int
        for number in range(1, self.items.count):
            item = self.item(number)
            if item.taken and self.dot(item.dot).symbol == END:
                ends, head = found[item.origin], self.dot(item.dot).head
                ends[head] = ends.get(head, 0) | 1 << cython.cast(object, item.position)
        return found
