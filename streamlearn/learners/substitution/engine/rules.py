"""The binary rules of the hypothesis, between classes, indexed for the recogniser.

A right-hand side is a `Pair`, with a list of the rules that have it. Each `Symbol` (a class, as a
nonterminal) lists its own rules and the pairs that have it on the left and on the right.

When two classes merge, the rules that name the less used one are struck out and added again
under the other's name. So a rule that is not struck out names only current classes, no two such
rules are the same, and every count is exact. Struck-out records leave a list when a walk next
meets them.

Most classes are the left child of one pair, and most pairs have one head. So a class keeps its
first pair, and a pair its first head, and only the later ones cost a visit to a hash table.

A class's `needs` are a few bits that stand for tokens which all its strings have. A token starts
with one bit, and a head never needs more than the children of any of its rules do. Hence a class
can derive a string only if the string's tokens have all that it needs.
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
    first_pair=cython.int,
    needs=cython.int,
)
Pair: Any = cython.struct(
    child=Sides,
    next=Sides,  # the next pair with the same left child, and with the same right child
    rule=cython.int,
    rules=cython.int,  # 0 once struck out
    first_head=cython.int,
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
    lowered: Vector  # classes that need less than their users know
    proposals: Proposal[64]
    proposed: cython.int
    touched: cython.int  # keeps the compiler from dropping the reads in `flush`

    def __init__(self) -> None:
        self.symbols = Vector(cython.sizeof(Symbol))
        self.pairs = Table(cython.sizeof(Pair))
        self.rules = Table(cython.sizeof(Rule))
        self.lowered = Vector(cython.sizeof(cython.int), 0)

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

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def find_pair(self, left: cython.int, right: cython.int) -> cython.int:
        if not self.symbol(left).partners[0] & bit(right):
            return 0
        first = self.symbol(left).first_pair
        return first if self.pair(first).child[1] == right else self.pairs.find(left, right)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def has(self, head: cython.int, pair: cython.int) -> cython.bint:
        return self.pair(pair).first_head == head or self.rules.find(head, pair) != 0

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
        self.symbol(symbol).size, self.symbol(symbol).needs = size, ~0
        return symbol

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def propose(
        self, head: cython.int, left: cython.int, right: cython.int, witness: cython.int
    ) -> Done:
        """Like `add`, but it may wait until `settle`."""
        if not self.symbol(left).first_pair:
            return self.add(head, left, right, witness)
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
            touched ^= self.symbol(rule.left).first_pair ^ self.symbol(rule.right).size
        for index in range(self.proposed):
            rule = self.proposals + index
            first = self.symbol(rule.left).first_pair
            touched ^= self.pair(rule.guess).rule
            rule.guess = first if self.pair(first).child[1] == rule.right else rule.guess
        for index in range(self.proposed):
            rule = self.proposals + index
            touched ^= self.rule(self.rules.guess(rule.head, rule.guess)).head
            touched ^= self.symbol(self.rule(self.pair(rule.guess).rule).head).size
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
        pair = self.find_pair(left, right)
        if not pair:
            pair = self.new_pair(left, right)
            self.pair(pair).first_head = head
            rule = self.rules.add_unindexed(head, pair)
        elif self.has(head, pair):
            return 0
        else:
            rule = self.rules.add(head, pair)
        link = cython.address(self.pair(pair).rule)
        first = self.of_pair(link)
        if first and self.symbol(self.rule(first).head).size >= self.symbol(head).size:
            # The largest head stays in front, where the recogniser looks first.
            link = cython.address(self.rule(first).next_of_pair)
        self.rule(rule)[0] = Rule(head, pair, self.symbol(head).rule, link[0], witness)
        link[0] = self.symbol(head).rule = rule
        self.count(rule, 1)
        self.need_at_most(head, self.symbol(left).needs | self.symbol(right).needs)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def new_pair(self, left: cython.int, right: cython.int) -> cython.int:
        if self.symbol(left).first_pair:
            pair = self.pairs.add(left, right)
        else:
            pair = self.symbol(left).first_pair = self.pairs.add_unindexed(left, right)
        for side in range(2):
            child = self.symbol(self.pair(pair).child[side])
            self.pair(pair).next[side], child.pair[side] = child.pair[side], pair
            child.partners[side] |= bit(self.pair(pair).child[1 - side])
        return pair

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def settle(self) -> Done:
        """Add the rules that wait, and tell the users of each class that now needs less."""
        self.flush()
        done: cython.Py_ssize_t = 0
        while done < self.lowered.count:
            symbol, done = self.lowered.ints()[done], done + 1
            for side in range(2):
                link = self.symbol(symbol).pair + side
                while pair := self.of_child(link, side):
                    link = self.pair(pair).next + side
                    other = self.pair(pair).child[1 - side]
                    needs = self.symbol(symbol).needs | self.symbol(other).needs
                    heads = cython.address(self.pair(pair).rule)
                    while rule := self.of_pair(heads):
                        heads = cython.address(self.rule(rule).next_of_pair)
                        self.need_at_most(self.rule(rule).head, needs)
        self.lowered.empty()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def need_at_most(self, symbol: cython.int, needs: cython.int) -> Done:
        if self.symbol(symbol).needs & ~needs:
            self.symbol(symbol).needs &= needs
            if self.symbol(symbol).uses[0] or self.symbol(symbol).uses[1]:
                self.lowered.append(symbol)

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
                left, right = self.pair(pair).child[0], self.pair(pair).child[1]
                rule = self.of_pair(cython.address(self.pair(pair).rule))
                head = self.rule(rule).head
                self.propose(
                    kept if head == gone else head,
                    kept if left == gone else left,
                    kept if right == gone else right,
                    self.rule(rule).witness,
                )
                self.strike_out(rule)
        self.flush()
        while rule := self.of_head(cython.address(self.symbol(gone).rule)):
            # Adding first keeps a pair of two current classes from ever being struck out.
            self.add(kept, self.child(rule, 0), self.child(rule, 1), self.rule(rule).witness)
            self.strike_out(rule)
        return kept

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def strike_out(self, rule: cython.int) -> Done:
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
