"""The string learner, as the registry knows it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from streamlearn.errors import InputError
from streamlearn.learners.asking import QueryFormat
from streamlearn.learners.base import Kind, Model
from streamlearn.learners.strings.hypothesis import StringHypothesis, stored_syntax
from streamlearn.store.journal import Step
from streamlearn.store.state import State
from streamlearn.text.escape import escape
from streamlearn.text.exact import Text, exact_notation
from streamlearn.text.notation import Notation

if TYPE_CHECKING:
    from streamlearn.learners.strings.model import StringModel


class StringQueries(QueryFormat[Text]):
    fields = ("text",)
    is_any_text = True
    instructions = ("Say whether the program would accept each text, exactly as it stands.",)

    def make(self, *values: Any) -> Text:
        return Text(*values)

    def checked(self, *values: Any) -> Text:
        if len(values) != 1 or not isinstance(values[0], str):
            raise InputError("the text of a query must be a string")
        return Text(values[0])

    def typed(self, text: str) -> Text:
        return Text(text)

    def text(self, query: Text) -> str:
        return query.text

    def input(self, query: Text) -> str:
        return query.text

    def draw(self, query: Text, width: int) -> list[str]:
        return [f"│{escape(line)}│" for line in query.text.split("\n")]


class StringKind(Kind):
    takes = ("strings", "field")

    def notation(self) -> Notation:
        return exact_notation(self.settings)

    def queries(self) -> StringQueries:
        return StringQueries()

    def item(self, stored: Sequence[str]) -> Text:
        return Text(*stored)

    def model(self, state: State | None, version: int | None = None) -> StringModel:
        from streamlearn.learners.strings.model import StringModel

        return StringModel(self, state, version)

    def replay(self, old: State, without: Sequence[Text], model: Model) -> Iterator[Step]:
        """With its rests where they were, so that it asks what has been answered."""
        from streamlearn.learners.replay import from_items
        from streamlearn.learners.strings.model import RESTED

        with old.journal() as journal:
            arrivals = journal.arrivals()
            pauses = sorted({arrivals[count - 1] for _, count in journal.notes(RESTED) if count})
            yield from from_items(journal, self.item, without, model, pauses)

    def hypothesis(self, state: State, version: int) -> StringHypothesis:
        with state.journal() as journal:
            return StringHypothesis(self.settings, state, version, stored_syntax(journal, version))
