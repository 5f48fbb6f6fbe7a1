"""Step 2: the cheapest change that makes the table derive a residue.

Each hole offers two kinds: to admit a rule that already derives its span, or to make a new rule.
If the hole is no slot, its part of the body is first factored out into one. The cost is the number
of new literals. Changes are tried from the cheapest on, and the first that holds is made.
"""

import heapq
from collections import Counter
from itertools import count

from streamlearn.learners.strings.mining.change import Changer, is_beside_a_slot
from streamlearn.learners.strings.mining.cover import BAD_CUT, Cover, Coverer, Used
from streamlearn.learners.strings.mining.fill import Filler
from streamlearn.learners.strings.mining.gaps import with_gaps
from streamlearn.learners.strings.mining.holes import Chart, Hole
from streamlearn.learners.strings.mining.leaves import LeafFinder
from streamlearn.learners.strings.mining.lexemes import Gap, Literal
from streamlearn.learners.strings.mining.table import (
    Context,
    Rule,
    Slot,
    Table,
    shape,
)
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import Tokens, is_operator

# Costs, in literals.
NEW_RULE = 0.1
FACTORING = 0.7
TIGHT_CUT = 0.4  # between tokens that may not be parted by white space
BESIDE_A_SLOT = 0.5  # `a , b` is no row of the two phrases `a ,` and `b`
DANGLING = 0.5  # `a = {}` is no call of `a =`
OVERRULING = 0.5  # to admit an entry that has lost to its rival
MOST_TRIES = 8  # changes that are put to the oracle for one residue


class Explainer:
    def __init__(self, table: Table, teacher: Teacher, finder: LeafFinder, filler: Filler) -> None:
        self._table, self._teacher, self._finder = table, teacher, finder
        self._changer = Changer(table, teacher, finder, filler)
        self._used: dict[str, Used] = {}
        self._made: Counter[object] = Counter()  # a change that did not last is not made for ever

    def explain(self, residue: str, *, flat: bool = False) -> Dialogue[bool]:
        """If `flat`, no old rule is changed or built on. That is for made-up examples."""
        table = self._table
        if not table.start.fits and not table.top.has_gaps:
            yield from self._begin(residue)
            if table.derives(residue):
                return True
        if not (yield from self._is_sentence(residue)):
            return (yield from self._search(residue, flat=flat, at_top=False))
        done = yield from self._search((yield from self._padded(residue)), flat=True, at_top=True)
        for rule in table.start.needed:
            rule.is_sentence |= rule.is_new
        return done

    def _search(self, residue: str, *, flat: bool, at_top: bool) -> Dialogue[bool]:
        table, used = self._table, self._used.setdefault(residue, set())
        chart = Chart(table, Tokens(residue, table))
        coverer = Coverer(chart, self._teacher, self._finder, used, flat)
        queue: list[tuple[float, int, int, Hole, Rule | None, Rule | Cover | None]] = []
        numbers = count()

        def offer(cost: float, hole: Hole, piece: Rule | None, what: Rule | Cover | None) -> None:
            cost = round(cost + _cost(hole, chart, coverer, is_new=not isinstance(what, Rule)), 2)
            heapq.heappush(queue, (cost, hole.stop - hole.start, next(numbers), hole, piece, what))

        for hole in chart.holes():
            slot = hole.slot
            if at_top and slot is not table.start:
                continue
            rules = [
                one
                for one in chart.rules(hole.start, hole.stop)
                if coverer.is_plausible(one, hole.start)
            ]
            if not slot and (
                flat
                or table.start.takes_text
                or (not rules and _swaps_operator(hole, chart.tokens))
            ):
                continue
            piece = Rule(hole.part, None) if hole.part and not slot else None
            for rule in rules:
                if self._changer.may_admit(hole, rule):
                    offer(OVERRULING * bool(slot and slot.fits.get(rule)), hole, piece, rule)
            if hole.start < hole.stop:
                offer(NEW_RULE + coverer.best(hole.start, hole.stop, piece).cost, hole, piece, None)
        tries = 0
        while queue:
            *_, hole, piece, what = heapq.heappop(queue)
            if tries >= MOST_TRIES and hole.rule is not table.top:
                continue
            if what is None:
                cover = yield from coverer.tested(hole.start, hole.stop, piece)
                offer(NEW_RULE + cover.cost, hole, piece, cover)
                continue
            key = (residue, *hole[1:5], shape(hole.rule.body), isinstance(what, Rule))
            if self._made[key] < 2:
                tries += isinstance(what, Cover)
                if (yield from self._changer.make(hole, piece, what, chart, coverer)):
                    self._made[key] += 1 if table.derives(residue) else 2
                    for part in what.parts if isinstance(what, Cover) else ():
                        if part.is_slot and (filler := coverer.filler(part, piece)):
                            used.add((part.start, part.stop, filler))
                    return True
        return False

    def _is_sentence(self, residue: str) -> Dialogue[bool]:
        """In free text, what a bracket refuses depends on its place, as a back reference does. No
        phrase may be made of it, or every rule for a row of phrases would need a copy."""
        table = self._table
        brackets = [
            slot
            for slot, owner in table.owners().items()
            if table.start.takes_text and slot not in owner.ends and table.leaves[0] in slot.row
        ]
        return bool(brackets) and not (
            yield from self._teacher.accepts(table.spell(brackets[0].context.around(residue)))
        )

    def _padded(self, text: str) -> Dialogue[str]:
        """With a word wherever one may go, so that one rule does for a sentence."""
        tokens = Tokens(text, self._table)
        cuts = {0, len(tokens), *(max(pair) + 1 for pair in tokens.partner.items())}
        for cut in sorted(cuts, reverse=True):
            if not any(map(tokens.is_word, range(max(cut - 1, 0), min(cut + 1, len(tokens))))):
                more = text[: tokens.cuts[cut]] + "q" + text[tokens.cuts[cut] :]
                if not self._table.derives(more) and (yield from self._teacher.accepts(more)):
                    text = more
        return text

    def _begin(self, residue: str) -> Dialogue[None]:
        table = self._table
        table.start.default = (residue.strip(),)
        if (yield from self._finder.takes_text(Context())) and (
            leaf := (yield from self._finder.find(Context(), "q"))
        ):
            table.start.takes_text = True
            yield from self._changer.enter([(table.start, Rule([leaf], None))])
        elif (yield from self._teacher.accepts(residue.strip())):
            body = yield from with_gaps(table, self._teacher, Context(), [table.start], ends=True)
            table.top.set_body(body)
            table.changed()


