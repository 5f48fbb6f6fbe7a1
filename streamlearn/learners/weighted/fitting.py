"""From a sample to its cheapest grammar: afresh, or by reviewing an earlier one.

A *stage* takes a grammar and a corpus of shapes. It settles the grammar on them, sets slips aside
and improves what is left. A fresh search runs stages on more and more of the sample, since a search
of all at once gets worse as the sample grows. A review is one more stage. Either may then try other
word classes, and keeps whichever makes the whole sample cheapest.
"""

from collections import Counter
from random import Random
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted import classes, splitting
from streamlearn.learners.weighted.engine.native import Corpus, Engine, Parser, Rules
from streamlearn.learners.weighted.estimate import MANY_RULES, Estimate, without_unit_cycles
from streamlearn.learners.weighted.sample import AS_COUNTS, TINY, Classes, Sample, Shaped
from streamlearn.learners.weighted.search import QUICK, Search, Shapes
from streamlearn.learners.weighted.slips import (
    Slips,
    find_slips,
    lone_lines,
    looseness,
    passing_misses,
    rarity,
)

FIRST_STAGE, GROWTH = 50, 3  # lines
# Steps of improving in one stage: of a fresh search, of a deep review, and of a light one.
BUDGET, QUICK_BUDGET, LIGHT_BUDGET = 4_000_000, 1_500_000, 300_000
QUICK_LINES = 500  # the largest stage that a deep review's fresh start spends much on
LAST_STAGES = 6  # at most, on the whole sample
# Steps of settling once. Only text with no small grammar needs them all, and its reviews get fewer.
LIMIT, LOW_LIMIT = 25_000_000, 4_000_000
MOST_HEARINGS = 6  # searches for slips in one stage
FLAT = 400  # the most shapes for which a start from flat rules is worth a try
SUSPECT = 20  # a word is, if one of this many of its uses is in a slip
MARGIN, STEADY = 10, 1000  # nats for each rare word, from so many lines on
NAT = 1 << 16  # as a cost
SEED = 1


class Fit(NamedTuple):
    shaped: Shaped
    rules: Rules  # counted on the shapes that are not set aside
    aside: set[bytes]
    cost: int  # of the whole sample, so any two fits of one sample can be compared


