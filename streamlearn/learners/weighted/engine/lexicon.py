"""Word classes for the weighted learner: the exchange algorithm, with two additions.

Here a class also pays for saying which words it has and which of them stands at each place. That
draws a rare word to a class of many words, where it most often belongs. And whole classes are
moved as single words are, so two that differ only by chance become one.
"""

from collections.abc import Container, Mapping, Sequence

import cython

from streamlearn.compiled.clusters import CLASSES, Clusters
from streamlearn.compiled.logarithms import NAT, LogGamma
from streamlearn.compiled.sentence_set import SentenceSet
from streamlearn.compiled.vector import Done, Vector
from streamlearn.compiled.vocabulary import END, Vocabulary

MOST_PASSES = cython.declare(cython.int, 12)
FIXED = cython.declare(cython.int, -1)
FIRST_CLASS, LAST_CLASS = END + 1, CLASSES - 2


@cython.final
@cython.cclass
class Lexicon(Clusters):
    vocabulary: Vocabulary
    factorials: LogGamma
    sizes: Vector  # class -> how many words it has
    homes: Vector  # token -> the class that it is known to have, or 0, or FIXED
    loyalty: cython.longlong
    moving: cython.int  # how many words are being placed
    home: cython.int  # theirs
    # These follow the number of classes from pass to pass.
    spread: cython.int
    opening: cython.longlong  # what one class more costs all the others

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        super().__init__(SentenceSet())
        self.vocabulary = Vocabulary(1, 1)
        self.vocabulary.encode(sentences, True)
        self.sample.text, self.sample.ends = self.vocabulary.text, self.vocabulary.ends
        self.sizes, self.factorials = Vector(cython.sizeof(cython.int), 0), LogGamma(1)
        self.homes = Vector(cython.sizeof(cython.int), 0)

    def classes(
        self, known: Mapping[str, int], loose: Container[str], loyalty: int
    ) -> dict[str, int]:
        """The class of each word, afresh if none is known.

        A known word leaves its class only if it is `loose`, and gains over `loyalty` nats.
        """
        with cython.nogil:
            self.separate(self.sample.size())
        words: list[str] = self.vocabulary.words
        afresh: cython.bint = not known
        self.homes.renew(len(words))
        self.loyalty = loyalty * NAT
        for token in range(END + 1, END + 1 if afresh else len(words)):
            self.kinds.ints()[token] = known.get(words[token], CLASSES - 1)
            if words[token] in known:
                self.homes.ints()[token] = known[words[token]] if words[token] in loose else FIXED
        with cython.nogil:
            self.improve(afresh)
        return {words[token]: self.kinds.ints()[token] for token in range(END + 1, len(words))}

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def improve(self, afresh: cython.bint) -> Done:
        self.factorials.prepare(self.sample.text.count + self.kinds.count)
        self.count_all(self.sample.size())
        self.sizes.renew(CLASSES)
        for token in range(self.kinds.count):
            self.sizes.ints()[self.kinds.ints()[token]] += 1
        for number in range(MOST_PASSES):
            self.weigh_classes()
            moved: cython.int = 0
            self.moving = 1
            for rank in range(END + 1, self.ranking.count):
                entry = self.ranked(rank)
                kind = self.kinds.ints()[entry.token]
                self.home = self.homes.ints()[entry.token]
                if self.home != FIXED:
                    self.exchange(entry[0])
                    moved += self.kinds.ints()[entry.token] != kind
            if afresh and number >= 2:
                for kind in range(END + 1, CLASSES - 1):
                    moved += self.move_class(kind)
            if not moved and (number >= 2 or not afresh):
                break

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def weigh_classes(self) -> Done:
        """Each class spreads 1/8 of a count over each class that might follow it."""
        used: cython.int = 0
        for kind in range(CLASSES):
            used += self.sizes.ints()[kind] > 0
        self.spread, self.opening = max(1, used // 8), 0
        for kind in range(CLASSES):
            self.opening += self.gammas.rise(self.totals.ints()[kind] + self.spread, 1)
            self.opening -= self.gammas.rise(self.spread, 1)
        self.opening //= 8

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def move_class(self, kind: cython.int) -> cython.int:
        """Returns 1 if its words have joined another class."""
        self.moving = self.sizes.ints()[kind]
        if self.moving < 2:
            return 0
        self.begin()
        self.doubled = self.pair(kind, kind)[0]
        for other in range(CLASSES):
            if other != kind and self.pair(other, kind)[0]:
                self.before.add(other, self.pair(other, kind)[0])
            if other != kind and self.pair(kind, other)[0]:
                self.after.add(other, self.pair(kind, other)[0])
        self.put(kind, -1)
        best = self.best()
        if not self.sizes.ints()[best]:
            best = kind
        self.put(best, 1)
        for token in range(self.kinds.count if best != kind else 0):
            if self.kinds.ints()[token] == kind:
                self.kinds.ints()[token] = best
        return best != kind

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put(self, kind: cython.int, sign: cython.int) -> Done:
        Clusters.put(self, kind, sign)
        self.sizes.ints()[kind] += sign * self.moving

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def toll(self, kind: cython.int) -> cython.longlong:
        total, size = self.totals.ints()[kind], self.sizes.ints()[kind]
        more = self.before.total + self.doubled
        toll = self.gammas.rise(total + self.spread, more)
        if kind == self.home:
            toll -= self.loyalty
        toll += self.choosing(total + more, size + self.moving)
        return toll - self.choosing(total, size) if size else toll + self.opening

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choosing(self, total: cython.int, size: cython.int) -> cython.longlong:
        return self.factorials.of(total + size - 1) - 2 * self.factorials.of(size - 1)
