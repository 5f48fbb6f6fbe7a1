"""The sample: each distinct sentence once, padded with its marks, end to end in one text.

Sentences are numbered from 1 as they first arrive. They are found again through a trie of
prefixes that goes only as deep as it takes to tell them apart. That depth also bounds the cost of
folding: a substring can share a context only if what stands before it is a shared prefix, so a
shared prefix adds at most one node to the graph for each token that follows it.
"""

import cython
from cython.cimports.libc.string import memcmp, memcpy

from .pairmap import PairMap
from .vector import Done, Vector


@cython.final
@cython.cclass
class Sample:
    text: Vector
    ends: Vector  # sentence s is text[ends[s - 1]:ends[s]]
    trie: PairMap  # (branch, token) -> a branch, or minus the one sentence that goes that way
    nodes: cython.longlong  # the most nodes that the pending sentences can add

    def __init__(self) -> None:
        self.text = Vector(cython.sizeof(cython.int), 0)
        self.ends = Vector(cython.sizeof(cython.int))
        self.trie = PairMap()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        self.text.count, self.ends.count, self.nodes = 0, 1, 0
        self.trie.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size(self) -> cython.int:
        return self.ends.count - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def length(self, sentence: cython.int) -> cython.int:
        return self.ends.ints()[sentence] - self.ends.ints()[sentence - 1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tokens(self, sentence: cython.int) -> cython.p_int:
        return self.text.ints() + self.ends.ints()[sentence - 1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def find(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """The sentence's number, or 0."""
        branch: cython.int = 0
        depth: cython.int = 0
        while True:
            branch = self.trie.get(branch, token_or_end(tokens, length, depth))
            if branch <= 0:
                break
            depth += 1
        if not branch or self.length(-branch) != length:
            return 0
        return 0 if memcmp(self.tokens(-branch), tokens, length * self.text.width) else -branch

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """Take in a sentence that `find` does not know, and return its number."""
        start: cython.int = self.text.count
        self.text.resize(start + length)
        memcpy(self.text.ints() + start, tokens, length * self.text.width)
        self.ends.append(start + length)
        sentence = self.size()
        branch: cython.int = 0
        for depth in range(length + 1):
            self.nodes += length - depth
            token = token_or_end(tokens, length, depth)
            found = self.trie.setdefault(branch, token, -sentence)
            if found == -sentence:
                break
            if found < 0:
                # A place in the text is a name that no other branch has.
                rival, found = -found, start + depth + 1
                self.trie.slot(branch, token).value = found
                token = token_or_end(self.tokens(rival), self.length(rival), depth + 1)
                self.trie.setdefault(found, token, -rival)
                self.nodes += self.length(rival) - depth - 1
            branch = found
        return sentence


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def token_or_end(tokens: cython.p_int, length: cython.int, index: cython.int) -> cython.int:
    return tokens[index] if index < length else -2
