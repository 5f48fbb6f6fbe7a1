"""Send a long stream, with each text stored exactly once even if the daemon restarts meanwhile.

A few batches are in flight at a time, and each is kept until it is acknowledged. After a break all
of those are sent again, in order, and the daemon skips what it has by its place in the stream.
"""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from streamlearn.client.aio import AsyncClient
from streamlearn.client.common import Daemon, Disconnected, Hello, Learned, as_record
from streamlearn.errors import StreamlearnError
from streamlearn.protocol import Code, ProtocolError

T = TypeVar("T")

IN_FLIGHT = 3
RETRY = 0.05  # seconds
STARTING = 3  # seconds that commands allow a daemon to start in


class _Sent(NamedTuple, Generic[T]):
    batch: T
    texts: Sequence[str]
    start: int
    reply: asyncio.Task[dict[str, Any]]


class Sender:
    def __init__(self, daemon: Daemon, stream: str | None = None, patience: float = 0) -> None:
        """`patience` is how many seconds it goes on trying with nothing acknowledged."""
        self._daemon, self._patience = daemon, patience
        self._stream = stream or os.urandom(12).hex()
        self._client: AsyncClient | None = None
        self._deadline: float | None = None
        self.unchecked = 0  # texts at the end that were skipped, and are not known to be the same

    async def connect(self) -> Hello:
        earlier = self._client
        self.close()
        while True:
            try:
                self._client = client = await AsyncClient.open(self._daemon)
                break
            except (Disconnected, ProtocolError) as error:
                await self._pause(error)
        if earlier and earlier.hello.state != client.hello.state:
            raise StreamlearnError(f"the daemon at {self._daemon.address} now has another state")
        if not earlier:
            self._deadline = None
        return client.hello

    def close(self) -> None:
        if self._client:
            self._client.close()

    async def send(
        self, source: AsyncIterator[T], texts_of: Callable[[T], Sequence[str]]
    ) -> AsyncIterator[tuple[T, Learned]]:
        """Each batch of the source with its acknowledgement, in order. Connect first."""
        unacknowledged: deque[_Sent[T]] = deque()
        position = 0
        reading: asyncio.Future[T | None] | None = asyncio.ensure_future(anext(source, None))
        while reading or unacknowledged:
            awaited: list[asyncio.Future[Any]] = []
            awaited += [unacknowledged[0].reply] if unacknowledged else []
            awaited += [reading] if reading and len(unacknowledged) < IN_FLIGHT else []
            done, _ = await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
            if reading and reading in done:
                if (batch := reading.result()) is None:
                    reading = None
                else:
                    unacknowledged.append(self._post(batch, texts_of(batch), position))
                    position += len(unacknowledged[-1].texts)
                    reading = asyncio.ensure_future(anext(source, None))
            elif error := unacknowledged[0].reply.exception():
                for sent in unacknowledged:
                    sent.reply.cancel()  # on one that has failed, this only silences the error
                await self._pause(error)
                await self.connect()
                unacknowledged = deque(self._post(*sent[:3]) for sent in unacknowledged)
            else:
                self._deadline, sent = None, unacknowledged.popleft()
                self.unchecked = (reply := sent.reply.result()).get("unchecked", 0)
                yield sent.batch, as_record(Learned, reply)

    def _post(self, batch: T, texts: Sequence[str], start: int) -> _Sent[T]:
        assert self._client
        reply = asyncio.create_task(self._client.learn_in_full(texts, self._stream, start))
        return _Sent(batch, texts, start, reply)

    async def _pause(self, error: BaseException) -> None:
        """Wait before another try, or raise the error if that is no use."""
        now = asyncio.get_running_loop().time()
        self._deadline = self._deadline or now + self._patience
        passing = isinstance(error, Disconnected) or (
            isinstance(error, ProtocolError) and error.code in (Code.UNAVAILABLE, Code.BUSY)
        )
        if not passing or now >= self._deadline:
            raise error
        await asyncio.sleep(RETRY)
