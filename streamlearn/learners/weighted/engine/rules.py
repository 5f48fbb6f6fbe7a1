"""A grammar over word classes, with a count of the uses of each rule.

A symbol below START is a word class, and any other is a nonterminal. A rule is written as one run
of symbols, its head and then its body, and is known by a 64-bit hash of that run. A rule whose
count falls to 0 is no longer part of the grammar, but keeps its number and its text.

Invariant: `size`, `length` and each symbol's `Usage` agree with the counts.
"""

from collections.abc import Iterable
from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .runs import START, Hash, Link, Ranking, bit, chain, extend, hashed, rank, ranked, sort_ranking

Phrase: Any = cython.struct(at=cython.int, length=cython.int)  # a run of `Rules.text`
Rule: Any = cython.struct(
    high=cython.int,
    low=cython.int,
    head=cython.int,
    body=Phrase,  # the head stands just before it
    count=cython.int,
    sibling=cython.int,  # an earlier rule with the same head
    mask=cython.ulonglong,  # `bit` of each symbol of the body
)
Usage: Any = cython.struct(
    uses=cython.int,  # the counts of its rules, added up
    rules=cython.int,
    mentions=cython.int,  # how often it stands in a body
    last_rule=cython.int,
    last_mention=cython.int,
)


@cython.final
@cython.cclass
class Rules:
    table: Table
    text: Vector
    symbols: Vector  # symbol -> its Usage
    links: Vector  # chains of the rules whose bodies have a symbol
    size = cython.declare(cython.int, visibility="readonly")  # rules with a count
    length: cython.int  # of their bodies together

    def __init__(self, rules: Iterable[tuple[int, Iterable[int], int]] = ()) -> None:
        """Each rule is its head, body and count. They are numbered from 1."""
        self.table = Table(cython.sizeof(Rule))
        self.text = Vector(cython.sizeof(cython.int), 0)
        self.symbols = Vector(cython.sizeof(Usage), START + 1)
        self.links = Vector(cython.sizeof(Link))
        run: Vector = Vector(cython.sizeof(cython.int), 0)
        for head, body, count in rules:
            run.count = 0
            for symbol in (head, *body):
                run.append(symbol)
            self.add(run.ints(), run.count, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def end(self) -> cython.int:
        """One more than the last rule's number."""
        return self.table.records.count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rule(self, rule: cython.int) -> cython.pointer[Rule]:
        return cython.cast(cython.pointer[Rule], self.table.records.data) + rule

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def usage(self, symbol: cython.int) -> cython.pointer[Usage]:
        return cython.cast(cython.pointer[Usage], self.symbols.data) + symbol

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link(self, link: cython.int) -> cython.pointer[Link]:
        return cython.cast(cython.pointer[Link], self.links.data) + link

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read(self, phrase: Phrase) -> cython.p_int:
        return self.text.ints() + phrase.at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def name(self, nonterminal: cython.int) -> Phrase:
        """The phrase that is just this nonterminal."""
        return Phrase(self.rule(self.usage(nonterminal).last_rule).body.at - 1, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, key: Hash) -> cython.int:
        return self.table.find(key >> 32, key)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, run: cython.p_int, length: cython.int, count: cython.int) -> cython.int:
        """Count more uses of a rule, which may be new, and return its number."""
        key = hashed(0, run, length)
        rule = self.find(key)
        if not rule:
            rule = self.table.add(key >> 32, key)
            self.enter(rule, run, length)
        self.recount(rule, count)
        return rule

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def enter(self, rule: cython.int, run: cython.p_int, length: cython.int) -> Done:
        record = self.rule(rule)
        record.head, record.body = run[0], Phrase(self.text.count + 1, length - 1)
        extend(self.text, run, length)
        for index in range(length):
            if run[index] >= self.symbols.count:
                self.symbols.resize(run[index] + 1)
            usage = self.usage(run[index])
            if not index:
                record.sibling, usage.last_rule = usage.last_rule, rule
            elif self.link(usage.last_mention).item != rule:
                record.mask |= bit(run[index])
                usage.last_mention = chain(self.links, rule, usage.last_mention)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def recount(self, rule: cython.int, change: cython.int) -> Done:
        record = self.rule(rule)
        born: cython.int = (record.count + change > 0) - (record.count > 0)
        record.count += change
        self.usage(record.head).uses += change
        if born:
            self.usage(record.head).rules += born
            self.size += born
            self.length += born * record.body.length
            for index in range(record.body.length):
                self.usage(self.read(record.body)[index]).mentions += born

    def listed(self) -> dict[int, tuple[int, tuple[int, ...], int]]:
        """The head, body and count of each rule, by its number."""
        found = {}
        for rule in range(1, self.end()):
            record = self.rule(rule)
            if record.count:
                body = [self.read(record.body)[index] for index in range(record.body.length)]
                found[rule] = record.head, tuple(body), record.count
        return found

    def nonterminals(self) -> list[int]:
        return [head for head in range(START, self.symbols.count) if self.usage(head).uses]


@cython.cfunc
def compacted(old: Rules) -> Rules:
    """Only the rules that have a count, commonest first, and the nonterminals numbered anew."""
    new: Rules = Rules()
    order: Vector = Vector(cython.sizeof(Ranking), 0)
    names: Vector = Vector(cython.sizeof(cython.int), old.symbols.count)
    run: Vector = Vector(cython.sizeof(cython.int), 0)
    last: cython.int = START
    with cython.nogil:
        for rule in range(1, old.end()):
            if old.rule(rule).count:
                rank(order, rule, old.rule(rule).count)
        sort_ranking(order)
        for place in range(order.count):
            record = old.rule(ranked(order, place).item)
            run.count = 0
            for index in range(-1, record.body.length):
                symbol = old.read(record.body)[index]
                if symbol > START and not names.ints()[symbol]:
                    names.ints()[symbol] = last = last + 1
                run.append(names.ints()[symbol] if symbol > START else symbol)
            new.add(run.ints(), run.count, record.count)
    return new
