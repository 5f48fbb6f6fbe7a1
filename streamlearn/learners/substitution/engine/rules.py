"""The binary rules of the hypothesis, between classes, indexed for the recogniser.

A right-hand side is a `Pair`, with a list of the rules that have it. Each `Symbol` (a class, as a
nonterminal) lists its own rules and the pairs that have it on the left and on the right.

When two classes merge, the rules that name the less used one are struck out and added again
under the other's name. So a rule that is not struck out names only current classes, no two such
rules are the same, and every count is exact. Struck-out records leave a list when a walk next
meets them.
"""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

Sides: Any = cython.typedef(cython.int[2])  # type: ignore[misc, valid-type]
Symbol: Any = cython.struct(
    size=cython.int,  # members; 0 once merged away
    rule=cython.int,  # the first of its own rules
    rules=cython.int,  # how many there are
    pair=Sides,  # the first pair that has it on the left, and on the right
    uses=Sides,  # how many rules have it on the left, and on the right
    partners=Sides,  # the `bit` of each class that it has stood left of, and right of
)
Pair: Any = cython.struct(
    child=Sides,
    next=Sides,  # the next pair with the same left child, and with the same right child
    rule=cython.int,
    rules=cython.int,  # 0 once struck out
)
Rule: Any = cython.struct(
    head=cython.int,  # 0 once struck out
    pair=cython.int,
    next_of_head=cython.int,
    next_of_pair=cython.int,
    witness=cython.int,  # a member of the head that is a member of each child in turn
)
Proposal: Any = cython.struct(
    head=cython.int, left=cython.int, right=cython.int, witness=cython.int, guess=cython.int
)


@cython.final
@cython.cclass
class Rules:
    symbols: Vector
    pairs: Table
    rules: Table
    proposals: Proposal[64]
    proposed: cython.int
    touched: cython.int  # keeps the compiler from dropping the reads in `flush`

    def __init__(self) -> None:
        self.symbols = Vector(cython.sizeof(Symbol))
        self.pairs = Table(cython.sizeof(Pair))
        self.rules = Table(cython.sizeof(Rule))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def symbol(self, symbol: cython.int) -> cython.pointer[Symbol]:
        return cython.cast(cython.pointer[Symbol], self.symbols.data) + symbol

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pair(self, pair: cython.int) -> cython.pointer[Pair]:
        return cython.cast(cython.pointer[Pair], self.pairs.records.data) + pair

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rule(self, rule: cython.int) -> cython.pointer[Rule]:
        return cython.cast(cython.pointer[Rule], self.rules.records.data) + rule

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def child(self, rule: cython.int, side: cython.int) -> cython.int:
        return self.pair(self.rule(rule).pair).child[side]

    # Each list is walked by following links through one of these three.

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_head(self, link: cython.p_int) -> cython.int:
        while link[0] and not self.rule(link[0]).head:
            link[0] = self.rule(link[0]).next_of_head
        return link[0]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_pair(self, link: cython.p_int) -> cython.int:
        while link[0] and not self.rule(link[0]).head:
            link[0] = self.rule(link[0]).next_of_pair
        return link[0]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of_child(self, link: cython.p_int, side: cython.int) -> cython.int:
        while link[0] and not self.pair(link[0]).rules:
            link[0] = self.pair(link[0]).next[side]
        return link[0]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def new_symbol(self, size: cython.int) -> cython.int:
        symbol: cython.int = self.symbols.count
        self.symbols.resize(symbol + 1)
        self.symbol(symbol).size = size
        return symbol

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def propose(
        self, head: cython.int, left: cython.int, right: cython.int, witness: cython.int
    ) -> Done:
        """Like `add`, but it may wait until `flush`."""
        self.proposals[self.proposed] = Proposal(head, left, right, witness, 0)
        self.proposed += 1
        if self.proposed == 64:
            self.flush()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def flush(self) -> Done:
        # Adding a rule mostly waits for memory. Touching what each will need, a step at a time
        # for all of them, lets those waits overlap.
        touched: cython.int = 0
        for index in range(self.proposed):
            rule = self.proposals + index
            rule.guess = self.pairs.guess(rule.left, rule.right)
        for index in range(self.proposed):
            rule = self.proposals + index
            touched ^= self.pair(rule.guess).rule ^ self.symbol(rule.left).size
            rule.guess = self.rules.guess(rule.head, rule.guess)
        for index in range(self.proposed):
            rule = self.proposals + index
            touched ^= self.rule(rule.guess).head ^ self.symbol(rule.right).size
        self.touched = touched
        for index in range(self.proposed):
            rule = self.proposals + index
            self.add(rule.head, rule.left, rule.right, rule.witness)
        self.proposed = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(
        self, head: cython.int, left: cython.int, right: cython.int, witness: cython.int
    ) -> Done:
        pair = self.pairs.find(left, right)
        if not pair:
            pair = self.pairs.add(left, right)
            self.enlist(pair)
        elif self.rules.find(head, pair):
            return 0
        rule = self.rules.add(head, pair)
        link = cython.address(self.pair(pair).rule)
        first = self.of_pair(link)
        if first and self.symbol(self.rule(first).head).size >= self.symbol(head).size:
            # The largest head stays in front, where the recogniser looks first.
            link = cython.address(self.rule(first).next_of_pair)
        self.rule(rule)[0] = Rule(head, pair, self.symbol(head).rule, link[0], witness)
        link[0] = self.symbol(head).rule = rule
        self.count(rule, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def enlist(self, pair: cython.int) -> Done:
        for side in range(2):
            child = self.symbol(self.pair(pair).child[side])
            self.pair(pair).next[side], child.pair[side] = child.pair[side], pair
            child.partners[side] |= bit(self.pair(pair).child[1 - side])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def count(self, rule: cython.int, change: cython.int) -> Done:
        self.pair(self.rule(rule).pair).rules += change
        self.symbol(self.rule(rule).head).rules += change
        for side in range(2):
            self.symbol(self.child(rule, side)).uses[side] += change

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def merge(self, kept: cython.int, gone: cython.int) -> cython.int:
        """Make two symbols one, and return it."""
        if self.weight(kept) < self.weight(gone):
            kept, gone = gone, kept
        self.symbol(kept).size += self.symbol(gone).size
        self.symbol(gone).size = 0
        for side in range(2):
            while pair := self.of_child(self.symbol(gone).pair + side, side):
                self.rename(self.of_pair(cython.address(self.pair(pair).rule)), kept, gone)
        while rule := self.of_head(cython.address(self.symbol(gone).rule)):
            self.rename(rule, kept, gone)
        return kept

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rename(self, rule: cython.int, kept: cython.int, gone: cython.int) -> Done:
        head, left, right = self.rule(rule).head, self.child(rule, 0), self.child(rule, 1)
        # Adding first keeps a pair of two current classes from ever being struck out.
        self.add(
            kept if head == gone else head,
            kept if left == gone else left,
            kept if right == gone else right,
            self.rule(rule).witness,
        )
        self.count(rule, -1)
        self.rule(rule).head = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weight(self, symbol: cython.int) -> cython.int:
        return self.symbol(symbol).rules + self.symbol(symbol).uses[0] + self.symbol(symbol).uses[1]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bit(symbol: cython.int) -> cython.int:
    """A class's place in a one-word Bloom filter."""
    return cython.cast(cython.uint, 1) << (symbol & 31)
