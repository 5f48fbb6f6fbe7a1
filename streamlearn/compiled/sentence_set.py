"""The sample: each distinct sentence once, padded with its marks, end to end in one text.

Sentences are numbered from 1 as they first arrive. They are found again through a trie of
prefixes that goes only as deep as it takes to tell them apart.
"""

from typing import Any

import cython
from cython.cimports.libc.string import memcmp, memcpy

from .table import Table
from .vector import Done, Vector

Branch: Any = cython.struct(
    parent=cython.int,
    token=cython.int,
    sentence=cython.int,  # the first to go this way; negative once another has
)
Ends: Any = cython.struct(before=cython.longlong, after=cython.longlong)


@cython.final
@cython.cclass
class SentenceSet:
    text: Vector
    ends: Vector  # sentence s is text[ends[s - 1]:ends[s]]
    trie: Table

    def __init__(self) -> None:
        self.text = Vector(cython.sizeof(cython.int), 0)
        self.ends = Vector(cython.sizeof(cython.int))
        self.trie = Table(cython.sizeof(Branch))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        self.text.count, self.ends.count = 0, 1
        self.trie.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size(self) -> cython.int:
        return self.ends.count - 1

    @cython.cfunc
    def vectors(self, name: str) -> dict[str, Vector]:
        return {f"{name} text": self.text, f"{name} ends": self.ends, **self.trie.vectors(name)}

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def memory(self) -> cython.Py_ssize_t:
        return self.text.size() + self.ends.size() + self.trie.size()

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
    @cython.exceptval(check=False)
    def branch(self, branch: cython.int) -> cython.pointer[Branch]:
        return cython.cast(cython.pointer[Branch], self.trie.records.data) + branch

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def nearest(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """A sentence that shares as long a prefix with these tokens as any does, or 0."""
        branch: cython.int = 0
        for depth in range(length + 1):
            deeper = self.trie.find(branch, token_or_end(tokens, length, depth))
            if not deeper:
                break
            branch = deeper
        return max(self.branch(branch).sentence, -self.branch(branch).sentence)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def find(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """The sentence's number, or 0."""
        sentence = self.nearest(tokens, length)
        if not sentence or self.length(sentence) != length:
            return 0
        return 0 if memcmp(self.tokens(sentence), tokens, length * self.text.width) else sentence

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shared(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """How many of these tokens, from the first, two or more sentences start with."""
        branch: cython.int = 0
        for depth in range(length):
            branch = self.trie.find(branch, tokens[depth])
            if self.branch(branch).sentence >= 0:
                return depth
        return length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, tokens: cython.p_int, length: cython.int) -> cython.int:
        """Take in a sentence that `find` does not know, and return its number."""
        start: cython.int = self.text.count
        self.text.resize(start + length)
        memcpy(self.text.ints() + start, tokens, length * self.text.width)
        self.ends.append(start + length)
        branch: cython.int = 0
        depth: cython.int = 0
        while shared := self.trie.find(branch, token_or_end(tokens, length, depth)):
            branch, depth, rival = shared, depth + 1, self.branch(shared).sentence
            if rival > 0:
                self.branch(branch).sentence = -rival
                self.sprout(branch, rival, depth)
        self.sprout(branch, self.size(), depth)
        return self.size()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def sprout(self, branch: cython.int, sentence: cython.int, depth: cython.int) -> Done:
        token = token_or_end(self.tokens(sentence), self.length(sentence), depth)
        leaf = self.trie.add(branch, token)
        self.branch(leaf).sentence = sentence


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def token_or_end(tokens: cython.p_int, length: cython.int, index: cython.int) -> cython.int:
    return tokens[index] if index < length else -2


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def shared_ends(
    one: cython.p_int, length: cython.int, other: cython.p_int, size: cython.int
) -> Ends:
    """How many tokens two strings share at the start, and of the rest, how many at the end."""
    ends = Ends(0, 0)
    while ends.before < min(length, size) and one[ends.before] == other[ends.before]:
        ends.before += 1
    while ends.before + ends.after < min(length, size):
        if one[length - 1 - ends.after] != other[size - 1 - ends.after]:
            break
        ends.after += 1
    return ends
