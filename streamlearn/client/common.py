"""What the blocking and the asynchronous client share: finding a daemon, and reading replies."""

import os
import socket
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self, TypeVar

from streamlearn.address import Address, read_token
from streamlearn.errors import StreamlearnError
from streamlearn.protocol import MOST_ELEMENTS, Code, Decoder, ProtocolError

Verdict = Literal["accepted", "failed", "resent", "blank", "refused"]


class Disconnected(StreamlearnError):
    """There is no daemon, or it went away. What it did not acknowledge may or may not be stored."""


class Daemon(NamedTuple):
    """How to reach one."""

    address: Address
    token: str | None = None

    @classmethod
    def at(
        cls,
        state: str | os.PathLike[str] | None = None,
        address: str | None = None,
        token: str | None = None,
    ) -> Self:
        """The daemon of a state, or the one at `address`. For TCP a state supplies the token."""
        if not address:
            if not state:
                raise StreamlearnError("say which daemon, with --state DIR or --connect ADDR")
            return cls(Address(os.path.join(state, "socket")))
        parsed = Address.parse(address)
        if parsed.is_tcp and not token:
            if not state:
                raise StreamlearnError("TCP needs the daemon's token; give --token-file or --state")
            token = read_token(os.path.join(state, "token"))
        return cls(parsed, token)

    def connect(self, timeout: float | None = None) -> socket.socket:
        try:
            return self.address.connect(timeout)
        except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
            raise Disconnected(
                f"no daemon listens at {self.address}; `streamlearn serve` starts one"
            ) from None
        except OSError as error:
            raise self.lost(error) from None

    def lost(self, error: OSError | None = None) -> Disconnected:
        cause = (error.strerror or str(error)) if error else "it closed the connection"
        return Disconnected(f"lost the daemon at {self.address}: {cause}")


class Hello(NamedTuple):
    """What a daemon says of itself when a client connects."""

    protocol: int
    state: str  # the state's random name
    kind: str
    settings: dict[str, Any]
    max_message: int

    @classmethod
    def of(cls, reply: dict[str, Any]) -> "Hello":
        settings = reply["settings"] | reply.get("more_settings", {})
        return as_record(Hello, reply | {"settings": settings})


class Learned(NamedTuple):
    """The acknowledgement of a batch, which is now durable."""

    version: int
    sentences: int
    verdicts: list[Verdict]
    reasons: list[str | None]  # for each that failed or was refused


class Checked(NamedTuple):
    version: int
    verdicts: list[Literal["accepted", "rejected", "blank", "refused"]]
    reasons: list[str | None]


Reply = TypeVar("Reply", Hello, Learned, Checked)


def as_record(kind: type[Reply], reply: dict[str, Any]) -> Reply:
    """A later daemon may send more fields, which are left out."""
    return kind._make(reply[name] for name in kind._fields)


def refusal(error: Any) -> ProtocolError:
    match error:
        case {"code": str(code), "message": str(message)}:
            return ProtocolError(code, message)
    return ProtocolError(Code.MALFORMED, "the other end is not a streamlearn daemon")


def reply_decoder() -> Decoder:
    """The limits on requests protect the daemon, and do not hold for what it sends."""
    return Decoder(1 << 31, most_elements=1 << 31)


class Parcels:
    """Texts divided so that each part fits in one message, and the parts' replies put together.

    A text too long for any message goes as a blank, to keep its place, and comes back as refused.
    """

    def __init__(self, texts: Sequence[str], max_message: int) -> None:
        room = max_message - 512
        self.parts: list[tuple[int, Sequence[str]]] = [(0, texts)]  # each with its first index
        self._too_long: list[int] = []
        self._cause = f"it does not fit in a message of {max_message} bytes (see --max-message)"
        if len(texts) <= MOST_ELEMENTS and 4 * sum(map(len, texts)) + 5 * len(texts) <= room:
            return
        part, used = list[str](), 0
        self.parts = [(0, part)]
        for index, text in enumerate(texts):
            if (size := len(text.encode()) + 5) > room:
                self._too_long.append(index)
                text, size = "", 1
            if used + size > room or len(part) == MOST_ELEMENTS:
                part, used = [], 0
                self.parts.append((index, part))
            part.append(text)
            used += size

    def join(self, replies: Sequence[dict[str, Any]]) -> dict[str, Any]:
        verdicts = [verdict for reply in replies for verdict in reply["verdicts"]]
        reasons = [reason for reply in replies for reason in reply["reasons"]]
        for index in self._too_long:
            verdicts[index], reasons[index] = "refused", self._cause
        return {**replies[-1], "verdicts": verdicts, "reasons": reasons}
