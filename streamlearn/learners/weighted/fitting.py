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
BUDGET, LIGHT_BUDGET = 3_000_000, 300_000  # steps of improving in one stage
LAST_STAGES = 6  # at most, on the whole sample
# Steps of settling once. Only text with no small grammar needs them all, and its reviews get fewer.
LIMIT, LOW_LIMIT = 25_000_000, 4_000_000
MOST_HEARINGS = 6  # searches for slips in one stage
FLAT = 400  # the most shapes for which a start from flat rules is worth a try
SUSPECT = 20  # a word is, if one of this many of its uses is in a slip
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
            fit = self._split(self._recluster(fit, steady=False) if fit.aside else fit)
            if fit is not first or fit.aside or self._lone(fit):
                fit = self._polish(fit, LAST_STAGES)
        return self._estimate(fit)

    def review(self, last: Estimate, deep: bool) -> Estimate:
        """Only a deep review searches at length, or moves words that have given no trouble."""
        self._limit = LIMIT if len(last.rules) <= MANY_RULES else LOW_LIMIT
        known = {word: kind for kind, word, _ in last.words}
        if not known.keys() >= self.sample.frequencies.keys():
            known = classes.extended(self.sample.sentences, known)
        fit = self._fit(Shaped(self.sample, known), Rules(last.rules), LIGHT_BUDGET)
        fit = self._recluster(fit, steady=True) if deep else self._move_suspects(fit)
        if deep and fit.rules.size <= MANY_RULES:
            fit = self._polish(self._split(fit), 1)
        return self._estimate(fit)

    def _grow(self, partition: Classes) -> Fit:
        shaped, rules, divisor = Shaped(self.sample, partition), Rules(), 1
        while self.sample.total >= FIRST_STAGE * divisor * GROWTH:
            divisor *= GROWTH
        while divisor > 1 and rules.size <= MANY_RULES:
            rules, _ = self._stage(_thinned(shaped.shapes, divisor), rules, BUDGET)
            divisor //= GROWTH
        return self._fit(shaped, rules, BUDGET)

    def _polish(self, fit: Fit, stages: int) -> Fit:
        """More stages while they gain. Each gives the lines that were set aside another hearing."""
        for _ in range(stages):
            last, fit = fit, _cheaper(fit, self._fit(fit.shaped, fit.rules, BUDGET))
            if fit is last or not (fit.aside or self._lone(fit)):
                break
        return fit

    def _recluster(self, fit: Fit, steady: bool) -> Fit:
        """Try classes found afresh, in which the slips have no say."""
        lines = zip(self.sample.sentences, fit.shaped.each, strict=True)
        kept = [sentence for sentence, shape in lines if shape not in fit.aside]
        return self._relabel(fit, classes.renewed(kept, fit.shaped.classes, steady))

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
            last, fit = fit, self._relabel(fit, finer)
        finer = splitting.by_pairs(fit.shaped)
        # The parses so far were made without regard to pairs, and are no place to start.
        same = finer == classes.numbered(fit.shaped.classes)
        return fit if same else _cheaper(fit, self._grow(finer))

    def _relabel(self, fit: Fit, partition: Classes) -> Fit:
        """The cheaper of a fit and of what its parses become under other classes."""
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
        return _cheaper(fit, self._fit(shaped, rules, LIGHT_BUDGET))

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
