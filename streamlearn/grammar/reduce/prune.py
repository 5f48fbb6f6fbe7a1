"""Drop the bodies that others derive, now that all bodies of every prime are known.

That allows two arguments which were not open before. A class that derives every body of a prime
derives all that the prime does, so it can stand for it. And a body is not needed if it is derived
whichever way one of its primes is rewritten. A prime that is left with one body is spelled out,
which shows more to be derived, so the work goes in rounds.

Every body has at least two symbols. So each argument about a string rests only on shorter strings,
and may use any fact about the hypothesis, even one found with a rule that has since been dropped.
"""

from collections import Counter
from collections.abc import Iterable

import cython

from streamlearn.compiled.vector import Done

from .derive import SHARED, Deriver, Form
from .primes import by_length

Rules = dict[int, list[Form]]

SOUGHT = 200  # how many of the most used primes are looked for inside other bodies
WIDTH = 8  # the most bodies of a prime that is rewritten
CHEAP = 3000  # the most steps for the chart of a body that is rewritten
# The work around the chart, in steps of the chart.
READ_STEPS = cython.declare(cython.int, 150)
SYMBOL_STEPS = 60


@cython.final
@cython.cclass
class Pruner:
    """The primes are numbered from 0, the start class, and then the shorter first."""

    rules: dict[int, list[Form]]
    lexical: set[int]
    supersets: dict[int, list[int]]
    spelled: dict[int, Form]
    uses: dict[int, int]
    deriver: Deriver
    steps: cython.longlong  # besides the deriver's
    budget: cython.longlong

    def __init__(self, rules: Rules, lexical: set[int], budget: int) -> None:
        self.rules, self.lexical, self.budget = rules, lexical, budget
        self.supersets, self.spelled, self.deriver = {}, {}, Deriver({})

    def run(self) -> Rules:
        before = None
        while before != (now := sum(map(len, self.rules.values()))):
            before = now
            cost = SYMBOL_STEPS * sum([len(body) for own in self.rules.values() for body in own])
            if self.steps + self.deriver.steps + 2 * cost > self.budget:
                break  # setting up the round would take most of what is left
            self.steps += cost
            self.start_round()
            self.find_supersets()
            for head in self.rules:
                self.prune(head)
            self.drop_unused()
        return {head: by_length(own) for head, own in self.rules.items()}

    @cython.cfunc
    def may_go_on(self) -> cython.bint:
        return self.steps + self.deriver.steps < self.budget

    @cython.cfunc
    def read(self, form: Form) -> Done:
        self.steps += READ_STEPS
        self.deriver.read(self.deriver.symbols(form), len(form))

    def start_round(self) -> None:
        self.steps += self.deriver.steps
        self.deriver = Deriver(self.supersets)
        uses = Counter([s for bodies in self.rules.values() for body in bodies for s in body])
        sought = self.lexical.union([head for head, _ in uses.most_common(SOUGHT)])
        self.uses = dict(uses)
        for head, bodies in self.rules.items():
            for body in bodies if head in sought else ():
                self.deriver.add(SHARED, head, self.deriver.symbols(body), len(body))

    def find_supersets(self) -> None:
        """Guess them from a body of shorter primes, then withdraw guesses until all hold."""
        proved = dict(self.supersets)
        guessed = []
        for head, bodies in self.rules.items():
            if head not in self.lexical and self.may_go_on():
                self.read(next((body for body in bodies if max(body) < head), bodies[0]))
                if guess := self.deriver.derivers() - {head, *proved.get(head, ())}:
                    self.supersets[head] = [*proved.get(head, ()), *guess]
                    guessed.append(head)
        doubted = set(guessed)
        while doubted:
            if not self.may_go_on():
                self.supersets.clear()
                self.supersets.update(proved)
                return
            shrunk = {head for head in guessed if head in doubted and self.shrink(head, proved)}
            doubted = {h for h in guessed if not all(map(shrunk.isdisjoint, self.rules[h]))}

    def shrink(self, head: int, proved: dict[int, list[int]]) -> bool:
        sure = proved.get(head, [])
        guess = set(self.supersets[head]).difference(sure)
        before = len(guess)
        for body in self.rules[head]:
            if not self.may_go_on():
                guess.clear()
            if guess:
                self.read(body)
                guess &= self.deriver.derivers()
        self.supersets[head] = [*sure, *guess]
        return len(guess) < before

    def prune(self, head: int) -> None:
        bodies = list({self.spell(body) for body in self.rules[head]})
        if len(bodies) > 1:
            bodies.sort(key=self.generality)
            # The order is a guess, so a later body may derive an earlier one.
            bodies = self.needed(head, reversed(self.needed(head, bodies)))[::-1]
        self.rules[head] = bodies
        if len(bodies) == 1 and head and head not in self.lexical:
            self.spelled[head] = bodies[0]

    def generality(self, body: Form) -> tuple[int, int, int, Form]:
        above = sum([len(self.supersets.get(symbol, ())) for symbol in body])
        return len(body), above, -sum([self.uses.get(symbol, 0) for symbol in body]), body

    def needed(self, head: int, bodies: Iterable[Form]) -> list[Form]:
        """The bodies that those before them do not derive."""
        kept: list[Form] = []
        trie: cython.int = self.deriver.new_trie()
        for body in bodies:
            if not kept or not self.superfluous(trie, body):
                kept.append(body)
                self.deriver.add(trie, head, self.deriver.symbols(body), len(body))
        return kept

    @cython.cfunc
    def superfluous(self, trie: cython.int, form: Form) -> cython.bint:
        """Whether it is derived as it stands, or whichever way one of its primes is rewritten."""
        before: cython.longlong = self.deriver.steps
        if self.derived(trie, form):
            return True
        for at, symbol in enumerate(form if self.deriver.steps - before < CHEAP else ()):
            if symbol not in self.lexical and len(self.rules[symbol]) <= WIDTH:
                for body in self.rules[symbol]:
                    if not self.derived(trie, form[:at] + self.spell(body) + form[at + 1 :]):
                        break
                else:
                    return True
        return False

    @cython.cfunc
    def derived(self, trie: cython.int, form: Form) -> cython.bint:
        if not self.may_go_on():
            return False
        self.read(form)
        return self.deriver.derived_in(trie)

    @cython.cfunc
    def spell(self, form: Form) -> Form:
        while self.spelled and not self.spelled.keys().isdisjoint(form):
            form = tuple([part for s in form for part in self.spelled.get(s, (s,))])
        return form

    def drop_unused(self) -> None:
        used: Rules = {}
        stack = [0]
        while stack:
            if (head := stack.pop()) not in used:
                used[head] = [self.spell(body) for body in self.rules[head]]
                stack += {symbol for body in used[head] for symbol in body}
        self.rules = dict(sorted(used.items()))
        self.spelled = {}
