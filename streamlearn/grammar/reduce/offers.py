"""Forms in one pool of integers, and the offers of them that wait to be judged."""

from typing import Any

import cython
from cython.cimports.libc.string import memcmp, memcpy

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .derive import Link, prepend

Offer: Any = cython.struct(head=cython.int, left=cython.int, right=cython.int, next=cython.int)
Distinct: Any = cython.struct(low=cython.int, high=cython.int, heads=cython.int)  # by its hash


@cython.final
@cython.cclass
class Pool:
    """Lists of forms. A form is known by where it lies, and form 0 is empty."""

    data: Vector  # for each: the next of its list, its size, and its symbols

    def __init__(self) -> None:
        self.data = Vector(cython.sizeof(cython.int), 2)

    @cython.cfunc
    @cython.exceptval(-1)
    def add(self, symbols: cython.p_int, size: cython.int, rest: cython.int) -> cython.int:
        form: cython.int = self.data.count
        self.data.resize(self.data.count + 2 + size)
        self.next(form)[0], self.data.ints()[form + 1] = rest, size
        memcpy(self.symbols(form), symbols, size * self.data.width)
        return form

    @cython.cfunc
    @cython.exceptval(check=False)
    def lists(self, form: cython.int, symbols: cython.p_int, size: cython.int) -> cython.bint:
        """Whether the list that starts with `form` has these symbols as one of its forms."""
        while form and (
            self.size(form) != size or memcmp(self.symbols(form), symbols, size * self.data.width)
        ):
            form = self.next(form)[0]
        return form != 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def next(self, form: cython.int) -> cython.p_int:
        return self.data.ints() + form

    @cython.cfunc
    @cython.exceptval(check=False)
    def size(self, form: cython.int) -> cython.int:
        return self.data.ints()[form + 1]

    @cython.cfunc
    @cython.exceptval(check=False)
    def symbols(self, form: cython.int) -> cython.p_int:
        return self.data.ints() + form + 2


@cython.final
@cython.cclass
class Offers:
    """An offer to a class is two forms, one after the other. They are taken a size at a time."""

    pool: Pool
    waiting: Vector
    of_size: Vector  # by size, a list of those that wait
    # Those that were last taken: each distinct form, with a list of the classes it is offered to.
    size: cython.int
    distinct: Table
    text: Vector
    links: Vector

    def __init__(self, pool: Pool) -> None:
        self.pool, self.distinct = pool, Table(cython.sizeof(Distinct))
        self.waiting, self.links = Vector(cython.sizeof(Offer)), Vector(cython.sizeof(Link))
        self.of_size, self.text = (
            Vector(cython.sizeof(cython.int)),
            Vector(cython.sizeof(cython.int)),
        )

    @cython.cfunc
    @cython.exceptval(-1)
    def add(self, head: cython.int, left: cython.int, right: cython.int) -> Done:
        """It is larger than those that were last taken."""
        size: cython.int = self.pool.size(left) + self.pool.size(right)
        self.of_size.resize(max(self.of_size.count, size + 1))
        at: cython.int = self.waiting.push()
        self.offer(at)[0] = Offer(head, left, right, self.of_size.ints()[size])
        self.of_size.ints()[size] = at

    @cython.cfunc
    @cython.exceptval(-1)
    def take(self) -> cython.int:
        """Take all of the least size, and return how many distinct forms they have."""
        while self.size < self.of_size.count and not self.of_size.ints()[self.size]:
            self.size += 1
        if self.size == self.of_size.count:
            self.size, self.of_size.count, self.waiting.count = 0, 0, 1
            return 0
        self.distinct.clear()
        self.links.count = 1
        at: cython.int = self.of_size.ints()[self.size]
        self.of_size.ints()[self.size] = 0
        while at:
            self.spell(self.offer(at)[0])
            at = self.offer(at).next
        return self.distinct.records.count - 1

    @cython.cfunc
    @cython.exceptval(-1)
    def spell(self, offer: Offer) -> Done:
        number: cython.int = self.distinct.records.count
        self.text.resize(cython.cast(cython.Py_ssize_t, number) * self.size)
        form, cut, width = self.form(number), self.pool.size(offer.left), self.text.width
        memcpy(form, self.pool.symbols(offer.left), cut * width)
        memcpy(form + cut, self.pool.symbols(offer.right), (self.size - cut) * width)
        hashed: cython.ulonglong = 0
        for place in range(self.size):
            hashed = (hashed + form[place]) * cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)
        number = self.distinct.find(hashed, hashed >> 32)
        if not number or memcmp(self.form(number), form, self.size * width):
            number = self.distinct.add(hashed, hashed >> 32)
        self.heads(number)[0] = prepend(self.links, offer.head, self.heads(number)[0])

    @cython.cfunc
    @cython.exceptval(check=False)
    def form(self, number: cython.Py_ssize_t) -> cython.p_int:
        """The distinct forms are numbered from 1."""
        return self.text.ints() + (number - 1) * self.size

    @cython.cfunc
    @cython.exceptval(check=False)
    def heads(self, number: cython.int) -> cython.p_int:
        return self.distinct.key(number) + 2

    @cython.cfunc
    @cython.exceptval(check=False)
    def offer(self, at: cython.int) -> cython.pointer[Offer]:
        return cython.cast(cython.pointer[Offer], self.waiting.data) + at
