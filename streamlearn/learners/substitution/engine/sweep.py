"""The chart filled bottom-up, completely where that is cheap and with a beam where it is not.

A span is *complete* if its list has every class that derives it. That needs both halves of each
cut to be complete, or one to be complete and empty, and the list to stay within `room`. In a
sparse grammar every span is, and the sweep alone decides.

Any other span keeps only its `width` largest classes. Large classes have the most rules, so most
derivations can be rewritten to go through them. All that this beam finds is true, but what it
misses proves nothing.
"""

from typing import Any

import cython

from streamlearn.compiled.vector import Done, Vector

from .chart import MAYBE, NO, YES, Answer, Chart, triangle
from .rules import Rules, Sides, bit

Found: Any = cython.struct(
    symbol=cython.int,
    size=cython.int,
    partners=Sides,  # a copy of the symbol's
    rule=cython.int,  # how it derives the span; 0 if the chart already knew
    cut=cython.int,
)
Span: Any = cython.struct(
    first=cython.int,  # its classes are found[first:first + count], the largest in front
    count=cython.int,
    labels=cython.int,  # only so many of them, from the first, can be a right child
    complete=cython.int,
    end=cython.int,
)

# A look-up that finds nothing is cheap: so many may be made for each token and unit of room.
PAIRS = cython.declare(cython.int, 16)


