"""The components of the substitution graph, by union-find, and Algorithm 1 on them.

The paper has a rule [uv] -> [u] [v] for every split of every substring. Here only a live node
has rules, and only where v is a *label*. Tokens are labels, and so are all members of a class whose
members may differ in their rules. The language is the same: if v is no label, each rule of [v] is
[v] -> [a] [b] for a split v = ab of v itself, so [uv] -> [ua] [b] does the work of [uv] -> [u] [v].

Two phrases that share a context are x p y and x q y, for *cores* p and q that share one too. Split
in x or in y they give the same rule, as their halves are equal or share a context. So a class
becomes a label only when it joins one that is, or when a label splits a member inside a core. That
keeps two long sentences that differ in one place from having a rule for each two nested phrases.

A fold first merges, then calls `rebuild` once. Most new nodes have joined a class by then, so
they never need a symbol of their own and most of their rules turn out to be known.

Classes merge only by sharing a context, never because they have a rule in common: that closure
would give a larger language than the paper's.
"""

from typing import Any

import cython
from cython.cimports.libc.limits import USHRT_MAX

from streamlearn.compiled.vector import Done, Vector

from .rules import Rules, bit
from .substrings import Substrings

Member: Any = cython.struct(
    parent=cython.int,  # at a root, minus the number of other members
    symbol=cython.int,  # kept at the root; 0 until a rule needs it
    # In a class that is no label: the next member round a ring, or 0 if it is alone; and how many
    # of its first and its last tokens lie outside all its cores.
    next=cython.int,
    before=cython.ushort,
    after=cython.ushort,
)
# An edge that joined two components: two nodes, the sentences where they share a context, and the
# sizes of their classes just before.
Edge: Any = cython.struct(
    left=cython.int,
    right=cython.int,
    left_sentence=cython.int,
    right_sentence=cython.int,
    left_size=cython.int,
    right_size=cython.int,
)


