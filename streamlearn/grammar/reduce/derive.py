"""Does one sentential form derive another, in a grammar that is still growing?

A *form* is a sequence of classes. `Deriver.read` fills a chart with the classes that derive each
span of a form. The other methods then ask what derives the whole of it.

Rule bodies are paths in tries, so a chart item is just a node. The chart is made from one shared
trie. Callers keep further tries, to ask about a set of bodies that the chart need not know.

A chart that would take too many steps is left without spans. So a yes is always right, and a no
only means that no derivation was found.
"""

from array import array
from typing import Any

import cython

Form = tuple[int, ...]
Flags: Any = cython.typedef(cython.char[::1])  # type: ignore[misc]
Ints: Any = cython.typedef(cython.int[::1])  # type: ignore[misc]
Longs: Any = cython.typedef(cython.longlong[::1])  # type: ignore[misc]
Masks: Any = cython.typedef(cython.ulonglong[::1])  # type: ignore[misc]

CHART_STEPS = cython.declare(cython.int, 1 << 21)
NONE = cython.declare(cython.int, 0)  # no node, and the end of a linked list
SHARED = cython.declare(cython.int, 1)  # the root of the shared trie


def zeros(code: str, count: int) -> Any:
    return array(code, [0]) * count


def doubled(column: Any) -> Any:
    return column.base * 2


