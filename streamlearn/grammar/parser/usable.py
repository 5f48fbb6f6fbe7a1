"""The rules that can make some phrase out of the tokens of one input.

No other rule is in any parse of it. In a learned grammar of thousands of rules few are left.
"""

from collections.abc import Sequence
from typing import Any

import cython

from streamlearn.compiled.vector import Done, Vector

Use: Any = cython.struct(rule=cython.int, next=cython.int)
Entry: Any = cython.struct(first_use=cython.int, found=cython.int)  # of a symbol
Needs: Any = cython.struct(head=cython.int, all=cython.int, left=cython.int, stamp=cython.int)


@cython.final
@cython.cclass
class UsableRules:
    """Symbols are numbered together: first the terminals, and then the nonterminals."""

    terminals: cython.int
    has_empty: cython.bint  # whether some body is
    symbols: Vector
    uses: Vector
    needs: Vector  # by rule: how many of its symbols have to be found
    free: Vector  # the rules that need none
    stack: Vector
    stamp: cython.int  # of the present input

    def __init__(self, rules: Sequence[tuple[int, Sequence[int]]], literal: Sequence[bool]) -> None:
        """Rules are as `Earley` has them. A terminal that is no literal may match any token."""
        self.terminals = len(literal)
        self.symbols = Vector(cython.sizeof(Entry), self.terminals + rules[len(rules) - 1][0] + 1)
        self.uses = Vector(cython.sizeof(Use))
        self.needs = Vector(cython.sizeof(Needs), len(rules))
        self.free, self.stack = Vector(4, 0), Vector(4, 0)
        code: cython.int
        for rule, (head, body) in enumerate(rules):
            needs = self.of(rule)
            self.has_empty |= not body
            needs.head = self.terminals + head
            for code in body:
                if code >= 0 or literal[-2 - code]:
                    entry = self.entry(self.terminals + code if code >= 0 else -2 - code)
                    use = self.uses.push()
                    self.use(use)[0], entry.first_use = Use(rule, entry.first_use), use
                    needs.all += 1
            if not needs.all:
                self.free.append(rule)

    @cython.cfunc
    def find(self, keys: Vector) -> Done:
        """For an input that has these terminals; any other number stands for none."""
        self.stamp += 1
        for at in range(keys.count):
            if 0 <= keys.ints()[at] < self.terminals:
                self.reach(keys.ints()[at])
        for at in range(self.free.count):
            self.reach(self.of(self.free.ints()[at]).head)
        while self.stack.count:
            self.stack.count -= 1
            use: cython.int = self.entry(self.stack.ints()[self.stack.count]).first_use
            while use:
                needs = self.of(self.use(use).rule)
                if needs.stamp != self.stamp:
                    needs.stamp, needs.left = self.stamp, needs.all
                needs.left -= 1
                if not needs.left:
                    self.reach(needs.head)
                use = self.use(use).next

    @cython.cfunc
    @cython.exceptval(check=False)
    def has(self, rule: cython.int) -> cython.bint:
        needs = self.of(rule)
        return not (needs.left if needs.stamp == self.stamp else needs.all)

    @cython.cfunc
    def reach(self, symbol: cython.int) -> Done:
        if self.entry(symbol).found != self.stamp:
            self.entry(symbol).found = self.stamp
            self.stack.append(symbol)

    @cython.cfunc
    @cython.exceptval(check=False)
    def of(self, rule: cython.int) -> cython.pointer[Needs]:
        return cython.cast(cython.pointer[Needs], self.needs.data) + rule

    @cython.cfunc
    @cython.exceptval(check=False)
    def entry(self, symbol: cython.int) -> cython.pointer[Entry]:
        return cython.cast(cython.pointer[Entry], self.symbols.data) + symbol

    @cython.cfunc
    @cython.exceptval(check=False)
    def use(self, use: cython.int) -> cython.pointer[Use]:
        return cython.cast(cython.pointer[Use], self.uses.data) + use
