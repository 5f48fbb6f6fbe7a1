"""Does one sentential form derive another, in a grammar that is still growing?

A *form* is a sequence of classes. `Deriver.read` fills a chart with the classes that derive each
span of a form. The other methods then ask what derives the whole of it.

Rule bodies are paths in tries, so a chart item is a node and the places that it has reached. Those
are the bits of one word, counted from some base, so one step serves all spans of a class at once.
The chart is made from one shared trie. Callers keep further tries, to ask about a set of bodies
that the chart need not know.

A span too long for a word is missed, and a chart that would take too many steps is left empty. So
a yes is always right, and a no only means that no derivation was found.
"""

from typing import Any

import cython
from cython.cimports.libc.string import memcpy

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

Form = tuple[int, ...]
Places: Any = cython.typedef(cython.ulonglong)

Node: Any = cython.struct(
    parent=cython.int,
    symbol=cython.int,
    sketch=Places,  # the `sketch_bit` of each of its edges' symbols
    heads=cython.int,  # a list of the classes that have the path to it as a body
    walk=cython.int,  # the last walk that came here, of which the rest speaks
    reached=Places,
    waiting=Places,  # those places from which it has yet to go on
)
Link: Any = cython.struct(value=cython.int, next=cython.int)
# The spans of a class that start at one place. Their ends are counted from there.
Span: Any = cython.struct(symbol=cython.int, next=cython.int, ends=Places)
# All that start at one place: a list for each bit that is set in the sketch.
Row: Any = cython.struct(sketch=Places, lists=cython.int[64])  # type: ignore[misc, valid-type]
Item: Any = cython.struct(node=cython.int, base=cython.int)

CHART_STEPS = cython.declare(cython.int, 1 << 19)
SHARED = cython.declare(cython.int, 1)  # the root of the shared trie