def _swaps_operator(hole: Hole, tokens: Tokens) -> bool:
    """Each operator and each clause gets a rule of its own, since it may bind otherwise."""
    rule, words = hole.rule, tokens.words[hole.start : hole.stop]
    rest = [rule.body[: hole.low], rule.body[hole.high :]]
    return (
        bool(rule.ends and hole.part)
        and not any(isinstance(one, Slot) for one in hole.part)
        and not all(any(isinstance(one, Literal) for one in side) for side in rest)
        and (
            all(map(is_operator, words)) or all(word.isalpha() or word.isspace() for word in words)
        )
    )


def _cost(hole: Hole, chart: Chart, coverer: Coverer, *, is_new: bool) -> float:
    """What the place of a change adds to its cost. `is_new`: it makes a rule."""
    tokens, cost = chart.tokens, 0.0 if hole.slot else FACTORING
    if hole.start < hole.stop and is_beside_a_slot(hole.rule, hole.low, hole.high):
        if not hole.slot:
            cost += 2 * FACTORING
        elif is_new:
            cost += BESIDE_A_SLOT * (1 + is_operator(tokens.words[hole.start]))
    if not hole.slot and any(end in hole.part for end in hole.rule.ends):
        cost += FACTORING  # it would turn an operator and its operand into a phrase
    if len(hole.part) > 1 and any(isinstance(one, Slot) for one in hole.part):
        words = [one for one in hole.part if isinstance(one, Literal) and one.text.isalpha()]
        cost += 2 * FACTORING * bool(words)  # it would part the keywords of one statement
    if (
        hole.start < hole.stop
        and hole.slot is hole.rule.left is not None
        and hole.rule.has_literals
    ):
        cost += DANGLING * is_operator(tokens.words[hole.stop - 1])
    if hole.start == hole.stop or chart.table.start.takes_text:  # which has no tokens to cut
        return cost
    left, right = hole.rule.context_of(hole.low, hole.high)
    if not hole.part and isinstance(left[-1], Gap):
        right = left[-1:]
    for cut, inner, neighbour in (
        (hole.start, hole.start, left[-1:]),
        (hole.stop, hole.stop - 1, right[:1]),
    ):
        at_gap = any(isinstance(one, Gap) for one in neighbour)
        cost += BAD_CUT * tokens.is_blank(inner) * (1 + at_gap)
        if 0 < cut < len(tokens):
            if coverer.splits_operator(cut):
                cost += BAD_CUT
            elif not at_gap and not any(
                tokens.words[at].isspace() or at in tokens.partner for at in (cut - 1, cut)
            ):
                cost += TIGHT_CUT
    return cost
