"""Tokens as integers, numbered as they first appear, and sentences as runs of them."""

from collections.abc import Iterable, Sequence

import cython

from streamlearn.errors import InputError
from streamlearn.grammar.table import MARKS, Phrase

from .vector import Done, Vector

START = cython.declare(cython.int, 0)
END = cython.declare(cython.int, 1)
UNKNOWN = cython.declare(cython.int, -1)


@cython.cfunc
def weight(word: str) -> cython.longlong:
    """The bytes that its characters may take, as a string and once packed for saving."""
    return len(word) * (2 if word.isascii() else 12)


@cython.final
@cython.cclass
class Vocabulary:
    k: cython.int
    l: cython.int
    words = cython.declare(list, visibility="readonly")
    numbers: dict[str, int]
    characters: cython.longlong
    text: Vector  # the sentences last encoded, padded with their marks, end to end
    ends: Vector

    def __init__(self, k: int, l: int) -> None:
        self.k, self.l = k, l
        self.words, self.numbers = [], {}
        self.text = Vector(cython.sizeof(cython.int), 0)
        self.ends = Vector(cython.sizeof(cython.int))
        for mark in MARKS:
            self.add(mark)

    @cython.cfunc
    def add(self, word: str) -> cython.int:
        self.numbers[word] = len(self.words)
        self.words.append(word)
        self.characters += weight(word)
        return len(self.words) - 1

    @cython.cfunc
    def truncate(self, size: cython.int) -> Done:
        while len(self.words) > max(size, END + 1):
            word = self.words.pop()
            self.characters -= weight(word)
            del self.numbers[word]

    @cython.cfunc
    def encode(self, sentences: Iterable[Sequence[str]], grow: cython.bint) -> Done:
        """Fill `text` and `ends`. A new token gets a number if `grow`, and is UNKNOWN if not."""
        self.text.count, self.ends.count = 0, 1
        for sentence in sentences:
            if grow and not sentence:
                raise InputError("a sentence needs at least one token")
            for _ in range(self.k):
                self.text.append(START)
            for word in sentence:
                token: cython.int = self.numbers.get(word, UNKNOWN)
                if token <= END:
                    if grow and token != UNKNOWN:
                        raise InputError(f"the token {word!r} is reserved for a boundary mark")
                    token = self.add(word) if grow else UNKNOWN
                self.text.append(token)
            for _ in range(self.l):
                self.text.append(END)
            self.ends.append(self.text.count)

    @cython.cfunc
    def decode(self, tokens: cython.p_int, length: cython.int) -> Phrase:
        return tuple([self.words[tokens[index]] for index in range(length)])
