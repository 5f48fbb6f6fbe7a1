"""Clark and Eyraud's learner, as the registry knows it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.changes import Merge
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.kind import SentenceKind, rule_fields
from streamlearn.learners.substitution.learner import SubstitutionLearner
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.grammar.reduction_system import ReductionSystem
    from streamlearn.learners.substitution.explainer import GraphExplainer


class GraphHypothesis(SentenceHypothesis):
    def reductions(self) -> ReductionSystem:
        from streamlearn.grammar.reduction_system import ReductionSystem

        learner = cast(SubstitutionLearner, self.learner)
        if learner.k or learner.l:
            raise StreamlearnError(
                f"there is no reduction system for -k {learner.k} -l {learner.l}: a phrase may then"
                " stand for another only between the same tokens, or at an edge of the sentence"
            )
        sizes = learner.graph.classes()
        members = learner.graph.phrases(sizes, max(sizes.values(), default=0))
        return ReductionSystem(members.values(), learner.sentence(0) if learner.folded else None)


class SubstitutionKind(SentenceKind[SubstitutionLearner]):
    takes = (*SentenceKind.takes, "k", "l")
    view = GraphHypothesis

    def new_learner(self) -> SubstitutionLearner:
        return SubstitutionLearner(self.settings.k, self.settings.l, work_limit=self.work_limit)

    def load_learner(self, dump: Mapping[str, memoryview]) -> SubstitutionLearner:
        return SubstitutionLearner.load(dump, work_limit=self.work_limit)

    def snapshot(self, learner: SubstitutionLearner) -> Facts:
        return rule_fields(learner.rules())

    def explainer(
        self, hypothesis: SentenceHypothesis, learner: SubstitutionLearner
    ) -> GraphExplainer:
        from streamlearn.learners.substitution.explainer import GraphExplainer

        return GraphExplainer(hypothesis, learner)

    def largest_merges(
        self, learner: SubstitutionLearner, most: int
    ) -> list[tuple[Merge, Phrase, Phrase]]:
        found = learner.graph.largest_merges(most)
        return [(merge, learner.sentence(i), learner.sentence(j)) for merge, i, j in found]