class Fitter:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.engine, self._chance = sample, Engine(), Random(SEED)
        self._limit = LIMIT

    def afresh(self) -> Estimate:
        if self.sample.total < TINY and len(self.sample.frequencies) <= splitting.MOST_CLASSES:
            return self._estimate(self._grow(classes.apart(self.sample.frequencies)))
        first = fit = self._grow(classes.by_neighbours(self.sample.sentences))
        if fit.rules.size <= MANY_RULES:
            if fit.aside:
                fit = _cheaper(fit, self._relabel(fit, self._renewed(fit, steady=False)))
            fit = self._unpair(self._split(fit), BUDGET)
            if fit is not first or fit.aside or self._lone(fit):
                fit = self._polish(fit, LAST_STAGES, BUDGET)
        return self._estimate(fit)

    def review(self, last: Estimate, deep: bool) -> Estimate:
        """Only a deep review searches at length, or moves words that have given no trouble."""
        self._limit = LIMIT if len(last.rules) <= MANY_RULES else LOW_LIMIT
        known = {word: kind for kind, word, _ in last.words}
        if not known.keys() >= self.sample.frequencies.keys():
            known = classes.extended(self.sample.sentences, known)
        fit = self._fit(Shaped(self.sample, known), Rules(last.rules), LIGHT_BUDGET)
        return self._estimate(self._deepen(fit) if deep else self._move_suspects(fit))

    def _deepen(self, fit: Fit) -> Fit:
        small = fit.rules.size <= MANY_RULES
        best = self._split(fit) if small else fit
        # New classes misplace some rare words, and so refuse good sentences. They must be worth it.
        rare = sum(count <= classes.RARE_WORD for count in self.sample.frequencies.values())
        margin = MARGIN * rare if self.sample.total >= STEADY else 0
        if margin < self.sample.total:
            rival = self._rival(fit, best.cost - margin * NAT)
            rival = self._unpair(_cheaper(best, rival), QUICK_BUDGET) if small else rival
            best = rival if rival.cost + margin * NAT < best.cost else best
        return self._polish(best, 1, QUICK_BUDGET) if best.rules.size <= MANY_RULES else best

    def _rival(self, fit: Fit, mark: int) -> Fit:
        """A fit under classes found afresh, which is to cost less than `mark`."""
        partition = self._renewed(fit, steady=True)
        rival = self._relabel(fit, partition)
        if rival is fit or rival.rules.size > MANY_RULES:
            return rival
        rival = self._split(rival)
        # The old parses may have cut apart the very words that the new classes show to agree.
        frequencies = self.sample.frequencies
        if rival.cost >= mark and classes.distinguishes(partition, fit.shaped.classes, frequencies):
            return self._split(self._grow(partition, QUICK_BUDGET))
        return rival

    def _grow(self, partition: Classes, budget: int = BUDGET) -> Fit:
        """With less than the full budget, only the small stages search at length."""
        shaped, rules, divisor = Shaped(self.sample, partition), Rules(), 1

        def allowance() -> int:
            large = self.sample.total > QUICK_LINES * divisor
            return LIGHT_BUDGET if budget < BUDGET and large else budget

        while self.sample.total >= FIRST_STAGE * divisor * GROWTH:
            divisor *= GROWTH
        while divisor > 1:
            if rules.size <= MANY_RULES:
                rules, _ = self._stage(_thinned(shaped.shapes, divisor), rules, allowance())
            divisor //= GROWTH
        return self._fit(shaped, rules, allowance())

    def _polish(self, fit: Fit, stages: int, budget: int) -> Fit:
        """More stages while they gain. Each gives the lines that were set aside another hearing."""
        for _ in range(stages):
            last, fit = fit, _cheaper(fit, self._fit(fit.shaped, fit.rules, budget))
            if fit is last or not (fit.aside or self._lone(fit)):
                break
        return fit

    def _renewed(self, fit: Fit, steady: bool) -> Classes:
        """Classes found afresh, in which the slips have no say."""
        lines = zip(self.sample.sentences, fit.shaped.each, strict=True)
        kept = [sentence for sentence, shape in lines if shape not in fit.aside]
        return classes.renewed(kept, fit.shaped.classes, steady)

    def _move_suspects(self, fit: Fit) -> Fit:
        """A word that is often in slips may only be in the wrong class."""
        seen = Counter(word for sentence, _ in _slips(fit) for word in sentence)
        suspects = {w for w, count in seen.items() if SUSPECT * count >= self.sample.frequencies[w]}
        old = fit.shaped.classes
        new = classes.extended(self.sample.sentences, old, suspects) if suspects else old
        if new == old:
            return fit
        return _cheaper(fit, self._fit(Shaped(self.sample, new), fit.rules, 0))

    def _split(self, fit: Fit) -> Fit:
        last = None
        while fit is not last:
            search = self._search(fit.shaped.shapes, fit.aside)
            finer = splitting.by_rules(fit.shaped, search.parses(fit.rules), search.lines)
            last, fit = fit, _cheaper(fit, self._relabel(fit, finer))
        return fit

    def _unpair(self, fit: Fit, budget: int) -> Fit:
        finer = splitting.by_pairs(fit.shaped)
        # The parses so far were made without regard to pairs, and are no place to start.
        same = finer == classes.numbered(fit.shaped.classes)
        return fit if same else _cheaper(fit, self._grow(finer, budget))

    def _relabel(self, fit: Fit, partition: Classes) -> Fit:
        """What the parses of a fit become under other classes."""
        if partition == classes.numbered(fit.shaped.classes):
            return fit
        shaped = Shaped(self.sample, partition)
        both: Counter[tuple[bytes, bytes]] = Counter()
        for old, new, weight in zip(fit.shaped.each, shaped.each, self.sample.weights, strict=True):
            if old not in fit.aside:
                both[old, new] += weight
        lines = sorted(both.items())
        parses = self.engine.parse(fit.rules, Corpus((old, weight) for (old, _), weight in lines))
        rules = self.engine.rebuild(parses, (), Corpus((new, 0) for (_, new), _ in lines))
        return self._fit(shaped, rules, LIGHT_BUDGET)

    def _fit(self, shaped: Shaped, rules: Rules, budget: int) -> Fit:
        shapes = shaped.shapes
        rules, aside = self._stage(shapes, rules, budget)
        cost = self.engine.cost(rules) + classes.cost_of_words(self.engine, shaped)
        if aside:
            one_in = rarity(_weight(shapes, aside), self.sample.total)
            slips = Slips(self.engine, rules, shapes, one_in)
            cost += sum(shapes[shape] * slips.cost(shape) for shape in aside)
        return Fit(shaped, rules, aside, cost)

    def _stage(self, shapes: Shapes, rules: Rules, budget: int) -> tuple[Rules, set[bytes]]:
        """A grammar for these shapes, starting from `rules`, and the shapes that it leaves out."""
        engine, search, warm = self.engine, self._search(shapes, set()), rules.size > 0
        rules = search.settle(search.parses(rules).rules)
        if warm and budget > LIGHT_BUDGET and len(shapes) <= FLAT:
            rules = min(rules, search.settle(search.flat()), key=engine.cost)
        aside: set[bytes] = set()
        # Slips would mislead the improving, and a better grammar shows more of them.
        for attempt in range(MOST_HEARINGS):
            slips = find_slips(engine, search.parses(rules), search.lines, _weight(shapes, aside))
            if slips:
                aside |= slips
                search = self._search(shapes, aside)
                rules = search.settle(search.parses(rules).rules, QUICK)
            if not attempt and rules.size <= MANY_RULES:
                rules = search.improve(rules, budget)
            elif not slips:
                break
        parser = Parser(engine, rules)
        refused = {shape for shape in aside if parser.cost(shape) is None}
        if refused != aside:
            rules = self._search(shapes, refused).parses(rules).rules
        return rules, refused

    def _search(self, shapes: Shapes, aside: set[bytes]) -> Search:
        kept = {shape: weight for shape, weight in shapes.items() if shape not in aside}
        return Search(self.engine, kept, self._chance, self._limit)

    def _lone(self, fit: Fit) -> int:
        return lone_lines(self._search(fit.shaped.shapes, fit.aside).parses(fit.rules))

    def _estimate(self, fit: Fit) -> Estimate:
        """With the counts that the probabilities are to have."""
        engine, lone = self.engine, self._lone(fit)
        lines = self._search(fit.shaped.shapes, fit.aside).lines
        beaten = lone > 0 and classes.cost_by_bigram(engine, dict(lines)) < engine.cost(fit.rules)
        sample = self.sample.reweighed(AS_COUNTS)
        if sample is not self.sample:
            shaped = Shaped(sample, fit.shaped.classes)
            rules = self._search(shaped.shapes, fit.aside).parses(fit.rules).rules
            fit = fit._replace(shaped=shaped, rules=rules)
        # A word that only slips have belongs to no class.
        words, slips = sample.frequencies.copy(), _slips(fit)
        for sentence, weight in slips:
            for word in sentence:
                words[word] -= weight
        return Estimate(
            rules=without_unit_cycles(list(engine.compact(fit.rules).listed().values())),
            words=sorted((fit.shaped.classes[word], word, n) for word, n in words.items() if n),
            slips=slips,
            lines=sample.total - _weight(fit.shaped.shapes, fit.aside),
            lone=lone,
            beaten=beaten,
            looseness=looseness(passing_misses(engine, fit.rules, lines)),
        )


def _slips(fit: Fit) -> list[tuple[Phrase, int]]:
    sample = fit.shaped.sample
    lines = zip(
        sample.sentences, sample.weights, fit.shaped.each if fit.aside else (), strict=False
    )
    return [(sentence, weight) for sentence, weight, shape in lines if shape in fit.aside]


def _cheaper(old: Fit, new: Fit) -> Fit:
    return new if new.cost < old.cost else old


def _weight(shapes: Shapes, some: set[bytes]) -> int:
    return sum(map(shapes.__getitem__, some))


def _thinned(shapes: Shapes, divisor: int) -> Shapes:
    """One line in `divisor`, whatever their order. A shape's hash says how its share is rounded."""
    shares = {
        shape: (weight + (xxh3_64_intdigest(shape) * divisor >> 64)) // divisor
        for shape, weight in shapes.items()
    }
    return {shape: share for shape, share in shares.items() if share}
