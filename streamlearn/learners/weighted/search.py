"""The search for a cheap grammar of one corpus of shapes.

*Settling* is a greedy descent. It first counts each loss of likelihood several times over, so that
the merges with the best evidence come first, and it leaves chunking until late, since a chunk made
early hides the contexts that later merges need. *Improving* escapes from where that ends: it
splices a few nonterminals out of the parses, settles again in another style, and keeps what is
cheaper. Chance has a fixed seed and budgets count the engine's steps, so no clock has a say.
"""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from streamlearn.learners.weighted.engine.native import Corpus, Engine, Parses, Rules
from streamlearn.learners.weighted.estimate import START

BREADTH = 120  # how many pairs of phrases, and how many chunks, a round tries
# Trials in a row without a gain, for each nonterminal, before improving stops: so many, and one
# more for so many steps of its budget.
PATIENCE, PATIENCE_STEPS = 2, 500_000
MOST_RUIN = 150  # rules that a ruin may add. Larger ones are for the early, small stages.

Shapes = Mapping[bytes, int]  # each with its weight
Lines = list[tuple[bytes, int]]


class Style(NamedTuple):
    strictness: int = 400  # how much a loss of likelihood counts at first, in percent
    early_chunks: bool = False
    shaken: bool = False  # whether moves are taken in a partly random order


THOROUGH, QUICK = Style(), Style(100, True)
STRICTNESS = (2, 20, 100, 200, 400, 800)


class Search:
    def __init__(self, engine: Engine, shapes: Shapes, chance: Random, limit: int) -> None:
        """`limit` bounds the steps of settling once."""
        self._engine, self._chance, self._limit = engine, chance, limit
        self.lines = sorted(shapes.items())
        self._corpus = Corpus(self.lines)
        self._last: tuple[Rules, Parses] | None = None
        self._parse_due = self._deadline = 0  # by the engine's clock
        self._passed: set[tuple[int, bool]] = set()  # where earlier trials have been

    def flat(self) -> Rules:
        """One start rule for each shape."""
        return Rules((START, shape, weight) for shape, weight in self.lines)

    def parses(self, rules: Rules) -> Parses:
        """Their `rules` are counted on this corpus, with a new one for each line that failed."""
        if self._last is None or rules not in (self._last[0], self._last[1].rules):
            before = self._engine.work
            self._last = rules, self._engine.parse(rules, self._corpus)
            self._parse_due = 2 * self._engine.work - before
        return self._last[1]

    def settle(self, rules: Rules, style: Style = THOROUGH) -> Rules:
        """Descend until no move, new parse or dropped rule makes the grammar cheaper."""
        self._deadline = self._engine.work + self._limit
        if style.strictness != 100:
            rules = self._descend(rules, style)
        for chunks in (True,) if style.early_chunks else (False, True):
            rules = self._descend(rules, Style(100, chunks, style.shaken))
            place = self._engine.cost(rules), chunks
            if style.shaken and place in self._passed:
                return rules
            self._passed.add(place)
        while self._engine.work < self._deadline:
            parses, cost, self._last = self.parses(rules), self._engine.cost(rules), None
            rules = self._engine.compact(rules) if rules is parses.rules else rules
            self._engine.prune(parses)
            if self._engine.cost(parses.rules) >= cost:
                break
            rules = self._descend(parses.rules, Style(100, True, style.shaken))
        return rules

    def _descend(self, rules: Rules, style: Style) -> Rules:
        engine = self._engine
        while engine.work < self._deadline:
            seed = 1 + self._below(1 << 30) if style.shaken else 0
            moved = engine.step(rules, BREADTH, style.early_chunks, style.strictness, seed)
            rules = moved or rules
            # A lenient move may raise the cost, and a new parse would only take it back.
            # Parsing gets no more than half of the work, but has the last word.
            if style.strictness >= 100 and (moved is None or engine.work >= self._parse_due):
                parsed = self.parses(rules).rules
                if engine.cost(parsed) < engine.cost(rules):
                    rules = moved = parsed
            if moved is None:
                break
        return rules

    def improve(self, rules: Rules, budget: int) -> Rules:
        """Ruin and recreate, for about `budget` steps or until that has long been in vain."""
        engine, end = self._engine, self._engine.work + budget
        parses, vain, patience = None, 0, PATIENCE + budget // PATIENCE_STEPS
        while engine.work < end and vain < patience * (2 + len(rules.nonterminals())):
            parses = parses or engine.parse(rules, self._corpus)
            heads = parses.rules.nonterminals()
            ruin = 1 + self._below(3) if self._below(12) else len(heads)
            spliced = [heads[self._below(len(heads))] for _ in range(ruin)]
            style = Style(STRICTNESS[self._below(len(STRICTNESS))], not self._below(3), True)
            ruined = engine.rebuild(parses, spliced, self._corpus)
            vain += 1
            if ruined.size > rules.size + MOST_RUIN:
                continue
            trial = self.settle(ruined, style)
            if engine.cost(trial) < engine.cost(rules):
                rules, parses, vain = trial, None, 0
        return rules

    def _below(self, bound: int) -> int:
        # Of all that `Random` offers, only `random` is promised to be the same in every Python.
        return int(self._chance.random() * bound)
