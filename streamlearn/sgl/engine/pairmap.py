"""A hash table from a pair of integers to a nonzero integer, with open addressing."""

from typing import Any

import cython
from cython.cimports.libc.stdlib import free

from .vector import Done, Vector

Slot: Any = cython.struct(first=cython.int, second=cython.int, value=cython.int)


@cython.final
@cython.cclass
class PairMap:
    # A power of two of slots, then one whose value counts those in use.
    slots: Vector

    def __init__(self) -> None:
        self.slots = Vector(cython.sizeof(Slot))
        self.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        self.slots.resize(0)
        self.slots.resize(256 + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def slot(self, first: cython.int, second: cython.int) -> cython.pointer[Slot]:
        """Where the pair is, or else where it belongs."""
        slots = cython.cast(cython.pointer[Slot], self.slots.data)
        mask: cython.size_t = self.slots.count - 2
        index: cython.size_t = scramble(scramble(first) + second) & mask
        while slots[index].value and (slots[index].first != first or slots[index].second != second):
            index = (index + 1) & mask
        return slots + index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def get(self, first: cython.int, second: cython.int) -> cython.int:
        return self.slot(first, second).value

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(0)
    def setdefault(self, first: cython.int, second: cython.int, value: cython.int) -> cython.int:
        slot = self.slot(first, second)
        if slot.value:
            return slot.value
        slot[0] = Slot(first, second, value)
        size: cython.Py_ssize_t = self.slots.count - 1
        tally = cython.cast(cython.pointer[Slot], self.slots.data) + size
        tally.value += 1
        if tally.value > size // 8 * 5:
            self.grow()
        return value

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def grow(self) -> Done:
        size: cython.Py_ssize_t = self.slots.count - 1
        old: cython.pointer[Slot] = cython.NULL
        self.slots.renew(2 * size + 1, cython.cast(cython.pp_char, cython.address(old)))
        cython.cast(cython.pointer[Slot], self.slots.data)[2 * size] = old[size]
        for index in range(size):
            if old[index].value:
                self.slot(old[index].first, old[index].second)[0] = old[index]
        free(old)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def scramble(key: cython.ulonglong) -> cython.ulonglong:
    key *= cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)
    return key ^ (key >> 32)
