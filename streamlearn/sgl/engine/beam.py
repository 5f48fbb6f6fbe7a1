"""The quick way to accept: a chart that keeps only the largest few classes for each span.

Large classes have the most rules, so most derivations can be rewritten to go through them. All
that the beam finds is true, but what it misses proves nothing.
"""

from typing import Any

import cython

from .chart import YES, Chart
from .rules import Rules
from .vector import Done, Vector

Found: Any = cython.struct(symbol=cython.int, size=cython.int, rule=cython.int, cut=cython.int)


@cython.final
@cython.cclass
class Beam:
    chart: Chart
    rules: Rules
    width: cython.int
    found: Vector  # each cell's largest classes, largest first
    cuts: Vector  # where the spans end that start here and have a class

    def __init__(self, chart: Chart) -> None:
        self.chart, self.rules = chart, chart.rules
        self.found = Vector(cython.sizeof(Found))
        self.cuts = Vector(cython.sizeof(cython.int))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, index: cython.int) -> cython.pointer[Found]:
        return cython.cast(cython.pointer[Found], self.found.data) + index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fill(self, width: cython.int, limit: cython.longlong) -> Done:
        self.width = width
        self.found.count = 0
        for i in range(self.chart.length - 1, -1, -1):
            self.cuts.count = 0
            for j in range(i + 1, self.chart.length + 1):
                if self.chart.work > limit:
                    return 0
                if self.fill_cell(i, j):
                    self.cuts.append(j)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fill_cell(self, i: cython.int, j: cython.int) -> cython.int:
        cell = self.chart.cell(i, j)
        cell.best, cell.bests = self.found.count, 0
        self.found.resize(cell.best + self.width + 1)
        best = self.at(cell.best)
        count: cython.int = 0
        item = cell.item
        while item:
            if self.chart.item(item).answer == YES:
                count = self.offer(best, count, self.chart.item(item).symbol, 0, 0)
            item = self.chart.item(item).next
        for index in range(0 if cell.exact else self.cuts.count):
            cut = self.cuts.ints()[index]
            left, right = self.chart.cell(i, cut), self.chart.cell(cut, j)
            self.chart.work += 1 + left.bests * right.bests
            for a in range(left.bests):
                for b in range(min(right.bests, self.width - a)):
                    pair = self.rules.pair_of.get(
                        self.at(left.best + a).symbol, self.at(right.best + b).symbol
                    )
                    link = cython.address(self.rules.pair(pair).rule)
                    for _ in range(self.width):
                        rule = self.rules.of_pair(link)
                        if not rule:
                            break
                        count = self.offer(best, count, self.rules.rule(rule).head, rule, cut)
                        link = cython.address(self.rules.rule(rule).next_of_pair)
        for rank in range(count):
            if best[rank].rule:
                self.chart.note(best[rank].symbol, i, j, YES, best[rank].rule, best[rank].cut)
        self.found.count = cell.best + count
        cell.bests = count
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(
        self,
        best: cython.pointer[Found],
        count: cython.int,
        symbol: cython.int,
        rule: cython.int,
        cut: cython.int,
    ) -> cython.int:
        """Put a class in its place among the `count` best, and return how many there are now."""
        for rank in range(count):
            if best[rank].symbol == symbol:
                return count
        size = self.rules.symbol(symbol).size
        place = count
        while place and best[place - 1].size < size:
            best[place] = best[place - 1]
            place -= 1
        best[place] = Found(symbol, size, rule, cut)
        return min(count + 1, self.width)
