"""Is a sentence in the hypothesis's language? Rounds of growing effort, until one is sure."""

import cython

from .beam import Beam
from .chart import MAYBE, Answer, Chart
from .rules import Rules
from .search import Search
from .vector import Vector


@cython.final
@cython.cclass
class Recogniser:
    chart: Chart
    beam: Beam
    search: Search
    limit: cython.longlong
    symbols: Vector  # the sentence, as the classes of its tokens

    def __init__(self, rules: Rules, work_limit: int) -> None:
        self.chart = Chart(rules)
        self.beam = Beam(self.chart)
        self.search = Search(self.chart)
        self.limit = work_limit
        self.symbols = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derives(self, symbol: cython.int) -> Answer:
        """Whether a class derives `symbols`; MAYBE only if the work limit is reached."""
        length: cython.int = self.symbols.count
        self.chart.begin(self.symbols.ints(), length)
        self.search.limit = self.limit
        self.search.few = 8
        self.search.budget = 32
        width: cython.int = 1
        while True:
            self.beam.fill(width, self.search.limit)
            answer = self.search.derives(symbol, 0, length)
            if answer != MAYBE or self.chart.work > self.search.limit:
                return answer
            self.chart.round += 1
            self.search.budget *= 4
            width += 2