@cython.final
@cython.cclass
class Sweep:
    chart: Chart
    rules: Rules
    room: cython.int
    width: cython.int
    finished: cython.bint  # the last sweep was not cut short by a limit
    spans: Vector
    found: Vector
    places: Vector  # symbol -> its index in `found`, if it is in the current span
    row: Vector  # copies of the spans that start where the current one does and may have a class
    last: Sides  # the pair last looked up for the current span

    def __init__(self, chart: Chart) -> None:
        self.chart, self.rules = chart, chart.rules
        self.spans = Vector(cython.sizeof(Span))
        self.found = Vector(cython.sizeof(Found))
        self.places = Vector(cython.sizeof(cython.int))
        self.row = Vector(cython.sizeof(Span))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, index: cython.int) -> cython.pointer[Found]:
        return cython.cast(cython.pointer[Found], self.found.data) + index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def span(self, i: cython.int, j: cython.int) -> cython.pointer[Span]:
        return cython.cast(cython.pointer[Span], self.spans.data) + triangle(i, j)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def left(self, index: cython.int) -> cython.pointer[Span]:
        return cython.cast(cython.pointer[Span], self.row.data) + index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derives(self, symbol: cython.int) -> Answer:
        length: cython.int = self.chart.symbols.count
        self.finished = False
        if self.chart.exhausted(cython.cast(cython.Py_ssize_t, length) * length // 2):
            return MAYBE
        self.spans.renew(triangle(0, length + 1))
        self.places.resize(self.rules.symbols.count)
        self.found.empty()
        for i in range(length - 1, -1, -1):
            self.row.count = 0
            for j in range(i + 1, length + 1):
                if self.chart.exhausted(self.found.count):
                    return MAYBE
                self.fill(i, j)
                if self.span(i, j).count or not self.span(i, j).complete:
                    index = self.row.push()
                    self.left(index)[0] = self.span(i, j)[0]
        self.finished = True
        whole = self.span(0, length)
        for index in range(whole.first, whole.first + whole.count):
            if self.at(index).symbol == symbol:
                return YES
        return NO if whole.complete else MAYBE

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fill(self, i: cython.int, j: cython.int) -> Done:
        span = self.span(i, j)
        span.first, span.end, self.last[0] = self.found.count, j, 0
        if j - i == 1:
            self.add(span, self.chart.symbols.ints()[i], 0, 0)
            span.complete = True
        elif not (self.chart.round and self.recall(i, j)):
            span.complete = self.is_cheap(i, j) and self.join_all(i, j)
            if not span.complete:
                self.last[0] = 0
                self.join_largest(i, j)
        self.arrange(span)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def recall(self, i: cython.int, j: cython.int) -> cython.bint:
        """Start from what the chart knows. Returns whether that is all."""
        cell = self.chart.cell(i, j)
        item = cell.item
        while item:
            if self.chart.item(item).answer == YES:
                self.add(self.span(i, j), self.chart.item(item).symbol, 0, 0)
            item = self.chart.item(item).next
        self.span(i, j).complete = cell.exact
        return cell.exact

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_cheap(self, i: cython.int, j: cython.int) -> cython.bint:
        pairs: cython.longlong = 0
        for index in range(self.row.count):
            left = self.left(index)
            right = self.span(left.end, j)
            if right.labels or not right.complete:
                if not (left.complete and right.complete):
                    return False
                pairs += cython.cast(cython.longlong, left.count) * right.labels
        self.chart.work += 1 + self.row.count
        return pairs <= cython.cast(cython.longlong, self.room) * (j - i) * PAIRS

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def join_all(self, i: cython.int, j: cython.int) -> cython.bint:
        """Returns whether there was room for all."""
        span = self.span(i, j)
        for index in range(self.row.count):
            left = self.left(index)
            right = self.span(left.end, j)
            self.chart.work += left.count * right.labels
            for b in range(right.first, right.first + right.labels):
                for a in range(left.first, left.first + left.count):
                    if pair := self.pair(a, b):
                        if span.count + self.rules.pair(pair).rules > self.room:
                            return False
                        self.add_heads(span, pair, left.end, self.room)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def join_largest(self, i: cython.int, j: cython.int) -> Done:
        span = self.span(i, j)
        for index in range(self.row.count):
            left = self.left(index)
            right = self.span(left.end, j)
            self.chart.work += self.width
            for b in range(min(right.labels, self.width)):
                for a in range(min(left.count, self.width - b)):
                    if pair := self.pair(left.first + a, right.first + b):
                        self.add_heads(span, pair, left.end, self.width)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pair(self, a: cython.int, b: cython.int) -> cython.int:
        """The pair of two classes that were found; 0 if there is none, or it was just had."""
        left, right = self.at(a), self.at(b)
        if not (left.partners[0] & bit(right.symbol) and right.partners[1] & bit(left.symbol)):
            return 0
        if self.last[0] == left.symbol and self.last[1] == right.symbol:
            return 0
        self.last[0], self.last[1] = left.symbol, right.symbol
        return self.rules.find_pair(left.symbol, right.symbol)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_heads(
        self, span: cython.pointer[Span], pair: cython.int, cut: cython.int, most: cython.int
    ) -> Done:
        link = cython.address(self.rules.pair(pair).rule)
        while most and (rule := self.rules.of_pair(link)):
            self.add(span, self.rules.rule(rule).head, rule, cut)
            link = cython.address(self.rules.rule(rule).next_of_pair)
            self.chart.work += 1
            most -= 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(
        self, span: cython.pointer[Span], symbol: cython.int, rule: cython.int, cut: cython.int
    ) -> Done:
        place = self.places.ints()[symbol]
        if not (span.first <= place < self.found.count and self.at(place).symbol == symbol):
            place = self.places.ints()[symbol] = self.found.push()
            found, source = self.at(place), self.rules.symbol(symbol)
            found.symbol, found.size, found.rule, found.cut = symbol, source.size, rule, cut
            found.partners[0], found.partners[1] = source.partners[0], source.partners[1]
            span.count += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def arrange(self, span: cython.pointer[Span]) -> Done:
        """Put the labels in front, the largest first, and drop what the beam does not keep."""
        found = self.at(span.first)
        for index in range(span.count):
            if found[index].partners[1] or found[index].size > 1:
                found[span.labels], found[index] = found[index], found[span.labels]
                span.labels += 1
        for rank in range(min(self.width, span.labels)):
            best = rank
            for index in range(rank + 1, span.labels):
                if found[index].size > found[best].size:
                    best = index
            found[rank], found[best] = found[best], found[rank]
        if not span.complete:
            span.count, span.labels = min(span.count, self.width), min(span.labels, self.width)
            self.found.count = span.first + span.count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def publish(self) -> Done:
        """Tell the chart all that was found."""
        self.chart.next_round()
        for j in range(1, self.chart.symbols.count + 1):
            for i in range(j):
                span = self.span(i, j)
                if not self.chart.cell(i, j).exact:
                    for index in range(span.first, span.first + span.count):
                        found = self.at(index)
                        self.chart.note(found.symbol, i, j, YES, found.rule, found.cut)
                    if span.complete:
                        self.chart.close(i, j)
