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

from streamlearn import progress
from streamlearn.compiled.vector import Done, IntBuffer, Vector
from streamlearn.grammar.table import RuleTable

from .derive import SHARED, Deriver, Form, link_at
from .offers import Offers, Pool

# A prime hides what it derives from the rules that use it, so that they in turn look new. That
# snowballs along the prefixes of a phrase, which therefore may have many more forms.
PREFIX_FORMS = cython.declare(cython.int, 16)
# Only a prime that is in at least one rule in so many is looked for inside other forms.
RARITY = cython.declare(cython.int, 1000)
OFFER_STEPS = cython.declare(cython.int, 20)  # what an offer costs, besides one for each symbol
# With no search, a form is copied to several rules, or to one, only up to these sizes.
SHORT_FORM = cython.declare(cython.int, 4)
LONG_FORM = cython.declare(cython.int, 24)
# With no search there is about one body for two rules, and so a search may not make more. Nor may
# it write so many symbols for each that the later steps have no room.
MOST_SYMBOLS = cython.declare(cython.int, 4)
ALLOWANCE = cython.declare(cython.int, 30_000)  # rules that count as settled from the start
FEW_STEPS = cython.declare(cython.longlong, 100_000_000)  # no budget is cut to less

Class: Any = cython.struct(
    forms=cython.int,  # a list in the pool
    count=cython.int,  # of those
    bodies=cython.int,  # of a prime, besides its tokens
    trie=cython.int,  # the same, as the deriver holds them
    length=cython.int,  # of its shortest phrase, once it has a form
    rules=cython.int,  # how many it has
    uses=cython.int,  # how often it is a child
    first_use=cython.int,  # of a list: 2r + 1 is rule r's left child, and 2r + 2 its right
    mark=cython.int,  # the last `stamp` under which it was met
    prime=cython.char,
    label=cython.char,
    changed=cython.char,
    unheard=cython.char,  # it is prime, but some rules that use it have offered only its forms
)


