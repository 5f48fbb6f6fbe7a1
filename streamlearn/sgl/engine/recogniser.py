"""Is a sentence in the hypothesis's language? Rounds of growing effort, until one is sure.

Each round sweeps the chart bottom-up and then searches it top-down, and each of the two starts
from what the other has settled. Which is the quicker depends on the grammar, so a search may do
only a fixed multiple of the work done before it. The efforts below affect speed, never an answer.
"""

import cython
from cython.cimports.libc.limits import INT_MAX

from .chart import MAYBE, MOST_ITEMS, Answer, Chart
from .rules import Rules
from .search import Search
from .sweep import Sweep


@cython.final
@cython.cclass
class Recogniser:
    chart: Chart
    sweep: Sweep
    search: Search
    work_limit: cython.longlong

    def __init__(self, rules: Rules, work_limit: int) -> None:
        self.chart = Chart(rules)
        self.sweep = Sweep(self.chart)
        self.search = Search(self.chart)
        self.work_limit = work_limit

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derives(self, symbol: cython.int) -> Answer:
        """Whether a class derives the chart's `symbols`; MAYBE only at the limits of the chart."""
        self.chart.begin()
        self.sweep.width, self.sweep.room, self.search.budget = 1, 16, 32
        while True:
            self.chart.limit = self.work_limit
            answer = self.sweep.derives(symbol)
            if answer != MAYBE or not self.sweep.finished:
                return answer
            self.sweep.publish()
            self.chart.limit = min(self.work_limit, 64 * self.chart.work)
            answer = self.search.derives(symbol, 0, self.chart.symbols.count)
            if answer != MAYBE:
                return answer
            self.sweep.width += 2
            self.sweep.room = min(3 * self.sweep.room, MOST_ITEMS)
            self.search.budget = min(3 * self.search.budget, INT_MAX)
