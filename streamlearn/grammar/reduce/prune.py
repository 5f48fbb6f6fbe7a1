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

from streamlearn.grammar.reduce.primes import Deriver, Form

Rules = dict[int, list[Form]]

SOUGHT = 200  # how many of the most used primes are looked for inside other bodies
WIDTH = 8  # the most bodies of a prime that is rewritten
DEPTH = 1  # how many primes of a body are rewritten at once
CHEAP = 5000  # the most steps for the chart of a body that is rewritten
# The work around the chart, in steps of the chart.
READ_STEPS = 500
SYMBOL_STEPS = 500


class Pruner:
    """The primes are numbered from 0, the start class, and then the shorter first."""

    def __init__(self, rules: Rules, lexical: set[int], budget: int) -> None:
        self.rules, self._lexical, self._budget = rules, lexical, budget
        self._size = len(rules)
        self._supersets: dict[int, list[int]] = {}
        self._spelled: dict[int, Form] = {}
        self._deriver = Deriver(0, {})
        self._steps = 0

    def run(self) -> Rules:
        before = None
        while before != (now := sum(map(len, self.rules.values()))):
            before = now
            self._steps += SYMBOL_STEPS * sum(sum(map(len, own)) for own in self.rules.values())
            if not self._may_go_on():
                break
            self._start_round()
            self._find_supersets()
            for head in self.rules:
                self._prune(head)
            self._drop_unused()
        return self.rules

    def _may_go_on(self) -> bool:
        return self._steps + self._deriver.spent() < self._budget

    def _read(self, form: Form) -> None:
        self._steps += READ_STEPS
        self._deriver.read(form)

    def _start_round(self) -> None:
        self._steps += self._deriver.spent()
        self._deriver = Deriver(self._size, self._supersets)
        self._uses = Counter(s for bodies in self.rules.values() for body in bodies for s in body)
        sought = self._lexical.union(head for head, _ in self._uses.most_common(SOUGHT))
        for head, bodies in self.rules.items():
            if head in sought:
                for body in bodies:
                    self._deriver.add(head, body)

    def _find_supersets(self) -> None:
        """Guess them from a body of shorter primes, then withdraw guesses until all hold."""
        proved = dict(self._supersets)
        guessed = []
        for head, bodies in self.rules.items():
            if head not in self._lexical and self._may_go_on():
                self._read(next((body for body in bodies if max(body) < head), bodies[0]))
                if guess := self._deriver.derivers() - {head, *proved.get(head, ())}:
                    self._supersets[head] = [*proved.get(head, ()), *guess]
                    guessed.append(head)
        doubted = set(guessed)
        while doubted:
            if not self._may_go_on():
                self._supersets.clear()
                self._supersets.update(proved)
                return
            shrunk = {head for head in guessed if head in doubted and self._shrink(head, proved)}
            doubted = {h for h in guessed if not all(map(shrunk.isdisjoint, self.rules[h]))}

    def _shrink(self, head: int, proved: dict[int, list[int]]) -> bool:
        sure = proved.get(head, [])
        guess = set(self._supersets[head]).difference(sure)
        before = len(guess)
        for body in self.rules[head]:
            if not self._may_go_on():
                guess.clear()
            if guess:
                self._read(body)
                guess &= self._deriver.derivers()
        self._supersets[head] = [*sure, *guess]
        return len(guess) < before

    def _prune(self, head: int) -> None:
        bodies = sorted(set(map(self._spell, self.rules[head])), key=self._generality)
        if len(bodies) > 1:
            # The order is a guess, so a later body may derive an earlier one.
            bodies = self._needed(head, reversed(self._needed(head, bodies)))[::-1]
        self.rules[head] = bodies
        if len(bodies) == 1 and head and head not in self._lexical:
            self._spelled[head] = bodies[0]

    def _generality(self, body: Form) -> tuple[int, int, int, Form]:
        above = sum([len(self._supersets.get(symbol, ())) for symbol in body])
        return len(body), above, -sum(map(self._uses.__getitem__, body)), body

    def _needed(self, head: int, bodies: Iterable[Form]) -> list[Form]:
        """The bodies that those before them do not derive."""
        kept: list[Form] = []
        trie = self._deriver.new_trie()
        for body in bodies:
            if not kept or not self._derived(trie, body, DEPTH):
                kept.append(body)
                self._deriver.add(head, body, trie)
        return kept

    def _derived(self, trie: int, form: Form, depth: int) -> bool:
        if not self._may_go_on():
            return False
        before = self._deriver.spent()
        self._read(form)
        if self._deriver.derived_in(trie):
            return True
        return (
            depth > 0
            and self._deriver.spent() - before < CHEAP
            and any(
                all(
                    self._derived(trie, form[:at] + self._spell(body) + form[at + 1 :], depth - 1)
                    for body in self.rules[symbol]
                )
                for at, symbol in enumerate(form)
                if symbol not in self._lexical and len(self.rules[symbol]) <= WIDTH
            )
        )

    def _spell(self, form: Form) -> Form:
        while not self._spelled.keys().isdisjoint(form):
            form = tuple([part for s in form for part in self._spelled.get(s, (s,))])
        return form

    def _drop_unused(self) -> None:
        used: Rules = {}
        stack = [0]
        while stack:
            if (head := stack.pop()) not in used:
                used[head] = list(map(self._spell, self.rules[head]))
                stack += {symbol for body in used[head] for symbol in body}
        self.rules = dict(sorted(used.items()))
        self._spelled = {}
