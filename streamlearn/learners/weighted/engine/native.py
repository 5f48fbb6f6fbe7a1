"""What plain Python sees of the engine. The GIL is released while it works."""

from collections.abc import Iterable

import cython

from streamlearn.compiled.vector import Vector

from .chart import Chart
from .costs import Costs
from .descent import Descent
from .edits import Edit
from .parses import Corpus, Parses
from .pruning import Pruner
from .rules import Rules, compacted
from .trie import NEVER

__all__ = ["Corpus", "Engine", "Parser", "Parses", "Rules"]


@cython.final
@cython.cclass
class Engine:
    """Scratch space for one search. No method changes a `Rules` that it is given."""

    costs: Costs
    edit: Edit
    descent: Descent
    chart: Chart

    def __init__(self) -> None:
        self.costs, self.chart = Costs(), Chart()
        self.edit = Edit(self.costs)
        self.descent = Descent(self.edit)

    @property
    def work(self) -> int:
        """Steps taken so far: a clock that runs the same on every machine."""
        return self.edit.work + self.descent.proposer.work + self.chart.work

    def log(self, number: cython.int) -> int:
        self.costs.prepare(number)
        return self.costs.log(number)

    def log_factorial(self, number: cython.int) -> int:
        self.costs.prepare(number)
        return self.costs.factorials.of(number)

    def compact(self, rules: Rules) -> Rules:
        return compacted(rules)

    def cost(self, rules: Rules) -> int:
        self.costs.prepare_for(rules)
        return self.costs.total(rules)

    def step(
        self,
        rules: Rules,
        breadth: cython.int,
        chunks: cython.bint,
        strictness: cython.int,
        seed: cython.int,
    ) -> Rules | None:
        """The grammar after one round of the descent, or None if no move gains."""
        copy: Rules = compacted(rules)
        self.descent.attach(copy)
        with cython.nogil:
            made = self.descent.step(breadth, chunks, strictness, seed)
        return copy if made else None

    def parse(self, rules: Rules, corpus: Corpus) -> Parses:
        parses: Parses = Parses(compacted(rules), corpus)
        with cython.nogil:
            self.chart.trie.load(parses.rules, self.costs, True)
            parses.fill(self.chart, self.costs)
        self.chart.work += parses.steps.count // 4 + rules.length
        return parses

    def prune(self, parses: Parses) -> None:
        """Drop the rules that do not pay from `parses.rules`, and parse their lines anew."""
        pruner: Pruner = Pruner(parses, self.chart, self.edit)
        self.edit.rules = parses.rules
        with cython.nogil:
            self.chart.trie.load(parses.rules, self.costs, True)
            pruner.prune()

    def rebuild(self, parses: Parses, spliced: Iterable[int], leaves: Corpus) -> Rules:
        """The grammar of these parses, less some nonterminals and with other shapes as leaves."""
        rules: Rules = Rules()
        marks: Vector = Vector(cython.sizeof(cython.int), parses.rules.symbols.count)
        for symbol in spliced:
            marks.ints()[symbol] = True
        with cython.nogil:
            parses.rebuild(rules, marks, leaves)
        self.chart.work += parses.steps.count
        return rules


@cython.final
@cython.cclass
class Parser:
    """Prices shapes under one grammar, from which rules can be taken away for a while."""

    rules: Rules
    costs: Costs
    chart: Chart
    shape: Vector

    def __init__(self, engine: Engine, rules: Rules) -> None:
        self.rules, self.costs, self.chart = rules, engine.costs, Chart()
        self.shape = Vector(cython.sizeof(cython.int), 0)
        self.chart.trie.load(rules, self.costs, False)
        self.chart.reset(False)

    @cython.cfunc
    @cython.exceptval(-1)
    def parse(self, shape: bytes) -> cython.int:
        self.shape.count = 0
        for kind in shape:
            self.shape.append(kind)
        with cython.nogil:
            return self.chart.parse(self.shape.ints(), self.shape.count)

    def cost(self, shape: bytes) -> int | None:
        """That of its cheapest parse, if it has one. A class of 0 stands for any."""
        whole = self.parse(shape)
        return self.chart.closed(whole).cost if whole else None

    def derivation(self, shape: bytes) -> list[int]:
        """The rules of its cheapest parse, if it has one."""
        steps: Vector = Vector(cython.sizeof(cython.int), 0)
        self.chart.derive(self.parse(shape), steps)
        return [steps.ints()[step] for step in range(steps.count)]

    def spelling(self, rule: cython.int) -> int:
        return self.costs.to_spell_rule(self.rules, rule)

    def allow(self, rule: cython.int, allowed: cython.bint) -> None:
        weight = self.chart.trie.weight(rule)
        weight[0] = weight[0] % NEVER + (0 if allowed else NEVER)
        self.chart.reset(False)
