"""Algorithm 2 of Clark and Eyraud: check each sentence, and change the grammar only on a failure.

An accepted sentence is *pending*: it changes nothing until the next failure, when all sentences
so far are *folded* into the substitution graph. So the hypothesis is always Algorithm 1's grammar
of the folded sentences, which are the first of the sample.
"""

import cython

from streamlearn.compiled.sentence_set import SentenceSet
from streamlearn.compiled.vector import Done, Vector
from streamlearn.learners.sentences.compiled.verdicts import (
    ACCEPTED,
    NO_DERIVATION,
    UNDECIDED,
    UNKNOWN_TOKEN,
    Verdict,
)

from .chart import NO, YES
from .contexts import Contexts
from .graph import Graph
from .recogniser import Recogniser


@cython.final
@cython.cclass
class Loop:
    sample: SentenceSet
    graph: Graph
    contexts: Contexts
    recogniser: Recogniser
    folded: Vector  # the node of each folded sentence

    def __init__(self, sample: SentenceSet, k: int, l: int) -> None:
        self.sample = sample
        self.graph = Graph(sample.text, k, l)
        self.contexts = Contexts(self.graph)
        self.recogniser = Recogniser(self.graph.rules)
        self.folded = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def learn(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        """Algorithm 2's step, for a sentence that the sample does not have."""
        verdict = self.check(tokens, length)
        self.sample.add(tokens, length)
        if verdict != ACCEPTED:
            self.fold()
        return verdict

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        """Does the grammar generate the sentence?"""
        if not self.classify(tokens, length):
            return UNKNOWN_TOKEN
        if length == self.graph.k + self.graph.l:
            return NO_DERIVATION
        answer = self.recogniser.accepts(self.start())
        return ACCEPTED if answer == YES else NO_DERIVATION if answer == NO else UNDECIDED

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fold(self) -> Done:
        """Make the substitution graph that of the whole sample, and the grammar that graph's."""
        for sentence in range(self.folded.count + 1, self.sample.size() + 1):
            end, length = self.sample.ends.ints()[sentence], self.sample.length(sentence)
            node = self.graph.add_sentence(end, length)
            self.contexts.add(sentence, node)
            self.folded.append(node)
        self.graph.rebuild()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def start(self) -> cython.int:
        """The class of the sentences: all of them share the empty context."""
        return self.graph.symbol(self.folded.ints()[0]) if self.folded.count else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def classify(self, tokens: cython.p_int, length: cython.int) -> cython.bint:
        """Hand the recogniser the classes of these tokens, if all are known."""
        self.recogniser.chart.symbols.resize(length)
        for index in range(length):
            symbol = self.graph.symbol_of_token(tokens[index])
            if not symbol:
                return False
            self.recogniser.chart.symbols.ints()[index] = symbol
        return True
