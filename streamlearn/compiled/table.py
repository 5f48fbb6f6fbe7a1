"""A vector of records that are also found by their key: the two integers that each starts with.

The index is a hash table with open addressing and four bytes a slot. A slot holds a record's
number, and in the bits that the number leaves free, more of its hash. So a failed look-up seldom
reads a record.
"""

import cython

from .vector import Done, Vector


@cython.final
@cython.cclass
class Table:
    records: Vector  # record 0 is blank, and stands for none
    slots: Vector  # a power of two of them
    moving: Vector  # while the index grows: each record in it, and its hash

    def __init__(self, width: int) -> None:
        self.records = Vector(width)
        self.slots = Vector(cython.sizeof(cython.uint))
        self.moving = Vector(cython.sizeof(cython.uint), 0)
        self.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        self.records.count = 1
        self.slots.renew(512)

    @cython.cfunc
    def vectors(self, name: str) -> dict[str, Vector]:
        return {name: self.records, f"{name} index": self.slots}

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size(self) -> cython.Py_ssize_t:
        return self.records.size() + self.slots.size()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def key(self, record: cython.uint) -> cython.p_int:
        return cython.cast(cython.p_int, self.records.data + record * self.records.width)

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def slot(self, first: cython.int, second: cython.int) -> cython.p_uint:
        """Where the key is, or else where it belongs."""
        slots = cython.cast(cython.p_uint, self.slots.data)
        mask: cython.uint = self.slots.count - 1
        hashed = scramble(first, second)
        index = hashed & mask
        while slot := slots[index]:
            if (slot ^ hashed) <= mask:
                key = self.key(slot & mask)
                if key[0] == first and key[1] == second:
                    break
            index = (index + 1) & mask
        return slots + index

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def find(self, first: cython.int, second: cython.int) -> cython.int:
        return self.slot(first, second)[0] & (self.slots.count - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def guess(self, first: cython.int, second: cython.int) -> cython.int:
        """Some record, most often the key's own. It takes no branch, so many can be under way."""
        mask: cython.uint = self.slots.count - 1
        return self.slots.ints()[scramble(first, second) & mask] & mask

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, first: cython.int, second: cython.int) -> cython.int:
        """A new record, zero but for its key. It takes that key over from any older record."""
        return self.enter(self.add_unindexed(first, second))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_unindexed(self, first: cython.int, second: cython.int) -> cython.int:
        """A new record that `find` does not know, for a caller that has a quicker way to it."""
        record: cython.int = self.records.count
        if record > self.slots.count // 4 * 3:
            self.grow()
        self.records.resize(record + 1)
        self.key(record)[0], self.key(record)[1] = first, second
        return record

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def grow(self) -> Done:
        """Double the index. Only the last loop branches, so the waits for memory overlap."""
        self.moving.reserve(2 * self.records.count)
        records = cython.cast(cython.p_uint, self.moving.data)
        hashes = records + self.records.count
        mask: cython.uint = self.slots.count - 1
        count: cython.Py_ssize_t = 0
        for index in range(self.slots.count):
            records[count] = self.slots.ints()[index] & mask
            count += records[count] != 0
        for index in range(count):
            hashes[index] = scramble(self.key(records[index])[0], self.key(records[index])[1])
        self.slots.renew(2 * self.slots.count)
        slots, mask = cython.cast(cython.p_uint, self.slots.data), 2 * mask + 1
        for index in range(count):
            place = hashes[index] & mask
            while slots[place]:
                place = (place + 1) & mask
            slots[place] = hashes[index] & ~mask | records[index]
        self.moving.empty()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def enter(self, record: cython.int) -> cython.int:
        """Index a record under the key that it has now. Any earlier key must be another's."""
        first, second = self.key(record)[0], self.key(record)[1]
        mask: cython.uint = self.slots.count - 1
        self.slot(first, second)[0] = scramble(first, second) & ~mask | record
        return record


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def scramble(first: cython.uint, second: cython.uint) -> cython.uint:
    golden: cython.ulonglong = cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)
    key = (cython.cast(cython.ulonglong, first) << 32 | second) * golden
    return ((key ^ key >> 32) * golden) >> 32
