"""The string learner for Python programs, with a function as the oracle. See docs/strings.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any, Self

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.learners.asking import FUNCTION, ask_function, checked_member
from streamlearn.learners.base import NOWHERE, NotTaken
from streamlearn.learners.registry import kind_of
from streamlearn.learners.strings.hypothesis import StringHypothesis
from streamlearn.learners.strings.kind import StringKind
from streamlearn.learners.strings.model import StringModel
from streamlearn.library import Inputs, PublicLearner, checked_settings
from streamlearn.settings import Settings
from streamlearn.store.state import State
from streamlearn.text.exact import Text

Oracle = Callable[[str], bool | None]


@dataclass(frozen=True, repr=False)
class ShownSyntax:
    """It prints as `show` does, and draws itself in a notebook."""

    hypothesis: StringHypothesis

    def __repr__(self) -> str:
        return "\n".join(self.hypothesis.show())

    def _repr_svg_(self) -> str:
        return self.hypothesis.grammar()._repr_svg_()


class StringLearner(PublicLearner):
    """Learns a program's input language from examples and an oracle.

    The oracle gets a string and returns True, False, or None for "don't know". It is fed made-up
    input, so it must only check it. Settings are those of the command, such as `max_queries`.
    """

    opens = ("strings",)

    def __init__(self, oracle: Oracle | None = None, **settings: Any) -> None:
        self._set_up(checked_settings({**settings, "strings": True}), oracle)

    @property
    def version(self) -> int:
        return self._model.version

    def status(self) -> dict[str, Any]:
        return self._model.status()

    def learn(self, text: str) -> None:
        """Take an example, and ask the oracle until no question is left."""
        self.learn_many([text])

    def learn_many(self, texts: Iterable[str]) -> None:
        """The same for many, which takes fewer questions than one at a time."""
        _, verdicts = self._model.learn(self._texts.many(texts), NOWHERE)
        for verdict in verdicts:
            if isinstance(verdict, NotTaken):
                raise StreamlearnError(verdict.reason)
        self.ask()

    def ask(self, max_queries: int | None = None) -> int:
        """Put the waiting questions to the oracle, and say how many there were.

        If the oracle raises, the answers so far are kept, and a later call goes on.
        """
        most = (self._settings.max_queries or None) if max_queries is None else max_queries
        oracle = self.oracle
        return ask_function(self._model, oracle and (lambda query: oracle(query.text)), most)

    def correct(self, text: str, member: bool | None) -> None:
        """Answer about any text, in place of an earlier answer."""
        self._model.correct(FUNCTION, self._texts.one(text), checked_member(member))
        self.ask()

    def forget(self, *texts: str) -> None:
        self._model.forget(self._texts.many(texts))
        self.ask()

    def accepts(self, text: str) -> bool:
        return self._model.learner.syntax.accepts(self._texts.one(text).text)

    def parse(self, text: str) -> ParseTree | None:
        return self._model.hypothesis().parse_tree(self._texts.one(text))

    def generate(self, count: int = 10, seed: int = 0, max_length: int | None = None) -> list[str]:
        made, _ = self._model.hypothesis().made(Random(seed), max_length)
        return [text for (text,) in islice(made, count)]

    def grammar(self) -> ShownSyntax:
        return ShownSyntax(self._model.hypothesis())

    def export(self, form: str) -> str:
        return "".join([line + "\n" for line in self._model.hypothesis().export(form)])

    def functions(self) -> dict[str, Any]:
        return {"oracle": self.oracle}

    def to_data(self) -> Any:
        settings = self._settings.language() | {"max_queries": self._settings.max_queries}
        return {"settings": settings, "model": self._model.to_data()}

    @classmethod
    def from_data(cls, data: Any, **functions: Any) -> Self:
        learner = cls(**functions)
        learner._set_up(Settings(**data["settings"]), learner.oracle)
        learner._model.restore(data["model"])
        return learner

    @classmethod
    def from_state(cls, state: State, version: int, **functions: Any) -> Self:
        learner, is_last = cls(**functions), version == state.chosen_version(None)
        learner._set_up(replace(state.settings, state=""), learner.oracle)
        kind = StringKind(learner._settings)
        learner._model = StringModel(kind, state, None if is_last else version)
        return learner

    def _set_up(self, settings: Settings, oracle: Oracle | None) -> None:
        if oracle is not None and not callable(oracle):
            raise StreamlearnError("the oracle is a function that takes a string")
        kind = kind_of(replace(settings, field=""))
        assert isinstance(kind, StringKind)
        self.oracle, self._settings, self._model = oracle, kind.settings, kind.model(None)
        self._texts = Inputs(kind.notation(), kind.settings, _refuse)


def _refuse(given: Any) -> Text:
    raise InputError(f"an example is a string, not {given!r:.60}")
