"""From the hypothesis's binary rules to rules over a few *prime* classes.

Most classes are no more than products of others: `a c b b` is a sentence and then `b` (Clark 2013,
"Learning trees from strings"). Here each class gets a short list of forms, sequences of primes
that between them derive just what it does. A prime's list is itself alone, and it has bodies.

A rule C -> A B offers to C each form of A followed by each form of B. An offer is dropped if one
of C's forms, or for a prime one of its bodies, derives it. Otherwise it joins the list, and the
rules that use C make their offers again. A class becomes prime when its list grows too long.

Invariants. Whatever is offered to C derives only what C derives in the hypothesis. Whatever is
dropped is derived by something that is kept. So when no offer is left, each prime has the language
that it had, by induction on the length of a string. How many derivations are found decides only
the size of the result, so the search for them can stop at any step.

Short rules go first, since they derive the long ones. Offers of one length are judged together
against the same bodies, so the result does not depend on how the classes are numbered.
"""

from typing import Any

import cython

from streamlearn.grammar.table import RuleTable

from .derive import Deriver, Flags, Form, Ints, zeros

# A prime hides what it derives from the rules that use it, so that they in turn look new. That
# snowballs along the prefixes of a phrase, which therefore may have many more forms.
PREFIX_FORMS = 16
# Only a prime that is in at least one rule in so many is looked for inside other forms.
RARITY = 1000
# What an offer costs, and each of its symbols, in steps of the chart.
OFFER_STEPS = 100
SYMBOL_STEPS = 30
# Out of steps, a class becomes prime with a second form or a longer one, so that offers are cheap.
SHORT_FORM = 4


__all__ = ["Deriver", "Form", "Primes"]  # derive.py is compiled into this module


