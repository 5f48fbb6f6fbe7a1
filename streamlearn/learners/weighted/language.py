"""One version's language: an estimate's grammar, and some sentences that it has only as themselves.

Those are the slips, and the sentences that have failed since the review. Each is one more rule of
the start symbol, so it takes a share of the probability from the rest.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property, lru_cache
from math import log

from streamlearn.grammar.cfg import Grammar, Nonterminal
from streamlearn.grammar.parser import Parser, TooAmbiguous
from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.engine import native
from streamlearn.learners.weighted.estimate import Estimate
from streamlearn.learners.weighted.naming import is_word, named_grammar
from streamlearn.learners.weighted.sample import LONGEST

SHAPES_KEPT = 20_000
INNER = "main"  # the name of the estimate's start symbol, if it is not the grammar's


class Reason(StrEnum):
    """Why a sentence was not accepted, or a version was made."""

    UNKNOWN_TOKEN = "unknown token"
    NO_DERIVATION = "no derivation"
    UNDECIDED = "undecided"
    REVIEW = "review"
    BATCH = "batch"
    WITHDRAWN = "withdrawn"


class Language:
    def __init__(
        self, estimate: Estimate, pending: Iterable[Phrase], separator: str, most_steps: int
    ) -> None:
        self.estimate, self._separator, self._most_steps = estimate, separator, most_steps
        self._scorer = _Scorer(estimate)
        self.pending: list[Phrase] = []
        self.literals = dict(estimate.slips) | dict.fromkeys(estimate.long, 1)
        self._total = estimate.lines + sum(self.literals.values())
        self.words = {word for _, word, _ in estimate.words}.union(*self.literals)
        for sentence in pending:
            self.add(sentence)

    def add(self, sentence: Phrase) -> None:
        """Accept, as itself, a sentence that has failed."""
        self.pending.append(sentence)
        self.literals[sentence] = 1
        self._total += 1
        self.words.update(sentence)

    @cached_property
    def rules(self) -> Grammar:
        """The grammar without the sentences that are accepted as themselves."""
        return named_grammar(self.estimate, self._separator)

    @cached_property
    def parser(self) -> Parser:
        """For trees and for the place of a failure, and for long sentences, as it can give up."""
        weights = map(log, self.rules.probabilities())
        return Parser(self.rules, weights, most_steps=self._most_steps)

    def check(self, sentence: Phrase) -> float | Reason:
        """The log probability of its likeliest parse, or why it has none."""
        if weight := self.literals.get(sentence):
            return log(weight / self._total)
        try:
            if len(sentence) <= LONGEST:
                found = self._scorer.score(sentence)
            else:
                found = self.parser.log_weight(sentence) if self.estimate.rules else None
        except TooAmbiguous:
            return Reason.UNDECIDED
        if found is not None:
            return found + log(self.estimate.lines / self._total)
        return Reason.NO_DERIVATION if self.words.issuperset(sentence) else Reason.UNKNOWN_TOKEN

    @cached_property
    def phrase_rules(self) -> int:
        """How many of `rules` are more than a word."""
        return sum(not is_word(body) for _, body in self.rules.rules())

    def is_wrapped(self) -> bool:
        """Whether `grammar` has a start symbol above that of `rules`.

        As rules of a start symbol that recurs, the literals could stand inside other sentences.
        """
        return bool(self.literals) and any(0 in body for _, body in self.rules.rules())

    def grammar(self) -> Grammar:
        """With just the sentences, and the probabilities, that `check` gives."""
        if not self.is_wrapped():
            return self.with_literals(self.rules)
        start, *others = self.rules.nonterminals
        name, names = INNER, {one.name for one in others}
        while name in names:
            name += "'"
        top = Nonterminal("S", ((0,),), counts=(self.estimate.lines,))
        whole = Grammar((start._replace(name=name), *others, top))
        return self.with_literals(whole.renumbered([len(others) + 1, *range(len(others) + 1)]))

    def with_literals(self, grammar: Grammar) -> Grammar:
        """They become rules of its start symbol."""
        if not self.literals:
            return grammar
        start, *others = grammar.nonterminals or [Nonterminal("S", ())]
        bodies, counts = (*start.bodies, *self.literals), (*start.counts, *self.literals.values())
        return Grammar((start._replace(bodies=bodies, counts=counts), *others))


class _Scorer:
    """Log probabilities by the search's own chart, and only once for each shape.

    On the thousands of flat rules that free text gives, it is many times as fast as `Parser`.
    """

    def __init__(self, estimate: Estimate) -> None:
        self._classes = {word: kind for kind, word, _ in estimate.words}
        self._words = dict(zip(self._classes, _log_shares(estimate.words), strict=True))
        rules = [0.0, *_log_shares(estimate.rules)]
        derivation = native.Parser(native.Engine(), native.Rules(estimate.rules)).derivation

        @lru_cache(SHAPES_KEPT)
        def of_shape(shape: bytes) -> float | None:
            steps = derivation(shape)
            return sum(map(rules.__getitem__, steps)) if steps else None

        self._of_shape = of_shape

    def score(self, sentence: Phrase) -> float | None:
        try:
            found = self._of_shape(bytes(map(self._classes.__getitem__, sentence)))
        except KeyError:
            return None
        return None if found is None else found + sum(map(self._words.__getitem__, sentence))


def _log_shares(rows: Sequence[tuple[int, object, int]]) -> list[float]:
    """For each row, the log of its count's share among the rows with the same head."""
    totals: Counter[int] = Counter()
    for head, _, count in rows:
        totals[head] += count
    return [log(count / totals[head]) for head, _, count in rows]
