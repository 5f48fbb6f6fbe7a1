"""The cheapest parse of a shape: Earley's algorithm over the trie, with Viterbi's choice.

The search parses its whole corpus thousands of times, with a new grammar each time, and that is
what this chart is for. A column depends only on the classes up to it, so those that a shape shares
with the one before are kept, and a sorted corpus costs little more than its trie.

A column holds the items that end there: *open* ones, each a node of the trie, and *closed* ones,
each a whole symbol. Closed items are used from the latest origin to the earliest and, within an
origin, from the cheapest, so that each is final when it is used.
"""

from typing import Any

import cython

from streamlearn.compiled.vector import Done, Vector

from .runs import START, bit
from .trie import NEVER, Trie

ANY = cython.declare(cython.int, 0)  # in a shape, it stands for whichever class fits best

Item: Any = cython.struct(
    what=cython.int,  # a node if it is open, a symbol if it is closed
    origin=cython.int,
    cost=cython.longlong,
    before=cython.int,  # the open item that it goes on from
    last=cython.int,  # the closed item that it goes on with
    rule=cython.int,
    rival=cython.int,  # the next in this column with the same node (open) or origin (closed)
    used=cython.bint,
)
Column: Any = cython.struct(
    word=cython.int,
    opened=cython.int,  # where its items end, in each of the two vectors
    closed=cython.int,
    whole=cython.int,  # the start symbol from the first column to this
    bucket=cython.int,  # a closed item of the column being filled that has its origin here
    predicts=cython.ulonglong,
)


@cython.final
@cython.cclass
class Chart:
    trie: Trie
    opens: Vector
    closeds: Vector
    columns: Vector
    anywhere: cython.bint  # whether every nonterminal may begin at every place
    stamp: cython.longlong
    work: cython.longlong

    def __init__(self) -> None:
        self.trie = Trie()
        self.opens, self.closeds = Vector(cython.sizeof(Item)), Vector(cython.sizeof(Item))
        self.columns = Vector(cython.sizeof(Column))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def open(self, item: cython.int) -> cython.pointer[Item]:
        return cython.cast(cython.pointer[Item], self.opens.data) + item

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def closed(self, item: cython.int) -> cython.pointer[Item]:
        return cython.cast(cython.pointer[Item], self.closeds.data) + item

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def column(self, column: cython.int) -> cython.pointer[Column]:
        return cython.cast(cython.pointer[Column], self.columns.data) + column

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reset(self, anywhere: cython.bint) -> Done:
        """To be called whenever the trie or a weight has changed."""
        self.anywhere, self.columns.count = anywhere, 1
        self.column(0)[0] = Column(0, 1, 1, 0, 0, self.trie.corner(START)[0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def parse(self, shape: cython.p_int, length: cython.int) -> cython.int:
        """The closed item for the whole shape, or 0."""
        kept: cython.int = 0
        most: cython.int = min(length, self.columns.count - 1)
        while kept < most and self.column(kept + 1).word == shape[kept]:
            kept += 1
        self.columns.count = kept + 1
        self.opens.count, self.closeds.count = self.column(kept).opened, self.column(kept).closed
        for end in range(kept, length):
            if end and not self.anywhere and self.column(end).opened == self.column(end - 1).opened:
                return 0
            self.fill(shape[end])
        return self.column(length).whole

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fill(self, word: cython.int) -> Done:
        end: cython.int = self.columns.push()
        self.column(end)[0] = Column(word, 0, 0, 0, 0, 0)
        self.stamp += 1
        if word != ANY:
            self.close(Item(word, end - 1, 0, 0, 0, 0, 0, False))
        for kind in range(1, self.trie.last_class + 1 if word == ANY else 0):
            self.close(Item(kind, end - 1, 0, 0, 0, 0, 0, False))
        for origin in range(end - 1, -1, -1):
            while item := self.cheapest(origin):
                self.use(item)
                if not origin and self.closed(item).what == START:
                    self.column(end).whole = item
            self.column(origin).bucket = 0
        self.column(end).opened, self.column(end).closed = self.opens.count, self.closeds.count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cheapest(self, origin: cython.int) -> cython.int:
        best: cython.int = 0
        item = self.column(origin).bucket
        while item:
            entry = self.closed(item)
            if not entry.used and (not best or entry.cost < self.closed(best).cost):
                best = item
            item = entry.rival
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def use(self, item: cython.int) -> Done:
        """Let a closed item go on from the open ones that end at its origin, and begin bodies."""
        self.closed(item).used = True
        found: Item = self.closed(item)[0]
        column: Column = self.column(found.origin)[0]
        mask = bit(found.what)
        first: cython.int = self.column(found.origin - 1).opened if found.origin else 1
        for number in range(first, column.opened):
            before = self.open(number)
            if self.trie.node(before.what).follows & mask and (
                node := self.trie.nodes.find(before.what, found.what)
            ):
                cost = before.cost + found.cost
                self.reach(Item(node, before.origin, cost, number, item, 0, 0, False))
        node = self.trie.firsts.ints()[found.what]
        while node:
            if self.anywhere or column.predicts & bit(self.trie.node(node).head):
                self.reach(Item(node, found.origin, found.cost, 0, item, 0, 0, False))
            node = self.trie.node(node).peer
        self.work += 1 + (column.opened - first) // 8

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def reach(self, item: Item) -> Done:
        node = self.trie.node(item.what)
        if node.follows:
            if node.stamp != self.stamp:
                node.stamp, node.latest = self.stamp, 0
                self.column(self.columns.count - 1).predicts |= node.predicts
            rival = node.latest
            while rival and self.open(rival).origin != item.origin:
                rival = self.open(rival).rival
            node.latest = settle(self.opens, item, rival, node.latest)
        if node.rule and self.trie.weight(node.rule)[0] < NEVER:
            item.what, item.rule = node.head, node.rule
            item.cost += self.trie.weight(node.rule)[0]
            self.close(item)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def close(self, item: Item) -> Done:
        column = self.column(item.origin)
        rival = column.bucket
        while rival and self.closed(rival).what != item.what:
            rival = self.closed(rival).rival
        column.bucket = settle(self.closeds, item, rival, column.bucket)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derive(self, item: cython.int, derivation: Vector) -> Done:
        """Append the rules of a closed item's parse, each before those of its children."""
        if self.closed(item).rule:
            derivation.append(self.closed(item).rule)
            self.derive_children(self.closed(item), derivation)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derive_children(self, item: cython.pointer[Item], derivation: Vector) -> Done:
        if item.before:
            self.derive_children(self.open(item.before), derivation)
        self.derive(item.last, derivation)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def settle(items: Vector, item: Item, rival: cython.int, newest: cython.int) -> cython.int:
    """Add an item to a chain, or let it replace a dearer rival. Returns the chain's newest."""
    if not rival:
        item.rival, newest = newest, items.push()
        cython.cast(cython.pointer[Item], items.data)[newest] = item
    elif item.cost < cython.cast(cython.pointer[Item], items.data)[rival].cost:
        item.rival = cython.cast(cython.pointer[Item], items.data)[rival].rival
        cython.cast(cython.pointer[Item], items.data)[rival] = item
    return newest
