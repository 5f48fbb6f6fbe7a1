"""A version of the weighted learner as one side of a `diff`."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from streamlearn.analysis.diff import Production, Side
from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.hypothesis import WeightedHypothesis
from streamlearn.learners.weighted.language import Reason


class WeightedSide(Side):
    hypothesis: WeightedHypothesis

    @cached_property
    def grammar(self) -> Grammar:
        """Without the start symbol that a first literal puts on top, which would change each rule.

        It may then have sentences that the version lacks, which `candidates` leaves out.
        """
        return self.hypothesis.language.with_literals(self.hypothesis.language.rules)

    def candidates(self, rules: Sequence[Production]) -> Iterator[Phrase]:
        check = self.hypothesis.language.check
        return (one for one in super().candidates(rules) if not isinstance(check(one), Reason))
