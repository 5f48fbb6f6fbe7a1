"""The messages of the daemon's msgpack-rpc protocol, for both ends, with no I/O.

docs/protocol.md describes the methods. Here are the three shapes of a message, the errors, and a
decoder that holds its limits wherever the chunks happen to end.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import msgpack

from streamlearn.errors import StreamlearnError

VERSION = 1
# The `settings` of `hello`. A client may refuse a name that it does not know, so none is added.
FIRST_SETTINGS = (
    *("tokens", "lowercase", "k", "l", "caution", "trees", "label", "lift"),
    *("field", "message", "mask", "mask_token", "open_classes"),
)
MOST_ELEMENTS = 100_000  # in a request: of one array or map, and also of arrays and maps
CHUNK = 1 << 16  # bytes to read from a socket at once

_REQUEST, _RESPONSE, _NOTIFICATION = range(3)
OPENINGS = b"\x93\x94\xdc\xdd"  # the bytes that an array of three or four can start with


class Code(StrEnum):
    MALFORMED = "malformed"
    TOO_LARGE = "too_large"
    UNAUTHORIZED = "unauthorized"
    BUSY = "busy"
    UNSUPPORTED = "unsupported"
    INVALID = "invalid"
    UNAVAILABLE = "unavailable"  # nothing is wrong with the request: try it again later


class ProtocolError(StreamlearnError):
    """A refusal, as it crosses the wire."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    def fields(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self)}


class Request(NamedTuple):
    id: int
    method: str
    params: list[Any]


class Response(NamedTuple):
    id: int
    error: Any
    result: Any


class Notification(NamedTuple):
    method: str
    params: list[Any]


Message = Request | Response | Notification


def request(id: int, method: str, params: Sequence[Any]) -> bytes:
    return _pack([_REQUEST, id, method, params])


def response(id: int, error: ProtocolError | None, result: Any = None) -> bytes:
    return _pack([_RESPONSE, id, error and error.fields(), result])


def notification(method: str, params: Sequence[Any]) -> bytes:
    return _pack([_NOTIFICATION, method, params])


def _pack(message: list[Any]) -> bytes:
    packed: bytes = msgpack.packb(message, unicode_errors="backslashreplace")
    return packed


class Decoder:
    """Messages from chunks of bytes. After an error it is out of step, so close the connection.

    The end of a message is found by skipping over it, and only a whole one is built. Building as
    the bytes come would let a few bytes that announce long arrays claim gigabytes.
    """

    def __init__(self, limit: int, most_elements: int = MOST_ELEMENTS) -> None:
        self.limit = limit
        self._most, self._containers = most_elements, 0
        self._skipper = msgpack.Unpacker(max_buffer_size=0, read_size=1 << 12)
        self._held = bytearray()
        self._start = 0  # of `_held`, in the stream
        self.last_size = 0  # of the message that was yielded last

    @property
    def mid_message(self) -> bool:
        return bool(self._held)

    def feed(self, chunk: bytes) -> Iterator[Message]:
        self._skipper.feed(chunk)
        self._held += chunk
        while self._held:
            if self._held[0] not in OPENINGS:
                raise _malformed("this is not msgpack-rpc; plain lines go to --listen-text")
            try:
                self._skipper.skip()
            except msgpack.OutOfData:
                self._check_size(len(self._held))
                return
            except msgpack.StackError:
                raise ProtocolError(Code.TOO_LARGE, "the message is nested too deeply") from None
            except (ValueError, msgpack.UnpackException):
                raise _malformed("this is not valid msgpack") from None
            self.last_size = size = self._skipper.tell() - self._start
            self._check_size(size)
            whole = self._held[:size]
            del self._held[:size]
            self._start += size
            yield _shaped(self._build(whole))

    def _check_size(self, size: int) -> None:
        if size > self.limit:
            raise ProtocolError(
                Code.TOO_LARGE, f"the message is longer than {self.limit} bytes (see --max-message)"
            )

    def _build(self, whole: bytearray) -> Any:
        self._containers = 0
        count = self._count if len(whole) > self._most else None
        try:
            return msgpack.unpackb(
                whole,
                list_hook=count,
                object_hook=count,
                max_array_len=self._most,
                max_map_len=self._most,
                max_ext_len=0,
            )
        except UnicodeDecodeError:
            raise _malformed("a string in the message is not valid UTF-8") from None
        except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
            if "max_array_len" in str(error) or "max_map_len" in str(error):
                cause = f"an array or map has over {self._most} elements"
                raise ProtocolError(Code.TOO_LARGE, cause) from None
            raise _malformed(f"the message cannot be read: {error}") from None

    def _count(self, container: Any) -> Any:
        self._containers += 1
        if self._containers > self._most:
            cause = f"the message has over {self._most} arrays and maps"
            raise ProtocolError(Code.TOO_LARGE, cause)
        return container


def _shaped(value: Any) -> Message:
    match value:
        case [0, int(id), str(method) | bytes(method), list(params)]:
            return Request(id, _name(method), params)
        case [1, int(id), error, result]:
            return Response(id, error, result)
        case [2, str(method) | bytes(method), list(params)]:
            return Notification(_name(method), params)
    raise _malformed("a request is [0, id, method, params], where params is an array")


def _name(method: str | bytes) -> str:
    return method if isinstance(method, str) else method.decode(errors="replace")


def _malformed(message: str) -> ProtocolError:
    return ProtocolError(Code.MALFORMED, message)
