"""A version that release 0.1.0 made, which keeps the verdicts that it had then.

That release watched logs with open classes, and that learner still reads its journals. The
templates that such a version shows are today's, made from the lines that it had.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from streamlearn.errors import InputError
from streamlearn.learners.base import Verdict
from streamlearn.learners.logs.hypothesis import LineVerdict, LogHypothesis
from streamlearn.learners.logs.learner import NEW_KIND
from streamlearn.learners.logs.watch import Watch
from streamlearn.learners.registry import kind_of
from streamlearn.store.state import State
from streamlearn.wording import Facts


class FirstHypothesis(LogHypothesis):
    def __init__(self, watch: Watch, state: State, version: int) -> None:
        super().__init__(watch, state, version)
        kind = kind_of(replace(state.settings, learner="templates"))
        self._tokens, self._then = kind.notation().parse_one, kind.hypothesis(state, version)

    def check(self, items: Sequence[Any]) -> list[Verdict]:
        return [
            LineVerdict(facts["reason"], facts["template_id"], facts.get("sentence"))
            for facts in self.parse(items)
        ]

    def parse(self, items: Sequence[Any]) -> list[Facts]:
        return list(map(self._as_then, super().parse(items), items))

    def why(self, item: Any) -> Facts:
        return self._as_then(super().why(item), item)

    def _as_then(self, facts: Facts, record: str) -> Facts:
        try:
            tokens = self._tokens(record.partition("\n")[0])
        except InputError:
            tokens = ()
        accepted = bool(tokens) and not self._then.check([tokens])[0].reason
        return facts | {"accepted": accepted, "reason": None if accepted else NEW_KIND}
