"""A set of RPC methods. Every daemon has the common one, and a kind of learner may add its own."""

from collections.abc import Mapping
from typing import Any

from streamlearn.daemon.connection import Connection, Handler
from streamlearn.protocol import Code, ProtocolError


class Service:
    """All calls come on the event loop, so none may wait on the learner or the disk."""

    def methods(self) -> Mapping[str, Handler]:
        return {}

    def troubled(self, cause: str | None) -> None:
        """Commits have begun to fail for this reason; None when they work again."""

    def left(self, connection: Connection) -> None:
        """No more requests will come from it. A handler that waits for something must now end."""

    def stopping(self) -> None:
        """From now on no handler may wait for what a client has yet to send."""

    def status(self) -> dict[str, Any]:
        """Further fields for the `daemon` part of `status`."""
        return {}


def whole_number(value: Any, what: str) -> int:
    """A param, checked."""
    if type(value) is not int or not 0 <= value < 1 << 62:
        raise ProtocolError(Code.INVALID, f"{what} has to be a whole number, 0 or more")
    return value
