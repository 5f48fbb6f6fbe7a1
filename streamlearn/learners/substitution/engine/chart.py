"""What is known, while one sentence is checked, about which classes derive which of its spans.

An `Item` is the answer so far for one class and one span: YES and NO are final, and MAYBE means
that the effort allowed did not settle it. A `Cell` lists the items that were found for its span.
Once a cell is *closed*, no class outside that list derives the span.
"""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .rules import Rules, Sides

Answer: Any = cython.typedef(cython.int)
NO = cython.declare(cython.int, 0)
MAYBE = cython.declare(cython.int, 1)
YES = cython.declare(cython.int, 2)

MOST_ITEMS = cython.declare(cython.int, 2_100_000)  # bounds the memory for one sentence

Item: Any = cython.struct(
    symbol=cython.int,
    span=cython.int,
    answer=cython.int,
    next=cython.int,  # in the cell's list
    listed=cython.int,  # the last round that found it bottom-up, or 0
    asked=cython.int,  # the last round that asked about it top-down
    rule=cython.int,  # for a YES, its first rule, and where the two children meet
    cut=cython.int,
)
Cell: Any = cython.struct(
    item=cython.int,  # the first of its list
    tried=cython.int,  # the last round that tried to close it
    closed=cython.int,  # the last round that did
    heads=cython.int,  # how many rules that try has applied
    exact=cython.int,  # closed, and with no MAYBE
    items=cython.int,  # once closed: how many are listed,
    uses=Sides,  # and how many rules have one of them on the left, and on the right
    rarity=cython.int,  # how many rules use the least used of its tokens
    needs=cython.int,  # those of its tokens' classes
)


@cython.final
@cython.cclass
class Chart:
    rules: Rules
    symbols: Vector  # the sentence, as the classes of its tokens
    cells: Vector
    items: Table
    round: cython.int
    work: cython.longlong  # steps spent on this sentence
    limit: cython.longlong  # the work at which to stop

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.symbols = Vector(cython.sizeof(cython.int), 0)
        self.cells = Vector(cython.sizeof(Cell))
        self.items = Table(cython.sizeof(Item))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cell(self, i: cython.int, j: cython.int) -> cython.pointer[Cell]:
        return cython.cast(cython.pointer[Cell], self.cells.data) + triangle(i, j)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def item(self, item: cython.int) -> cython.pointer[Item]:
        return cython.cast(cython.pointer[Item], self.items.records.data) + item

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, symbol: cython.int, i: cython.int, j: cython.int) -> cython.pointer[Item]:
        """The item, or a blank one whose symbol is 0."""
        return self.item(self.items.find(symbol, triangle(i, j)))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def enter(self, symbol: cython.int, i: cython.int, j: cython.int) -> cython.int:
        item = self.items.find(symbol, triangle(i, j))
        if not item:
            item = self.items.add(symbol, triangle(i, j))
            self.item(item).answer = MAYBE
        return item

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def note(
        self,
        symbol: cython.int,
        i: cython.int,
        j: cython.int,
        answer: Answer,
        rule: cython.int,
        cut: cython.int,
    ) -> Done:
        """List a class as one that derives a span, or may."""
        index = self.enter(symbol, i, j)
        item = self.item(index)
        if item.answer == NO:
            return 0
        if not item.listed:
            item.next, self.cell(i, j).item = self.cell(i, j).item, index
        item.listed = self.round
        if answer == YES and item.answer != YES:
            item.answer, item.rule, item.cut = YES, rule, cut

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def close(self, i: cython.int, j: cython.int) -> Done:
        """Declare that this round has noted every class that may derive the span."""
        cell = self.cell(i, j)
        cell.closed, cell.exact = self.round, True
        cell.items = cell.uses[0] = cell.uses[1] = 0
        link = cython.address(cell.item)
        while link[0]:
            item = self.item(link[0])
            if item.answer == MAYBE and item.listed < self.round:
                item.answer = NO
            if item.answer == NO:
                link[0] = item.next
                continue
            cell.exact &= item.answer == YES
            cell.items += 1
            for side in range(2):
                cell.uses[side] += self.rules.symbol(item.symbol).uses[side]
            link = cython.address(item.next)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def next_round(self) -> Done:
        """Most sentences are settled before any round, so the first does the setting up."""
        self.round += 1
        if self.round > 1:
            return 0
        self.cells.renew(triangle(0, self.symbols.count + 1))
        self.items.clear()
        for j in range(1, self.symbols.count + 1):
            token = self.rules.symbol(self.symbols.ints()[j - 1])
            rarity = self.cell(j - 1, j).rarity = token.uses[0] + token.uses[1]
            self.cell(j - 1, j).needs = token.needs
            for i in range(j - 1):
                self.cell(i, j).needs = self.cell(i, j - 1).needs | token.needs
                self.cell(i, j).rarity = min(self.cell(i, j - 1).rarity, rarity)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def begin(self) -> Done:
        """Start on the sentence in `symbols`."""
        self.round = self.work = 0
        self.items.records.count = 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def exhausted(self, items: cython.Py_ssize_t = 0) -> cython.bint:
        """Whether a limit is passed, by the chart or by so many items held elsewhere."""
        return self.work > self.limit or max(items, self.items.records.count) > MOST_ITEMS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def triangle(i: cython.int, j: cython.int) -> cython.int:
    """A span's place in a table of all spans."""
    return j * (j - 1) // 2 + i
