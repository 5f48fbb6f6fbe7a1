"""`streamlearn.LogLearner`: the learner for logs, for use as a library."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Grammar
from streamlearn.learners.base import NOWHERE
from streamlearn.learners.logs.kind import LogKind
from streamlearn.learners.logs.model import Alert, LogModel
from streamlearn.learners.logs.stored import load
from streamlearn.learners.logs.watch import Watch
from streamlearn.learners.registry import kind_of
from streamlearn.library import Inputs, PublicLearner, checked_settings, several
from streamlearn.settings import recall
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.store.state import State


@dataclass(frozen=True)
class _Templates(Grammar):
    shown: str = ""

    def __str__(self) -> str:
        return self.shown


class LogLearner(PublicLearner):
    """What `--preset logs` does. The arguments are settings, such as `field="msg"`.

    >>> learner = LogLearner()
    >>> learner.learn("10:00:01 read 12 KB from /srv/a").template
    '<*> read <*> from <*>'
    >>> learner.learn("10:00:02 read 3 MB from /srv/b") is None
    True
    """

    opens = ("logs",)

    def __init__(self, **settings: Any) -> None:
        preset = {"learner": "logs", "tokens": "log", "open_classes": 3}
        self._begin(Watch(kind_of(checked_settings(preset | settings)).settings), 0)

    def _begin(self, watch: Watch, version: int) -> Self:
        self._watch, self._model = watch, LogModel(watch, None, version)
        self._inputs = Inputs(LogKind(watch.settings).notation(), watch.settings, _no_line)
        return self

    @property
    def version(self) -> int:
        return self._model.version

    def learn(self, line: str) -> Alert | None:
        """The alert that a line raises, if it is news. A line may have a trace below it."""
        return next(iter(self.learn_many([line])), None)

    def learn_many(self, lines: Iterable[str]) -> list[Alert]:
        """The alerts that they raise. Blank lines are passed over."""
        step, _ = self._model.learn(self._inputs.to_learn(lines), NOWHERE)
        return [event for event in step.events if isinstance(event, Alert)]

    def accepts(self, line: str) -> bool:
        return bool(self.parse(line)["accepted"])

    def parse(self, line: str) -> Facts:
        """As `parse --json` has it: `accepted`, `reason`, `template_id`, `template`, `values`."""
        return self._model.hypothesis().parse([self._inputs.one(line)])[0]

    def templates(self) -> list[Facts]:
        """As `templates --json` has them."""
        return self._model.hypothesis().templates()

    def grammar(self) -> Grammar:
        hypothesis = self._model.hypothesis()
        return _Templates(hypothesis.grammar().nonterminals, shown="\n".join(hypothesis.show()))

    def forget(self, line: str) -> None:
        """Drop the template that takes this line."""
        self._model.forget([self._inputs.one(line)])

    def adjust(
        self, *, matters: Iterable[str] = (), ignore: Iterable[str] = (), mask: Iterable[str] = ()
    ) -> None:
        """As the command of this name does."""
        self._model.adjust(several(matters), several(ignore), several(mask))

    def to_data(self) -> Any:
        miner = self._watch.learner
        rows = [(id, template.row()) for id, template in miner.templates.items()]
        counts = self.version, miner.count, miner.last_id
        return self._watch.settings.language(), rows, tuple(miner.advice), miner.forgotten, counts

    @classmethod
    def from_data(cls, data: Any, **functions: Any) -> Self:
        language, rows, advice, forgotten, (version, count, last_id) = data
        watch = Watch(recall({}, language), rows, advice)
        miner = watch.learner
        miner.count, miner.last_id, miner.forgotten = count, last_id, forgotten
        return cls.__new__(cls)._begin(watch, version)

    @classmethod
    def from_state(cls, state: State, version: int, **functions: Any) -> Self:
        watch = load(LogKind(state.settings).own_settings, state, version)
        return cls.__new__(cls)._begin(watch, version)


def _no_line(given: Any) -> str:
    raise InputError(f"a line of a log is a string, not {given!r:.60}")
