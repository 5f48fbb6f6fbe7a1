"""The moves that restructure the rules of a nonterminal: MERGE, INLINE, FACTOR and PEEL."""

import cython

from streamlearn.compiled.vector import Done, Vector

from .edits import Edit
from .moves import INLINE, LEFT, MERGE, PEEL, RIGHT, Holders, Move
from .rules import Phrase, Rules
from .runs import extend


@cython.final
@cython.cclass
class Restructurer:
    rules: Rules
    edit: Edit
    holders: Holders
    run: Vector  # the rule being written

    def __init__(self, edit: Edit) -> None:
        self.edit, self.holders = edit, Holders()
        self.run = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, move: Move) -> Done:
        head = self.rules.read(move.a)[0]
        if not self.rules.usage(head).uses:
            return 0
        if move.kind == MERGE:
            self.merge(head, move.b)
        elif move.kind == INLINE:
            self.inline(move.a)
        else:
            self.factor(head, move)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def begin(self, head: cython.int) -> Done:
        self.run.count = 0
        self.run.append(head)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def finish(self, rule: cython.int, count: cython.int) -> Done:
        """Move some uses of a rule to the one just written."""
        self.edit.recount(rule, -count)
        self.edit.add(self.run.ints(), self.run.count, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def merge(self, kept: cython.int, name: Phrase) -> Done:
        gone = self.rules.read(name)[0]
        self.edit.work += self.holders.seek(self.rules, name)
        for place in range(self.holders.found.count):
            if self.rules.rule(self.holders.found.ints()[place]).head != gone:
                self.rename(self.holders.found.ints()[place], gone, kept)
        rule = self.rules.usage(gone).last_rule
        while rule:
            if self.rules.rule(rule).count:
                self.rename(rule, gone, kept)
            rule = self.rules.rule(rule).sibling

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rename(self, rule: cython.int, gone: cython.int, kept: cython.int) -> Done:
        record = self.rules.rule(rule)
        self.run.count = 0
        for index in range(-1, record.body.length):
            symbol = self.rules.read(record.body)[index]
            self.run.append(kept if symbol == gone else symbol)
        self.finish(rule, record.count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def inline(self, name: Phrase) -> Done:
        gone = self.rules.read(name)[0]
        usage = self.rules.usage(gone)
        if usage.rules > 1 and usage.mentions > 1:
            return 0
        self.edit.work += self.holders.seek(self.rules, name)
        rule = usage.last_rule
        while rule:
            inner = self.rules.rule(rule)
            for place in range(self.holders.found.count if inner.count else 0):
                outer = self.rules.rule(self.holders.found.ints()[place])
                self.begin(outer.head)
                for index in range(outer.body.length):
                    if self.rules.read(outer.body)[index] == gone:
                        extend(self.run, self.rules.read(inner.body), inner.body.length)
                    else:
                        self.run.append(self.rules.read(outer.body)[index])
                count = inner.count if usage.rules > 1 else outer.count
                self.finish(self.holders.found.ints()[place], count)
            self.edit.recount(rule, -inner.count)
            rule = inner.sibling

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def factor(self, head: cython.int, move: Move) -> Done:
        inner: cython.int = head if move.kind == PEEL else self.rules.symbols.count
        # How many symbols go from each end, and which.
        left: cython.int = move.where != RIGHT
        right: cython.int = move.where != LEFT
        first, last = self.rules.read(move.b)[0], self.rules.read(move.b)[move.b.length - 1]
        total: cython.int = 0
        rule = self.rules.usage(head).last_rule
        while rule:
            record = self.rules.rule(rule)
            body, length = self.rules.read(record.body), record.body.length if record.count else 0
            while (
                length > left + right
                and (not left or body[0] == first)
                and (not right or body[length - 1] == last)
                and (move.kind == PEEL or length == record.body.length)
            ):
                body, length = body + left, length - left - right
                total += record.count
            if 0 < length < record.body.length:
                self.begin(inner)
                extend(self.run, body, length)
                self.finish(rule, record.count)
            rule = record.sibling
        if total:
            self.begin(head)
            extend(self.run, self.rules.read(move.b), left)
            self.run.append(inner)
            extend(self.run, self.rules.read(move.b) + move.b.length - 1, right)
            self.edit.add(self.run.ints(), self.run.count, total)
