"""The moves that put a nonterminal in the place of phrases: PAIR, JOIN, NEST and CHUNK.

Most of the search's time is spent here.
"""

import cython

from streamlearn.compiled.vector import Done, Vector

from .edits import Edit
from .moves import ATTESTED, EVERYWHERE, JOIN, LEFT, NEST, PAIR, RARE, RIGHT, Holders, Move
from .rules import Phrase, Rules
from .runs import extend, hashed, position, same


@cython.final
@cython.cclass
class Replacer:
    rules: Rules
    edit: Edit
    with_a: Holders
    with_b: Holders
    run: Vector  # the rule being written
    # Of the move in hand:
    move: Move
    neighbours: Vector  # for LEFT and RIGHT
    target: cython.int  # the nonterminal that takes the place of the phrases
    second: Vector  # its rule for b
    recursive: cython.bint  # whether that rule mentions it
    uses_a: cython.int
    uses_b: cython.int

    def __init__(self, edit: Edit) -> None:
        self.edit = edit
        self.with_a, self.with_b = Holders(), Holders()
        self.run = Vector(cython.sizeof(cython.int), 0)
        self.neighbours = Vector(cython.sizeof(cython.int), 0)
        self.second = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, move: Move) -> Done:
        self.move, self.target = move, self.rules.symbols.count
        if move.kind == JOIN:
            self.target = self.rules.read(move.a)[0]
            if not self.rules.usage(self.target).uses:
                return 0
        self.edit.work += self.with_b.seek(self.rules, move.b)
        if not self.with_b.found.count:
            return 0
        if move.kind != NEST and move.where in (LEFT, RIGHT) and not self.find_neighbours():
            return 0
        self.write_second()
        self.uses_a = self.uses_b = 0
        self.rewrite_all()
        if self.uses_b:
            self.edit.add(self.second.ints(), self.second.count, self.uses_b)
        if self.uses_a:
            self.run.count = 0
            self.run.append(self.target)
            extend(self.run, self.rules.read(move.a), move.a.length)
            self.edit.add(self.run.ints(), self.run.count, self.uses_a)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_second(self) -> Done:
        move: Move = self.move
        a, b = self.rules.read(move.a), self.rules.read(move.b)
        self.second.count = 0
        self.second.append(self.target)
        if move.kind == NEST:
            at = later = position(a, move.a.length, b, move.b.length, 0)
            while move.where == RIGHT and later >= 0:
                at, later = later, position(a, move.a.length, b, move.b.length, later + 1)
            extend(self.second, b, at)
            self.second.append(self.target)
            extend(self.second, b + at + move.a.length, move.b.length - at - move.a.length)
        else:
            extend(self.second, b, move.b.length)
        run = self.second.ints()
        self.recursive = position(run, 1, run, self.second.count, 1) > 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rewrite_all(self) -> Done:
        """Go once through each rule that has either phrase."""
        left: cython.int = 0
        if self.move.kind in (PAIR, NEST):
            self.edit.work += self.with_a.seek(self.rules, self.move.a)
            left = self.with_a.found.count
        right: cython.int = self.with_b.found.count
        ones, others = self.with_a.found.ints(), self.with_b.found.ints()
        self.edit.work += (left + right) // 2
        while left or right:
            if right == 0 or (left > 0 and ones[left - 1] < others[right - 1]):
                left -= 1
                self.rewrite(ones[left])
            else:
                right -= 1
                if left and ones[left - 1] == others[right]:
                    left -= 1
                self.rewrite(others[right])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rewrite(self, rule: cython.int) -> Done:
        kind, where, a, b = self.move.kind, self.move.where, self.move.a, self.move.b
        whole, count = self.rules.rule(rule).body, self.rules.rule(rule).count
        if where == RARE and count > 2:
            return 0
        # No symbol is 0, so that stands for a phrase which the move does not look for.
        first_a: cython.int = self.rules.read(a)[0] if kind in (PAIR, NEST) else 0
        first_b: cython.int = self.rules.read(b)[0] if kind != NEST else 0
        everywhere: cython.bint = kind == NEST or where == EVERYWHERE
        before: cython.int = self.uses_a + self.uses_b
        self.run.reserve(whole.length + 1)
        body, run = self.rules.read(whole), self.run.ints()
        run[0] = body[-1]
        index: cython.int = 0
        length: cython.int = 1
        while index < whole.length:
            symbol = body[index]
            if symbol == first_b and self.fits(whole, index, b, a):
                symbol, index = self.target, index + b.length
                self.uses_b += count
            elif (
                symbol == first_a
                and self.fits(whole, index, a, b)
                and not (kind == NEST and self.is_closing(length, a))
            ):
                symbol, index = self.target, index + a.length
                self.uses_a += count
            else:
                index += 1
            run[length] = symbol
            length += 1
            if self.recursive and (everywhere or (symbol == self.target and where != ATTESTED)):
                while self.ends_in(length, self.second.count - 1):
                    length -= self.second.count - 2
                    run[length - 1] = self.target
                    self.uses_b += count
        if self.uses_a + self.uses_b != before:
            self.edit.recount(rule, -count)
            self.edit.add(run, length, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def ends_in(self, length: cython.int, size: cython.int) -> cython.bint:
        """Whether so much of `run` ends in the first `size` symbols of the second rule's body."""
        return length > size and same(self.run.ints() + length - size, self.second.ints() + 1, size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_closing(self, length: cython.int, a: Phrase) -> cython.bint:
        """Whether an a that comes next is the last of X -> X c a, and so must stay."""
        size: cython.int = self.second.count - 1 - a.length
        return (
            size > 0
            and same(self.second.ints() + 1 + size, self.rules.read(a), a.length)
            and self.ends_in(length, size)
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fits(self, body: Phrase, index: cython.int, phrase: Phrase, other: Phrase) -> cython.bint:
        """Whether the phrase stands at this place of the body, and the move replaces it there."""
        if index + phrase.length > body.length:
            return False
        if not same(self.rules.read(body) + index, self.rules.read(phrase), phrase.length):
            return False
        if self.move.kind == NEST or self.move.where in (EVERYWHERE, RARE):
            return True
        if self.move.where == ATTESTED:
            return self.attested(body, index, phrase.length, other)
        return self.is_neighbour(self.beside(body, index, phrase.length))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def attested(
        self, body: Phrase, index: cython.int, length: cython.int, other: Phrase
    ) -> cython.bint:
        symbols = self.rules.read(body)
        key = hashed(hashed(0, symbols - 1, index + 1), self.rules.read(other), other.length)
        key = hashed(key, symbols + index + length, body.length - index - length)
        self.edit.work += 1
        return self.rules.rule(self.rules.find(key)).count > 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def beside(self, body: Phrase, index: cython.int, length: cython.int) -> cython.int:
        """The symbol on the move's side of a place. At an end of the body, the head negated."""
        at: cython.int = index - 1 if self.move.where == LEFT else index + length
        symbols = self.rules.read(body)
        return symbols[at] if 0 <= at < body.length else -symbols[-1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_neighbour(self, symbol: cython.int) -> cython.bint:
        known = self.neighbours.ints()
        return position(cython.address(symbol), 1, known, self.neighbours.count, 0) >= 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def find_neighbours(self) -> cython.int:
        self.neighbours.count = 0
        b, size = self.rules.read(self.move.b), self.move.b.length
        for place in range(self.with_b.found.count):
            body = self.rules.rule(self.with_b.found.ints()[place]).body
            at: cython.int = -1
            while (at := position(b, size, self.rules.read(body), body.length, at + 1)) >= 0:
                symbol = self.beside(body, at, size)
                if not self.is_neighbour(symbol) and self.attested(body, at, size, self.move.a):
                    self.neighbours.append(symbol)
        return self.neighbours.count
