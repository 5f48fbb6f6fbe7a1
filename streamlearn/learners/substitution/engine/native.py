"""The loop of Algorithm 2 as Python sees it: behind `Batches`, and with its memory counted."""

from collections.abc import Iterable

import cython

from streamlearn.compiled.vector import Done, Vector
from streamlearn.grammar.table import Phrase, RuleTable
from streamlearn.learners.sentences.changes import Merge
from streamlearn.learners.sentences.compiled.batches import Batches, Progress
from streamlearn.learners.sentences.compiled.verdicts import ACCEPTED, Verdict

from .fold_cost import FoldCost
from .invariants import check_invariants
from .loop import Loop
from .view import GraphView

__all__ = ["Engine", "GraphView"]


@cython.final
@cython.cclass
class Engine(Batches):
    loop: Loop
    estimate: FoldCost
    view: GraphView = cython.declare(GraphView, visibility="readonly")

    def __init__(self, k: int, l: int) -> None:
        super().__init__(k, l)
        self.loop = Loop(self.sample, k, l)
        self.estimate = FoldCost(self.sample)
        self.view = GraphView(self.loop, self.vocabulary)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def learn_one(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        verdict = self.loop.learn(tokens, length)
        if verdict != ACCEPTED:
            self.estimate.clear()
        return verdict

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check_one(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        return self.loop.check(tokens, length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fold_pending(self) -> Done:
        self.loop.fold()
        self.estimate.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def quote(self, tokens: cython.p_int, length: cython.int) -> cython.longlong:
        return self.estimate.quote(tokens, length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def charge(self) -> Done:
        self.estimate.charge()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def progress(self) -> Progress:
        memory = (
            self.loop.folded.size()
            + self.loop.contexts.contexts.size()
            + self.loop.graph.members.size()
            + self.loop.graph.forest.size()
            + self.loop.graph.substrings.nodes.size()
            + self.loop.graph.rules.symbols.size()
            + self.loop.graph.rules.pairs.size()
            + self.loop.graph.rules.rules.size()
        )
        known, merged = self.loop.graph.lexicon.count, self.loop.graph.forest.count
        return Progress(self.loop.folded.count, known, merged, memory, self.estimate.total())

    @cython.cfunc
    def vectors(self) -> dict[str, Vector]:
        graph = self.loop.graph
        return {
            **self.loop.contexts.contexts.vectors("contexts"),
            **graph.substrings.nodes.vectors("nodes"),
            **graph.rules.pairs.vectors("pairs"),
            **graph.rules.rules.vectors("rules"),
            "folded": self.loop.folded,
            "fold cost": self.estimate.saved,
            "symbols": graph.rules.symbols,
            "members": graph.members,
            "lexicon": graph.lexicon,
            "forest": graph.forest,
        }

    @cython.cfunc
    def merges(self, first: cython.int, stop: cython.int) -> tuple[Merge, ...]:
        return self.view.merges_to_show(first, stop)

    def check_invariants(self) -> None:
        check_invariants(self.view)

    def limit_work(self, steps: int) -> None:
        self.loop.recogniser.work_limit = steps

    def rules(self, needed_only: bool) -> RuleTable:
        return self.view.rules(needed_only)

    def phrases(self, symbols: Iterable[int], most: int) -> dict[int, list[Phrase]]:
        return self.view.phrases(symbols, most)
