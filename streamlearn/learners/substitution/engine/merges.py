"""The largest merges in the graph's whole life, found by replaying its forest of edges."""

import cython

from streamlearn.compiled.vector import Done, Vector

from .graph import Graph, Union


@cython.final
@cython.cclass
class Replay:
    graph: Graph
    parents: Vector  # by node; at a root, minus the number of other members
    unions: Vector  # by edge

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.parents = Vector(cython.sizeof(cython.int), graph.members.count)
        self.unions = Vector(cython.sizeof(Union), graph.forest.count)
        with cython.nogil:
            for index in range(graph.forest.count):
                self.unite(index)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def merge(self, index: cython.int) -> cython.pointer[Union]:
        return cython.cast(cython.pointer[Union], self.unions.data) + index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def unite(self, index: cython.int) -> Done:
        parents, edge = self.parents.ints(), self.graph.edge(index)
        kept, gone = edge.left, edge.right
        while parents[kept] > 0:
            kept = parents[kept]
        while parents[gone] > 0:
            gone = parents[gone]
        self.merge(index)[0] = Union(edge.left, edge.right, 1 - parents[kept], 1 - parents[gone])
        if parents[kept] > parents[gone]:
            kept, gone = gone, kept
        parents[kept] += parents[gone] - 1
        parents[gone] = kept

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2)
    def take_largest(self) -> cython.int:
        """The edge of the largest merge whose sentence has not been taken yet, or -1.

        One sentence often makes the same merge again with more of its context attached.
        """
        best: cython.int = -1
        most: cython.longlong = 0
        for index in range(self.unions.count):
            if self.merge(index).left and self.graph.interest(self.merge(index)[0]) > most:
                best, most = index, self.graph.interest(self.merge(index)[0])
        for index in range(self.unions.count):
            if (
                best >= 0
                and self.graph.edge(index).right_sentence == self.graph.edge(best).right_sentence
            ):
                self.merge(index).left = 0
        return best
