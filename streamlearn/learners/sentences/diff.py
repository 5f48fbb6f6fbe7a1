"""A version of a sentence learner as one side of a `diff`."""

from collections.abc import Sequence
from typing import Self

from streamlearn.analysis.diff import Production, Side
from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.wording import Facts


class SentenceSide(Side):
    hypothesis: SentenceHypothesis

    def __init__(self, hypothesis: SentenceHypothesis) -> None:
        super().__init__(hypothesis)
        self.explainer = hypothesis.explainer

    def successors(self, new: Self) -> dict[int, int]:
        by_name = super().successors(new)
        by_class = self.explainer.successors(self.grammar, new.explainer, new.grammar)
        return by_name | {old: kept for old, kept in by_class.items() if old not in by_name}

    def joining(self, other: Self, most: int | None) -> Facts:
        return self.explainer.joining(other.explainer, most)

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        """Those that were never fed come first: they show what the learner made of the rest."""
        own, theirs, explainer = self.hypothesis, other.hypothesis, self.explainer
        if (
            own.withdrawn == theirs.withdrawn
            and own.version <= theirs.version
            and explainer.only_grows
        ):
            return []
        found = other.rejected(own.unseen(self.candidates(rules)), most)
        missing = set(explainer.sentences()).difference(other.explainer.sentences())
        fed = {}
        if missing and len(found) < most:
            fed = {one: n for one, n in explainer.inputs() if one in missing}
            found += other.rejected(iter(fed), most - len(found))
        return [
            {"sentence": own.text(one)} | ({"n": fed[one]} if one in fed else {}) for one in found
        ]

    def rejects(self, sentences: Sequence[Phrase]) -> list[bool]:
        return [verdict is False for verdict in self.explainer.quick_verdicts(sentences)]
