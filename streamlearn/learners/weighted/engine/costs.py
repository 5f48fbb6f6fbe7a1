"""The description length of a grammar and of the parses that its counts come from.

It has two parts. The *spelling* writes each distinct body once, symbol by symbol with an end mark,
by a Chinese restaurant process: a symbol costs less the more often bodies have it. The *data*
writes each choice of a rule by a Pitman-Yor process for its head, with strength 1 and discount 1/2.
Neither depends on the order of the choices, so each is a sum of the terms below, and a change to a
few counts is priced without a look at the rest.
"""

import cython

from streamlearn.compiled.logarithms import LogGamma
from streamlearn.compiled.vector import Done

from .rules import Rules
from .runs import START


@cython.final
@cython.cclass
class Costs:
    factorials: LogGamma
    halves: LogGamma

    def __init__(self) -> None:
        self.factorials, self.halves = LogGamma(1), LogGamma(2)
        self.prepare(2)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def prepare(self, most: cython.longlong) -> Done:
        """Make the terms good for any count up to `most`."""
        if most + 2 >= self.factorials.sums.count:
            self.factorials.prepare(most + 256)
            self.halves.prepare(most + 256)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def prepare_for(self, rules: Rules) -> Done:
        self.prepare(2 * (rules.length + rules.size + 1))
        for head in range(START, rules.symbols.count):
            self.prepare(rules.usage(head).uses)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def log(self, number: cython.int) -> cython.longlong:
        return self.factorials.rise(number - 1, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_rule(self, count: cython.int) -> cython.longlong:
        return -self.halves.of(count - 1) if count else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_head(self, uses: cython.int, rules: cython.int) -> cython.longlong:
        if not uses:
            return 0
        return self.factorials.of(uses) + rules * self.log(2) - self.factorials.of(rules + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_symbol(self, mentions: cython.int) -> cython.longlong:
        return -self.factorials.of(mentions - 1) if mentions else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_text(self, length: cython.int, size: cython.int) -> cython.longlong:
        return self.factorials.of(length + size) + self.of_symbol(size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def to_spell(self, rules: Rules, symbol: cython.int) -> cython.longlong:
        """One more mention of a symbol, or of the end mark if it is 0."""
        mentions = rules.usage(symbol).mentions if symbol else rules.size
        return self.log(2 * (rules.length + rules.size + 1)) - self.log(max(1, 2 * mentions))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def to_spell_rule(self, rules: Rules, rule: cython.int) -> cython.longlong:
        body = rules.rule(rule).body
        cost = self.to_spell(rules, 0)
        for index in range(body.length):
            cost += self.to_spell(rules, rules.read(body)[index])
        return cost

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def total(self, rules: Rules) -> cython.longlong:
        cost = self.of_text(rules.length, rules.size)
        for rule in range(1, rules.end()):
            cost += self.of_rule(rules.rule(rule).count)
        for symbol in range(1, rules.symbols.count):
            usage = rules.usage(symbol)
            cost += self.of_head(usage.uses, usage.rules) + self.of_symbol(usage.mentions)
        return cost
