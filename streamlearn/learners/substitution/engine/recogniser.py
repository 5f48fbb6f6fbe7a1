"""Is a sentence in the hypothesis's language? Rounds of growing effort, until one is sure.

Each round sweeps the chart bottom-up and then searches it top-down, and each of the two starts
from what the other has settled. Which is the quicker depends on the grammar, so a search may do
only a fixed multiple of the work done before it. The efforts below affect speed, never an answer.
"""

import cython
from cython.cimports.libc.limits import INT_MAX

from streamlearn.compiled.sentence_set import SentenceSet

from .chart import MAYBE, MOST_ITEMS, YES, Answer, Chart
from .rules import Rules
from .search import Search
from .sweep import Sweep

REMEMBERED = cython.declare(cython.int, 200_000)  # tokens of accepted sentences


@cython.final
@cython.cclass
class Recogniser:
    chart: Chart
    sweep: Sweep
    search: Search
    accepted: SentenceSet  # sentences of classes; one stands for many sentences of tokens
    work_limit: cython.longlong

    def __init__(self, rules: Rules) -> None:
        self.chart = Chart(rules)
        self.sweep = Sweep(self.chart)
        self.search = Search(self.chart)
        self.accepted = SentenceSet()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def accepts(self, start: cython.int) -> Answer:
        """Like `derives`, for the start class. Its language only grows, so a YES is kept."""
        symbols, length = self.chart.symbols.ints(), self.chart.symbols.count
        if self.accepted.find(symbols, length):
            return YES
        answer = self.derives(start)
        if answer == YES:
            if self.accepted.text.count > REMEMBERED:
                self.accepted.clear()
            self.accepted.add(symbols, length)
        return answer

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derives(self, symbol: cython.int) -> Answer:
        """Whether a class derives the chart's `symbols`; MAYBE only at the limits of the chart."""
        self.chart.begin()
        self.sweep.width, self.sweep.room, self.search.budget = 1, 16, 64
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
            self.sweep.room = min(2 * self.sweep.room, MOST_ITEMS)
            self.search.budget = min(3 * self.search.budget, INT_MAX)
