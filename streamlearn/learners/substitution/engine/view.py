"""Questions about the substitution graph, for explaining and drawing it.

A class is named by its number in the `RuleTable`. Numbers hold until the next version. With
k + l > 0, phrases are those of the padded sentences, so they may hold marks.
"""

from array import array
from collections.abc import Iterable, Sequence

import cython

from streamlearn.compiled.vector import IntBuffer, Vector
from streamlearn.compiled.vocabulary import UNKNOWN, Vocabulary
from streamlearn.grammar.table import Phrase, RuleTable
from streamlearn.learners.sentences.changes import Merge
from streamlearn.learners.substitution.evidence import Derivation, Substitution

from .chart import YES
from .graph import Edge, Graph
from .loop import Loop
from .merges import cores_of, top_of_each_sentence, top_three
from .needed_rules import mark_needed
from .rules import Rule


@cython.final
@cython.cclass
class GraphView:
    loop: Loop
    graph: Graph
    vocabulary: Vocabulary

    def __init__(self, loop: Loop, vocabulary: Vocabulary) -> None:
        self.loop, self.graph, self.vocabulary = loop, loop.graph, vocabulary

    def rules(self, needed_only: cython.bint = False) -> RuleTable:
        """All the rules, or fewer that have the same language."""
        rules, wanted = self.graph.rules, Vector(1, self.graph.rules.rules.records.count)
        if needed_only:
            seen, stack = Vector(1, rules.symbols.count), Vector(cython.sizeof(cython.int), 0)
            mark_needed(rules, self.loop.start(), wanted.data, seen.data, stack)
        count: cython.Py_ssize_t = 0
        with cython.nogil:
            for rule in range(1, wanted.count):
                if not needed_only:
                    wanted.data[rule] = rules.rule(rule).head != 0
                count += wanted.data[rule]
        columns = [array("i", [0]) * count for _ in range(3)]
        heads: IntBuffer = columns[0]
        lefts: IntBuffer = columns[1]
        rights: IntBuffer = columns[2]
        count = 0
        with cython.nogil:
            for rule in range(1, wanted.count):
                if wanted.data[rule]:
                    heads[count] = rules.rule(rule).head
                    lefts[count], rights[count] = rules.child(rule, 0), rules.child(rule, 1)
                    count += 1
        known = [t for t in range(self.graph.lexicon.count) if self.graph.lexicon.ints()[t]]
        return RuleTable(
            self.loop.start() or None,
            rules.symbols.count,
            [self.vocabulary.words[token] for token in known],
            array("i", [self.graph.symbol_of_token(token) for token in known]),
            *columns,
        )

    def class_of(self, phrase: Sequence[str]) -> int | None:
        """None for a phrase that is no node: it is unseen, or else in a class of its own."""
        node = self.node(phrase)
        return self.graph.symbol(node) if node else None

    def size(self, symbol: cython.int) -> int:
        """How many phrases a class has."""
        return self.graph.rules.symbol(symbol).size if self.exists(symbol) else 0

    def classes(self, least: cython.int = 2) -> dict[int, int]:
        """The size of each class that has at least `least` phrases."""
        rules = self.graph.rules
        return {
            symbol: rules.symbol(symbol).size
            for symbol in range(1, rules.symbols.count)
            if rules.symbol(symbol).size >= max(least, 1)
        }

    def phrases(self, symbols: Iterable[int], most: cython.int) -> dict[int, list[Phrase]]:
        """For each of these classes its `most` shortest phrases, with older tokens first."""
        nodes: dict[int, dict[int, list[int]]] = {symbol: {} for symbol in symbols}
        substrings = self.graph.substrings
        for node in range(1, substrings.nodes.records.count):
            if substrings.at(node).live:
                by_length = nodes.get(self.graph.symbol(node))
                if by_length is not None:
                    by_length.setdefault(substrings.at(node).length, []).append(node)
        phrases: dict[int, list[Phrase]] = {}
        for symbol, by_length in nodes.items():
            found = phrases[symbol] = []
            for length in sorted(by_length):
                if len(found) < most:
                    ordered = sorted([(self.numbers(one), one) for one in by_length[length]])
                    found += [self.phrase(one) for _, one in ordered[: most - len(found)]]
        return phrases

    def evidence(self, one: Sequence[str], other: Sequence[str]) -> list[Substitution] | None:
        """The chain of shared contexts from one phrase to another; None if there is none."""
        source, target = self.node(one), self.node(other)
        if tuple(one) == tuple(other):
            return []
        if not source or not target or self.graph.find(source) != self.graph.find(target):
            return None
        towards = self.paths_to(target)
        chain = []
        while source != target:
            edge = self.edge(towards.ints()[source] - 1)
            if edge.left != source:
                edge = turned(edge)
            chain.append(self.substitution(edge))
            source = edge.right
        return chain

    def sentences(self) -> Sequence[int]:
        """The numbers of the sentences that the graph is made from."""
        return range(self.loop.folded.count)

    def merges(self) -> int:
        """How many times two classes have merged."""
        return self.graph.forest.count

    def merged(self, start: cython.int) -> list[tuple[Phrase, Phrase]]:
        """The two phrases of each of those merges in order, after the first `start`."""
        return [
            (self.phrase(self.edge(index).left), self.phrase(self.edge(index).right))
            for index in range(max(start, 0), self.graph.forest.count)
        ]

    def neighbours(self, phrases: Iterable[Phrase]) -> dict[Phrase, Substitution]:
        """For each phrase that was merged with others, its edge to the shortest of them."""
        substrings = self.graph.substrings
        table = Vector(cython.sizeof(Edge), self.graph.members.count)
        best = cython.cast(cython.pointer[Edge], table.data)
        for index in range(2 * self.graph.forest.count):
            edge = turned(self.edge(index // 2)) if index % 2 else self.edge(index // 2)
            rival = best[edge.left].right
            if not rival or substrings.at(edge.right).length < substrings.at(rival).length:
                best[edge.left] = edge
        found = {}
        for phrase in phrases:
            edge = best[self.node(phrase)]
            if edge.right:
                found[phrase] = self.substitution(edge)
        return found

    def growth(self) -> dict[int, int]:
        """The size of the largest class, after each sentence that made it larger."""
        sizes = {}
        largest: cython.int = 0
        for index in range(self.graph.forest.count):
            size = self.edge(index).left_size + self.edge(index).right_size
            if size > largest:
                largest = size
                sizes[self.edge(index).right_sentence - 1] = size
        return sizes

    def largest_merges(self, most: cython.int) -> list[tuple[Merge, int, int]]:
        """The largest merges so far, each with the two sentences where its phrases stand."""
        return [
            (self.merge(at), self.edge(at).left_sentence - 1, self.edge(at).right_sentence - 1)
            for at in top_of_each_sentence(self.graph, most)
        ]

    @cython.cfunc
    def merges_to_show(self, first: cython.int, stop: cython.int) -> tuple[Merge, ...]:
        """The largest three of some merges, less any that only adds context to another."""
        merges: dict[tuple[bytes, bytes], Merge] = {}
        for index in top_three(self.graph, first, stop):
            if (cores := cores_of(self.graph, index)) not in merges:
                merges[cores] = self.merge(index)
        return tuple(merges.values())

    def derivation(self, phrase: Sequence[str], symbol: int | None = None) -> Derivation | None:
        """How a class, by default the start class, derives a phrase; None if none is found."""
        head: cython.int = self.loop.start() if symbol is None else symbol
        tokens = self.encode(phrase)
        if not self.exists(head) or not phrase:
            return None
        if not self.loop.classify(tokens.ints(), tokens.count):
            return None
        if self.loop.recogniser.derives(head) != YES:
            return None
        self.loop.recogniser.sweep.publish()
        return self.subtree(tuple(phrase), head, 0, tokens.count)

    @cython.cfunc
    def subtree(self, phrase: Phrase, head: cython.int, i: cython.int, j: cython.int) -> Derivation:
        if j - i == 1:
            return Derivation(head, phrase[i:j], phrase[i:j], 0, ())
        item = self.loop.recogniser.chart.find(head, i, j)[0]
        rule = self.graph.rules.rule(item.rule)[0]
        children = (
            self.subtree(phrase, self.graph.rules.child(item.rule, 0), i, item.cut),
            self.subtree(phrase, self.graph.rules.child(item.rule, 1), item.cut, j),
        )
        return Derivation(head, phrase[i:j], self.phrase(rule.witness), self.cut(rule), children)

    @cython.cfunc
    def cut(self, rule: Rule) -> cython.int:
        """Where a rule's witness splits into a phrase of each child."""
        substrings = self.graph.substrings
        suffix, pair = rule.witness, self.graph.rules.pair(rule.pair)
        while suffix := substrings.at(suffix).suffix:
            left = self.graph.shorten(rule.witness, substrings.at(suffix).length)
            if substrings.at(suffix).label and (pair.child[0], pair.child[1]) == (
                self.graph.symbol(left),
                self.graph.symbol(suffix),
            ):
                return substrings.at(left).length
        raise AssertionError("a rule has lost its witness")

    @cython.cfunc
    def paths_to(self, target: cython.int) -> Vector:
        """For each node of the target's class, one more than the edge that leads towards it."""
        forest, root = self.graph.forest, self.graph.find(target)
        # Peel off leaves: each node keeps its degree and the XOR of its edges.
        degrees = Vector(cython.sizeof(cython.int), self.graph.members.count)
        edges = Vector(cython.sizeof(cython.int), self.graph.members.count)
        for index in range(forest.count):
            edge = self.edge(index)
            if self.graph.find(edge.left) == root:
                degrees.ints()[edge.left] += 1
                degrees.ints()[edge.right] += 1
                edges.ints()[edge.left] ^= index + 1
                edges.ints()[edge.right] ^= index + 1
        for start in range(degrees.count):
            node: cython.int = start
            while node != target and degrees.ints()[node] == 1:
                degrees.ints()[node], last = 0, edges.ints()[node]
                node ^= self.edge(last - 1).left ^ self.edge(last - 1).right
                degrees.ints()[node] -= 1
                edges.ints()[node] ^= last
        return edges

    @cython.cfunc
    def edge(self, index: cython.int) -> Edge:
        return self.graph.edge(index)[0]

    @cython.cfunc
    def merge(self, index: cython.int) -> Merge:
        edge = self.edge(index)
        left, right = self.phrase(edge.left), self.phrase(edge.right)
        return tuple.__new__(Merge, (left, right, edge.left_size, edge.right_size))  # the quickest

    @cython.cfunc
    def substitution(self, edge: Edge) -> Substitution:
        left, right = self.phrase(edge.left), self.phrase(edge.right)
        return Substitution(left, right, edge.left_sentence - 1, edge.right_sentence - 1)

    @cython.cfunc
    def exists(self, symbol: cython.int) -> cython.bint:
        return 0 < symbol < self.graph.rules.symbols.count

    @cython.cfunc
    def encode(self, phrase: Sequence[str]) -> Vector:
        tokens = Vector(cython.sizeof(cython.int), 0)
        for word in phrase:
            tokens.append(self.vocabulary.numbers.get(word, UNKNOWN))
        return tokens

    @cython.cfunc
    def node(self, phrase: Sequence[str]) -> cython.int:
        tokens = self.encode(phrase)
        return self.graph.substrings.find(tokens.ints(), tokens.count)

    @cython.cfunc
    def numbers(self, node: cython.int) -> list[int]:
        substrings = self.graph.substrings
        return [substrings.tokens(node)[index] for index in range(substrings.at(node).length)]

    @cython.cfunc
    def phrase(self, node: cython.int) -> Phrase:
        substrings = self.graph.substrings
        return self.vocabulary.decode(substrings.tokens(node), substrings.at(node).length)


@cython.cfunc
def turned(edge: Edge) -> Edge:
    return Edge(edge.right, edge.left, edge.right_sentence, edge.left_sentence, 0, 0)
