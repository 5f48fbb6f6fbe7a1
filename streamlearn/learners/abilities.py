"""What only some learners can do. A kind, model or hypothesis needs only have the methods."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis, Model
from streamlearn.store.journal import Step
from streamlearn.store.state import State
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.grammar.reduction_system import ReductionSystem


@runtime_checkable
class Replaying(Protocol):
    """A kind for which `--erase` cannot give the journal's items to a new model (replay.py)."""

    def replay(self, old: State, without: Sequence[Any], model: Model) -> Iterator[Step]:
        """The steps of a journal that has the history of `old`, less some items.

        `model` is that of the new state. Each step is stored before the next is asked for, with
        the model's head unless it has its own. Raises InputError if an item was never fed.
        """


@runtime_checkable
class Trainable(Protocol):
    """A kind that `tune` can try."""

    def trained(self, counts: Mapping[Phrase, int], room: int | None) -> tuple[Hypothesis, int]:
        """A hypothesis from one batch with no state, and how many fitted in `room` bytes."""

    def sample(self, state: State) -> Iterator[tuple[Phrase, int]]:
        """The sentences of a state that are not withdrawn, each with how often it came."""


@runtime_checkable
class Batching(Protocol):
    def start_batch(self) -> None:
        """Take the input from here to `finish` as one batch, which makes one version."""


@runtime_checkable
class Forgetting(Protocol):
    def forget(self, items: Sequence[Any]) -> Step:
        """Withdraw items, making one version. The journal has all earlier steps."""


def withdraw(model: Model, items: Sequence[Any]) -> Step:
    if not isinstance(model, Forgetting):
        raise InputError(
            "this learner cannot withdraw input; `streamlearn correct` changes an answer"
        )
    return model.forget(items)


@runtime_checkable
class Adjustable(Protocol):
    def adjust(self, matters: Sequence[str], ignore: Sequence[str], masks: Sequence[str]) -> Step:
        """Take the user's word on what matters, making one version."""


def amend(model: Model, *said: Sequence[str]) -> Step:
    if not isinstance(model, Adjustable):
        raise InputError("only a state made with --preset logs can be adjusted")
    return model.adjust(*said)


@runtime_checkable
class Postponing(Protocol):
    """A hypothesis whose learner uses the items that it accepts only at the next failure."""

    def pending(self) -> int:
        """How many distinct items are waiting so. Only the last version has any."""

    def with_pending(self) -> Hypothesis:
        """What it would be if they were used now. Nothing is stored, and this one is spent."""


@runtime_checkable
class Templated(Protocol):
    def templates(self) -> list[Facts]:
        """The kinds of line that it knows, as `templates --json` prints them."""


@runtime_checkable
class Enumerating(Protocol):
    def parse_all(self, items: Sequence[Any]) -> list[Facts]:
        """As `parse`, with the further structures that each item has."""


@runtime_checkable
class Suspecting(Protocol):
    def suspects(self) -> dict[Any, str]:
        """The queries whose answers the other answers contradict, each with a few words on why."""


@runtime_checkable
class Reducible(Protocol):
    def reductions(self) -> ReductionSystem:
        """The hypothesis as Clark and Eyraud's reduction system."""


def reduction_system(hypothesis: Hypothesis) -> ReductionSystem:
    if not isinstance(hypothesis, Reducible):
        raise StreamlearnError(
            "a reduction system is read off the substitution graph, and the hypothesis of the"
            f" {hypothesis.settings.learner} learner is not that graph's"
        )
    return hypothesis.reductions()


@runtime_checkable
class Tabulated(Protocol):
    """A hypothesis that is read off an observation table."""

    def show_table(self) -> list[str]: ...

    def describe_table(self) -> list[Facts]: ...
