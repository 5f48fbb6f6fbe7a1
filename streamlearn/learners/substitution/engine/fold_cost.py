"""What folding the pending sentences will cost, estimated before each is admitted.

A substring can share a context only if what stands before it is a prefix of another sentence too.
So each shared prefix of a sentence adds at most one node to the graph for each token after it.
In a long run of accepted sentences most of those substrings are the same, so beyond the first few
they are counted with a HyperLogLog sketch, which counts each once.

A node has about as many rules as the shared prefix is long, except when two long sentences differ
only in the middle: each pair of nested substrings round that place then has a rule. Sentences that
are alike enough to be accepted share those, so only the worst is charged.
"""

from typing import Any

import cython
from cython.cimports.libc.math import ldexp

from streamlearn.compiled.sentence_set import SentenceSet, shared_ends
from streamlearn.compiled.table import scramble
from streamlearn.compiled.vector import Done, Vector

NODE = cython.declare(cython.int, 176)  # bytes, with its class and first rule
RULE = cython.declare(cython.int, 56)
CONTEXT = cython.declare(cython.int, 32)
FEW_BYTES = cython.declare(cython.int, 4 << 20)  # up to here, nodes are simply added up
REGISTERS = cython.declare(cython.int, 1024)

Account: Any = cython.struct(
    plain=cython.longlong,  # bytes that are simply added up
    nested=cython.longlong,  # bytes for the worst difference in the middle
    nodes=cython.longlong,  # those that went into the sketch, with repeats,
    weight=cython.longlong,  # and their bytes
    filled=cython.double,  # the sum of 1 - 2^-rank over the registers
    ranks=cython.char[1024],  # type: ignore[misc, valid-type]
)


@cython.final
@cython.cclass
class FoldCost:
    sample: SentenceSet
    saved: Vector  # one Account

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
        return account.plain + weight + account.nested

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def admit(self, tokens: cython.p_int, length: cython.int, room: cython.longlong) -> cython.bint:
        """Charge for a new sentence, unless the total might then be more than `room` bytes."""
        account = self.account()
        rival = self.sample.nearest(tokens, length)
        size = self.sample.length(rival) if rival else 0
        other = self.sample.tokens(rival) if rival else tokens
        ends = shared_ends(tokens, length, other, size)
        before, after = ends.before, ends.after
        # The rival is taken up again from where it was alone.
        alone = min(self.sample.shared(tokens, length) + 1, before + 1)
        nodes = substrings(length, 0, before) + substrings(size, alone, before)
        weight = nodes * (NODE + RULE * min(before, 32) // 5)
        nested = max(before * before * after // 2 * RULE - account.nested, 0)
        contexts = 2 * (before + 1) * CONTEXT
        if self.total() + weight + nested + contexts > room:
            return False
        account.nested += nested
        account.plain += contexts
        if account.plain + weight < FEW_BYTES:
            account.plain += weight
        else:
            account.nodes += nodes
            account.weight += weight
            self.sketch(tokens, length, 0, before)
            self.sketch(other, size, alone, before)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def sketch(
        self, tokens: cython.p_int, length: cython.int, first: cython.int, last: cython.int
    ) -> Done:
        account = self.account()
        for start in range(first, last + 1):
            hashed: cython.uint = 1
            for end in range(start, length):
                hashed = scramble(hashed, tokens[end])
                register, rest = hashed % REGISTERS, hashed // REGISTERS
                while (
                    not rest & ((1 << account.ranks[register]) - 1) and account.ranks[register] < 22
                ):
                    account.ranks[register] += 1
                    account.filled += ldexp(1, -account.ranks[register])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def substrings(
    length: cython.int, first: cython.longlong, last: cython.longlong
) -> cython.longlong:
    """How many start at the places from `first` to `last`."""
    return (last + 1 - first) * (2 * length - first - last) // 2
