"""An edit: changes to the counts of some rules, old or new, priced before they are made."""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .costs import Costs
from .rules import Rules, Usage
from .runs import extend, hashed

Change: Any = cython.struct(
    high=cython.int,
    low=cython.int,
    rule=cython.int,  # 0 if the grammar has never had it; then its run is in `Edit.text`
    at=cython.int,
    length=cython.int,
    count=cython.int,
)
Shift: Any = cython.struct(
    uses=cython.int, rules=cython.int, mentions=cython.int, touched=cython.bint
)


@cython.final
@cython.cclass
class Edit:
    rules: Rules
    costs: Costs
    changes: Table
    text: Vector
    shifts: Vector  # symbol -> how its Usage would change; all zeros outside `price`
    touched: Vector
    # What `price` found: by how much each part of the cost would rise.
    spelling: cython.longlong
    data: cython.longlong
    work: cython.longlong

    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        self.changes = Table(cython.sizeof(Change))
        self.text = Vector(cython.sizeof(cython.int), 0)
        self.shifts = Vector(cython.sizeof(Shift), 0)
        self.touched = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        if not self.is_empty():
            self.changes.clear()
            self.text.count = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_empty(self) -> cython.bint:
        return self.changes.records.count == 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def change(self, change: cython.int) -> cython.pointer[Change]:
        return cython.cast(cython.pointer[Change], self.changes.records.data) + change

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def recount(self, rule: cython.int, count: cython.int) -> Done:
        record = self.rules.rule(rule)
        change = self.changes.find(record.high, record.low)
        if not change:
            change = self.changes.add(record.high, record.low)
            self.change(change).rule = rule
        self.change(change).count += count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, run: cython.p_int, length: cython.int, count: cython.int) -> Done:
        """More uses of the rule with this head and body. One that says A -> A is left out."""
        if length == 2 and run[0] == run[1]:
            return 0
        key = hashed(0, run, length)
        change = self.changes.find(key >> 32, key)
        if not change:
            change = self.changes.add(key >> 32, key)
            record = self.change(change)
            record.rule, record.at, record.length = self.rules.find(key), self.text.count, length
            extend(self.text, run, length)
        self.change(change).count += count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def price(self) -> Done:
        # An edit may bring in one new nonterminal.
        self.shifts.resize(self.rules.symbols.count + 1)
        self.touched.reserve(self.shifts.count)
        self.spelling = self.data = self.touched.count = 0
        size, length = self.rules.size, self.rules.length
        for number in range(1, self.changes.records.count):
            change = self.change(number)
            old = self.rules.rule(change.rule)
            run = self.rules.read(old.body) - 1 if change.rule else self.text.ints() + change.at
            born: cython.int = (old.count + change.count > 0) - (old.count > 0)
            self.costs.prepare(old.count + change.count)
            self.data += self.costs.of_rule(old.count + change.count)
            self.data -= self.costs.of_rule(old.count)
            shift = self.shift(run[0])
            shift.uses += change.count
            shift.rules += born
            if born:
                body: cython.int = old.body.length if change.rule else change.length - 1
                size, length = size + born, length + born * body
                for index in range(1, body + 1):
                    shift = self.shift(run[index])
                    shift.mentions += born
        self.costs.prepare(size + length)
        self.spelling = self.costs.of_text(length, size)
        self.spelling -= self.costs.of_text(self.rules.length, self.rules.size)
        for place in range(self.touched.count):
            self.price_symbol(self.touched.ints()[place])
        self.work += 2 * self.changes.records.count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shift(self, symbol: cython.int) -> cython.pointer[Shift]:
        shift = cython.cast(cython.pointer[Shift], self.shifts.data) + symbol
        if not shift.touched:
            shift.touched = True
            self.touched.ints()[self.touched.count] = symbol
            self.touched.count += 1
        return shift

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def price_symbol(self, symbol: cython.int) -> Done:
        shift = cython.cast(cython.pointer[Shift], self.shifts.data) + symbol
        old: Usage = self.rules.usage(symbol if symbol < self.rules.symbols.count else 0)[0]
        self.costs.prepare(old.uses + shift.uses)
        self.data += self.costs.of_head(old.uses + shift.uses, old.rules + shift.rules)
        self.data -= self.costs.of_head(old.uses, old.rules)
        self.spelling += self.costs.of_symbol(old.mentions + shift.mentions)
        self.spelling -= self.costs.of_symbol(old.mentions)
        shift[0] = Shift(0, 0, 0, False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def apply(self) -> Done:
        for number in range(1, self.changes.records.count):
            change = self.change(number)
            if change.rule:
                self.rules.recount(change.rule, change.count)
            else:
                self.rules.add(self.text.ints() + change.at, change.length, change.count)
