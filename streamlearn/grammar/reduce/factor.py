"""Name a set of alternatives that stands in several places.

    S -> go north | go south | go west | look north | look south | look west

becomes `S -> go D | look D` and `D -> north | south | west`. A *frame* is a rule with a gap. If
each of m fillers fits each of f frames, m * f rules can be written as m + f. Finding the largest
such block is hard, so blocks are grown greedily.
"""

from collections.abc import Collection
from operator import itemgetter
from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector
from streamlearn.grammar.cfg import Bodies, Body

EDGE = cython.declare(cython.int, 12)  # the longest filler that is sought, unless it is a body
WORTHWHILE = 50  # a round that saves less than one rule in so many is the last
FRAME_STEPS = 42  # what handling a frame costs, in steps of the chart

Frame = tuple[int, Body, Body]  # a head, and what stands before and after the gap
Gap: Any = cython.struct(start=cython.int, end=cython.int, count=cython.int, body=cython.int)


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
    """The frames that have several fillers. Frames, fillers and bodies are known by numbers.

    Most frames have one filler, so they are first counted by their hashes. Two with the same hash
    are taken for one.
    """

    frames: list[Frame]
    fits: list[dict[int, int]]  # by frame: for each of its fillers, the body that they make
    fillers: dict[Body, int]
    bodies: cython.int  # how many there are

    counts: Table  # for one head, by the hash of a frame: its fillers, and one more than its number
    gaps: Vector
    before: Vector  # the hash of each beginning of a body
    after: Vector  # and of each end

    def __init__(self) -> None:
        self.frames, self.fits, self.fillers = [], [], {}
        self.counts, self.gaps = Table(4 * cython.sizeof(cython.int)), Vector(cython.sizeof(Gap))
        self.before = Vector(cython.sizeof(cython.int))
        self.after = Vector(cython.sizeof(cython.int))

    def add(self, head: int, bodies: list[Body]) -> None:
        self.counts.clear()
        self.gaps.count = 0
        first: cython.int = self.bodies
        body: Body
        for body in bodies:
            self.count_gaps(body)
            self.bodies += 1
        for at in range(self.gaps.count):
            gap = cython.cast(cython.pointer[Gap], self.gaps.data)[at]
            count = self.counts.key(gap.count)
            if count[2] > 1:
                body = bodies[gap.body - first]
                if not count[3]:
                    self.frames.append((head, body[: gap.start], body[gap.end :]))
                    self.fits.append({})
                    count[3] = len(self.frames)
                filler = self.fillers.setdefault(body[gap.start : gap.end], len(self.fillers))
                self.fits[count[3] - 1][filler] = gap.body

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
        cython.cast(cython.pointer[Gap], self.gaps.data)[at] = Gap(start, end, count, self.bodies)


@cython.cfunc
def hashed_on(hashed: cython.uint, symbol: object) -> cython.uint:
    return (hashed + cython.cast(cython.uint, hash(symbol)) + 1) * cython.cast(
        cython.uint, 16777619
    )


@cython.final
@cython.cclass
class Factoring:
    bodies = cython.declare(list, visibility="readonly")  # of each head, as the keys of a dict
    left: cython.longlong
    # Of one round.
    found: Frames
    fillers: list[Body]
    fitted: list[list[int]]  # by filler: its frames
    gone: Vector  # by body
    shared: Vector  # by frame, and zero between uses

    def __init__(self, bodies: Bodies, budget: int) -> None:
        self.bodies = [dict.fromkeys(own) for own in bodies]
        self.left = budget // FRAME_STEPS

    def round(self) -> bool:
        """Returns whether enough was saved to try again."""
        open_ = [(head, bodies) for head, bodies in enumerate(self.bodies) if len(bodies) > 1]
        self.left -= 3 * sum([len(body) for _, own in open_ for body in own])
        if self.left < 0:
            return False
        self.found = Frames()
        for head, bodies in open_:
            self.found.add(head, list(bodies))
        fits, self.fillers = self.found.fits, list(self.found.fillers)
        self.gone = Vector(1, self.found.bodies)
        self.shared = Vector(cython.sizeof(cython.int), len(fits))
        sizes = list(map(len, fits))
        fullest = sorted(range(len(fits)), key=sizes.__getitem__, reverse=True)
        self.fitted = [[] for _ in self.fillers]
        for frame in fullest:
            for filler in fits[frame]:
                self.fitted[filler].append(frame)
        before = sum(map(len, self.bodies))
        for frame in fullest:
            if self.left > 0 and len(fillers := self.fitting(frame, fits[frame])) > 1:
                self.grow(frame, fillers)
        return bool(before - sum(map(len, self.bodies)) > before // WORTHWHILE)

    @cython.cfunc
    def fitting(self, frame: cython.int, fillers: Collection[int]) -> list[int]:
        self.left -= len(fillers) // 4
        fits = self.found.fits[frame]
        return [one for one in fillers if one in fits and not self.gone.data[fits[one]]]

    @cython.cfunc
    def nearest(self, fillers: list[int]) -> list[tuple[int, int]]:
        """The frames that had several of these fillers, each with how many; the most first."""
        shared, met = self.shared.ints(), []
        frame: cython.int
        for filler in fillers:
            self.left -= len(self.fitted[filler]) // 8
            for frame in self.fitted[filler]:
                shared[frame] += 1
                if shared[frame] == 1:
                    met.append(frame)
        near = []
        for frame in met:
            if shared[frame] > 1:
                near.append((frame, shared[frame]))
            shared[frame] = 0
        self.left -= len(near)
        return sorted(near, key=itemgetter(1), reverse=True)

    @cython.cfunc
    def grow(self, seed: int, fillers: list[int]) -> Done:
        """A block from one frame, and take it out if that saves rules."""
        frames = [seed]
        for frame, shared in self.nearest(fillers):
            saved = saving(len(fillers), len(frames))
            if saving(shared, len(frames) + 1) < saved:
                break
            if frame != seed:
                common = self.fitting(frame, fillers)
                if len(common) > 1 and saving(len(common), len(frames) + 1) >= saved:
                    fillers = common
                    frames.append(frame)
        if saving(len(fillers), len(frames)) > 0:
            self.extract(frames, fillers)

    @cython.cfunc
    def extract(self, frames: list[int], fillers: list[int]) -> Done:
        block = [self.found.frames[frame] for frame in frames]
        inner = [self.fillers[filler] for filler in fillers]
        old = [(head, before + one + after) for head, before, after in block for one in inner]
        if [body for head, body in old if body not in self.bodies[head]]:
            return 0  # two frames had one hash
        for head, body in old:
            self.bodies[head].pop(body, None)
        for head, before, after in block:
            self.bodies[head][(*before, len(self.bodies), *after)] = None
        self.bodies.append(dict.fromkeys(inner))
        for frame in frames:
            for filler in fillers:
                self.gone.data[self.found.fits[frame][filler]] = True
        return 0
