"""Word classes, from the whole distribution of each token's neighbours.

Section 8 of Clark and Eyraud calls one shared context a crude test of congruence, and suggests
marginal distributions at certain offsets in its place. These use the offsets -1 and +1. A partition
of the tokens is scored by how well its classes predict their neighbours' classes, and improved by
the exchange algorithm: take out one token, put it where the score is best, go on to the next.

The score is a Bayesian one. A pair of classes seen n times adds log Gamma(n + 1/8), so evidence
counts for more where it is concentrated; a class of n tokens takes off log Gamma(n + SPREAD) for
each side. No merge leads to another as in a union-find, and classes that don't pay are left empty.
A subclass may set another `toll`, as the weighted learner's does.

Invariant: outside `cluster`, `pairs` and `totals` count just the sentences given to `count`.
"""

from typing import Any

import cython
from cython.cimports.libc.stdlib import qsort

from .logarithms import LogGamma
from .sentence_set import SentenceSet
from .vector import Done, Vector
from .vocabulary import END

CLASSES = cython.declare(cython.int, 192)  # at most; each mark has the one of its own number
PASSES = cython.declare(cython.int, 4)
SPREAD = cython.declare(cython.int, 40)
# What a token gains by a class of its own: more than the log 9 that one shared neighbour is worth.
ALONE = cython.declare(cython.int, 5 << 15)

Ranked: Any = cython.struct(token=cython.int, frequency=cython.int, last=cython.int)
Tally: Any = cython.struct(kind=cython.int, count=cython.int)


@cython.final
@cython.cclass
class Neighbours:
    """The classes on one side of a token, and how often each stands there."""

    tallies: Vector
    places: Vector  # class -> its tally
    total: cython.int

    def __init__(self) -> None:
        self.tallies = Vector(cython.sizeof(Tally))
        self.places = Vector(cython.sizeof(cython.int), CLASSES)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, place: cython.int) -> cython.pointer[Tally]:
        return cython.cast(cython.pointer[Tally], self.tallies.data) + place

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of(self, kind: cython.int) -> cython.int:
        return self.at(self.places.ints()[kind]).count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, kind: cython.int, count: cython.int) -> Done:
        if not self.places.ints()[kind]:
            self.places.ints()[kind] = place = self.tallies.push()
            self.at(place)[0] = Tally(kind, 0)
        self.at(self.places.ints()[kind]).count += count
        self.total += count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        for place in range(1, self.tallies.count):
            self.places.ints()[self.at(place).kind] = 0
        self.tallies.count, self.total = 1, 0


