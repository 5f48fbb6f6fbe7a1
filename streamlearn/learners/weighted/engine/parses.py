"""A corpus of shapes, a parse of each, and the grammars that can be read off those parses.

A parse is kept as its derivation: its rules, each before those of its children.

Invariant: the counts of `Parses.rules` are those of the derivations, each by its shape's weight.
"""

from collections.abc import Iterable
from typing import Any

import cython

from streamlearn.compiled.vector import Done, Vector

from .chart import Chart
from .costs import Costs
from .rules import Phrase, Rules
from .runs import START
from .trie import NEVER

Line: Any = cython.struct(shape=Phrase, weight=cython.int)
Cover: Any = cython.struct(cost=cython.longlong, item=cython.int)


@cython.final
@cython.cclass
class Corpus:
    """Shapes with weights. They are parsed fastest if they are sorted."""

    text: Vector
    lines: Vector

    def __init__(self, lines: Iterable[tuple[bytes, int]]) -> None:
        self.text = Vector(cython.sizeof(cython.int), 0)
        self.lines = Vector(cython.sizeof(Line), 0)
        shape: bytes
        for shape, weight in lines:
            number = self.lines.push()
            self.line(number)[0] = Line(Phrase(self.text.count, len(shape)), weight)
            for kind in shape:
                self.text.append(kind)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def line(self, line: cython.int) -> cython.pointer[Line]:
        return cython.cast(cython.pointer[Line], self.lines.data) + line

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shape(self, line: cython.int) -> cython.p_int:
        return self.text.ints() + self.line(line).shape.at


@cython.final
@cython.cclass
class Parses:
    rules = cython.declare(Rules, visibility="readonly")
    corpus: Corpus
    steps: Vector  # the derivations, end to end
    spans: Vector  # line -> its derivation, as a Phrase of `steps`
    covers: Vector  # place -> the cheapest way to get there in pieces
    run: Vector  # the rules being written, the innermost last
    # How far `unfold` has come in a derivation, and in its leaves.
    step: cython.p_int
    leaf: cython.p_int

    def __init__(self, rules: Rules, corpus: Corpus) -> None:
        self.rules, self.corpus = rules, corpus
        self.steps = Vector(cython.sizeof(cython.int), 0)
        self.spans = Vector(cython.sizeof(Phrase), corpus.lines.count)
        self.covers = Vector(cython.sizeof(Cover), 0)
        self.run = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def span(self, line: cython.int) -> cython.pointer[Phrase]:
        return cython.cast(cython.pointer[Phrase], self.spans.data) + line

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fill(self, chart: Chart, costs: Costs) -> Done:
        """Parse every line. One that has no parse gets a new start rule, of the pieces that do."""
        chart.reset(False)
        for line in range(self.corpus.lines.count):
            self.parse(chart, line, self.span(line))
        chart.reset(True)
        for line in range(self.corpus.lines.count):
            if not self.span(line).length:
                self.piece_together(chart, costs, line)
        for rule in range(1, self.rules.end()):
            self.rules.recount(rule, -self.rules.rule(rule).count)
        for line in range(self.corpus.lines.count):
            span = self.span(line)
            for step in range(span.at, span.at + span.length):
                self.rules.recount(self.steps.ints()[step], self.corpus.line(line).weight)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def parse(self, chart: Chart, line: cython.int, span: cython.pointer[Phrase]) -> cython.int:
        """Add a line's derivation to `steps`, and return its length: 0 if there is none."""
        span.at = self.steps.count
        whole = chart.parse(self.corpus.shape(line), self.corpus.line(line).shape.length)
        chart.derive(whole, self.steps)
        span.length = self.steps.count - span.at
        return span.length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def piece_together(self, chart: Chart, costs: Costs, line: cython.int) -> Done:
        length = self.corpus.line(line).shape.length
        chart.parse(self.corpus.shape(line), length)
        self.covers.renew(length + 1)
        covers = cython.cast(cython.pointer[Cover], self.covers.data)
        for end in range(1, length + 1):
            covers[end].cost = NEVER
            for item in range(chart.column(end - 1).closed, chart.column(end).closed):
                piece = chart.closed(item)
                cost = covers[piece.origin].cost + piece.cost
                cost += costs.to_spell(self.rules, piece.what)
                if cost < covers[end].cost:
                    covers[end] = Cover(cost, item)
        first: cython.int = self.steps.push()
        self.run.count = 0
        self.run.append(START)
        self.take_pieces(chart, length)
        self.steps.ints()[first] = self.rules.add(self.run.ints(), self.run.count, 0)
        self.span(line)[0] = Phrase(first, self.steps.count - first)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_pieces(self, chart: Chart, end: cython.int) -> Done:
        if end:
            item = cython.cast(cython.pointer[Cover], self.covers.data)[end].item
            self.take_pieces(chart, chart.closed(item).origin)
            self.run.append(chart.closed(item).what)
            chart.derive(item, self.steps)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rebuild(self, into: Rules, spliced: Vector, leaves: Corpus) -> Done:
        for line in range(self.corpus.lines.count):
            self.step, self.leaf = self.steps.ints() + self.span(line).at, leaves.shape(line)
            self.run.count = 0
            self.write_rule(into, spliced.ints(), self.corpus.line(line).weight)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_rule(self, into: Rules, spliced: cython.p_int, weight: cython.int) -> Done:
        start: cython.int = self.run.count
        self.run.append(self.rules.rule(self.step[0]).head)
        self.unfold(into, spliced, weight)
        run, length = self.run.ints() + start, self.run.count - start
        if length > 2 or run[0] != run[1]:
            into.add(run, length, weight)
        self.run.count = start

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def unfold(self, into: Rules, spliced: cython.p_int, weight: cython.int) -> Done:
        body = self.rules.rule(self.step[0]).body
        self.step += 1
        for index in range(body.length):
            symbol = self.rules.read(body)[index]
            if symbol < START:
                self.run.append(self.leaf[0])
                self.leaf += 1
            elif spliced[symbol]:
                self.unfold(into, spliced, weight)
            else:
                self.run.append(symbol)
                self.write_rule(into, spliced, weight)

    def derivations(self) -> list[list[int]]:
        """For each line its rules, by their numbers in `rules`."""
        found = []
        for line in range(self.corpus.lines.count):
            span = self.span(line)
            found.append([self.steps.ints()[span.at + step] for step in range(span.length)])
        return found
