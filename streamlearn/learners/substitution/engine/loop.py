"""Algorithm 2 of Clark and Eyraud: check each sentence, and change the grammar only on a failure.

An accepted sentence is *pending*: it changes nothing until the next failure, when all sentences
so far are *folded* into the substitution graph. So the hypothesis is always Algorithm 1's grammar
of the first `folded` distinct sentences.

With `caution` the same loop keeps another hypothesis, `Joints`, and the graph stays empty.
"""

from typing import Any

import cython

from streamlearn.compiled.sample import Sample
from streamlearn.compiled.vector import Done, Vector
from streamlearn.compiled.vocabulary import Vocabulary

from .chart import NO, YES
from .contexts import Contexts
from .debt import Debt
from .graph import Graph, Union
from .joints import Joints
from .recogniser import Recogniser

Verdict: Any = cython.typedef(cython.int)
ACCEPTED = cython.declare(cython.int, 0)
UNKNOWN_TOKEN = cython.declare(cython.int, 1)
NO_DERIVATION = cython.declare(cython.int, 2)
UNDECIDED = cython.declare(cython.int, 3)
BATCH = cython.declare(cython.int, 4)
REVIEW = cython.declare(cython.int, 5)

# What a fold did.
Fold: Any = cython.struct(
    index=cython.int,  # of the sentence that caused it, in its batch
    verdict=cython.int,
    known=cython.int,  # tokens from this number on were new to the graph
    folded=cython.int,
    merged=cython.int,
    largest=Union[3],
)

BYTES_PER_WORD = cython.declare(cython.int, 160)


@cython.final
@cython.cclass
class Loop:
    vocabulary: Vocabulary
    sample: Sample
    graph: Graph
    contexts: Contexts
    recogniser: Recogniser
    cautious: cython.bint
    joints: Joints  # only if cautious
    folded: cython.int
    debt: Debt
    numbers: Vector  # for each sentence of the last batch, its number in the sample less one
    folds: Vector  # those of the last batch

    def __init__(self, k: int, l: int, work_limit: int, caution: int) -> None:
        self.cautious = caution > 0
        self.vocabulary = Vocabulary(1, 1) if caution else Vocabulary(k, l)
        self.sample = Sample()
        self.debt = Debt(self.sample)
        self.graph = Graph(self.sample.text)
        self.contexts = Contexts(self.graph, k, l)
        self.recogniser = Recogniser(self.graph.rules, work_limit)
        if caution:
            self.joints = Joints(self.sample, caution)
        self.numbers = Vector(cython.sizeof(cython.int), 0)
        self.folds = Vector(cython.sizeof(Fold), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def learn(self, checked: cython.bint, room: cython.longlong) -> Done:
        """Take the sentences last encoded, up to the first new one that there is no room for."""
        self.numbers.count = self.folds.count = 0
        ends = self.vocabulary.ends.ints()
        for index in range(self.vocabulary.ends.count - 1):
            tokens = self.vocabulary.text.ints() + ends[index]
            length = ends[index + 1] - ends[index]
            sentence = self.sample.find(tokens, length)
            if not sentence:
                if not self.admit(tokens, length, room - self.memory()):
                    break
                verdict = self.check(tokens, length) if checked else ACCEPTED
                sentence = self.sample.add(tokens, length)
                if verdict != ACCEPTED:
                    self.fold(index, verdict)
                elif self.cautious and checked and self.joints.stage() > self.folded:
                    self.fold(index, REVIEW)
            self.numbers.append(sentence - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        if self.cautious:
            if not self.joints.classify(tokens, length):
                return UNKNOWN_TOKEN
            return ACCEPTED if self.joints.accepts() else NO_DERIVATION
        if not self.classify(tokens, length):
            return UNKNOWN_TOKEN
        if length == self.vocabulary.k + self.vocabulary.l:
            return NO_DERIVATION
        answer = self.recogniser.accepts(self.start())
        return ACCEPTED if answer == YES else NO_DERIVATION if answer == NO else UNDECIDED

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

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def start(self) -> cython.int:
        """The class of the sentences: all of them share the empty context."""
        return self.graph.symbol(self.contexts.at(0).node) if self.contexts.at(0).node else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fold(self, index: cython.int, verdict: Verdict) -> Done:
        place = self.folds.push()
        fold = cython.cast(cython.pointer[Fold], self.folds.data) + place
        fold.index, fold.verdict, fold.known = index, verdict, self.known()
        edges = self.graph.forest.count
        self.graph.begin()
        if self.cautious:
            self.joints.fold()
            self.folded = self.sample.size()
        while self.folded < self.sample.size():
            self.folded += 1
            end, length = self.sample.ends.ints()[self.folded], self.sample.length(self.folded)
            self.contexts.add(self.folded, self.graph.add_sentence(end, length))
        self.graph.rebuild()
        self.debt.clear()
        fold.folded, fold.merged = self.folded, self.graph.forest.count - edges
        for rank in range(3):
            fold.largest[rank] = self.graph.largest[rank]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def known(self) -> cython.int:
        """How many tokens the folded sentences have."""
        return self.joints.clusters.kinds.count if self.cautious else self.graph.lexicon.count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def memory(self) -> cython.longlong:
        words: cython.longlong = self.known()
        return (
            words * BYTES_PER_WORD
            + self.vocabulary.characters
            + (self.joints.memory() if self.cautious else 0)
            + self.sample.memory()
            + self.contexts.contexts.size()
            + self.graph.members.size()
            + self.graph.forest.size()
            + self.graph.substrings.nodes.size()
            + self.graph.rules.symbols.size()
            + self.graph.rules.pairs.size()
            + self.graph.rules.rules.size()
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def owed(self) -> cython.longlong:
        return self.joints.debt() if self.cautious else self.debt.total()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def admit(self, tokens: cython.p_int, length: cython.int, room: cython.longlong) -> cython.bint:
        if self.cautious:
            return self.owed() <= room
        if self.debt.admit(tokens, length, room):
            return True
        # A sure failure pays the debt, which was an estimate on the high side, and so makes room.
        pays: cython.bint = self.folded < self.sample.size() and not self.classify(tokens, length)
        return pays and self.debt.admit(tokens, length, room + room // 16)

    @cython.cfunc
    def vectors(self) -> dict[str, Vector]:
        """All that has to be kept between batches, apart from the vocabulary and some counts."""
        return {
            **(self.joints.vectors() if self.cautious else {}),
            **self.sample.vectors("sample"),
            **self.contexts.contexts.vectors("contexts"),
            **self.graph.substrings.nodes.vectors("nodes"),
            **self.graph.rules.pairs.vectors("pairs"),
            **self.graph.rules.rules.vectors("rules"),
            "debt": self.debt.saved,
            "symbols": self.graph.rules.symbols,
            "members": self.graph.members,
            "lexicon": self.graph.lexicon,
            "forest": self.graph.forest,
        }
