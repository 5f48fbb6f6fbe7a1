"""The cautious hypothesis: word classes, and a grade for each joint between two of them.

This is local substitutability (Coste, Garet and Nicolas) with a demand for evidence. Two phrases
can stand in for one another if they begin and end alike; but whether one class may follow another
depends on how often it has, against how often chance would have it. A sentence is accepted if no
joint is barred and each weak one has only strong ones beside it. So that every folded sentence is
accepted, so is any with the *shape* of one: the same classes in the same order.

The classes are made afresh at each *stage*, when the sample has grown by a quarter, so that early
mistakes do not last. A stage calls for a fold as a failure does: a hypothesis that is too wide
would never fail. Stages depend on the size of the sample alone. Hence the hypothesis is a function
of the sample, however it was cut into folds, and a long fold can skip to its last stage.

Both a stage and a new count can take sentences out of the language. That must end before an
accepted sentence is left out of the sample, so the hypothesis can be *settled*: from then on there
are no stages, and a joint's grade can only rise, which it may when the joint is seen again.
"""

import cython

from streamlearn.compiled.clusters import CLASSES, Clusters
from streamlearn.compiled.sentence_set import SentenceSet
from streamlearn.compiled.vector import Done, Vector
from streamlearn.compiled.vocabulary import END, START

# Two joints can be neighbours if their grades add up to twice PLAIN.
BARRED = cython.declare(cython.int, 0)
WEAK = cython.declare(cython.int, 1)
PLAIN = cython.declare(cython.int, 2)
STRONG = cython.declare(cython.int, 3)

ENOUGH = cython.declare(cython.int, 20)  # sightings that are no coincidence, whatever chance says
BYTES_PER_TOKEN = cython.declare(cython.int, 48)  # for its shape, and to index it at a stage


@cython.final
@cython.cclass
class Joints:
    sample: SentenceSet
    clusters: Clusters
    shapes: SentenceSet
    shape: Vector  # of the sentence in hand
    caution: cython.int
    settled: Vector  # empty, or the grade of each joint

    def __init__(self, sample: SentenceSet, caution: int) -> None:
        self.sample, self.caution = sample, caution
        self.clusters = Clusters(sample)
        self.shapes = SentenceSet()
        self.shape = Vector(cython.sizeof(cython.int), 0)
        self.settled = Vector(1, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def folded(self) -> cython.int:
        return self.clusters.totals.ints()[START]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def stage(self) -> cython.int:
        """The size that the sample had at its last stage; 0 once settled."""
        if self.settled.count:
            return 0
        stage: cython.longlong = 1
        while stage + stage // 4 < self.sample.size():
            stage += stage // 4 + 1
        return stage

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fold(self) -> Done:
        """Take in the rest of the sample."""
        shaped = self.folded()
        if self.stage() > self.folded():
            self.clusters.cluster(self.stage())
            self.shapes.clear()
            shaped = 0
        while self.folded() < self.sample.size():
            self.clusters.extend(self.folded() + 1)
            if self.settled.count:
                self.raise_grades(self.folded())
        for sentence in range(shaped + 1, self.folded() + 1):
            self.classify(self.sample.tokens(sentence), self.sample.length(sentence))
            if not self.shapes.find(self.shape.ints(), self.shape.count):
                self.shapes.add(self.shape.ints(), self.shape.count)

    def settle(self) -> bool:
        if self.settled.count or not self.folded():
            return False
        self.settled.resize(CLASSES * CLASSES)
        for joint in range(self.settled.count):
            self.settled.data[joint] = self.grade_by_counts(joint // CLASSES, joint % CLASSES)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def raise_grades(self, sentence: cython.int) -> Done:
        self.classify(self.sample.tokens(sentence), self.sample.length(sentence))
        for index in range(1, self.shape.count):
            first, second = self.shape.ints()[index - 1], self.shape.ints()[index]
            grade = max(self.grade(first, second), self.grade_by_counts(first, second))
            self.settled.data[first * CLASSES + second] = grade

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def classify(self, tokens: cython.p_int, length: cython.int) -> cython.bint:
        """Take a sentence in hand, if all its tokens are known."""
        self.shape.resize(length)
        for index in range(length):
            if not 0 <= tokens[index] < self.clusters.kinds.count:
                return False
            self.shape.ints()[index] = self.clusters.kinds.ints()[tokens[index]]
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def accepts(self) -> cython.bint:
        shape, length = self.shape.ints(), self.shape.count
        return self.holds(shape, length) or self.shapes.find(shape, length) != 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def holds(self, shape: cython.p_int, length: cython.int) -> cython.bint:
        last = STRONG
        for index in range(1, length):
            grade = self.grade(shape[index - 1], shape[index])
            if last + grade < 2 * PLAIN:
                return False
            last = grade
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expected(self, first: cython.int, second: cython.int) -> cython.double:
        """How often one class would follow another if tokens came in random order."""
        totals = self.clusters.totals.ints()
        joints = self.sample.ends.ints()[self.folded()] - self.folded()
        return cython.cast(cython.double, totals[first]) * totals[second] / joints

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def grade(self, first: cython.int, second: cython.int) -> cython.int:
        if self.settled.count:
            return self.settled.data[first * CLASSES + second]
        return self.grade_by_counts(first, second)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def grade_by_counts(self, first: cython.int, second: cython.int) -> cython.int:
        totals, seen = self.clusters.totals.ints(), self.clusters.pair(first, second)[0]
        if first == END or second == START or (first == START and second == END):
            return BARRED
        if not seen and min(totals[first], totals[second]) < ENOUGH:
            return BARRED
        ratio = (seen + 0.1) / (self.expected(first, second) + 0.5)
        if ratio >= 1.5:
            return STRONG
        if seen >= ENOUGH or (seen and ratio * 64 >= 1 << self.caution):
            return PLAIN
        return WEAK if ratio * 256 >= 1 << self.caution else BARRED

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def memory(self) -> cython.longlong:
        return (
            self.clusters.kinds.size()
            + self.clusters.pairs.size()
            + self.clusters.gammas.sums.size()
            + self.clusters.ranking.size()
            + self.clusters.earlier.size()
            + self.shapes.memory()
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fold_cost(self) -> cython.longlong:
        return (self.sample.text.count - self.sample.ends.ints()[self.folded()]) * BYTES_PER_TOKEN

    @cython.cfunc
    def vectors(self) -> dict[str, Vector]:
        return {
            "kinds": self.clusters.kinds,
            "totals": self.clusters.totals,
            "neighbours": self.clusters.pairs,
            "settled": self.settled,
            **self.shapes.vectors("shapes"),
        }

    def kinds(self) -> list[int]:
        """The class of each folded token, by its number."""
        kinds = self.clusters.kinds
        return [kinds.ints()[token] for token in range(kinds.count)]

    def joint(self, first: cython.int, second: cython.int) -> tuple[int, int, float]:
        """The grade of a joint, how often it was seen, and how often chance would have it."""
        if not (self.folded() and 0 <= first < CLASSES and 0 <= second < CLASSES):
            raise IndexError("there is no such class")
        seen = self.clusters.pair(first, second)[0]
        return self.grade(first, second), seen, self.expected(first, second)

    def misfits(self) -> list[list[int]]:
        """The shapes that are accepted only because a folded sentence has them."""
        found = []
        for number in range(1, self.shapes.size() + 1):
            shape, length = self.shapes.tokens(number), self.shapes.length(number)
            if not self.holds(shape, length):
                found.append([shape[index] for index in range(length)])
        return found
