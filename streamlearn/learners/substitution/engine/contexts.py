"""Finding the edges of the substitution graph: the substrings that share a context.

A sentence stands in the empty context. Moving its first or its last token into the context gives
a wider context round a shorter substring, and every context is reached that way: some steps on
the left, then some on the right. Two sentences can share a wider context only if they share the
one before it. So the contexts form a trie, and a sentence is followed into it only until it is
alone, and taken up again there when a second one arrives. The cost is the number of contexts that
really are shared, not the square of the sentence's length.

For k,l-substitutability (Yoshinaka 2008) a substring's first k and last l tokens count as part of
its context. That changes only which token names each step, and where the steps end.
"""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done

from .graph import Edge, Graph

Context: Any = cython.struct(
    narrower=cython.int,
    step=cython.int,  # the token that was moved into it, and from which side
    # The first sentence seen in this context, and its substring there. While it is alone, `node`
    # is instead minus its substring one step before, which spares making a node for this one.
    sentence=cython.int,
    node=cython.int,
)


@cython.final
@cython.cclass
class Contexts:
    graph: Graph
    contexts: Table  # the first is the empty context

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.contexts = Table(cython.sizeof(Context))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, context: cython.int) -> cython.pointer[Context]:
        return cython.cast(cython.pointer[Context], self.contexts.records.data) + context

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, sentence: cython.int, node: cython.int) -> Done:
        """Merge each substring of a new sentence with those that share one of its contexts."""
        if not self.at(0).sentence:
            return self.open(0, sentence, node, True)
        context: cython.int = 0
        while node:
            wider, inner = context, node
            while inner:
                first = self.at(wider)
                self.graph.merge(Edge(first.node, inner, first.sentence, sentence, 0, 0))
                wider = self.follow(wider, sentence, inner, False)
                inner = self.shrink(inner, False) if wider else 0
            context = self.follow(context, sentence, node, True)
            node = self.shrink(node, True) if context else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def follow(
        self, context: cython.int, sentence: cython.int, node: cython.int, left: cython.bint
    ) -> cython.int:
        """Take one step. Returns the wider context if another sentence has it too, or else 0."""
        k, l, length = self.graph.k, self.graph.l, self.graph.substrings.at(node).length
        if length <= max(1, k + l):
            return 0
        step = 2 * self.graph.substrings.tokens(node)[k if left else length - 1 - l] + left
        wider = self.contexts.find(context, step)
        if not wider:
            wider = self.contexts.add(context, step)
            self.at(wider).sentence, self.at(wider).node = sentence, -node
            return 0
        first = self.at(wider)[0]
        if first.node < 0:
            self.open(wider, first.sentence, self.shrink(-first.node, left), left)
        return wider

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def open(
        self, context: cython.int, sentence: cython.int, node: cython.int, left: cython.bint
    ) -> Done:
        """Take the first sentence of a context a step further, for others to meet it there."""
        self.at(context).sentence, self.at(context).node = sentence, node
        self.follow(context, sentence, node, False)
        if left:
            self.follow(context, sentence, node, True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def shrink(self, node: cython.int, left: cython.bint) -> cython.int:
        if left:
            return self.graph.substrings.ending(node, self.graph.substrings.at(node).length - 1)
        return self.graph.substrings.at(node).prefix
