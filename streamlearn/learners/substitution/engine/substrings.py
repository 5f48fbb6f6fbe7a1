"""The nodes of the substitution graph: those substrings of the sample that can matter.

The paper has a node for every substring, but most never share a context and never take part in
a useful rule. Here a substring becomes a node only when it is *live*: a token, a sentence, a
member of a class of two or more, or a prefix of one of those.

Nodes sit in a compressed trie that reads them backwards. So the ancestors of a node are its
suffixes, and its descendants are the nodes that end with it: just what the rules need to know.
Where two paths part at a string that is not live, the trie has a node that is only a fork.

Invariant: a live node's `prefix` (itself without its last token) is live, or 0 if that is empty.
"""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

Node: Any = cython.struct(
    suffix=cython.int,  # the parent in the trie
    token=cython.int,  # the one before that suffix
    end=cython.int,  # one occurrence is text[end - length:end]
    length=cython.int,
    prefix=cython.int,
    child=cython.int,
    next=cython.int,  # siblings
    previous=cython.int,
    live=cython.char,
    label=cython.char,  # it may be the right child of a rule
    ruled=cython.char,  # its rules have been made
    old=cython.char,  # it or a descendant may be ruled
)


@cython.final
@cython.cclass
class Substrings:
    text: Vector
    nodes: Table
    fresh: Vector  # live nodes that are not yet ruled

    def __init__(self, text: Vector) -> None:
        self.text = text
        self.nodes = Table(cython.sizeof(Node))
        self.fresh = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, node: cython.int) -> cython.pointer[Node]:
        return cython.cast(cython.pointer[Node], self.nodes.records.data) + node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tokens(self, node: cython.int) -> cython.p_int:
        return self.text.ints() + self.at(node).end - self.at(node).length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def find(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """The live node that spells these tokens, or 0."""
        node: cython.int = 0
        while self.at(node).length < length:
            node = self.nodes.find(node, tokens[length - 1 - self.at(node).length])
            if not node:
                return 0
        if self.at(node).length > length or self.common(node, tokens + length, 0, length) < length:
            return 0
        return node if self.at(node).live else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def occurring(self, end: cython.int, length: cython.int) -> cython.int:
        """Make text[end - length:end] live, and return its node."""
        whole = node = self.insert(end, length)
        while node and not self.at(node).live:
            end, length = end - 1, length - 1
            prefix = self.insert(end, length)
            self.enliven(node, prefix)
            node = prefix
        return whole

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def ending(self, node: cython.int, length: cython.int) -> cython.int:
        """Make the last `length` tokens of a live node live, and return their node."""
        whole = part = self.climb(node, length)
        while part and not self.at(part).live:
            node, length = self.at(node).prefix, length - 1
            prefix = self.climb(node, length)
            self.enliven(part, prefix)
            part = prefix
        return whole

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def enliven(self, node: cython.int, prefix: cython.int) -> Done:
        self.at(node).live = True
        self.at(node).prefix = prefix
        self.fresh.append(node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def insert(self, end: cython.int, length: cython.int) -> cython.int:
        node: cython.int = 0
        while self.at(node).length < length:
            depth = self.at(node).length
            child = self.nodes.find(node, self.text.ints()[end - 1 - depth])
            if not child:
                child = self.nodes.add(node, self.text.ints()[end - 1 - depth])
                self.at(child).end, self.at(child).length = end, length
                self.adopt(node, child)
                return child
            depth = self.common(child, self.text.ints() + end, depth + 1, length)
            node = child if depth == self.at(child).length else self.fork(child, depth)
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def climb(self, node: cython.int, length: cython.int) -> cython.int:
        if not length:
            return 0
        while self.at(self.at(node).suffix).length >= length:
            node = self.at(node).suffix
        return node if self.at(node).length == length else self.fork(node, length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def common(
        self, node: cython.int, end: cython.p_int, known: cython.int, most: cython.int
    ) -> cython.int:
        """How many of its last tokens the node shares with those before `end`."""
        own = self.text.ints() + self.at(node).end
        most = min(most, self.at(node).length)
        while known < most and own[-1 - known] == end[-1 - known]:
            known += 1
        return known

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fork(self, below: cython.int, length: cython.int) -> cython.int:
        """Put a node for the last `length` tokens of `below` on the edge above it."""
        node = self.nodes.add(self.at(below).suffix, self.at(below).token)
        fork = self.at(node)
        fork.end, fork.length, fork.old = self.at(below).end, length, self.at(below).old
        fork.previous, fork.next = self.at(below).previous, self.at(below).next
        self.at(fork.next).previous = node
        if fork.previous:
            self.at(fork.previous).next = node
        else:
            self.at(fork.suffix).child = node
        self.at(below).suffix, self.at(below).token = node, self.text.ints()[fork.end - 1 - length]
        self.adopt(node, self.nodes.enter(below))
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def adopt(self, parent: cython.int, child: cython.int) -> Done:
        sibling = self.at(parent).child
        self.at(child).previous, self.at(child).next = 0, sibling
        self.at(sibling).previous = self.at(parent).child = child