@cython.final
@cython.cclass
class Primes:
    bodies = cython.declare(dict, visibility="readonly")  # of each prime, besides its tokens
    tries: dict[int, int]  # the same, as the deriver holds them
    forms: list[Any]  # by class; None until it has some
    lengths: Ints  # by class: of its shortest phrase
    deriver: Deriver
    label_forms: cython.int
    offer_steps: cython.longlong
    budget: cython.longlong

    start: cython.int
    heads: Ints
    lefts: Ints
    rights: Ints
    label: Flags
    mentions: Ints
    # A linked list for each class of its uses: 2r + 1 is rule r's left child, 2r + 2 its right.
    first_use: Ints
    next_use: Ints

    due: dict[int, list[int]]  # the rules that have offers to make, by their shortest phrase
    queued: Flags

    def __init__(self, table: RuleTable, label_forms: int, budget: int) -> None:
        """A class of several phrases becomes prime when it has more than `label_forms` forms."""
        self.label_forms, self.budget = label_forms, budget
        self.start = table.start or 0
        self.heads, self.lefts, self.rights = table.heads, table.lefts, table.rights
        self.bodies, self.tries, self.due = {}, {}, {}
        self.forms, self.lengths = [None] * table.size, zeros("i", table.size)
        self.deriver = Deriver(table.size, {})
        self.label, self.mentions = zeros("b", table.size), zeros("i", table.size)
        self.first_use = zeros("i", table.size)
        self.next_use = zeros("i", 2 * len(table.heads) + 1)
        self.queued = zeros("b", len(table.heads))
        self.index()
        symbol: cython.int
        for symbol in set(table.lexicon):
            self.lengths[symbol] = 1
            self.promote(symbol)
        for symbol in self.bodies:
            self.wake(symbol)
        while self.due:
            self.settle(min(self.due))

    @property
    def steps(self) -> int:
        return self.deriver.steps + self.offer_steps

    def length(self, symbol: cython.int) -> int:
        return int(self.lengths[symbol])

    @cython.cfunc
    def index(self) -> cython.int:
        for rule in range(self.heads.shape[0]):
            self.label[self.rights[rule]] = True
            self.mentions[self.heads[rule]] += 1
            for side in range(2):
                child = self.rights[rule] if side else self.lefts[rule]
                use = 2 * rule + 1 + side
                self.next_use[use], self.first_use[child] = self.first_use[child], use
                self.mentions[child] += 1
        return 0

    @cython.cfunc
    def wake(self, symbol: cython.int) -> cython.int:
        use = self.first_use[symbol]
        while use:
            rule = (use - 1) // 2
            left, right = self.lengths[self.lefts[rule]], self.lengths[self.rights[rule]]
            if left and right and not self.queued[rule]:
                self.queued[rule] = True
                self.due.setdefault(left + right, []).append(rule)
            use = self.next_use[use]
        return 0

    @cython.cfunc
    def settle(self, length: cython.int) -> cython.int:
        """Make and judge the offers of the due rules whose shortest phrase has this length."""
        by_children: dict[Any, set[int]] = {}
        rule: cython.int
        for rule in self.due.pop(length):
            self.queued[rule] = False
            children = self.forms[self.lefts[rule]], self.forms[self.rights[rule]]
            by_children.setdefault(children, set()).add(self.heads[rule])
        offers: dict[int, dict[Form, set[int]]] = {}
        for (lefts, rights), heads in by_children.items():
            for left in lefts:
                for right in rights:
                    offer(offers, left + right, heads)

        changed: set[int] = set()
        head: cython.int
        while offers:
            size = min(offers)
            searching: cython.bint = self.steps + len(offers[size]) * size * size < self.budget
            for head, new in self.judge(offers.pop(size), searching).items():
                if head in self.bodies:
                    self.add_bodies(head, new)
                    continue
                changed.add(head)
                for form in self.forms[head] or ():
                    if len(form) > size:
                        offer(offers, form, {head})  # one of the new ones may derive it
                    else:
                        new.append(form)
                self.forms[head] = frozenset(new)
                most = self.label_forms if self.label[head] else PREFIX_FORMS
                if not searching:
                    most = 1 if size <= SHORT_FORM else 0
                if len(new) > most or head == self.start:
                    self.promote(head)
        for head in changed:
            self.lengths[head] = self.lengths[head] or length
        for head in changed:
            self.wake(head)
        return 0

    @cython.cfunc
    def judge(self, offers: dict[Form, set[int]], searching: cython.bint) -> dict[int, list[Form]]:
        """The offers that are news to their classes."""
        news: dict[int, list[Form]] = {}
        for form, heads in offers.items():
            self.offer_steps += len(heads) * (OFFER_STEPS + SYMBOL_STEPS * len(form))
            read: cython.bint = False
            for head in heads:
                bodies = self.bodies.get(head)
                known = self.forms[head] if bodies is None else bodies
                if known and form in known:
                    continue
                if known and searching:
                    if not read:
                        self.deriver.read(form)
                        read = True
                    if self.derives(head, bodies is not None):
                        continue
                news.setdefault(head, []).append(form)
        return news

    @cython.cfunc
    def derives(self, head: int, prime: cython.bint) -> cython.bint:
        if prime:
            return self.deriver.derived_in(self.tries[head])
        for general in self.forms[head]:  # noqa: SIM110, as Cython has no closures in here
            if self.deriver.derived_by(general):
                return True
        return False

    @cython.cfunc
    def promote(self, head: int) -> cython.int:
        self.bodies[head], self.tries[head] = set(), self.deriver.new_trie()
        self.add_bodies(head, self.forms[head] or ())
        self.forms[head] = frozenset([(head,)])
        return 0

    @cython.cfunc
    def add_bodies(self, head: cython.int, bodies: Any) -> cython.int:
        common = self.lengths[head] == 1 or self.mentions[head] >= self.heads.shape[0] // RARITY
        self.bodies[head].update(bodies)
        for body in bodies:
            self.deriver.add(head, body, self.tries[head])
            if common:
                self.deriver.add(head, body)
        return 0


@cython.cfunc
def offer(offers: dict[int, dict[Form, set[int]]], form: Form, heads: set[int]) -> cython.int:
    alike = offers.setdefault(len(form), {})
    if form in alike:
        alike[form].update(heads)
    else:
        alike[form] = set(heads)
    return 0