@cython.cclass
class Clusters:
    sample: SentenceSet
    kinds: Vector  # token -> its class
    totals: Vector  # class -> how often it occurs
    pairs: Vector  # two classes -> how often the second follows the first
    gammas: LogGamma
    ranking: Vector
    earlier: Vector  # a place in the text -> the one before it that has the same token
    # The token being placed: its neighbours, and how often it follows itself.
    before: Neighbours
    after: Neighbours
    doubled: cython.int

    def __init__(self, sample: SentenceSet) -> None:
        self.sample = sample
        self.kinds = Vector(cython.sizeof(cython.int), 0)
        self.totals = Vector(cython.sizeof(cython.int), CLASSES)
        self.pairs = Vector(cython.sizeof(cython.int), CLASSES * CLASSES)
        self.gammas = LogGamma(8)
        self.ranking = Vector(cython.sizeof(Ranked), 0)
        self.earlier = Vector(cython.sizeof(cython.int), 0)
        self.before, self.after = Neighbours(), Neighbours()

    @cython.final
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pair(self, first: cython.int, second: cython.int) -> cython.p_int:
        return self.pairs.ints() + first * CLASSES + second

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def ranked(self, rank: cython.int) -> cython.pointer[Ranked]:
        return cython.cast(cython.pointer[Ranked], self.ranking.data) + rank

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def cluster(self, sentences: cython.int) -> Done:
        """Make the classes afresh from the first sentences of the sample, and count those."""
        self.separate(sentences)
        self.count_all(sentences)
        for _ in range(PASSES):
            for rank in range(END + 1, self.ranking.count):
                self.exchange(self.ranked(rank)[0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def separate(self, sentences: cython.int) -> Done:
        """Give each of the commonest tokens a class of its own."""
        self.rank_tokens(self.sample.ends.ints()[sentences])
        self.kinds.resize(self.ranking.count)
        # The rarer tokens wait in the last class. None may stay there: tokens that are neighbours
        # only of one another would hold each other in place.
        for rank in range(self.ranking.count):
            self.kinds.ints()[self.ranked(rank).token] = min(rank, CLASSES - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def count_all(self, sentences: cython.int) -> Done:
        self.totals.count = self.pairs.count = 0
        self.totals.resize(CLASSES)
        self.pairs.resize(CLASSES * CLASSES)
        for sentence in range(1, sentences + 1):
            self.count(sentence)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def extend(self, sentence: cython.int) -> Done:
        """Count one more sentence. A new token goes where its first neighbours point."""
        tokens = self.sample.tokens(sentence)
        self.gammas.prepare(self.sample.ends.ints()[sentence] + SPREAD)
        for index in range(1, self.sample.length(sentence) - 1):
            if tokens[index] == self.kinds.count:
                self.begin()
                self.before.add(self.kinds.ints()[tokens[index - 1]], 1)
                if tokens[index + 1] < self.kinds.count:
                    self.after.add(self.kinds.ints()[tokens[index + 1]], 1)
                self.kinds.append(self.best())
        self.count(sentence)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def count(self, sentence: cython.int) -> Done:
        tokens, kinds = self.sample.tokens(sentence), self.kinds.ints()
        for index in range(self.sample.length(sentence)):
            self.totals.ints()[kinds[tokens[index]]] += 1
            if index:
                self.pair(kinds[tokens[index - 1]], kinds[tokens[index]])[0] += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rank_tokens(self, length: cython.int) -> Done:
        """Index the start of the text, and order its tokens: the marks, then the commonest."""
        self.gammas.prepare(length + SPREAD)
        self.earlier.resize(length)
        self.ranking.count = 0
        for place in range(length):
            token = self.sample.text.ints()[place]
            if token >= self.ranking.count:
                self.ranking.resize(token + 1)
            entry = self.ranked(token)
            self.earlier.ints()[place] = entry.last
            entry[0] = Ranked(token, entry.frequency + 1, place)
        qsort(self.ranked(END + 1), self.ranking.count - END - 1, self.ranking.width, commoner)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def begin(self) -> Done:
        self.before.clear()
        self.after.clear()
        self.doubled = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def exchange(self, entry: Ranked) -> Done:
        text, kinds = self.sample.text.ints(), self.kinds.ints()
        self.begin()
        place = entry.last
        while place:
            if text[place - 1] == entry.token:
                self.doubled += 1
            else:
                self.before.add(kinds[text[place - 1]], 1)
            if text[place + 1] != entry.token:
                self.after.add(kinds[text[place + 1]], 1)
            place = self.earlier.ints()[place]
        self.put(kinds[entry.token], -1)
        kinds[entry.token] = self.best()
        self.put(kinds[entry.token], 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put(self, kind: cython.int, sign: cython.int) -> Done:
        """Add the token's counts to a class, or take them out."""
        for place in range(1, self.before.tallies.count):
            self.pair(self.before.at(place).kind, kind)[0] += sign * self.before.at(place).count
        for place in range(1, self.after.tallies.count):
            self.pair(kind, self.after.at(place).kind)[0] += sign * self.after.at(place).count
        self.pair(kind, kind)[0] += sign * self.doubled
        self.totals.ints()[kind] += sign * (self.before.total + self.doubled)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def best(self) -> cython.int:
        """The class where the token adds most to the score; the first, among equals."""
        best: cython.int = 0
        most: cython.longlong = 0
        free: cython.bint = False
        for kind in range(END + 1, CLASSES - 1):
            empty: cython.bint = not self.totals.ints()[kind]
            if not (empty and free):
                score = self.gain(kind) - self.toll(kind)
                if not best or score > most:
                    best, most = kind, score
            free |= empty
        return best

    @cython.final
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def gain(self, kind: cython.int) -> cython.longlong:
        """How much better the classes predict their neighbours with the token in this one."""
        before, after = self.before.at(0), self.after.at(0)
        inside = self.before.of(kind) + self.after.of(kind) + self.doubled
        gain = self.gammas.rise(self.pair(kind, kind)[0], inside)
        for place in range(1, self.before.tallies.count):
            if before[place].kind != kind:
                gain += self.gammas.rise(
                    self.pair(before[place].kind, kind)[0], before[place].count
                )
        for place in range(1, self.after.tallies.count):
            if after[place].kind != kind:
                gain += self.gammas.rise(self.pair(kind, after[place].kind)[0], after[place].count)
        return gain

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def toll(self, kind: cython.int) -> cython.longlong:
        """What the class pays for growing by the token."""
        spread = self.totals.ints()[kind] + SPREAD
        toll = self.gammas.rise(spread, self.before.total + self.doubled)
        toll += self.gammas.rise(spread, self.after.total + self.doubled)
        return toll if self.totals.ints()[kind] else toll - ALONE


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def commoner(one: cython.p_const_void, other: cython.p_const_void) -> cython.int:
    first = cython.cast(cython.pointer[Ranked], one)
    second = cython.cast(cython.pointer[Ranked], other)
    if first.frequency != second.frequency:
        return second.frequency - first.frequency
    return first.token - second.token
