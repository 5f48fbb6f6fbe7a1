"""What folding the pending sentences will cost, estimated before each is admitted.

A substring can share a context only if what stands before it is a prefix of another sentence too.
So each shared prefix of a sentence adds at most one node to the graph for each token after it.
In a long run of accepted sentences most of those substrings are the same, so beyond the first few
they are counted with a HyperLogLog sketch, which counts each once.

What a node takes depends on the language. The constants are on the high side of those measured.
"""

from typing import Any

import cython
from cython.cimports.libc.math import ldexp

from streamlearn.compiled.sentence_set import SentenceSet, shared_ends
from streamlearn.compiled.table import scramble
from streamlearn.compiled.vector import Done, Vector

NODE = cython.declare(cython.int, 152)  # bytes, with its class and first rule
RULE = cython.declare(cython.int, 56)
CONTEXT = cython.declare(cython.int, 32)  # for each shared prefix
FEW_BYTES = cython.declare(cython.int, 4 << 20)  # up to here, nodes are simply added up
REGISTERS = cython.declare(cython.int, 1024)

Account: Any = cython.struct(
    plain=cython.longlong,  # bytes that are simply added up
    nodes=cython.longlong,  # those that went into the sketch, with repeats,
    weight=cython.longlong,  # and their bytes
    filled=cython.double,  # the sum of 1 - 2^-rank over the registers
    ranks=cython.char[1024],  # type: ignore[misc, valid-type]
)
# The substrings of a sentence that start at the places from `first` to `last`.
Starts: Any = cython.struct(
    tokens=cython.p_int, length=cython.longlong, first=cython.longlong, last=cython.longlong
)


@cython.final
@cython.cclass
class FoldCost:
    sample: SentenceSet
    saved: Vector  # one Account
    # The last quote: for the sentence, and for the one that it shares the longest prefix with.
    own: Starts
    rival: Starts
    weight: cython.longlong

    def __init__(self, sample: SentenceSet) -> None:
        self.sample = sample
        self.saved = Vector(cython.sizeof(Account))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def account(self) -> cython.pointer[Account]:
        return cython.cast(cython.pointer[Account], self.saved.data)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def clear(self) -> Done:
        self.saved.renew(1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def total(self) -> cython.longlong:
        """In bytes."""
        account = self.account()
        weight = account.weight
        if weight:
            distinct = 0.72 * REGISTERS * REGISTERS / (REGISTERS - account.filled)
            weight = cython.cast(cython.longlong, weight * min(distinct / account.nodes, 1))
        return account.plain + weight

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def quote(self, tokens: cython.p_int, length: cython.int) -> cython.longlong:
        rival = self.sample.nearest(tokens, length)
        size = self.sample.length(rival) if rival else 0
        other = self.sample.tokens(rival) if rival else tokens
        before = shared_ends(tokens, length, other, size).before
        # The rival is taken up again from where it was alone.
        alone = min(self.sample.shared(tokens, length) + 1, before + 1)
        self.own, self.rival = Starts(tokens, length, 0, before), Starts(other, size, alone, before)
        self.weight = (count(self.own) + count(self.rival)) * (NODE + RULE * min(before, 32) // 5)
        return self.weight + (before + 1) * CONTEXT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def charge(self) -> Done:
        """For the last quote."""
        account = self.account()
        account.plain += (self.own.last + 1) * CONTEXT
        if account.plain + self.weight < FEW_BYTES:
            account.plain += self.weight
        else:
            account.nodes += count(self.own) + count(self.rival)
            account.weight += self.weight
            self.sketch(self.own)
            self.sketch(self.rival)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def sketch(self, starts: Starts) -> Done:
        account = self.account()
        for start in range(starts.first, starts.last + 1):
            hashed: cython.uint = 1
            for end in range(start, starts.length):
                hashed = scramble(hashed, starts.tokens[end])
                register, rest = hashed % REGISTERS, hashed // REGISTERS
                while (
                    not rest & ((1 << account.ranks[register]) - 1) and account.ranks[register] < 22
                ):
                    account.ranks[register] += 1
                    account.filled += ldexp(1, -account.ranks[register])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def count(starts: Starts) -> cython.longlong:
    return (starts.last + 1 - starts.first) * (2 * starts.length - starts.first - starts.last) // 2
