"""The blocking client. It imports no event loop, so a short command starts quickly."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

from streamlearn import protocol
from streamlearn.client.common import (
    Checked,
    Daemon,
    Hello,
    Learned,
    Parcels,
    as_record,
    refusal,
    reply_decoder,
)
from streamlearn.protocol import Message, Notification, Response


class Client:
    """One connection, for one thread at a time.

    A refusal raises ProtocolError, and a lost daemon or a timeout raises Disconnected.
    """

    def __init__(self, daemon: Daemon, timeout: float | None = None) -> None:
        self._daemon, self._socket = daemon, daemon.connect(timeout)
        self._decoder = reply_decoder()
        self._received: deque[Message] = deque()
        self._notifications: deque[Notification] = deque()
        self._id = 0
        try:
            reply = self.call("hello", protocol.VERSION, daemon.token)
        except BaseException:
            self.close()
            raise
        self.hello = as_record(Hello, reply)

    @classmethod
    def connect(
        cls,
        state: str | os.PathLike[str] | None = None,
        *,
        address: str | None = None,
        token: str | None = None,
        timeout: float | None = None,
    ) -> Self:
        return cls(Daemon.at(state, address, token), timeout)

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def learn(self, texts: Sequence[str], stream: str | None = None, start: int = 0) -> Learned:
        """Returns once all is durable. With the same `stream` and `start`, a resend is harmless."""
        parcels = Parcels(texts, self.hello.max_message)
        replies = [self.call("learn", part, stream, start + at) for at, part in parcels.parts]
        return as_record(Learned, parcels.join(replies))

    def check(self, texts: Sequence[str]) -> Checked:
        parcels = Parcels(texts, self.hello.max_message)
        replies = [self.call("check", part) for _, part in parcels.parts]
        return as_record(Checked, parcels.join(replies))

    def forget(self, texts: Sequence[str]) -> dict[str, Any]:
        """Withdraw sentences. Returns the event of the new version."""
        return dict(self.call("forget", texts))

    def status(self) -> dict[str, Any]:
        return dict(self.call("status"))

    def snapshot(self, version: int | None = None) -> bytes:
        """A snapshot file, by default of the present version; `store.snapshots.loads` reads it."""
        piece = self.call("snapshot", version, 0)
        data = bytearray(piece["data"])
        while len(data) < piece["size"]:
            data += self.call("snapshot", piece["version"], len(data))["data"]
        return bytes(data)

    def subscribe(self, since: int = 0) -> Iterator[dict[str, Any]]:
        """The events of the versions after `since`, for as long as the daemon runs."""
        self.call("subscribe", since)
        return (event for events in self.events() for event in events)

    def events(self) -> Iterator[list[dict[str, Any]]]:
        """What a subscription brings, in the runs that it comes in."""
        while True:
            method, params = self.notification()
            if method == "events":
                yield params[0]

    def call(self, method: str, *params: Any) -> Any:
        self._id = (self._id + 1) % 2**32
        # A daemon that has hung up may have said why, and reading finds that out.
        with suppress(ConnectionError):
            try:
                self._socket.sendall(protocol.request(self._id, method, params))
            except TimeoutError as error:
                raise self._daemon.lost(error) from None
        while True:
            message = self._receive()
            if isinstance(message, Notification):
                self._notifications.append(message)
            elif isinstance(message, Response) and message.id == self._id:
                if message.error is not None:
                    raise refusal(message.error)
                return message.result

    def notification(self) -> Notification:
        """The next message that the daemon sent unasked."""
        while not self._notifications:
            if isinstance(message := self._receive(), Notification):
                return message
        return self._notifications.popleft()

    def _receive(self) -> Message:
        while not self._received:
            try:
                chunk = self._socket.recv(protocol.CHUNK)
            except OSError as error:
                raise self._daemon.lost(error) from None
            if not chunk:
                raise self._daemon.lost()
            self._received += self._decoder.feed(chunk)
        match message := self._received.popleft():
            case Notification("error", [error]):
                raise refusal(error)
        return message
