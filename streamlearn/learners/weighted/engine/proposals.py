"""Which moves are worth pricing.

As in Clark and Eyraud, two phrases are candidates for one nonterminal if they share a context. Here
the context is the rest of a rule, and sharing one proves nothing: it only earns the pair a trial.
The pairs that share the most contexts get one, as do the phrases that most rules repeat.
"""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .moves import (
    ATTESTED,
    BOTH,
    CHUNK,
    EVERYWHERE,
    FACTOR,
    INLINE,
    JOIN,
    LEFT,
    MERGE,
    NEST,
    PAIR,
    PEEL,
    RARE,
    RIGHT,
    Move,
)
from .rules import Phrase, Rules
from .runs import START, Hash, Ranking, hashed, mixed, position, rank, ranked

LONGEST_PHRASE = cython.declare(cython.int, 7)
LONGEST_CHUNK = cython.declare(cython.int, 4)
# The first few phrases of a context, which are in its commonest rules, are paired with the next.
LEADERS = cython.declare(cython.int, 6)
FOLLOWERS = cython.declare(cython.int, 30)
FEW_NONTERMINALS = cython.declare(cython.int, 25)  # so few that every merge is tried
FEW_RULES = cython.declare(cython.int, 300)  # so few that even rare ones are tried elsewhere
SHARED = cython.declare(cython.int, 1 << 10)  # the support that one shared context gives

Span: Any = cython.struct(phrase=Phrase, key=cython.int, earlier=cython.int)
Context: Any = cython.struct(high=cython.int, low=cython.int, leader=cython.int, size=cython.int)
Candidate: Any = cython.struct(
    high=cython.int, low=cython.int, support=cython.int, a=Phrase, b=Phrase
)


