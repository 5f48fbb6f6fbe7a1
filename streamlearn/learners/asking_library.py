"""What the Python classes of the learners that ask share: a function as the oracle."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, ClassVar, Self

from streamlearn.errors import StreamlearnError
from streamlearn.learners.asking import Member, judge_trial
from streamlearn.learners.base import NOWHERE, NotTaken
from streamlearn.learners.registry import kind_of
from streamlearn.library import PublicLearner, checked_settings
from streamlearn.settings import Settings
from streamlearn.store.state import State
from streamlearn.wording import Facts

FUNCTION = "function"  # the name of an oracle in Python


class AskingLearner(PublicLearner):
    """Its kind's `model` also takes a version, and that model has `to_data` and `restore`."""

    input: ClassVar[str]  # the setting that chooses it
    _model: Any

    def __init__(self, oracle: Callable[[Any], Member] | None = None, **settings: Any) -> None:
        if oracle is not None and not callable(oracle):
            raise StreamlearnError(f"the oracle is a function that takes a {self.input[:-1]}")
        self.oracle = oracle
        self._set_up(checked_settings({**settings, self.input: True}))

    @property
    def version(self) -> int:
        return int(self._model.version)

    def status(self) -> Facts:
        return dict(self._model.status())

    def ask(self, max_queries: int | None = None) -> int:
        """Put the waiting questions to the oracle, and say how many there were.

        If the oracle raises, the answers so far are kept, and a later call goes on.
        """
        most = (self._kind.settings.max_queries or None) if max_queries is None else max_queries
        model, asked = self._model, 0
        model.finish()
        if not self.oracle:
            return 0
        members, others = model.trial()
        judge_trial(model.written, members, others, list(map(self._answer, members + others)))
        while numbers := model.round().questions:
            if most is not None and asked >= most:
                model.conclude()
                break
            replies = []
            try:
                for number in islice(numbers, None if most is None else most - asked):
                    query = model.query(number)
                    replies.append((number, query, self._answer(query)))
            finally:
                model.answer(FUNCTION, replies)
            asked += len(replies)
        return asked

    def export(self, form: str) -> str:
        return "".join([line + "\n" for line in self._model.hypothesis().export(form)])

    def functions(self) -> dict[str, Any]:
        return {"oracle": self.oracle}

    def to_data(self) -> Any:
        settings = self._kind.settings
        kept = {name: getattr(settings, name) for name in ("audit", "max_queries", "max_tokens")}
        return {"settings": settings.language() | kept, "model": self._model.to_data()}

    @classmethod
    def from_data(cls, data: Any, **functions: Any) -> Self:
        learner = cls(**functions)
        learner._set_up(Settings(**data["settings"]))
        learner._model.restore(data["model"])
        return learner

    @classmethod
    def from_state(cls, state: State, version: int, **functions: Any) -> Self:
        learner, is_last = cls(**functions), version == state.chosen_version(None)
        learner._set_up(replace(state.settings, state=""))
        learner._model = learner._kind.model(state, None if is_last else version)
        return learner

    @abstractmethod
    def _argument(self, query: Any) -> Any:
        """What the oracle is called with."""

    def _set_up(self, settings: Settings) -> None:
        # A program passes the input itself, not records that have it in a field.
        self._kind: Any = kind_of(replace(settings, field=""))
        self._model = self._kind.model(None)

    def _learn(self, items: Sequence[Any]) -> None:
        _, verdicts = self._model.learn(items, NOWHERE)
        for verdict in verdicts:
            if isinstance(verdict, NotTaken):
                raise StreamlearnError(verdict.reason)
        self.ask()

    def _correct(self, query: Any, answer: Any) -> None:
        self._model.correct(FUNCTION, query, _member(answer))

    def _answer(self, query: Any) -> Member:
        assert self.oracle
        return _member(self.oracle(self._argument(query)))


def _member(answer: Any) -> Member:
    if answer is not None and answer not in (True, False):
        raise StreamlearnError(f"an answer is True, False or None, not {answer!r:.60}")
    return None if answer is None else bool(answer)
