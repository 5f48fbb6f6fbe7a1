"""Dropping each rule whose lines can be parsed without it, if the whole is then cheaper."""

import cython

from streamlearn.compiled.vector import Done, Vector

from .chart import Chart
from .edits import Edit
from .parses import Parses
from .rules import Phrase
from .runs import Link, chain
from .trie import NEVER


@cython.final
@cython.cclass
class Pruner:
    """The chart must have the grammar of the parses, and the edit must be for its rules."""

    parses: Parses
    chart: Chart
    edit: Edit
    users: Vector  # rule -> a chain of lines that use it, or once did
    links: Vector
    tried: Vector  # line -> the last rule that it was parsed without
    others: Vector  # line -> that parse

    def __init__(self, parses: Parses, chart: Chart, edit: Edit) -> None:
        self.parses, self.chart, self.edit = parses, chart, edit
        self.users = Vector(cython.sizeof(cython.int), parses.rules.end())
        self.links = Vector(cython.sizeof(Link))
        self.tried = Vector(cython.sizeof(cython.int), parses.spans.count)
        self.others = Vector(cython.sizeof(Phrase), parses.spans.count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link(self, link: cython.int) -> cython.pointer[Link]:
        return cython.cast(cython.pointer[Link], self.links.data) + link

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def other(self, line: cython.int) -> cython.pointer[Phrase]:
        return cython.cast(cython.pointer[Phrase], self.others.data) + line

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def prune(self) -> Done:
        for line in range(self.parses.spans.count):
            self.index(line)
        for rule in range(self.users.count - 1, 0, -1):
            weight = self.chart.trie.weight(rule)[0]
            self.chart.trie.weight(rule)[0] = NEVER
            if self.parses.rules.rule(rule).count and not self.drop(rule):
                self.chart.trie.weight(rule)[0] = weight

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def index(self, line: cython.int) -> Done:
        span = self.parses.span(line)
        for step in range(span.at, span.at + span.length):
            users = self.users.ints() + self.parses.steps.ints()[step]
            if not users[0] or self.link(users[0]).item != line:
                users[0] = chain(self.links, line, users[0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def drop(self, rule: cython.int) -> cython.int:
        """Returns 1 if the rule is gone."""
        steps: cython.int = self.parses.steps.count
        if not self.parse_without(rule) or self.edit.spelling + self.edit.data >= 0:
            self.parses.steps.count = steps
            return 0
        self.edit.apply()
        link = self.users.ints()[rule]
        while link:
            line = self.link(link).item
            self.parses.span(line)[0] = self.other(line)[0]
            self.index(line)
            link = self.link(link).earlier
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def parse_without(self, rule: cython.int) -> cython.int:
        """Returns 1, with the edit priced, if all the lines that use the rule can do without."""
        self.chart.reset(False)
        self.edit.clear()
        link = self.users.ints()[rule]
        while link:
            line = self.link(link).item
            if self.tried.ints()[line] != rule:
                self.tried.ints()[line] = rule
                if not self.parses.parse(self.chart, line, self.other(line)):
                    return 0
                weight = self.parses.corpus.line(line).weight
                self.count(self.parses.span(line)[0], -weight)
                self.count(self.other(line)[0], weight)
            link = self.link(link).earlier
        self.edit.price()
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def count(self, derivation: Phrase, weight: cython.int) -> Done:
        for step in range(derivation.at, derivation.at + derivation.length):
            self.edit.recount(self.parses.steps.ints()[step], weight)
