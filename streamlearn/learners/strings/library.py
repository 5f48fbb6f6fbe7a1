"""The string learner for Python programs, with a function as the oracle. See docs/strings.md."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from streamlearn.errors import InputError
from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.learners.asking_library import AskingLearner
from streamlearn.learners.strings.hypothesis import StringHypothesis
from streamlearn.learners.strings.model import StringModel
from streamlearn.library import Inputs
from streamlearn.settings import Settings
from streamlearn.text.exact import Text


@dataclass(frozen=True, repr=False)
class ShownSyntax:
    """It prints as `show` does, and draws itself in a notebook."""

    hypothesis: StringHypothesis

    def __repr__(self) -> str:
        return "\n".join(self.hypothesis.show())

    def _repr_svg_(self) -> str:
        return self.hypothesis.grammar()._repr_svg_()


class StringLearner(AskingLearner):
    """Learns a program's input language from examples and an oracle.

    The oracle gets a string and returns True, False, or None for "don't know". It is fed made-up
    input, so it must only check it. Settings are those of the command, such as `max_queries`.
    """

    opens = ("strings",)
    input = "strings"
    _model: StringModel

    def learn(self, text: str) -> None:
        """Take an example, and ask the oracle until no question is left."""
        self.learn_many([text])

    def learn_many(self, texts: Iterable[str]) -> None:
        """The same for many, which takes fewer questions than one at a time."""
        self._learn(self._texts.many(texts))

    def correct(self, text: str, member: bool | None) -> None:
        """Answer about any text, in place of an earlier answer."""
        self._correct(self._texts.one(text), member)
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

    def _argument(self, query: Text) -> str:
        return query.text

    def _set_up(self, settings: Settings) -> None:
        super()._set_up(settings)
        self._texts = Inputs(self._kind.notation(), self._kind.settings, _refuse)


def _refuse(given: Any) -> Text:
    raise InputError(f"an example is a string, not {given!r:.60}")