@cython.final
@cython.cclass
@cython.wraparound(False)
@cython.initializedcheck(False)
class Deriver:
    steps: cython.longlong

    # The tries. Edges are in one hash table, with open addressing.
    nodes: cython.int
    keys: Longs
    children: Ints
    sketch: Masks  # by node: a bit for each of its edges' symbols, modulo 64
    heads: list[Any]  # by node: None, or the classes that have the path to it as a body
    supersets: dict[int, list[int]]

    # The chart. Row i lists each (end, class) that derives form[i:end], by rising end.
    size: cython.int
    stops: Ints  # row i is from stops[i + 1] up to stops[i]
    ends: Ints
    symbols: Ints

    # The nodes that a walk has reached at each place, as linked lists.
    waiting: Ints
    items: cython.int
    item_node: Ints
    item_next: Ints

    # What has been seen at the place where a walk now stands bears the current stamp.
    stamp: cython.longlong
    node_stamps: Longs
    symbol_stamps: Longs

    def __init__(self, classes: int, supersets: dict[int, list[int]]) -> None:
        """`supersets` says, for some classes, which others derive all that they do."""
        self.supersets = supersets
        self.nodes, self.heads = SHARED + 1, [None, None]
        self.keys, self.children = zeros("q", 64), zeros("i", 64)
        self.sketch, self.node_stamps = zeros("Q", 16), zeros("q", 16)
        self.symbol_stamps = zeros("q", classes)
        self.stops, self.waiting = zeros("i", 16), zeros("i", 16)
        self.ends, self.symbols = zeros("i", 16), zeros("i", 16)
        self.item_node, self.item_next = zeros("i", 16), zeros("i", 16)

    @cython.ccall
    def spent(self) -> cython.longlong:
        return self.steps

    @cython.ccall
    def new_trie(self) -> cython.int:
        if self.nodes == self.sketch.shape[0]:
            self.grow()
        self.sketch[self.nodes] = self.node_stamps[self.nodes] = 0
        self.heads.append(None)
        self.nodes += 1
        return self.nodes - 1

    def add(self, head: int, body: Form, trie: cython.int = SHARED) -> None:
        node: cython.int = trie
        symbol: cython.int
        for symbol in body:
            child = self.child(node, symbol)
            if child == NONE:
                child = self.new_trie()
                self.link(edge_key(node, symbol), child)
                self.sketch[node] |= sketch_bit(symbol)
            node = child
        if self.heads[node] is None:
            self.heads[node] = []
        self.heads[node].append(head)

    @cython.ccall
    def read(self, form: Form) -> cython.int:
        """Fill the chart for `form`."""
        self.size = len(form)
        while self.stops.shape[0] < self.size + 2:
            self.stops, self.waiting = doubled(self.stops), doubled(self.waiting)
        self.stops[self.size] = self.stops[self.size + 1] = 0
        limit: cython.longlong = self.steps + CHART_STEPS
        start: cython.int
        for start in range(self.size - 1, -1, -1):
            self.fill_row(start, form[start])
            if self.steps > limit:
                self.stops[:] = 0
                break
        return 0

    @cython.ccall
    def derived_by(self, general: Form) -> cython.bint:
        """Whether `general` derives the form that was read."""
        # Here `waiting` holds, for each place, how many of the symbols can end there.
        self.waiting[: self.size + 1] = 0
        done: cython.int = 0
        wanted: cython.int
        place: cython.int
        for wanted in general:
            found: cython.bint = False
            for place in range(self.size - 1 if done else 0, done - 1, -1):
                if self.waiting[place] == done:
                    for entry in range(self.stops[place + 1], self.stops[place]):
                        if self.symbols[entry] == wanted:
                            self.waiting[self.ends[entry]], found = done + 1, True
            if not found:
                return False
            done += 1
        return bool(self.waiting[self.size] == done)

    @cython.ccall
    def derived_in(self, trie: cython.int) -> cython.bint:
        """Whether one of the bodies in `trie` derives the form that was read."""
        self.begin_walk()
        self.advance(trie, 0)
        place: cython.int
        for place in range(1, self.size + 1):
            self.stamp += 1
            while node := self.take(place):
                if place == self.size and self.heads[node] is not None:
                    return True
                self.advance(node, place)
        return False

    def derivers(self) -> set[int]:
        """The classes that derive the form that was read."""
        found = set()
        for entry in range(self.stops[1], self.stops[0]):
            if self.ends[entry] == self.size:
                found.add(self.symbols[entry])
        return found

    @cython.cfunc
    def fill_row(self, start: cython.int, symbol: cython.int) -> cython.int:
        self.stops[start] = self.stops[start + 1]
        self.steps += self.size
        self.begin_walk()
        self.stamp += 1
        self.enter(start, start + 1, symbol)
        if self.supersets:
            for other in self.supersets.get(symbol, ()):
                self.enter(start, start + 1, other)
        end: cython.int
        for end in range(start + 2, self.size + 1):
            self.stamp += 1
            while node := self.take(end):
                self.advance(node, end)
                if self.heads[node] is not None:
                    for head in cython.cast(list, self.heads[node]):
                        self.enter(start, end, head)
        return 0

    @cython.cfunc
    def enter(self, start: cython.int, end: cython.int, symbol: cython.int) -> cython.int:
        """Note that `symbol` derives a span, and follow the bodies that begin with it."""
        self.steps += 1
        if self.symbol_stamps[symbol] != self.stamp:
            self.symbol_stamps[symbol] = self.stamp
            entry = self.stops[start]
            if entry == self.ends.shape[0]:
                self.ends, self.symbols = doubled(self.ends), doubled(self.symbols)
            self.ends[entry], self.symbols[entry] = end, symbol
            self.stops[start] += 1
            if node := self.child(SHARED, symbol):
                self.advance(node, end)
        return 0

    @cython.cfunc
    def begin_walk(self) -> cython.int:
        self.items = NONE + 1
        for place in range(self.size + 1):
            self.waiting[place] = NONE
        return 0

    @cython.cfunc
    def advance(self, node: cython.int, place: cython.int) -> cython.int:
        """Move from a node over every span that starts at `place`."""
        if not self.sketch[node]:
            return 0
        self.steps += self.stops[place] - self.stops[place + 1]
        for entry in range(self.stops[place + 1], self.stops[place]):
            if child := self.child(node, self.symbols[entry]):
                if self.items == self.item_node.shape[0]:
                    self.item_node = doubled(self.item_node)
                    self.item_next = doubled(self.item_next)
                self.item_node[self.items] = child
                self.item_next[self.items] = self.waiting[self.ends[entry]]
                self.waiting[self.ends[entry]] = self.items
                self.items += 1
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def take(self, place: cython.int) -> cython.int:
        """The next node that waits at `place`, each node once."""
        while item := self.waiting[place]:
            self.waiting[place] = self.item_next[item]
            node: cython.int = self.item_node[item]
            if self.node_stamps[node] != self.stamp:
                self.node_stamps[node] = self.stamp
                return node
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def child(self, node: cython.int, symbol: cython.int) -> cython.int:
        child: cython.int = NONE
        if self.sketch[node] & sketch_bit(symbol):
            child = self.children[self.slot(edge_key(node, symbol))]
        return child

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def slot(self, key: cython.longlong) -> cython.Py_ssize_t:
        mask: cython.Py_ssize_t = self.keys.shape[0] - 1
        mixed: cython.ulonglong = key
        factor: cython.ulonglong = 0x9E3779B97F4A7C15
        slot: cython.Py_ssize_t = (mixed * factor >> 32) & mask
        while self.keys[slot] and self.keys[slot] != key:
            slot = (slot + 1) & mask
        return slot

    @cython.cfunc
    def link(self, key: cython.longlong, child: cython.int) -> cython.int:
        slot = self.slot(key)
        self.keys[slot], self.children[slot] = key, child
        return 0

    @cython.cfunc
    def grow(self) -> cython.int:
        self.sketch, self.node_stamps = doubled(self.sketch), doubled(self.node_stamps)
        keys, children = self.keys, self.children
        self.keys, self.children = zeros("q", 2 * len(keys)), zeros("i", 2 * len(keys))
        for slot in range(keys.shape[0]):
            if keys[slot]:
                self.link(keys[slot], children[slot])
        return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def edge_key(node: cython.longlong, symbol: cython.int) -> cython.longlong:
    return node << 32 | symbol


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def sketch_bit(symbol: cython.int) -> cython.ulonglong:
    one: cython.ulonglong = 1
    return one << (symbol & 63)
