"""The asyncio client. Calls may overlap, and the daemon takes them in the order they were made."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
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

UNREAD = 64  # notifications; beyond this the socket is left unread, unless a reply is awaited


class AsyncClient(asyncio.Protocol):
    """One connection. A refusal raises ProtocolError, and a lost daemon raises Disconnected."""

    hello: Hello

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._decoder = daemon, reply_decoder()
        self._calls: dict[int, asyncio.Future[Any]] = {}
        self._notifications: asyncio.Queue[Notification | None] = asyncio.Queue()
        self._id = 0
        self._ended: StreamlearnError | None = None

    @classmethod
    async def connect(
        cls,
        state: str | os.PathLike[str] | None = None,
        *,
        address: str | None = None,
        token: str | None = None,
    ) -> Self:
        return await cls.open(Daemon.at(state, address, token))

    @classmethod
    async def open(cls, daemon: Daemon) -> Self:
        client, connected = cls(daemon), await asyncio.to_thread(daemon.connect)
        await asyncio.get_running_loop().create_connection(lambda: client, sock=connected)
        try:
            reply = await client.call("hello", protocol.VERSION, daemon.token)
        except BaseException:
            client.close()
            raise
        client.hello = Hello.of(reply)
        return client

    def close(self) -> None:
        self._transport.abort()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def learn(
        self, texts: Sequence[str], stream: str | None = None, start: int = 0
    ) -> Learned:
        """Returns once all is durable. With the same `stream` and `start`, a resend is harmless."""
        return as_record(Learned, await self.learn_in_full(texts, stream, start))

    async def learn_in_full(
        self, texts: Sequence[str], stream: str | None, start: int
    ) -> dict[str, Any]:
        """The same, with every field of the reply."""
        parcels = Parcels(texts, self.hello.max_message)
        calls = [self.call("learn", part, stream, start + at) for at, part in parcels.parts]
        return parcels.join(await asyncio.gather(*calls))

    async def check(self, texts: Sequence[str]) -> Checked:
        parcels = Parcels(texts, self.hello.max_message)
        calls = [self.call("check", part) for _, part in parcels.parts]
        return as_record(Checked, parcels.join(await asyncio.gather(*calls)))

    async def forget(self, texts: Sequence[str]) -> dict[str, Any]:
        """Withdraw sentences. Returns the event of the new version."""
        return dict(await self.call("forget", texts))

    async def erase(self, texts: Sequence[str]) -> dict[str, Any]:
        """Have the state written again as if these had never come."""
        return dict(await self.call("forget", texts, True))

    async def status(self) -> dict[str, Any]:
        return dict(await self.call("status"))

    async def snapshot(self, version: int | None = None) -> bytes:
        """A snapshot file, by default of the present version; `store.snapshots.loads` reads it."""
        piece = await self.call("snapshot", version, 0)
        data = bytearray(piece["data"])
        while len(data) < piece["size"]:
            data += (await self.call("snapshot", piece["version"], len(data)))["data"]
        return bytes(data)

    async def subscribe(self, since: int = 0) -> AsyncIterator[dict[str, Any]]:
        """The events of the versions after `since`, for as long as the daemon runs."""
        await self.call("subscribe", since)
        while True:
            method, params = await self.notification()
            for event in params[0] if method == "events" else ():
                yield event

    def call(self, method: str, *params: Any) -> asyncio.Future[Any]:
        """Send a request now. The future has its result."""
        reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        if self._ended:
            reply.set_exception(self._ended)
        else:
            self._id = (self._id + 1) % 2**32
            self._transport.write(protocol.request(self._id, method, params))
            self._calls[self._id] = reply
            self._transport.resume_reading()
        return reply

    async def notification(self) -> Notification:
        """The next message that the daemon sent unasked."""
        if self._notifications.empty():
            self._transport.resume_reading()
        if message := await self._notifications.get():
            return message
        self._notifications.put_nowait(None)
        raise self._ended or self._daemon.lost()

    # The rest is called by asyncio.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        try:
            for message in self._decoder.feed(data):
                self._take(message)
        except StreamlearnError as error:
            self._ended = error
            self.close()
        if self._notifications.qsize() > UNREAD and not self._calls:
            self._transport.pause_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = self._ended or self._daemon.lost(exc if isinstance(exc, OSError) else None)
        for reply in self._calls.values():
            if not reply.done():
                reply.set_exception(self._ended)
        self._calls.clear()
        self._notifications.put_nowait(None)

    def _take(self, message: Message) -> None:
        match message:
            case Notification("error", [error]):
                raise refusal(error)
            case Notification():
                self._notifications.put_nowait(message)
            case Response(id, error, result):
                if (reply := self._calls.pop(id, None)) is None or reply.done():
                    return
                if error is None:
                    reply.set_result(result)
                else:
                    reply.set_exception(refusal(error))
