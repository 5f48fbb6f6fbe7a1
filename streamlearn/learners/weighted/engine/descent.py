"""One round of the descent: price every proposed move, and make the best of them.

Proposing is the dear part, so a round makes many moves. Each is priced again just before it is
made, and dropped if those before it have taken much of its gain.
"""

import cython

from streamlearn.compiled.table import scramble
from streamlearn.compiled.vector import Done, Vector

from .edits import Edit
from .moves import CHUNK
from .proposals import Proposer
from .replacing import Replacer
from .restructuring import Restructurer
from .rules import Rules
from .runs import Ranking, rank, ranked, sort_ranking

MANY_RULES = cython.declare(cython.int, 1000)  # so many that a round must do more


@cython.final
@cython.cclass
class Descent:
    edit: Edit
    replacer: Replacer
    restructurer: Restructurer
    proposer: Proposer
    gains: Vector

    def __init__(self, edit: Edit) -> None:
        self.edit, self.proposer = edit, Proposer()
        self.replacer, self.restructurer = Replacer(edit), Restructurer(edit)
        self.gains = Vector(cython.sizeof(Ranking), 0)

    @cython.cfunc
    def attach(self, rules: Rules) -> None:
        self.edit.rules = self.proposer.rules = rules
        self.replacer.rules = self.restructurer.rules = rules
        self.forget()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> Done:
        self.replacer.with_a.forget()
        self.replacer.with_b.forget()
        self.restructurer.holders.forget()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def step(
        self, breadth: cython.int, chunks: cython.bint, strictness: cython.int, seed: cython.int
    ) -> cython.int:
        """Returns how many moves it made. A seed other than 0 shakes up their order."""
        self.edit.costs.prepare_for(self.edit.rules)
        self.proposer.propose(breadth, chunks)
        self.gains.count = 0
        for move in range(self.proposer.moves.count):
            gain = self.gain(move, strictness)
            if seed:
                gain = gain * (300 + scramble(seed, move) % 700) // 1000
            if gain:
                rank(self.gains, move, gain)
        sort_ranking(self.gains)
        tenths: cython.int = 1 if self.edit.rules.size > MANY_RULES else 4
        made: cython.int = 0
        for place in range(self.gains.count):
            offer = ranked(self.gains, place)
            if 10 * offer.score < tenths * ranked(self.gains, 0).score:
                break
            if 5 * self.gain(offer.item, strictness) > 4 * offer.score:
                self.edit.apply()
                self.forget()
                made += 1
        return made

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def gain(self, move: cython.int, strictness: cython.int) -> cython.longlong:
        """What a move saves, or 0. A rise in the data's cost counts `strictness` percent."""
        self.edit.clear()
        if self.proposer.move(move).kind <= CHUNK:
            self.replacer.write(self.proposer.move(move)[0])
        else:
            self.restructurer.write(self.proposer.move(move)[0])
        if self.edit.is_empty():
            return 0
        self.edit.price()
        # If a rise counted less than a fall, a move and its reverse could both gain.
        weighed: cython.bint = self.edit.data > 0 or strictness < 100
        data = self.edit.data * strictness // 100 if weighed else self.edit.data
        gain = -self.edit.spelling - data
        # A gain that is no more than the rounding of the logarithms is none.
        return gain if gain > 64 else 0
