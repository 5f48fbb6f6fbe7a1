"""The way to refuse, and to accept through rare rules: close only the cells that decide.

On real text one class grows huge, and a span of common words is derived by thousands of classes.
Listing them is hopeless, and needless. Every derivation of a span splits it in two, and one of
the halves holds its rarest word, so few classes derive that half. `close` lists those, walks the
rules that use them, and asks about the other half only the classes that those rules name.
`derives` answers such a question from the class's own rules or, if it has many, by closing that
span in turn.

Any step that would cost more than the budget answers MAYBE, and is then treated as if it might
hold. So a closed cell lists every class that derives its span, and perhaps some more; a NO is
always true; and with a large enough budget there is no MAYBE left.
"""

import cython

from streamlearn.compiled.vector import Done

from .chart import MAYBE, NO, YES, Answer, Cell, Chart
from .rules import Rules

FEW = cython.declare(cython.int, 8)  # so many rules are tried sooner than a span is closed
STEP = cython.declare(cython.int, 4)  # the work of a step here, where one of the sweep is 1


@cython.final
@cython.cclass
class Search:
    chart: Chart
    rules: Rules
    budget: cython.longlong  # the most rules to walk, and to apply, for one span

    def __init__(self, chart: Chart) -> None:
        self.chart, self.rules = chart, chart.rules

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def derives(self, symbol: cython.int, i: cython.int, j: cython.int) -> Answer:
        self.chart.work += STEP
        cell = self.chart.cell(i, j)
        if j - i == 1:
            return YES if self.chart.item(cell.item).symbol == symbol else NO
        rules = self.rules.symbol(symbol).rules
        if not rules or self.rules.symbol(symbol).needs & ~cell.needs:
            return NO
        if cell.closed and not cell.item:
            return NO
        known = self.chart.find(symbol, i, j)
        if known.symbol and (known.answer != MAYBE or known.asked == self.chart.round):
            return known.answer
        if cell.closed and not known.listed:
            return NO
        if cell.closed == self.chart.round or (rules > FEW and self.close(i, j)):
            known = self.chart.find(symbol, i, j)
            return known.answer if known.listed else NO
        if rules > self.budget or self.chart.exhausted():
            return MAYBE
        trifle = self.chart.work + 4 * STEP  # less than it takes to store the answer
        answer = self.expand(symbol, i, j)
        if self.chart.work > trifle:
            item = self.chart.enter(symbol, i, j)
            self.chart.item(item).answer, self.chart.item(item).asked = answer, self.chart.round
        return answer

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def expand(self, symbol: cython.int, i: cython.int, j: cython.int) -> Answer:
        """Try each of a class's own rules at each cut, until one holds or may.

        Going on past a MAYBE could find a YES, but the sweep finds those at far less cost.
        """
        link = cython.address(self.rules.symbol(symbol).rule)
        while rule := self.rules.of_head(link):
            left, right = self.rules.child(rule, 0), self.rules.child(rule, 1)
            link = cython.address(self.rules.rule(rule).next_of_head)
            needs = self.rules.symbol(left).needs | self.rules.symbol(right).needs
            if needs & ~self.chart.cell(i, j).needs:
                self.chart.work += STEP
                continue
            first = i + 1 if self.rules.symbol(right).rules else j - 1
            last = j - 1 if self.rules.symbol(left).rules else i + 1
            for cut in range(last, first - 1, -1):
                # A closed half answers at once, and a short one soon.
                before, after = self.chart.cell(i, cut).closed, self.chart.cell(cut, j).closed
                if after > before or (after == before and j - cut <= cut - i):
                    answer = self.derives(right, cut, j)
                    if answer != NO:
                        answer = min(answer, self.derives(left, i, cut))
                else:
                    answer = self.derives(left, i, cut)
                    if answer != NO:
                        answer = min(answer, self.derives(right, cut, j))
                if answer == YES:
                    self.chart.note(symbol, i, j, YES, rule, cut)
                if answer != NO:
                    return answer
        return NO

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def close(self, i: cython.int, j: cython.int) -> cython.bint:
        """Try, once a round, to list all that may derive a span. Returns whether it is closed."""
        cell = self.chart.cell(i, j)
        if cell.exact or cell.tried == self.chart.round:
            return cell.closed != 0
        cell.tried = self.chart.round
        self.chart.work += j - i
        cost: cython.longlong = 0
        for cut in range(i + 1, j):
            cost += self.prepare(i, cut, j)
            if cost > self.budget or self.chart.exhausted():
                return cell.closed != 0
        cell.heads = 0
        for cut in range(i + 1, j):
            self.join(i, cut, j)
            if cell.heads > self.budget:
                return cell.closed != 0
        self.chart.close(i, j)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def prepare(self, i: cython.int, cut: cython.int, j: cython.int) -> cython.longlong:
        """Close a half, the rarer first, and return the cost of joining the two."""
        left, right = self.chart.cell(i, cut), self.chart.cell(cut, j)
        # A half that an earlier round closed may list fewer classes now.
        if left.closed:
            self.close(i, cut)
        if right.closed:
            self.close(cut, j)
        for attempt in range(2):
            if self.cost(left, right) <= (self.budget if attempt else 0):
                break
            if (left.rarity <= right.rarity) != attempt:
                self.close(i, cut)
            else:
                self.close(cut, j)
        return self.cost(left, right)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cost(self, left: cython.pointer[Cell], right: cython.pointer[Cell]) -> cython.longlong:
        if left.closed and right.closed:
            return min(left.uses[0], right.uses[1], self.pairs(left, right))
        return left.uses[0] if left.closed else right.uses[1] if right.closed else self.budget + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pairs(self, left: cython.pointer[Cell], right: cython.pointer[Cell]) -> cython.longlong:
        return cython.cast(cython.longlong, left.items) * right.items

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def join(self, i: cython.int, cut: cython.int, j: cython.int) -> Done:
        """Walk the rules that use the classes of the cheaper half, and ask about the other."""
        left, right = self.chart.cell(i, cut), self.chart.cell(cut, j)
        cost = self.cost(left, right)
        if left.closed and right.closed and cost == self.pairs(left, right):
            return self.look_up(i, cut, j)
        side: cython.int = 0 if left.closed and left.uses[0] == cost else 1
        item = (right if side else left).item if cost else 0
        while item:
            mine = self.chart.item(item)[0]
            item = mine.next
            link = self.rules.symbol(mine.symbol).pair + side
            while mine.answer != NO and (pair := self.rules.of_child(link, side)):
                if self.chart.cell(i, j).heads > self.budget:
                    return 0
                link = self.rules.pair(pair).next + side
                other = self.rules.pair(pair).child[1 - side]
                answer = self.derives(other, i, cut) if side else self.derives(other, cut, j)
                if answer != NO:
                    self.note_heads(pair, i, cut, j, min(answer, mine.answer))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def look_up(self, i: cython.int, cut: cython.int, j: cython.int) -> Done:
        """Join two closed halves by trying each pair of their classes."""
        self.chart.work += STEP * self.pairs(self.chart.cell(i, cut), self.chart.cell(cut, j))
        b = self.chart.cell(cut, j).item
        while b:
            right = self.chart.item(b)[0]
            a, b = self.chart.cell(i, cut).item, right.next
            while a and self.rules.symbol(right.symbol).uses[1]:
                left = self.chart.item(a)[0]
                a, answer = left.next, min(left.answer, right.answer)
                if answer != NO and (pair := self.rules.find_pair(left.symbol, right.symbol)):
                    self.note_heads(pair, i, cut, j, answer)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def note_heads(
        self, pair: cython.int, i: cython.int, cut: cython.int, j: cython.int, answer: Answer
    ) -> Done:
        cell = self.chart.cell(i, j)
        cell.heads += self.rules.pair(pair).rules
        if cell.heads > self.budget:
            return 0
        self.chart.work += STEP * self.rules.pair(pair).rules
        link = cython.address(self.rules.pair(pair).rule)
        while rule := self.rules.of_pair(link):
            self.chart.note(self.rules.rule(rule).head, i, j, answer, rule, cut)
            link = cython.address(self.rules.rule(rule).next_of_pair)
