"""A binary heap of positive integers, each with a cost. Of two that cost the same, the lesser."""

from typing import Any

import cython

from .vector import Done, Vector

Priced: Any = cython.struct(cost=cython.double, value=cython.int)


@cython.final
@cython.cclass
class Heap:
    entries: Vector

    def __init__(self) -> None:
        self.entries = Vector(cython.sizeof(Priced), 0)

    @cython.cfunc
    @cython.exceptval(-1)
    def push(self, cost: cython.double, value: cython.int) -> Done:
        at: cython.int = self.entries.push()
        entries, new = cython.cast(cython.pointer[Priced], self.entries.data), Priced(cost, value)
        while at and is_cheaper(new, entries[(at - 1) // 2]):
            entries[at] = entries[(at - 1) // 2]
            at = (at - 1) // 2
        entries[at] = new

    @cython.cfunc
    @cython.exceptval(check=False)
    def pop(self) -> cython.int:
        """The cheapest, or 0 if it is empty."""
        if not self.entries.count:
            return 0
        self.entries.count -= 1
        entries, count = cython.cast(cython.pointer[Priced], self.entries.data), self.entries.count
        cheapest, last = entries[0].value, entries[count]
        at: cython.int = 0
        while 2 * at + 1 < count:
            child: cython.int = 2 * at + 1
            child += is_cheaper(entries[child + 1], entries[child])
            if not is_cheaper(entries[child], last):
                break
            entries[at], at = entries[child], child
        entries[at] = last
        return cheapest


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_cheaper(one: Priced, other: Priced) -> cython.bint:
    return one.cost < other.cost or (one.cost == other.cost and one.value < other.value)
