"""What the pipeline and the store need from a learner of any kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from streamlearn.store.events import Event


class Step(NamedTuple):
    """What one call changed. It is committed as a whole or not at all."""

    items: Sequence[Any] = ()  # those seen for the first time, as values that msgpack can hold
    arrivals: Sequence[int] = ()  # the n of each of them
    notes: Sequence[tuple[str, Any]] = ()  # (topic, value): whatever else a restart needs
    events: Iterable[Event] = ()  # may be lazy, and is then run on another thread
    # These two are by index among the items given, and go to the sender, not to the journal.
    failures: Mapping[int, str] = {}  # why the hypothesis did not accept it
    refusals: Mapping[int, str] = {}  # why it was not taken at all


class Model(Protocol):
    """A learner with its bookkeeping. One thread at a time calls it.

    A method may raise StreamlearnError only before it has changed anything.
    """

    @property
    def version(self) -> int: ...

    @property
    def count(self) -> int:
        """How many items it has taken in its whole life, repeats included."""

    def learn(self, items: Sequence[Any]) -> Step: ...

    def start_batch(self) -> None:
        """Take the input from here to `finish` as one batch, which makes one version."""

    def finish(self) -> Step:
        """The input of `learn` has come to its proper end."""

    def forget(self, items: Sequence[Any]) -> Step:
        """Withdraw items, making one version. The journal has all earlier steps."""

    def check(self, items: Sequence[Any]) -> Sequence[str | None]:
        """For each item, why the hypothesis rejects it, or None."""

    def status(self) -> dict[str, Any]:
        """Further fields for `status`. This is asked after every step, so it must be cheap."""

    def snapshot(self) -> dict[str, Any]:
        """The hypothesis as fields for msgpack. They must stay valid while learning goes on."""

    def checkpoint(self) -> None:
        """Save what makes a restart quick, if anything. The journal has all of its steps."""
