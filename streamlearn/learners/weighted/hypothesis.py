"""A version of the weighted learner, for the reading commands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis, Verdict, verdict
from streamlearn.learners.weighted.language import Language, Reason
from streamlearn.settings import Settings
from streamlearn.store.state import State
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.analysis.diff import Side
    from streamlearn.analysis.report.history import History
    from streamlearn.learners.weighted.explainer import Explainer


@dataclass(frozen=True, eq=False)
class Scored(Verdict):
    log_probability: float = 0.0

    def details(self) -> Facts:
        return {"log_probability": self.log_probability}


class WeightedHypothesis(Hypothesis):
    def __init__(
        self, settings: Settings, state: State | None, version: int, language: Language
    ) -> None:
        super().__init__(settings, state, version)
        self.language = language

    @cached_property
    def explainer(self) -> Explainer:
        from streamlearn.learners.weighted.explainer import Explainer

        return Explainer(self.language, self.separator)

    def check(self, items: Sequence[Phrase]) -> list[Verdict]:
        return [
            verdict(found) if isinstance(found, Reason) else Scored(None, found)
            for found in map(self.language.check, items)
        ]

    def grammar(self, raw: bool = False) -> Grammar:
        return self.language.grammar()

    def show(self, raw: bool = False) -> list[str]:
        from streamlearn.learners.weighted.page import page

        return page(self.title, self.explainer, whole=raw)

    def describe(self, raw: bool = False) -> Facts:
        from streamlearn.learners.weighted.page import summary

        return super().describe(raw) | summary(self.explainer)

    def why(self, item: Phrase) -> Facts:
        facts = super().why(item)
        return facts | self.explainer.why(item, facts["reason"])

    def why_alike(self, one: Phrase, other: Phrase) -> Facts:
        facts = {"phrases": [self.text(one), self.text(other)], "version": self.version}
        return facts | self.explainer.alike(one, other)

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        return self.explainer.tell(facts, full)

    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]:
        return self.explainer.tell_alike(facts)

    def side(self) -> Side:
        from streamlearn.learners.weighted.diff import WeightedSide

        return WeightedSide(self)

    def sections(self, past: History) -> Facts:
        from streamlearn.learners.weighted.report import sections

        return sections(self, past)
