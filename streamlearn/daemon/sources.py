"""Sources of input, and how each is fed to the pipeline. Only this module uses aiostream.

A source is an async iterator of batches. Each has its own stream, rather than a place in a `merge`,
which serves whichever comes first in its list; the pipeline's lanes take turns instead. A source
has a few batches in flight at most, so a fast sender is pushed back all the way to its socket. It
is stopped by making it end, never by cancelling it, as a cancelled stream drops what it holds.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from aiostream import stream

from streamlearn.daemon.batches import Bookmark, Outcome
from streamlearn.daemon.peer import Peer
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.errors import InputError
from streamlearn.learners.base import Origin
from streamlearn.protocol import Code, ProtocolError
from streamlearn.settings import Settings
from streamlearn.text.files import PAUSE, can_follow, read_texts, source_name
from streamlearn.text.lines import Lines
from streamlearn.text.notation import Notation, TextReader

IN_FLIGHT = 3  # batches: one waits, one is being learned and one committed


class Batch(NamedTuple):
    source: str
    lines: Lines
    size: int  # in bytes of input
    bookmark: Bookmark | None = None


class Stop:
    """A request to stop reading, which also wakes a thread that is waiting for input."""

    def __init__(self) -> None:
        self.event = asyncio.Event()
        self.descriptor, self._other_end = os.pipe()

    def set(self) -> None:
        if not self.event.is_set():
            self.event.set()
            os.close(self._other_end)

    def close(self) -> None:
        self.set()
        os.close(self.descriptor)


async def feed(
    pipeline: Pipeline,
    batches: AsyncIterator[Batch],
    stored: Callable[[Batch, Outcome], None],
) -> None:
    """Learn a source to its end. `stored` hears of each batch, in order, once it is durable."""
    lane = object()

    async def learn(batch: Batch, *_: Batch) -> tuple[Batch, Outcome]:
        return batch, await asyncio.wrap_future(
            pipeline.learn(lane, batch.lines, batch.bookmark, Origin(batch.source))
        )

    outcomes = stream.combine.amap(
        stream.iterate(batches), learn, ordered=True, task_limit=IN_FLIGHT
    )
    async with outcomes.stream() as learned:
        async for batch, outcome in learned:
            stored(batch, outcome)


def file_batches(
    paths: Sequence[str], notation: Notation, settings: Settings, stop: Stop
) -> AsyncIterator[Batch]:
    """The files, one after another."""

    def read() -> Iterator[Batch]:
        for path in paths:
            if not stop.event.is_set():
                reader = TextReader(notation, settings, path)
                for lines, size in read_texts(path, reader, stop.descriptor):
                    yield Batch(source_name(path), lines, size)

    return _on_a_thread(read())


def followed_batches(path: str, pipeline: Pipeline, stop: Stop) -> AsyncIterator[Batch]:
    """A file from where the state has it, and on as it grows. A pipe is simply read to its end."""
    from streamlearn.daemon.follow.tail import Tail, stored_places

    notation, settings = pipeline.notation, pipeline.kind.settings
    if not can_follow(path):
        return file_batches([path], notation, settings, stop)
    entry = stored_places(path, pipeline.recorder.followed)
    pieces = Tail(path, entry, lambda: TextReader(notation, settings, path)).follow(stop.descriptor)
    return _on_a_thread(Batch(piece.name, piece.lines, piece.size, piece) for piece in pieces)


async def _on_a_thread(batches: Iterator[Batch]) -> AsyncIterator[Batch]:
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "reader")
    try:
        while batch := await loop.run_in_executor(thread, next, batches, None):
            yield batch
    finally:
        thread.shutdown(wait=False)


async def socket_batches(
    peer: Peer, first: bytes, notation: Notation, settings: Settings
) -> AsyncIterator[Batch]:
    """Plain lines, starting with the bytes `first`.

    A sender that died looks just like one that finished, so a last line with no end is refused.
    """
    reader, chunk = TextReader(notation, settings), first or await peer.read()
    if chunk[:2] in (b"\x94\x00", b"\x93\x02"):
        raise ProtocolError(Code.MALFORMED, "this socket takes plain lines, not msgpack-rpc")
    while chunk:
        try:
            lines = reader.feed(chunk)
        except InputError as error:
            raise ProtocolError(Code.MALFORMED, str(error)) from None
        yield Batch(peer.name, lines, len(chunk))
        reading = asyncio.ensure_future(peer.read())
        try:
            if reader.holding and not (await asyncio.wait([reading], timeout=PAUSE))[0]:
                yield Batch(peer.name, reader.pause(), 0)
            chunk = await reading
        finally:
            reading.cancel()
    why = "the daemon is stopping" if peer.stopped else "the connection ended inside it"
    yield Batch(peer.name, reader.cut_off(why), 0)
