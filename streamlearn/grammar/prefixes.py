# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""How far a string can be the beginning of a sentence: Earley's algorithm on binary rules.

A *place* lies before a token. A class is *expected* at a place if some sentence begins with the
tokens up to there and goes on with a phrase of that class. Sets of places are bit masks, so one
look at a rule serves all its origins at once:

    expected[A]   the places where A is expected
    begun[A]      the places from which A, expected there, derives the tokens up to this place

Every class of a RuleTable derives some phrase, so the first token that is not expected is exactly
where the string stops being the beginning of a sentence.
"""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import cython

from streamlearn.grammar.table import RuleTable

STEPS = 250_000_000
CELL = 16  # steps that a word of the masks counts for, which bounds the memory

Ints: Any = cython.typedef(cython.int[::1])  # type: ignore[misc]
Masks: Any = cython.typedef(cython.ulonglong[::1])  # type: ignore[misc]


class Beginning(NamedTuple):
    length: int  # of the longest start of the string that some sentence has too
    following: list[str]  # the tokens that may come after that


def beginning(table: RuleTable, tokens: Sequence[str], steps: int = STEPS) -> Beginning | None:
    """None if it takes more steps to tell."""
    if table.start is None:
        return Beginning(0, [])
    steps -= CELL * table.size * (len(tokens) // 64)
    if steps < 0:
        return None
    classes = dict(zip(table.tokens, table.lexicon, strict=True))
    parser, length = _Parser(table, len(tokens), steps), 0
    for token in tokens:
        if token not in classes or not parser.expects(classes[token], length):
            break
        length += 1
        if not parser.scan(classes[token], length):
            return None
    following = [token for token, symbol in classes.items() if parser.expects(symbol, length)]
    return Beginning(length, following)


@cython.final
@cython.cclass
class _Parser:
    steps: cython.longlong
    width: cython.Py_ssize_t  # of a mask, in words
    by_left: Ints  # the pairs (head, right) of the rules of left child B, from at_left[B] on
    at_left: Ints
    by_head: Ints  # likewise (left, right)
    at_head: Ints
    expected: Masks
    begun: Masks
    stack: Ints
    ended: list[tuple[Any, Any]]  # for each place, the classes that ended there and their `begun`

    def __init__(self, table: RuleTable, length: int, steps: int) -> None:
        self.steps, self.width = steps, length // 64 + 1
        self.at_left, self.by_left = _grouped(table.size, table.lefts, table.heads, table.rights)
        self.at_head, self.by_head = _grouped(table.size, table.heads, table.lefts, table.rights)
        self.expected = array("Q", [0]) * (table.size * self.width)
        self.begun = array("Q", [0]) * (table.size * self.width)
        self.stack = array("i", [0]) * (table.size + 1)
        self.ended = [(None, None)]
        self.expect(table.start or 0, 0)

    @cython.ccall
    def expects(self, symbol: cython.int, place: cython.int) -> cython.bint:
        word: cython.ulonglong = self.expected[symbol * self.width + (place >> 6)]
        return word >> (place & 63) & 1

    @cython.cfunc
    def expect(self, symbol: cython.int, place: cython.int) -> cython.int:
        """Expect a class, and with it all that its phrases can begin with."""
        bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << (place & 63)
        count: cython.int = 1
        rule: cython.int
        self.stack[0] = symbol
        self.expected[symbol * self.width + (place >> 6)] |= bit
        while count:
            count -= 1
            symbol = self.stack[count]
            self.steps -= self.at_head[symbol + 1] - self.at_head[symbol]
            for rule in range(self.at_head[symbol], self.at_head[symbol + 1]):
                left: cython.int = self.by_head[2 * rule]
                if not self.expects(left, place):
                    self.expected[left * self.width + (place >> 6)] |= bit
                    self.stack[count] = left
                    count += 1
        return 0

    def scan(self, symbol: cython.int, place: cython.int) -> bool:
        """Take the token before a place. False if the steps have run out."""
        one: cython.ulonglong = 1
        index: cython.int
        word: cython.Py_ssize_t
        cut: cython.int = place - 1
        self.begun[symbol * self.width + (cut >> 6)] = one << (cut & 63)
        self.stack[0] = symbol
        count: cython.int = 1
        # A head begins before its right child does, so going leftwards meets each in time.
        for cut in range(place - 1, 0, -1):
            self.steps -= count
            for index in range(count):
                if self.begun[self.stack[index] * self.width + (cut >> 6)] >> (cut & 63) & 1:
                    count = self.complete(cut, count)
                    break
            if self.steps < 0:
                return False
        self.ended.append((array("i", [0]) * count, array("Q", [0]) * (count * self.width)))
        symbols: Ints = self.ended[place][0]
        masks: Masks = self.ended[place][1]
        self.steps -= CELL * count * self.width
        for index in range(count):
            symbols[index] = symbol = self.stack[index]
            for word in range(self.width):
                masks[index * self.width + word] = self.begun[symbol * self.width + word]
                self.begun[symbol * self.width + word] = 0
        self.predict(symbols, masks, place)
        return self.steps >= 0

    @cython.cfunc
    def complete(self, cut: cython.int, count: cython.int) -> cython.int:
        """Apply the rules whose children meet at `cut`, and put each new head on the stack."""
        lefts: Ints = self.ended[cut][0]
        masks: Masks = self.ended[cut][1]
        index: cython.int
        rule: cython.int
        word: cython.Py_ssize_t
        for index in range(len(lefts)):
            left: cython.int = lefts[index]
            self.steps -= (self.at_left[left + 1] - self.at_left[left]) * self.width
            for rule in range(self.at_left[left], self.at_left[left + 1]):
                right: cython.int = self.by_left[2 * rule + 1]
                if self.begun[right * self.width + (cut >> 6)] >> (cut & 63) & 1:
                    head: cython.int = self.by_left[2 * rule]
                    had: cython.ulonglong = 0
                    new: cython.ulonglong = 0
                    for word in range(self.width):
                        at: cython.Py_ssize_t = head * self.width + word
                        had |= self.begun[at]
                        self.begun[at] |= masks[index * self.width + word] & self.expected[at]
                        new |= self.begun[at]
                    if new and not had:
                        self.stack[count] = head
                        count += 1
        return count

    @cython.cfunc
    def predict(self, lefts: Ints, masks: Masks, place: cython.int) -> cython.int:
        """Expect the right child of each expected rule whose left child has just ended."""
        index: cython.int
        rule: cython.int
        word: cython.Py_ssize_t
        for index in range(len(lefts)):
            left: cython.int = lefts[index]
            self.steps -= (self.at_left[left + 1] - self.at_left[left]) * self.width
            for rule in range(self.at_left[left], self.at_left[left + 1]):
                head: cython.int = self.by_left[2 * rule]
                right: cython.int = self.by_left[2 * rule + 1]
                origins: cython.ulonglong = 0
                for word in range(self.width):
                    at: cython.Py_ssize_t = head * self.width + word
                    origins |= masks[index * self.width + word] & self.expected[at]
                if origins and not self.expects(right, place):
                    self.expect(right, place)
        return 0


@cython.cfunc
def _grouped(size: cython.int, keys: Ints, firsts: Ints, seconds: Ints) -> tuple[Any, Any]:
    """A counting sort: where the pairs of each key begin, and the pairs."""
    starts: Ints = array("i", [0]) * (size + 2)
    pairs: Ints = array("i", [0]) * (2 * len(keys))
    index: cython.int
    for index in range(len(keys)):
        starts[keys[index] + 2] += 1
    for index in range(size + 1):
        starts[index + 1] += starts[index]
    for index in range(len(keys)):
        at: cython.int = starts[keys[index] + 1]
        starts[keys[index] + 1] += 1
        pairs[2 * at], pairs[2 * at + 1] = firsts[index], seconds[index]
    return starts, pairs
