"""How a long computation says where it is, without knowing whether anybody listens."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, float], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tell(stage: str, share: float) -> None:
    """`share` is about how much of the whole is done. It is 1 at the end, and only then."""
    if hear := listener.get():
        hear(stage, share)
