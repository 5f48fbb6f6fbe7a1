"""Name a set of alternatives that stands in several places.

    S -> go north | go south | go west | look north | look south | look west

becomes `S -> go D | look D` and `D -> north | south | west`. A *frame* is a rule with a gap. If
each of m fillers fits each of f frames, m * f rules can be written as m + f. Finding the largest
such block is hard, so blocks are grown greedily.
"""

from collections import Counter
from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector
from streamlearn.grammar.cfg import Bodies, Body

EDGE = cython.declare(cython.int, 12)  # the longest filler that is sought, unless it is a body
WORTHWHILE = 50  # a round that saves less than one rule in so many is the last
FRAME_STEPS = 30  # what handling a frame costs, in steps of the chart

Frame = tuple[int, Body, Body]  # a head, and what stands before and after the gap
Gap: Any = cython.struct(start=cython.int, end=cython.int, count=cython.int)


def factored(bodies: Bodies, budget: int) -> Bodies:
    """The same language, with some more nonterminals; or else the very same bodies."""
    factoring = Factoring(bodies, budget)
    while factoring.round():
        pass
    return bodies if len(factoring.bodies) == len(bodies) else list(map(tuple, factoring.bodies))


@cython.cfunc
def saving(fillers: cython.longlong, frames: cython.longlong) -> cython.longlong:
    return fillers * frames - fillers - frames


@cython.final
@cython.cclass
class Frames:
    """Finds the frames of one head that have several fillers. Most have one, and are never made."""

    counts: Table  # by the hash of a frame
    gaps: Vector
    before: Vector  # the hash of each beginning of a body
    after: Vector  # and of each end

    def __init__(self) -> None:
        self.counts, self.gaps = Table(3 * cython.sizeof(cython.int)), Vector(cython.sizeof(Gap))
        self.before = Vector(cython.sizeof(cython.int))
        self.after = Vector(cython.sizeof(cython.int))

    def find(self, head: int, bodies: list[Body], fillers: dict[Frame, list[Body]]) -> None:
        self.counts.clear()
        self.gaps.count = 0
        stops = []
        for body in bodies:
            self.count_gaps(body)
            stops.append(self.gaps.count)
        gap = cython.cast(cython.pointer[Gap], self.gaps.data)
        done: cython.int = 0
        stop: cython.int
        for body, stop in zip(bodies, stops, strict=True):
            for at in range(done, stop):
                if self.counts.key(gap[at].count)[2] > 1:
                    frame = head, body[: gap[at].start], body[gap[at].end :]
                    fillers.setdefault(frame, []).append(body[gap[at].start : gap[at].end])
            done = stop

    @cython.cfunc
    def count_gaps(self, body: Body) -> Done:
        """Each symbol of a body, its short beginnings and ends, and the whole."""
        size: cython.int = len(body)
        self.before.renew(size + 1)
        self.after.renew(size + 1)
        before, after = self.before.ints(), self.after.ints()
        for at in range(size):
            before[at + 1] = hashed_on(before[at], body[at])
            after[size - at - 1] = hashed_on(after[size - at], body[size - at - 1])
        for at in range(size):
            self.count_gap(at, at + 1)
        for length in range(2, min(size, EDGE + 1)):
            self.count_gap(0, length)
            self.count_gap(size - length, size)
        if size > 1:
            self.count_gap(0, size)

    @cython.cfunc
    def count_gap(self, start: cython.int, end: cython.int) -> Done:
        before, after = self.before.ints()[start], self.after.ints()[end]
        count: cython.int = self.counts.find(before, after) or self.counts.add(before, after)
        self.counts.key(count)[2] += 1
        at: cython.int = self.gaps.push()
        cython.cast(cython.pointer[Gap], self.gaps.data)[at] = Gap(start, end, count)


@cython.cfunc
def hashed_on(hashed: cython.uint, symbol: object) -> cython.uint:
    return (hashed + cython.cast(cython.uint, hash(symbol)) + 1) * cython.cast(
        cython.uint, 16777619
    )


class Factoring:
    def __init__(self, bodies: Bodies, budget: int) -> None:
        self.bodies = [dict.fromkeys(own) for own in bodies]
        self._left = budget // FRAME_STEPS

    def round(self) -> bool:
        """Returns whether enough was saved to try again."""
        open_ = [(head, bodies) for head, bodies in enumerate(self.bodies) if len(bodies) > 1]
        self._left -= 3 * sum([len(body) for _, own in open_ for body in own])
        if self._left < 0:
            return False
        fillers: dict[Frame, list[Body]] = {}
        finder = Frames()
        for head, bodies in open_:
            finder.find(head, list(bodies), fillers)
        # From here on a frame is known by its number, the fullest first.
        found = sorted([pair for pair in fillers.items() if len(pair[1]) > 1], key=fewness)
        self._frames = [frame for frame, _ in found]
        self._fitted: dict[Body, list[int]] = {}
        for number, (_, own) in enumerate(found):
            for filler in own:
                self._fitted.setdefault(filler, []).append(number)
        before = sum(map(len, self.bodies))
        for number, (_, own) in enumerate(found):
            if self._left > 0 and len(fitting := self._fitting(number, own)) > 1:
                self._extract(*self._block(number, fitting))
        return before - sum(map(len, self.bodies)) > before // WORTHWHILE

    def _fitting(self, frame: int, fillers: list[Body]) -> list[Body]:
        self._left -= len(fillers)
        head, before, after = self._frames[frame]
        own = self.bodies[head]
        return [filler for filler in fillers if before + filler + after in own]

    def _block(self, seed: int, fillers: list[Body]) -> tuple[list[int], list[Body]]:
        frames = [seed]
        near = Counter([frame for filler in fillers for frame in self._fitted[filler]])
        self._left -= len(near)
        for frame, shared in sorted([pair for pair in near.items() if pair[1] > 1], key=rarity):
            saved = saving(len(fillers), len(frames))
            if saving(shared, len(frames) + 1) < saved:
                break
            if frame != seed:
                common = self._fitting(frame, fillers)
                if len(common) > 1 and saving(len(common), len(frames) + 1) >= saved:
                    fillers = common
                    frames.append(frame)
        return frames, fillers

    def _extract(self, frames: list[int], fillers: list[Body]) -> None:
        if saving(len(fillers), len(frames)) <= 0:
            return
        new = len(self.bodies)
        self.bodies.append(dict.fromkeys(fillers))
        for frame in frames:
            head, before, after = self._frames[frame]
            for filler in fillers:
                self.bodies[head].pop(before + filler + after, None)
            self.bodies[head][(*before, new, *after)] = None


def fewness(pair: tuple[Frame, list[Body]]) -> int:
    return -len(pair[1])


def rarity(pair: tuple[int, int]) -> int:
    return -pair[1]
