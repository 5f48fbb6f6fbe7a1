"""Open classes round another sentence learner, as the registry knows them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from streamlearn.grammar.table import Phrase
from streamlearn.learners.registry import kind_of
from streamlearn.learners.sentences.changes import Merge
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.kind import SentenceKind
from streamlearn.learners.templates.learner import Opening, TemplateLearner
from streamlearn.learners.templates.templates import ANY
from streamlearn.settings import Settings
from streamlearn.text.masks import placeholders
from streamlearn.text.tokens import word_pattern
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.templates.explainer import TemplateExplainer


class TemplateKind(SentenceKind[TemplateLearner]):
    takes = (*SentenceKind.takes, "open_classes", "k", "l", "caution")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.inner = cast(SentenceKind[Any], kind_of(replace(settings, learner="", open_classes=0)))
        self.first_notice = self.inner.first_notice

    def new_learner(self) -> TemplateLearner:
        settings = self.settings
        names = tuple(placeholders(settings))
        opening = Opening(word_pattern(settings), names, settings.open_classes)
        return TemplateLearner(self.inner.new_learner(), opening)

    def load_learner(self, dump: Mapping[str, memoryview]) -> TemplateLearner:
        return TemplateLearner.load(dump, self.inner.load_learner)

    def snapshot(self, learner: TemplateLearner) -> Facts:
        templates = [[None if t == ANY else t for t in one] for one in learner.templates]
        return {**self.inner.snapshot(learner.inner), "templates": templates}

    def explainer(
        self, hypothesis: SentenceHypothesis, learner: TemplateLearner
    ) -> TemplateExplainer:
        from streamlearn.learners.templates.explainer import TemplateExplainer

        return TemplateExplainer(
            hypothesis, learner, self.inner.explainer(hypothesis, learner.inner)
        )

    def largest_merges(
        self, learner: TemplateLearner, most: int
    ) -> Sequence[tuple[Merge, Phrase, Phrase]]:
        return self.inner.largest_merges(learner.inner, most)
