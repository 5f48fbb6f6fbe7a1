"""The cautious learner, as the registry knows it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from streamlearn.learners.cautious.learner import CautiousLearner
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.kind import SentenceKind, rule_fields
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.cautious.explainer import JointExplainer


class CautiousKind(SentenceKind[CautiousLearner]):
    takes = (*SentenceKind.takes, "caution")
    first_notice = 1000  # word classes start crude, and mend by themselves

    def new_learner(self) -> CautiousLearner:
        return CautiousLearner(self.settings.caution, work_limit=self.work_limit)

    def load_learner(self, dump: Mapping[str, memoryview]) -> CautiousLearner:
        return CautiousLearner.load(dump, work_limit=self.work_limit)

    def snapshot(self, learner: CautiousLearner) -> Facts:
        return rule_fields(learner.rules())

    def explainer(self, hypothesis: SentenceHypothesis, learner: CautiousLearner) -> JointExplainer:
        from streamlearn.learners.cautious.explainer import JointExplainer

        return JointExplainer(hypothesis, learner)
