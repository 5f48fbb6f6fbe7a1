"""A growable array of C records. The engine keeps all its state in these, so saving is copying."""

from typing import Any

import cython
from cython.cimports.cpython.buffer import PyBuffer_FillInfo
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy, memset

# Cython reports an exception from a void function by taking the GIL, and from an int for free.
Done: Any = cython.typedef(cython.int)
Bytes: Any = cython.typedef(cython.uchar[::1])
IntBuffer: Any = cython.typedef(cython.int[::1])  # type: ignore[misc]

LARGE = cython.declare(cython.Py_ssize_t, 4 << 20)  # bytes


@cython.final
@cython.cclass
class Vector:
    data: cython.p_char
    width: cython.Py_ssize_t
    count: cython.Py_ssize_t
    capacity: cython.Py_ssize_t
    views: cython.int  # buffers handed out and not yet released
    borrowed: cython.bint  # `data` points into `loan`
    loan: Bytes

    def __init__(self, width: int, count: int = 1) -> None:
        self.width, self.loan = width, None
        self.resize(count)

    def __dealloc__(self) -> None:
        if not self.borrowed:
            free(self.data)

    def __getbuffer__(self, view: cython.pointer[cython.Py_buffer], flags: cython.int) -> None:
        PyBuffer_FillInfo(view, self, self.data, self.count * self.width, 1, flags)
        self.views += 1

    def __releasebuffer__(self, view: cython.pointer[cython.Py_buffer]) -> None:
        self.views -= 1

    @cython.cfunc
    def borrow(self, saved: memoryview) -> Done:
        """Use saved records where they lie, until the vector grows or `own` is called."""
        if saved.nbytes % self.width:
            raise ValueError("an array of the checkpoint is cut short")
        self.count = 0
        if saved.nbytes:
            self.loan = bytearray(saved) if saved.readonly else saved
            free(self.data)
            self.data, self.borrowed = (
                cython.cast(cython.p_char, cython.address(self.loan[0])),
                True,
            )
            self.count = self.capacity = saved.nbytes // self.width

    @cython.cfunc
    def own(self) -> Done:
        if self.borrowed:
            with cython.nogil:
                self.reserve(self.capacity + 1)
        self.loan = None

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def reserve(self, capacity: cython.Py_ssize_t) -> Done:
        if capacity <= self.capacity:
            return 0
        grown: cython.p_char = cython.NULL
        size = capacity * self.width
        if capacity <= INT_MAX:
            old: cython.p_char = cython.NULL if self.borrowed else self.data
            grown = cython.cast(cython.p_char, realloc(old, size))
        if not grown:
            with cython.gil:
                raise MemoryError
        if self.borrowed:
            memcpy(grown, self.data, self.count * self.width)
        self.data, self.capacity, self.borrowed = grown, capacity, False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def resize(self, count: cython.Py_ssize_t) -> Done:
        """New records are all zeros."""
        if count > self.capacity:
            self.reserve(max(count, self.capacity + self.capacity // 4 + 64))
        if count > self.count:
            memset(self.data + self.count * self.width, 0, (count - self.count) * self.width)
        self.count = count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def renew(self, count: cython.Py_ssize_t) -> Done:
        """Start afresh with `count` records of zeros."""
        self.count = 0
        self.reserve(count)
        self.resize(count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def empty(self) -> Done:
        """For scratch space: hold nothing, and give back what one large job made it take."""
        self.count = 0
        if self.size() >= LARGE:
            free(self.data)
            self.data, self.capacity = cython.NULL, 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def push(self) -> cython.int:
        """Add one record, for the caller to fill in, and return its index."""
        if self.count == self.capacity:
            self.reserve(self.capacity + self.capacity // 4 + 64)
        self.count += 1
        return self.count - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size(self) -> cython.Py_ssize_t:
        """In bytes, with the room that is reserved."""
        return self.capacity * self.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def ints(self) -> cython.p_int:
        return cython.cast(cython.p_int, self.data)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def append(self, value: cython.int) -> Done:
        index: cython.int = self.push()
        self.ints()[index] = value
