"""The line in hand, as C arrays: its characters, its tokens, and which of those are words.

A word is known by its *key*, a 64-bit hash, so that reading a line makes no Python object. Two
words with one key would be taken for the same: among a million words, the odds are one in 10^7.
"""

from collections.abc import Iterable
from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4
from cython.cimports.libc.string import memset

from streamlearn.compiled.vector import Done, Vector

from .traits import Traits

# The kinds of token.
RANK = cython.declare(cython.int, -1)  # the line's level
WORD = cython.declare(cython.int, 0)
NAME = cython.declare(cython.int, 1)  # like `db.conf`: the reader makes it a word or a value
NUMBER = cython.declare(cython.int, 2)  # digits alone, with or without a sign
STAMP = cython.declare(cython.int, 3)  # a time
VALUE = cython.declare(cython.int, 4)  # any other value

MARGIN = cython.declare(cython.int, 8)  # NULs on each side, so that a look around needs no test
REMEMBERED = cython.declare(cython.int, 1 << 14)  # words with their traits, by the top of the key

TokenRecord: Any = cython.struct(
    kind=cython.int,
    start=cython.int,
    end=cython.int,
    depth=cython.int,  # of brackets
    traits=cython.int,
    in_slot=cython.bint,  # set by the matcher
    key=cython.ulonglong,  # of a word
)
Token: Any = cython.typedef(cython.pointer[TokenRecord])


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def hashed(key: cython.ulonglong, c: cython.Py_UCS4) -> cython.ulonglong:
    """The key of a text that is one character longer."""
    golden: cython.ulonglong = cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)
    return ((key << 23 | key >> 41) + cython.cast(cython.ulonglong, c) + 1) * golden


@cython.cfunc
def key_of(word: str) -> cython.ulonglong:
    key: cython.ulonglong = 0
    for c in word:
        key = hashed(key, c)
    return key


@cython.final
@cython.cclass
class Line:
    text: str
    size: cython.int
    count: cython.int  # of tokens
    word_count: cython.int
    body: cython.int  # the first token after the header
    level: cython.int  # the token that is its level, or -1
    placeholders: tuple[str, ...]  # what masks leave
    traits: Traits
    has_remarks: cython.bint  # whether a comma follows a closing bracket
    # The scanner's own: the depth of brackets, and a mark that divides fields.
    depth: cython.int
    divider: cython.Py_UCS4
    characters: cython.pointer[cython.Py_UCS4]
    padded: Vector
    tokens: Vector
    words: Vector  # of the indexes of tokens
    known: Vector  # of keys, with their traits in place of the lowest 16 bits

    def __init__(self, traits: Traits, placeholders: Iterable[str]) -> None:
        self.traits, self.placeholders = traits, ("<*>", *placeholders)
        self.padded = Vector(cython.sizeof(cython.Py_UCS4), 2 * MARGIN)
        self.tokens = Vector(cython.sizeof(TokenRecord))
        self.words = Vector(cython.sizeof(cython.int))
        self.known = Vector(cython.sizeof(cython.ulonglong), REMEMBERED)

    @cython.cfunc
    def begin(self, text: str) -> Done:
        self.text, self.size, self.count, self.level = text, len(text), 0, -1
        if self.padded.count < self.size + 2 * MARGIN:
            self.padded.resize(self.size + 2 * MARGIN)
        self.characters = cython.cast(cython.pointer[cython.Py_UCS4], self.padded.data) + MARGIN
        PyUnicode_AsUCS4(text, self.characters, self.size, 0)
        memset(self.characters + self.size, 0, MARGIN * cython.sizeof(cython.Py_UCS4))

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def at(self, place: cython.int) -> cython.Py_UCS4:
        return self.characters[place]

    @cython.cfunc
    @cython.exceptval(check=False)
    def mark(self, place: cython.int, step: cython.int) -> cython.Py_UCS4:
        """The nearest character from there that is not a space."""
        while self.at(place) == " ":
            place += step
        return self.at(place)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def token(self, index: cython.int) -> Token:
        return cython.cast(Token, self.tokens.data) + index

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def word(self, number: cython.int) -> Token:
        return self.token(self.words.ints()[number])

    @cython.cfunc
    @cython.inline
    def push(self, kind: cython.int, start: cython.int, end: cython.int) -> Token:
        if self.count == self.tokens.count:
            self.tokens.resize(2 * self.count)
            self.words.resize(2 * self.count)
        token = self.token(self.count)
        self.count += 1
        token.kind, token.start, token.end, token.depth = kind, start, end, self.depth
        token.traits = token.in_slot = token.key = 0
        return token

    @cython.cfunc
    def spelled(self, token: Token) -> str:
        return self.text[token.start : token.end]

    @cython.cfunc
    @cython.exceptval(check=False)
    def key(self, start: cython.int, end: cython.int) -> cython.ulonglong:
        key: cython.ulonglong = 0
        for place in range(start, end):
            key = hashed(key, self.at(place))
        return key

    @cython.cfunc
    def traits_of(self, key: cython.ulonglong, start: cython.int, end: cython.int) -> cython.int:
        known = cython.cast(cython.p_ulonglong, self.known.data) + (key >> 50)
        if (known[0] ^ key) >> 16:
            known[0] = key >> 16 << 16 | self.traits.of(self.text[start:end])
        return known[0] & 0xFFFF
