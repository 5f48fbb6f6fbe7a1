"""The cautious learner's loop: Algorithm 2's, but the hypothesis is also remade at each stage."""

import cython

from streamlearn.compiled.vector import Done, Vector
from streamlearn.grammar.table import RuleTable
from streamlearn.learners.cautious.word_classes import WordClasses
from streamlearn.learners.sentences.compiled.batches import Batches, Progress
from streamlearn.learners.sentences.compiled.verdicts import (
    ACCEPTED,
    NO_DERIVATION,
    REVIEW,
    UNKNOWN_TOKEN,
    Verdict,
)

from .joints import BYTES_PER_TOKEN, Joints


@cython.final
@cython.cclass
class Engine(Batches):
    joints: Joints

    def __init__(self, caution: int) -> None:
        super().__init__(1, 1)
        self.joints = Joints(self.sample, caution)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def learn_one(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        verdict = self.check_one(tokens, length)
        self.sample.add(tokens, length)
        if verdict == ACCEPTED and self.joints.stage() > self.joints.folded():
            verdict = REVIEW
        if verdict != ACCEPTED:
            self.joints.fold()
        return verdict

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check_one(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        if not self.joints.classify(tokens, length):
            return UNKNOWN_TOKEN
        return ACCEPTED if self.joints.accepts() else NO_DERIVATION

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fold_pending(self) -> Done:
        self.joints.fold()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def quote(self, tokens: cython.p_int, length: cython.int) -> cython.longlong:
        return length * BYTES_PER_TOKEN

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def progress(self) -> Progress:
        folded, known = self.joints.folded(), self.joints.clusters.kinds.count
        return Progress(folded, known, 0, self.joints.memory(), self.joints.fold_cost())

    @cython.cfunc
    def vectors(self) -> dict[str, Vector]:
        return self.joints.vectors()

    def settle(self) -> bool:
        self.prepare_to_change()
        return self.joints.settle()

    def word_classes(self) -> WordClasses:
        return WordClasses(self.joints, self.vocabulary.words)

    def rules(self, needed_only: bool) -> RuleTable:
        return self.word_classes().rules()
