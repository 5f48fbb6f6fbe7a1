"""Which merges are worth showing: those of the largest classes, by the shortest phrases."""

import cython

from streamlearn.compiled.sentence_set import shared_ends
from streamlearn.compiled.vector import Vector

from .graph import Graph


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def interest(graph: Graph, index: cython.int) -> cython.longlong:
    edge = graph.edge(index)
    lesser: cython.longlong = min(edge.left_size, edge.right_size)
    tokens = graph.substrings.at(edge.left).length + graph.substrings.at(edge.right).length
    return (lesser << 32) - tokens


@cython.cfunc
def top_three(graph: Graph, first: cython.int, stop: cython.int) -> list[int]:
    """Among the edges from `first` up to `stop`, the largest first."""
    edges = cython.declare(cython.int[3], [0, 0, 0])  # type: ignore[misc, valid-type]
    scores = cython.declare(cython.longlong[3], [0, 0, 0])  # type: ignore[misc, valid-type]
    for index in range(first, stop):
        edge, score = index, interest(graph, index)
        for rank in range(3 if score > scores[2] else 0):
            if score > scores[rank]:
                edge, edges[rank], score, scores[rank] = edges[rank], edge, scores[rank], score
    return [edges[rank] for rank in range(min(stop - first, 3))]


@cython.cfunc
def top_of_each_sentence(graph: Graph, most: cython.int) -> list[int]:
    """Edges that different sentences made, as one often makes a merge again with more context."""
    taken, edges = Vector(1, graph.substrings.text.count + 1), []
    for _ in range(most):
        best: cython.int = -1
        for index in range(graph.forest.count):
            free = not taken.data[graph.edge(index).right_sentence]
            if free and (best < 0 or interest(graph, index) > interest(graph, best)):
                best = index
        if best >= 0:
            taken.data[graph.edge(best).right_sentence] = True
            edges.append(best)
    return edges


@cython.cfunc
def cores_of(graph: Graph, index: cython.int) -> tuple[bytes, bytes]:
    """The two phrases of an edge without the tokens that they share at their ends, as a key."""
    edge, substrings = graph.edge(index), graph.substrings
    one, length = substrings.tokens(edge.left), substrings.at(edge.left).length
    other, size = substrings.tokens(edge.right), substrings.at(edge.right).length
    ends, width = shared_ends(one, length, other, size), cython.sizeof(cython.int)
    return (
        cython.cast(cython.p_char, one)[width * ends.before : width * (length - ends.after)],
        cython.cast(cython.p_char, other)[width * ends.before : width * (size - ends.after)],
    )
