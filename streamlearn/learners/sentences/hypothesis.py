"""A version of a sentence learner. All that `check` has no need of is left to an explainer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis, Verdict, verdict
from streamlearn.learners.sentences.intake import Intake
from streamlearn.learners.sentences.versions import rebuild
from streamlearn.store.memory import learner_room, memory_limit
from streamlearn.store.state import State
from streamlearn.wording import Facts, counted

if TYPE_CHECKING:
    from streamlearn.analysis.diff import Side
    from streamlearn.analysis.report.history import History
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.learners.sentences.explainer import Explainer
    from streamlearn.learners.sentences.kind import Folding, SentenceKind
    from streamlearn.learners.sentences.versions import Rebuilt


class SentenceHypothesis(Hypothesis):
    def __init__(self, kind: SentenceKind[Any], state: State | None, source: Rebuilt | int) -> None:
        """`source` is a learner, or a version of the state, which is rebuilt only if need be."""
        self.kind, self._stamp = kind, None
        if isinstance(source, int):
            super().__init__(kind.settings, state, source)
            with self.state.journal() as journal:
                self._stamp = journal.stamp()
        else:
            super().__init__(kind.settings, state, source.learner.version)
            self.rebuilt = source

    @cached_property
    def rebuilt(self) -> Rebuilt:
        return rebuild(self.kind, self.state, self.version)

    @property
    def learner(self) -> Folding:
        return self.rebuilt.learner

    @property
    def withdrawn(self) -> list[int]:
        return self.rebuilt.withdrawn

    @cached_property
    def explainer(self) -> Explainer[Any]:
        return self.kind.explainer(self, self.learner)

    def check(self, items: Sequence[Phrase]) -> list[Verdict]:
        return list(map(verdict, self.learner.check_many(items)))

    def grammar(self, raw: bool = False) -> Grammar:
        if raw or not self._stamp:
            return self.learner.grammar(raw=raw)
        from streamlearn.store.grammars import kept

        return kept(self.state, self.version, self._stamp, lambda: self.learner.grammar())

    def pending(self) -> int:
        if not self._state:
            return self.learner.distinct - self.learner.folded
        with self.state.journal() as journal:
            head = journal.head()
        return int(head.status.get("pending", 0)) if head.version == self.version else 0

    def with_pending(self) -> Hypothesis:
        if not self.pending():
            return self
        room = learner_room(memory_limit(self.settings))
        rebuilt = rebuild(self.kind, self.state, room=room)
        folded = self.kind.view(self.kind, self.state, rebuilt)
        intake, before = Intake(rebuilt.learner, rebuilt.places, room), rebuilt.learner.folded
        with self.state.journal() as journal:
            intake.resume(journal, rebuilt.withdrawn)
        folded.title += f" with {counted(intake.fold().folded - before, 'pending sentence')}"
        return folded

    def why(self, item: Phrase) -> Facts:
        facts = super().why(item)
        return facts | self.explainer.why(item, facts["reason"])

    def why_alike(self, one: Phrase, other: Phrase) -> Facts:
        facts = {"phrases": [self.text(one), self.text(other)], "version": self.version}
        return facts | self.explainer.alike(one, other)

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        tell = self.explainer.tell_accepted if facts["accepted"] else self.explainer.tell_rejected
        return tell(facts, full)

    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]:
        return self.explainer.tell_alike(facts, full)

    def side(self) -> Side:
        from streamlearn.learners.sentences.diff import SentenceSide

        return SentenceSide(self)

    def sections(self, past: History) -> Facts:
        from streamlearn.learners.sentences.report import sections

        return sections(self, past)