@cython.final
@cython.cclass
class Deriver:
    steps: cython.longlong
    supersets: dict[int, list[int]]
    nodes: Table
    links: Vector

    size: cython.int  # of the form that was read
    rows: Vector
    spans: Vector
    walk: cython.int
    queue: Vector
    spare: Vector  # a form that came as a tuple

    def __init__(self, supersets: dict[int, list[int]]) -> None:
        """`supersets` says, for some classes, which others derive all that they do."""
        self.supersets = supersets
        self.nodes, self.links = Table(cython.sizeof(Node)), Vector(cython.sizeof(Link))
        self.rows, self.spans = Vector(cython.sizeof(Row)), Vector(cython.sizeof(Span))
        self.queue, self.spare = Vector(cython.sizeof(Item)), Vector(cython.sizeof(cython.int))
        self.new_trie()

    @cython.cfunc
    def symbols(self, form: Form) -> cython.p_int:
        """Good until the next call."""
        self.spare.resize(len(form))
        for place in range(len(form)):
            self.spare.ints()[place] = form[place]
        return self.spare.ints()

    @cython.cfunc
    def new_trie(self) -> cython.int:
        return self.nodes.add_unindexed(0, 0)

    @cython.cfunc
    def add(self, trie: cython.int, head: cython.int, body: cython.p_int, size: cython.int) -> Done:
        node: cython.int = trie
        for place in range(size):
            child: cython.int = self.child(node, body[place])
            self.node(node).sketch |= sketch_bit(body[place])
            node = child or self.nodes.add(node, body[place])
        self.node(node).heads = prepend(self.links, head, self.node(node).heads)

    @cython.cfunc
    @cython.exceptval(check=False)
    def has(self, trie: cython.int, body: cython.p_int, size: cython.int) -> cython.bint:
        for place in range(size):
            trie = self.child(trie, body[place])
        return self.node(trie).heads != 0

    @cython.cfunc
    @cython.exceptval(-1)
    def read(self, form: cython.p_int, size: cython.int) -> Done:
        """Fill the chart for `form`."""
        self.size, self.spans.count = size, 1
        self.rows.resize(max(self.rows.count, size + 1))
        self.row(size).sketch = 0
        limit: cython.longlong = self.steps + CHART_STEPS
        for start in range(size - 1, -1, -1):
            self.fill_row(start, form[start])
            if self.steps > limit:
                self.rows.renew(size + 1)
                break

    @cython.cfunc
    @cython.exceptval(check=False)
    def derived_by(self, general: cython.p_int, size: cython.int) -> cython.bint:
        """Whether `general` derives the form that was read."""
        base: cython.int = 0
        places: Places = 1
        for index in range(size):
            onward: Places = 0
            while places:
                shift: cython.int = lowest(places)
                onward |= self.span(self.find(base + shift, general[index])).ends << shift
                places &= places - 1
                self.steps += 1
            if not onward:
                return False
            shift = lowest(onward)
            base, places = base + shift, onward >> shift
        return self.at_end(base, places)

    @cython.cfunc
    def derived_in(self, trie: cython.int) -> cython.bint:
        """Whether one of the bodies in `trie` derives the form that was read."""
        self.walk, self.queue.count = self.walk + 1, 0
        self.advance(trie, 0, 1)
        while self.queue.count:
            self.queue.count -= 1
            item = self.item(self.queue.count)[0]
            places: Places = self.node(item.node).waiting
            if self.node(item.node).heads and self.at_end(item.base, places):
                return True
            shift: cython.int = lowest(places)
            self.advance(item.node, item.base + shift, places >> shift)
        return False

    @cython.cfunc
    def derivers(self) -> set[int]:
        """The classes that derive the form that was read."""
        found = set()
        for at in range(1, self.spans.count):
            if self.at_end(0, self.span(at).ends) and self.find(0, self.span(at).symbol) == at:
                found.add(self.span(at).symbol)
        return found

    @cython.cfunc
    @cython.exceptval(-1)
    def fill_row(self, start: cython.int, symbol: cython.int) -> Done:
        self.walk, self.queue.count = self.walk + 1, 0
        self.row(start).sketch = 0
        self.enter(start, symbol, 1 << 1)
        if self.supersets:
            for other in self.supersets.get(symbol, ()):
                self.enter(start, other, 1 << 1)
        done: cython.int = 0
        while done < self.queue.count:
            node: cython.int = self.item(done).node
            places: Places = self.node(node).waiting
            self.node(node).waiting, done = 0, done + 1
            link: cython.int = self.node(node).heads
            while link:
                self.enter(start, link_at(self.links, link).value, places)
                link = link_at(self.links, link).next
            self.advance(node, start, places)

    @cython.cfunc
    @cython.exceptval(-1)
    def enter(self, start: cython.int, symbol: cython.int, ends: Places) -> Done:
        """Note that `symbol` derives some spans, and follow the bodies that begin with it."""
        self.steps += 1
        at: cython.int = self.find(start, symbol)
        if not at:
            at, row = self.spans.push(), self.row(start)
            rest: cython.int = row.lists[symbol & 63] if row.sketch & sketch_bit(symbol) else 0
            self.span(at)[0], row.lists[symbol & 63] = Span(symbol, rest, 0), at
            row.sketch |= sketch_bit(symbol)
        if ends & ~self.span(at).ends:
            self.span(at).ends |= ends
            if child := self.child(SHARED, symbol):
                self.reach(child, start, ends)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def advance(self, node: cython.int, base: cython.int, places: Places) -> Done:
        """Move from a node over every span that starts at one of the places."""
        sketch: Places = self.node(node).sketch
        while places and sketch:
            shift: cython.int = lowest(places)
            places &= places - 1
            row = self.row(base + shift)
            shared: Places = row.sketch & sketch
            self.steps += 1
            while shared:
                at: cython.int = row.lists[lowest(shared)]
                shared &= shared - 1
                while at:
                    span = self.span(at)
                    if child := self.nodes.find(node, span.symbol):
                        self.reach(child, base, span.ends << shift)
                    at = span.next
                    self.steps += 2

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def find(self, start: cython.int, symbol: cython.int) -> cython.int:
        """The class's spans from a place. Record 0 has none."""
        row = self.row(start)
        at: cython.int = row.lists[symbol & 63] if row.sketch & sketch_bit(symbol) else 0
        while at and self.span(at).symbol != symbol:
            at = self.span(at).next
        return at

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def reach(self, number: cython.int, base: cython.int, places: Places) -> Done:
        node = self.node(number)
        if node.walk != self.walk:
            node.walk, node.reached, node.waiting = self.walk, 0, 0
        places &= ~node.reached
        if places and not node.waiting:
            at: cython.int = self.queue.push()
            self.item(at)[0] = Item(number, base)
        node.reached |= places
        node.waiting |= places

    @cython.cfunc
    @cython.exceptval(check=False)
    def at_end(self, base: cython.int, places: Places) -> cython.bint:
        return self.size - base < 64 and places >> (self.size - base) & 1

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def child(self, node: cython.int, symbol: cython.int) -> cython.int:
        return self.nodes.find(node, symbol) if self.node(node).sketch & sketch_bit(symbol) else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def node(self, node: cython.int) -> cython.pointer[Node]:
        return cython.cast(cython.pointer[Node], self.nodes.records.data) + node

    @cython.cfunc
    @cython.exceptval(check=False)
    def row(self, place: cython.int) -> cython.pointer[Row]:
        return cython.cast(cython.pointer[Row], self.rows.data) + place

    @cython.cfunc
    @cython.exceptval(check=False)
    def span(self, at: cython.int) -> cython.pointer[Span]:
        return cython.cast(cython.pointer[Span], self.spans.data) + at

    @cython.cfunc
    @cython.exceptval(check=False)
    def item(self, at: cython.int) -> cython.pointer[Item]:
        return cython.cast(cython.pointer[Item], self.queue.data) + at


@cython.cfunc
@cython.exceptval(check=False)
def link_at(links: Vector, link: cython.int) -> cython.pointer[Link]:
    return cython.cast(cython.pointer[Link], links.data) + link


@cython.cfunc
@cython.exceptval(-1)
def prepend(links: Vector, value: cython.int, rest: cython.int) -> cython.int:
    """The list of `value` and then the rest."""
    link: cython.int = links.push()
    link_at(links, link)[0] = Link(value, rest)
    return link


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def lowest(places: Places) -> cython.int:
    """The number of the lowest bit, read from the exponent of its value."""
    value: cython.double = places & -places
    memcpy(cython.address(places), cython.address(value), 8)
    return (places >> 52) - 1023


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def sketch_bit(symbol: cython.int) -> Places:
    return cython.cast(Places, 1) << (symbol & 63)