@cython.final
@cython.cclass
class Proposer:
    rules: Rules
    moves: Vector
    spans: Vector
    suffixes: Vector  # of the body in hand: place -> a hash of all from there on
    contexts: Table
    pairs: Table
    repeats: Table  # of short phrases
    asked: Table  # merges, and ends of bodies, that have been met
    best: Vector
    work: cython.longlong

    def __init__(self) -> None:
        self.moves = Vector(cython.sizeof(Move), 0)
        self.spans = Vector(cython.sizeof(Span))
        self.suffixes = Vector(cython.sizeof(Hash), 0)
        self.contexts = Table(cython.sizeof(Context))
        self.pairs = Table(cython.sizeof(Candidate))
        self.repeats = Table(cython.sizeof(Candidate))
        self.asked = Table(cython.sizeof(Candidate))
        self.best = Vector(cython.sizeof(Ranking), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move(self, move: cython.int) -> cython.pointer[Move]:
        return cython.cast(cython.pointer[Move], self.moves.data) + move

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def offer(self, kind: cython.int, where: cython.int, a: Phrase, b: Phrase) -> Done:
        move = self.moves.push()
        self.move(move)[0] = Move(kind, where, a, b)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def propose(self, breadth: cython.int, chunks: cython.bint) -> Done:
        """Fill `moves`, for a grammar that is compact."""
        self.moves.count, self.spans.count = 0, 1
        self.contexts.clear()
        self.pairs.clear()
        self.repeats.clear()
        self.asked.clear()
        for rule in range(1, self.rules.end()):
            self.survey(self.rules.rule(rule).body)
        self.choose(self.pairs, breadth, 0)
        for place in range(self.best.count):
            self.offer_pair(candidate(self.pairs, ranked(self.best, place).item)[0])
        for head in range(START + 1, self.rules.symbols.count):
            self.offer(INLINE, EVERYWHERE, self.rules.name(head), self.rules.name(head))
            if self.rules.symbols.count - START <= FEW_NONTERMINALS:
                for other in range(START, head):
                    self.offer_merge(other, head)
        for rule in range(1, self.rules.end()):
            self.offer_reuse(rule)
        if chunks:
            self.offer_chunks(breadth)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def survey(self, body: Phrase) -> Done:
        symbols = self.rules.read(body)
        self.suffixes.resize(body.length + 1)
        suffixes = cython.cast(cython.pointer[Hash], self.suffixes.data)
        suffixes[body.length] = 1
        for index in range(body.length - 1, -1, -1):
            suffixes[index] = mixed(suffixes[index + 1], symbols[index])
        prefix: Hash = 0
        for start in range(body.length):
            prefix = mixed(prefix, symbols[start - 1])
            key: Hash = 0
            for length in range(1, min(LONGEST_PHRASE, body.length - start) + 1):
                key = mixed(key, symbols[start + length - 1])
                span: Span = Span(Phrase(body.at + start, length), key, 0)
                self.meet(span, 3 * prefix + suffixes[start + length])
                if length <= LONGEST_CHUNK:
                    support(self.repeats, key >> 32, key, 1, span.phrase, span.phrase)
                self.work += 2

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def meet(self, span: Span, key: Hash) -> Done:
        number = self.contexts.find(key >> 32, key)
        if not number:
            number = self.contexts.add(key >> 32, key)
        context = cython.cast(cython.pointer[Context], self.contexts.records.data) + number
        leader = context.leader if context.size < FOLLOWERS else 0
        while leader:
            other: Span = cython.cast(cython.pointer[Span], self.spans.data)[leader]
            if other.phrase.length < span.phrase.length or (
                other.phrase.length == span.phrase.length and other.key < span.key
            ):
                self.pair(other, span)
            else:
                self.pair(span, other)
            leader = other.earlier
        context.size += 1
        if context.size <= LEADERS:
            span.earlier, context.leader = context.leader, self.spans.push()
            cython.cast(cython.pointer[Span], self.spans.data)[context.leader] = span

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def pair(self, one: Span, other: Span) -> Done:
        a, b = self.rules.read(one.phrase), self.rules.read(other.phrase)
        size, length = one.phrase.length, other.phrase.length
        self.work += 1
        # With a shared end it is only a smaller pair again, unless it hints at recursion.
        if (a[0] != b[0] and a[size - 1] != b[length - 1]) or (
            size <= 3 and position(a, size, b, length, 0) >= 0
        ):
            weight = SHARED + SHARED // (size + length)
            support(self.pairs, one.key, other.key, weight, one.phrase, other.phrase)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def choose(self, table: Table, most: cython.int, shortest: cython.int) -> Done:
        """Put the best supported candidates in `best`, in order."""
        self.best.count = 0
        for number in range(1, table.records.count):
            entry = candidate(table, number)
            if entry.support < 2 or entry.a.length < shortest:
                continue
            if self.best.count < most:
                rank(self.best, number, entry.support)
            elif entry.support <= ranked(self.best, most - 1).score:
                continue
            place: cython.int = self.best.count - 1
            while place and ranked(self.best, place - 1).score < entry.support:
                ranked(self.best, place)[0] = ranked(self.best, place - 1)[0]
                place -= 1
            ranked(self.best, place)[0] = Ranking(entry.support, number)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def offer_pair(self, pair: Candidate) -> Done:
        a, b = self.rules.read(pair.a), self.rules.read(pair.b)
        named_a: cython.bint = pair.a.length == 1 and a[0] >= START
        named_b: cython.bint = pair.b.length == 1 and b[0] >= START
        for where in range(EVERYWHERE, RIGHT + 1):
            self.offer(PAIR, where, pair.a, pair.b)
            if named_a:
                self.offer(JOIN, where, pair.a, pair.b)
        if (at := position(a, pair.a.length, b, pair.b.length, 0)) >= 0:
            self.offer(NEST, LEFT, pair.a, pair.b)
            if position(a, pair.a.length, b, pair.b.length, at + 1) >= 0:
                self.offer(NEST, RIGHT, pair.a, pair.b)
        if named_b:
            for where in range(EVERYWHERE, RIGHT + 1):
                self.offer(JOIN, where, pair.b, pair.a)
        if named_a and named_b:
            self.offer_merge(a[0], b[0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def offer_merge(self, one: cython.int, other: cython.int) -> Done:
        kept, gone = min(one, other), max(one, other)
        if kept != gone and not self.asked.find(-kept, gone):
            self.asked.add(-kept, gone)
            self.offer(MERGE, EVERYWHERE, self.rules.name(kept), self.rules.name(gone))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def offer_reuse(self, rule: cython.int) -> Done:
        """Use a rule wherever else its body stands, and merge heads that have the same body."""
        record = self.rules.rule(rule)
        body, head = record.body, Phrase(record.body.at - 1, 1)
        symbols = self.rules.read(body)
        few: cython.bint = self.rules.size <= FEW_RULES
        if body.length == 1 and symbols[0] >= START:
            self.offer_merge(record.head, symbols[0])
        if not few and record.count < 3:
            return 0
        key = hashed(0, symbols, body.length)
        if twin := self.asked.find(0, key):
            self.offer_merge(record.head, self.rules.read(candidate(self.asked, twin).a)[0])
        support(self.asked, 0, key, 1, head, body)
        repeats = candidate(self.repeats, self.repeats.find(key >> 32, key)).support
        if body.length > LONGEST_CHUNK or repeats > 1:
            self.offer(JOIN, ATTESTED, head, body)
            if few or body.length > 1:
                self.offer(JOIN, EVERYWHERE, head, body)
                self.offer(JOIN, RARE, head, body)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def offer_chunks(self, breadth: cython.int) -> Done:
        self.choose(self.repeats, breadth, 2)
        for place in range(self.best.count):
            phrase = candidate(self.repeats, ranked(self.best, place).item).a
            self.offer(CHUNK, EVERYWHERE, phrase, phrase)
        for rule in range(1, self.rules.end()):
            body = self.rules.rule(rule).body
            first, last = self.rules.read(body)[0], self.rules.read(body)[body.length - 1]
            if body.length > 1:
                self.offer_ends(body, LEFT, mixed(mixed(0, LEFT), first))
                self.offer_ends(body, RIGHT, mixed(mixed(0, RIGHT), last))
            if body.length > 2:
                self.offer_ends(body, BOTH, mixed(mixed(mixed(0, BOTH), first), last))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def offer_ends(self, body: Phrase, where: cython.int, key: Hash) -> Done:
        """Once a second rule of the head has these ends."""
        head = Phrase(body.at - 1, 1)
        if support(self.asked, self.rules.read(head)[0], key, 1, head, body) == 2:
            self.offer(FACTOR, where, head, body)
            self.offer(PEEL, where, head, body)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def candidate(table: Table, number: cython.int) -> cython.pointer[Candidate]:
    return cython.cast(cython.pointer[Candidate], table.records.data) + number


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def support(
    table: Table, high: cython.int, low: cython.int, weight: cython.int, a: Phrase, b: Phrase
) -> cython.int:
    """Add to a candidate's support, and return all that it now has."""
    number = table.find(high, low)
    if not number:
        number = table.add(high, low)
        candidate(table, number)[0] = Candidate(high, low, 0, a, b)
    candidate(table, number).support += weight
    return candidate(table, number).support