@cython.final
@cython.cclass
class Primes:
    start: cython.int
    heads: IntBuffer
    lefts: IntBuffer
    rights: IntBuffer
    classes: Vector
    next_use: Vector
    pool: Pool
    offers: Offers
    deriver: Deriver

    label_forms: cython.int
    budget: cython.longlong
    searching = cython.declare(cython.bint, visibility="readonly")  # until the steps run out
    settled: cython.longlong  # rules, with repeats
    made: cython.longlong  # bodies
    written: cython.longlong  # symbols in those

    due: Vector  # by the length of their shortest phrase, a list of the rules with offers to make
    next_due: Vector  # by rule: one more than the next, -1 at the end, or 0 if it is not due
    least_due: cython.int
    stamp: cython.int
    news: Vector  # pairs of a class, and the number of an offered form that it does not derive
    touched: Vector  # the classes that have news of one size
    changed: Vector  # those that have news of any

    def __init__(self, table: RuleTable, label_forms: int, budget: int) -> None:
        """A class of several phrases becomes prime when it has more than `label_forms` forms."""
        self.label_forms, self.budget, self.searching = label_forms, budget, budget > 0
        self.start = table.start or 0
        self.heads, self.lefts, self.rights = table.heads, table.lefts, table.rights
        self.classes = Vector(cython.sizeof(Class), table.size)
        self.pool, self.deriver = Pool(), Deriver({})
        self.offers, width = Offers(self.pool), cython.sizeof(cython.int)
        self.next_use = Vector(width, 2 * len(table.heads) + 1)
        self.due, self.next_due = Vector(width, 0), Vector(width, len(table.heads))
        self.news, self.touched, self.changed = Vector(width, 0), Vector(width, 0), Vector(width, 0)
        self.index()
        for symbol in set(table.lexicon):
            self.of(symbol).length = 1
            self.promote(symbol)
            self.wake(symbol)

    def run(self) -> bool:
        """False if the search is given up: it ran out of steps early, or made matters worse."""
        searched, rules = self.searching, self.heads.shape[0]
        while self.least_due < self.due.count:
            if not self.due.ints()[self.least_due]:
                self.least_due += 1
                continue
            self.settle(self.least_due)
            done = min(self.settled, rules)
            hopeless = not self.searching and 2 * done < rules - ALLOWANCE
            swollen = (
                max(2 * self.made - ALLOWANCE, self.written // MOST_SYMBOLS) > done + ALLOWANCE
            )
            if searched and (hopeless or swollen):
                return False
            progress.tell("finding prime classes", done / (2.0 * rules))
        return True

    def spent(self) -> int:
        return self.deriver.steps

    def length(self, symbol: cython.int) -> int:
        return int(self.of(symbol).length)

    def useful(self) -> list[int]:
        """The primes that the start class leads to."""
        self.stamp += 1
        self.of(self.start).mark = self.stamp
        found = [self.start]
        for head in found:
            body: cython.int = self.of(head).bodies
            while body:
                for place in range(self.pool.size(body)):
                    symbol: cython.int = self.pool.symbols(body)[place]
                    if self.of(symbol).mark != self.stamp:
                        self.of(symbol).mark = self.stamp
                        found.append(symbol)
                body = self.pool.next(body)[0]
        return found

    def bodies(self, primes: list[int]) -> dict[int, list[Form]]:
        """Those of each useful prime, with the primes numbered as they are listed."""
        numbers, places = list(range(len(primes))), Vector(self.due.width, self.classes.count)
        for number, head in enumerate(primes):
            places.ints()[head] = number
        found = {}
        for number in numbers:
            own = []
            body: cython.int = self.of(primes[number]).bodies
            while body:
                symbols = self.pool.symbols(body)
                spelled = [
                    numbers[places.ints()[symbols[at]]] for at in range(self.pool.size(body))
                ]
                own.append(tuple(spelled))
                body = self.pool.next(body)[0]
            found[number] = by_length(own)
        return found

    @cython.cfunc
    @cython.exceptval(check=False)
    def of(self, symbol: cython.int) -> cython.pointer[Class]:
        return cython.cast(cython.pointer[Class], self.classes.data) + symbol

    @cython.cfunc
    def index(self) -> Done:
        for rule in range(self.heads.shape[0]):
            self.of(self.rights[rule]).label = True
            self.of(self.heads[rule]).rules += 1
            for side in range(2):
                child = self.of(self.rights[rule] if side else self.lefts[rule])
                use: cython.int = 2 * rule + 1 + side
                self.next_use.ints()[use], child.first_use = child.first_use, use
                child.uses += 1

    @cython.cfunc
    def wake(self, symbol: cython.int) -> Done:
        use: cython.int = self.of(symbol).first_use
        while use:
            rule: cython.int = (use - 1) // 2
            left, right = self.of(self.lefts[rule]).length, self.of(self.rights[rule]).length
            if left and right and not self.next_due.ints()[rule]:
                self.due.resize(max(self.due.count, left + right + 1))
                self.next_due.ints()[rule] = self.due.ints()[left + right] or -1
                self.due.ints()[left + right] = rule + 1
                self.least_due = min(self.least_due, left + right)
            use = self.next_use.ints()[use]

    @cython.cfunc
    def settle(self, length: cython.int) -> Done:
        """Make and judge the offers of the due rules whose shortest phrase has this length."""
        link: cython.int = self.due.ints()[length]
        self.due.ints()[length] = 0
        while link > 0:
            rule: cython.int = link - 1
            link, self.next_due.ints()[rule] = self.next_due.ints()[rule], 0
            self.make_offers(rule)
        while count := self.offers.take():
            self.searching = self.searching and self.deriver.steps < self.steps_so_far()
            for number in range(1, count + 1):
                self.judge(number)
            self.take_news()
        for at in range(self.changed.count):
            own = self.of(self.changed.ints()[at])
            own.length, own.changed = own.length or length, False
        for at in range(self.changed.count):
            self.wake(self.changed.ints()[at])
        self.changed.count = 0

    @cython.cfunc
    def steps_so_far(self) -> cython.double:
        """The budget for the rules that are settled. The later are longer, and so get more."""
        share: cython.double = (self.settled + ALLOWANCE) / (self.heads.shape[0] + 1.0)
        # The fewer bodies a search has kept, the more it saves the later steps.
        kept: cython.double = self.made / (self.settled + 1.0)
        worth: cython.double = 3 if kept < 0.01 else 1 if kept < 0.1 else 0.6
        budget: cython.double = max(worth * self.budget, min(self.budget, FEW_STEPS))
        return budget * min(share * (1 + 3 * share) / 4, 1)

    @cython.cfunc
    def make_offers(self, rule: cython.int) -> Done:
        self.settled += 1
        for side in range(0 if self.searching else 2):
            child: cython.int = self.rights[rule] if side else self.lefts[rule]
            if self.is_too_large(child):
                self.promote(child)
                self.of(child).unheard = True  # which matters only if it gains a body
        left: cython.int = self.of(self.lefts[rule]).forms
        while left:
            right: cython.int = self.of(self.rights[rule]).forms
            while right:
                self.offers.add(self.heads[rule], left, right)
                size: cython.int = self.pool.size(left) + self.pool.size(right)
                self.deriver.steps += OFFER_STEPS + size
                right = self.pool.next(right)[0]
            left = self.pool.next(left)[0]

    @cython.cfunc
    def judge(self, number: cython.int) -> Done:
        """Find the classes to which an offered form is news."""
        form, size = self.offers.form(number), self.offers.size
        read: cython.bint = False
        link: cython.int = self.offers.heads(number)[0]
        self.stamp += 1
        while link:
            head: cython.int = link_at(self.offers.links, link).value
            own, link = self.of(head), link_at(self.offers.links, link).next
            if own.mark == self.stamp or (
                self.deriver.has(own.trie, form, size)
                if own.prime
                else self.pool.lists(own.forms, form, size)
            ):
                continue
            own.mark = self.stamp
            if self.searching and (own.bodies if own.prime else own.forms):
                if not read:
                    self.deriver.read(form, size)
                    read = True
                if self.derives(head):
                    continue
            self.news.append(head)
            self.news.append(number)

    @cython.cfunc
    def derives(self, head: cython.int) -> cython.bint:
        if self.of(head).prime:
            return self.deriver.derived_in(self.of(head).trie)
        form: cython.int = self.of(head).forms
        while form and not self.deriver.derived_by(self.pool.symbols(form), self.pool.size(form)):
            form = self.pool.next(form)[0]
        return form != 0

    @cython.cfunc
    def take_news(self) -> Done:
        self.stamp += 1
        for at in range(0, self.news.count, 2):
            head: cython.int = self.news.ints()[at]
            own, symbols = self.of(head), self.offers.form(self.news.ints()[at + 1])
            if own.prime:
                own.bodies = self.pool.add(symbols, self.offers.size, own.bodies)
                self.publish(head, own.bodies)
                if own.unheard:
                    own.unheard = False
                    self.note_change(head)
                continue
            if own.mark != self.stamp:
                own.mark = self.stamp
                self.touched.append(head)
                self.offer_again(head)
            own.forms = self.pool.add(symbols, self.offers.size, own.forms)
            own.count += 1
        for at in range(self.touched.count):
            head = self.touched.ints()[at]
            # With no search, a class of several rules is sure to get several forms in the end.
            several: cython.bint = not self.searching and self.of(head).rules > 1
            if several or self.is_too_large(head) or head == self.start:
                self.promote(head)
            self.note_change(head)
        self.news.count = self.touched.count = 0

    @cython.cfunc
    def note_change(self, head: cython.int) -> Done:
        """The rules that use it will make their offers again."""
        if not self.of(head).changed:
            self.of(head).changed = True
            self.changed.append(head)

    @cython.cfunc
    def offer_again(self, head: cython.int) -> Done:
        """Those of its forms that are longer than the new ones, which may derive them."""
        link = cython.address(self.of(head).forms)
        while link[0]:
            if self.pool.size(link[0]) > self.offers.size:
                self.offers.add(head, link[0], 0)
                self.of(head).count -= 1
                link[0] = self.pool.next(link[0])[0]
            else:
                link = self.pool.next(link[0])

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_too_large(self, symbol: cython.int) -> cython.bint:
        own = self.of(symbol)
        if self.searching:
            return own.count > (self.label_forms if own.label else PREFIX_FORMS)
        longest: cython.int = SHORT_FORM if own.uses > 1 else LONG_FORM
        return own.count > 1 or self.pool.size(own.forms) > longest

    @cython.cfunc
    def promote(self, head: cython.int) -> Done:
        own = self.of(head)
        own.prime, own.bodies, own.count = True, own.forms, 1
        own.trie = self.deriver.new_trie() if self.searching else 0
        own.forms = self.pool.add(cython.address(head), 1, 0)
        body: cython.int = own.bodies
        while body:
            self.publish(head, body)
            body = self.pool.next(body)[0]

    @cython.cfunc
    def publish(self, head: cython.int, body: cython.int) -> Done:
        """Let the search know of a prime's body."""
        own, symbols, size = self.of(head), self.pool.symbols(body), self.pool.size(body)
        self.made, self.written = self.made + 1, self.written + size
        if self.searching:
            self.deriver.steps += OFFER_STEPS * size
            self.deriver.add(own.trie, head, symbols, size)
            if own.length == 1 or own.rules + own.uses >= self.heads.shape[0] // RARITY:
                self.deriver.add(SHARED, head, symbols, size)


def by_length(forms: list[Form]) -> list[Form]:
    """Each once."""
    return sorted(sorted(set(forms)), key=len) if len(forms) > 1 else forms
