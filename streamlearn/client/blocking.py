"""The blocking client. It imports no event loop, so a short command starts quickly."""

import os
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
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
from streamlearn.errors import StreamlearnError
from streamlearn.protocol import Message, Notification, Response


class Client:
    """One connection. Threads may share it, also while one of them follows a subscription.

    A refusal raises ProtocolError, and a lost daemon or a timeout raises Disconnected.
    """

    def __init__(self, daemon: Daemon, timeout: float | None = None) -> None:
        self._daemon, self._socket = daemon, daemon.connect(timeout)
        self._decoder = reply_decoder()
        self._sending, self._news = threading.Lock(), threading.Condition()
        self._reading = False  # whether a thread is at the socket, on behalf of all
        self._ended: StreamlearnError | None = None
        self._replies: dict[int, Response | None] = {}  # of the calls that are waiting
        self._notifications: deque[Notification] = deque()
        self._id = 0
        try:
            reply = self.call("hello", protocol.VERSION, daemon.token)
        except BaseException:
            self.close()
            raise
        self.hello = Hello.of(reply)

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
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes a thread that is reading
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
        return self.check_in_detail(texts)[0]

    def check_in_detail(self, texts: Sequence[str]) -> tuple[Checked, list[dict[str, Any] | None]]:
        """Also what else the learner says of each text, such as its template."""
        parcels = Parcels(texts, self.hello.max_message)
        replies = [self.call("check", part) for _, part in parcels.parts]
        details = [
            one
            for reply in replies
            for one in reply.get("details") or [None] * len(reply["reasons"])
        ]
        return as_record(Checked, parcels.join(replies)), details

    def forget(self, texts: Sequence[str]) -> dict[str, Any]:
        """Withdraw sentences. Returns the event of the new version."""
        return dict(self.call("forget", texts))

    def erase(self, texts: Sequence[str]) -> dict[str, Any]:
        """Have the state written again as if these had never come."""
        return dict(self.call("forget", texts, True))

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
            if method == "end":
                return
            if method == "events":
                yield params[0]

    def call(self, method: str, *params: Any) -> Any:
        with self._news:
            id = self._id = (self._id + 1) % 2**32
            self._replies[id] = None
        try:
            self._send(protocol.request(id, method, params))
            with self._news:
                self._wait_for(lambda: self._replies[id])
        finally:
            reply = self._replies.pop(id)
        assert reply
        if reply.error is not None:
            raise refusal(reply.error)
        return reply.result

    def notification(self) -> Notification:
        """The next message that the daemon sent unasked."""
        with self._news:
            self._wait_for(lambda: self._notifications)
            return self._notifications.popleft()

    def _send(self, request: bytes) -> None:
        with self._sending:
            try:
                self._socket.sendall(request)
            except ConnectionError:
                pass  # a daemon that has hung up may have said why, and reading finds that out
            except OSError as error:
                self.close()  # part of a message may have gone
                raise self._daemon.lost(error) from None

    def _wait_for(self, arrived: Callable[[], object]) -> None:
        """Read, or let the thread that is reading hand it over. The caller holds `_news`."""
        while not arrived():
            if self._ended:
                raise self._ended
            if self._reading:
                if not self._news.wait(self._socket.gettimeout()):
                    raise self._daemon.lost(TimeoutError("timed out"))
                continue
            self._reading = True
            self._news.release()
            try:
                chunk = self._socket.recv(protocol.CHUNK)
            except OSError as error:
                raise self._daemon.lost(error) from None
            finally:
                self._news.acquire()
                self._reading = False
                self._news.notify_all()
            self._ended = None if chunk else self._daemon.lost()
            try:
                for message in self._decoder.feed(chunk):
                    self._take(message)
            except StreamlearnError as error:
                self._ended = error

    def _take(self, message: Message) -> None:
        match message:
            case Notification("error", [error]):
                raise refusal(error)
            case Notification():
                self._notifications.append(message)
            case Response(id) if id in self._replies:
                self._replies[id] = message