@cython.final
@cython.cclass
class Graph:
    k: cython.int
    l: cython.int
    substrings: Substrings
    rules: Rules
    members: Vector  # by node
    lexicon: Vector  # token -> its node, or 0 while it is in no folded sentence
    forest: Vector  # the edges that joined components: the evidence for every class
    labels: Vector  # nodes that have become labels since the last rebuild
    stack: Vector

    def __init__(self, text: Vector, k: int, l: int) -> None:
        self.k, self.l = k, l
        self.substrings = Substrings(text)
        self.rules = Rules()
        self.members = Vector(cython.sizeof(Member))
        self.lexicon = Vector(cython.sizeof(cython.int), 0)
        self.forest = Vector(cython.sizeof(Edge), 0)
        self.labels = Vector(cython.sizeof(cython.int), 0)
        self.stack = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def member(self, node: cython.int) -> cython.pointer[Member]:
        return cython.cast(cython.pointer[Member], self.members.data) + node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def edge(self, index: cython.int) -> cython.pointer[Edge]:
        return cython.cast(cython.pointer[Edge], self.forest.data) + index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, node: cython.int) -> cython.int:
        root = node
        while self.member(root).parent > 0:
            root = self.member(root).parent
        while node != root:
            parent = self.member(node).parent
            self.member(node).parent = root
            node = parent
        return root

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def symbol(self, node: cython.int) -> cython.int:
        """The node's class, as a nonterminal."""
        root = self.member(self.find(node))
        if not root.symbol:
            root.symbol = self.rules.new_symbol(1 - root.parent)
        return root.symbol

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def symbol_of_token(self, token: cython.int) -> cython.int:
        """0 for a token that is in no folded sentence."""
        if not 0 <= token < self.lexicon.count or not self.lexicon.ints()[token]:
            return 0
        return self.symbol(self.lexicon.ints()[token])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_sentence(self, end: cython.int, length: cython.int) -> cython.int:
        """Give a sentence of the text and its tokens their nodes, and return its own."""
        whole = node = self.substrings.occurring(end, length)
        for index in range(length):
            token = self.substrings.text.ints()[end - 1 - index]
            if token >= self.lexicon.count:
                self.lexicon.resize(token + 1)
            if not self.lexicon.ints()[token]:
                self.lexicon.ints()[token] = self.substrings.ending(node, 1)
                self.members.resize(self.substrings.nodes.records.count)
                self.make_label(self.lexicon.ints()[token])
                self.rules.need_at_most(self.symbol_of_token(token), bit(token))
            node = self.substrings.at(node).prefix
        return whole

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def make_label(self, node: cython.int) -> Done:
        """Along with the rest of its class."""
        while node and not self.substrings.at(node).label:
            self.substrings.at(node).label = True
            self.labels.append(node)
            node = self.member(node).next

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def merge(self, edge: Edge) -> Done:
        """Add an edge between two different live nodes."""
        self.members.resize(self.substrings.nodes.records.count)
        kept, gone = self.find(edge.left), self.find(edge.right)
        if kept == gone:
            return 0
        if self.substrings.at(edge.left).label or self.substrings.at(edge.right).label:
            self.make_label(edge.left)
            self.make_label(edge.right)
        else:
            self.join_rings(edge.left, edge.right)
        edge.left_size, edge.right_size = 1 - self.member(kept).parent, 1 - self.member(gone).parent
        index = self.forest.push()
        self.edge(index)[0] = edge
        if edge.left_size < edge.right_size:
            kept, gone = gone, kept
        root, other = self.member(kept), self.member(gone)
        root.parent += other.parent - 1
        other.parent = kept
        if root.symbol and other.symbol:
            root.symbol = self.rules.merge(root.symbol, other.symbol)
        else:
            root.symbol |= other.symbol
        if root.symbol:
            self.rules.symbol(root.symbol).size = 1 - root.parent

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def join_rings(self, left: cython.int, right: cython.int) -> Done:
        """For an edge between two classes that are no labels."""
        length, other = self.substrings.at(left).length, self.substrings.at(right).length
        shorter = min(length, other)
        spare = min(shorter - max(1, self.k + self.l), USHRT_MAX)
        after = self.substrings.common(left, self.substrings.tokens(right) + other, 0, shorter)
        after = min(after - self.l, spare)
        before: cython.int = 0
        while before + after < spare and (
            self.substrings.tokens(left)[self.k + before]
            == self.substrings.tokens(right)[self.k + before]
        ):
            before += 1
        split = self.add_core(left, before, after) | self.add_core(right, before, after)
        one, two = self.member(left), self.member(right)
        one.next, two.next = two.next or right, one.next or left
        if split:
            self.make_label(left)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_core(self, node: cython.int, before: cython.int, after: cython.int) -> cython.bint:
        """Returns whether a label splits the node inside a core."""
        member = self.member(node)
        member.before = min(before, member.before) if member.next else before
        member.after = min(after, member.after) if member.next else after
        core_end = self.substrings.at(node).length - member.before
        suffix = self.substrings.at(node).suffix if core_end - member.after > 1 else 0
        while self.substrings.at(suffix).length > member.after:
            if self.substrings.at(suffix).label and self.substrings.at(suffix).length < core_end:
                return True
            suffix = self.substrings.at(suffix).suffix
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rebuild(self) -> Done:
        """Make the rules that the new nodes and the new labels call for."""
        self.members.resize(self.substrings.nodes.records.count)
        self.rules_of_labels()
        for index in range(self.substrings.fresh.count - 1, -1, -1):  # prefixes first
            self.rules_of(self.substrings.fresh.ints()[index])
        self.substrings.fresh.empty()
        self.rules_of_labels()
        self.rules.settle()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rules_of_labels(self) -> Done:
        """These may make more labels."""
        index: cython.int = 0
        while index < self.labels.count:
            self.rules_ending_with(self.labels.ints()[index])
            index += 1
        self.labels.empty()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rules_ending_with(self, label: cython.int) -> Done:
        """The rules that a new label gives to the nodes that already have their others."""
        if self.substrings.at(label).old:
            self.stack.append(label)
        while self.stack.count:
            self.stack.count -= 1
            node = self.substrings.at(self.stack.ints()[self.stack.count]).child
            while node:
                if self.substrings.at(node).old:
                    self.stack.append(node)
                if self.substrings.at(node).ruled:
                    left = self.shorten(node, self.substrings.at(label).length)
                    self.split(node, left, label)
                node = self.substrings.at(node).next

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rules_of(self, node: cython.int) -> Done:
        """The rules of a new node: one for each label that it ends with."""
        self.symbol(node)
        self.substrings.at(node).ruled = self.substrings.at(node).old = True
        suffix = node
        while suffix := self.substrings.at(suffix).suffix:
            self.substrings.at(suffix).old = True
            if self.substrings.at(suffix).label:
                self.stack.append(suffix)
        left, cut = node, 0
        while self.stack.count:
            self.stack.count -= 1
            label = self.stack.ints()[self.stack.count]
            left = self.shorten(left, self.substrings.at(label).length - cut)
            cut = self.substrings.at(label).length
            self.split(node, left, label)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def split(self, node: cython.int, left: cython.int, label: cython.int) -> Done:
        self.rules.propose(self.symbol(node), self.symbol(left), self.symbol(label), node)
        member = self.member(node)
        if (
            member.next
            and self.substrings.at(left).length > member.before
            and self.substrings.at(label).length > member.after
        ):
            self.make_label(node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shorten(self, node: cython.int, tokens: cython.int) -> cython.int:
        for _ in range(tokens):
            node = self.substrings.at(node).prefix
        return node
