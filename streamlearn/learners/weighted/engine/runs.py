"""Small tools for runs of symbols, and for chains and rankings of numbered items."""

from typing import Any

import cython
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcpy

from streamlearn.compiled.vector import Done, Vector

START = cython.declare(cython.int, 256)

Hash: Any = cython.typedef(cython.ulonglong)
Link: Any = cython.struct(item=cython.int, earlier=cython.int)
Ranking: Any = cython.struct(score=cython.longlong, item=cython.int)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mixed(key: Hash, symbol: cython.int) -> Hash:
    key = (key + symbol + 1) * cython.cast(Hash, 0xD6E8FEB86659FD93)
    return key ^ key >> 32


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hashed(key: Hash, run: cython.p_int, length: cython.int) -> Hash:
    """The hash of a run that begins with what `key` is the hash of, and goes on with `run`."""
    for index in range(length):
        key = mixed(key, run[index])
    return key


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bit(symbol: cython.int) -> cython.ulonglong:
    """For quick tests of membership that may err towards yes. Nonterminals start at the top."""
    return cython.cast(cython.ulonglong, 1) << ((symbol if symbol < START else ~symbol) & 63)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def same(one: cython.p_int, other: cython.p_int, length: cython.int) -> cython.bint:
    index: cython.int = 0
    while index < length and one[index] == other[index]:
        index += 1
    return index == length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def position(
    part: cython.p_int, size: cython.int, run: cython.p_int, length: cython.int, start: cython.int
) -> cython.int:
    """Where `part` next stands in `run`, or -1."""
    for index in range(start, length - size + 1):
        if same(run + index, part, size):
            return index
    return -1


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def extend(vector: Vector, run: cython.p_int, length: cython.int) -> Done:
    if vector.count + length > vector.capacity:
        vector.reserve(2 * vector.count + length)
    memcpy(vector.ints() + vector.count, run, length * cython.sizeof(cython.int))
    vector.count += length


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def chain(links: Vector, item: cython.int, earlier: cython.int) -> cython.int:
    link = links.push()
    cython.cast(cython.pointer[Link], links.data)[link] = Link(item, earlier)
    return link


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def ranked(ranking: Vector, place: cython.int) -> cython.pointer[Ranking]:
    return cython.cast(cython.pointer[Ranking], ranking.data) + place


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def rank(ranking: Vector, item: cython.int, score: cython.longlong) -> Done:
    place = ranking.push()
    ranked(ranking, place)[0] = Ranking(score, item)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sort_ranking(ranking: Vector) -> Done:
    """Highest score first. No two compare equal, so every qsort gives the same order."""
    if ranking.count:
        qsort(ranking.data, ranking.count, ranking.width, higher)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def higher(one: cython.p_const_void, other: cython.p_const_void) -> cython.int:
    first = cython.cast(cython.pointer[Ranking], one)
    second = cython.cast(cython.pointer[Ranking], other)
    if first.score != second.score:
        return -1 if first.score > second.score else 1
    return first.item - second.item
