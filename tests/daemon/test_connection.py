"""One connection, on a real socket in this process, with handlers that the test controls."""

import asyncio
import socket

import pytest

from streamlearn import protocol
from streamlearn.daemon.connection import Connection
from streamlearn.daemon.peer import Peer
from streamlearn.daemon.sources import socket_batches
from streamlearn.settings import DEFAULTS
from tests.text.holding import HOLDING


@pytest.fixture
async def ends():
    ours, theirs = socket.socketpair()
    peer = Peer("peer", *await asyncio.open_connection(sock=ours))
    _, writer = await asyncio.open_connection(sock=theirs)
    yield peer, writer
    peer.abort()
    writer.transport.abort()
    await asyncio.sleep(0)


@pytest.mark.parametrize(("size", "count", "most"), [(1, 300, 128), (100_000, 9, 3)])
async def test_unanswered_requests_are_bounded(ends, size, count, most):
    peer, writer = ends
    running, go_on = [], asyncio.Event()

    async def handler(_connection, _padding):
        running.append(None)
        await go_on.wait()

    connection = Connection(peer, {"wait": handler}, 1 << 20)
    writer.write(protocol.request(1, "wait", ["x" * size]) * count)
    writer.write_eof()
    serving = asyncio.create_task(connection.serve())
    for _ in range(2000):  # both ends are on this loop, so turns of it are all that can happen
        await asyncio.sleep(0)
    assert len(running) == most
    go_on.set()
    await serving
    await connection.answered()
    assert len(running) == count


async def test_a_stop_keeps_what_has_arrived_without_shutting_the_socket(ends):
    peer, writer = ends
    reading = asyncio.create_task(peer.read())
    for _ in range(5):
        await asyncio.sleep(0)
    writer.write(b"x" * 100_000)
    peer.stop()
    received = await reading
    while chunk := await peer.read():
        received += chunk
    assert len(received) == 100_000 and not peer.finished
    writer.write(b"x")
    assert not writer.is_closing()


async def test_a_pause_lets_go_of_a_held_text(ends):
    peer, writer = ends
    writer.write(b"one\n two\n")
    batches = socket_batches(peer, b"", HOLDING, DEFAULTS)
    assert [(await anext(batches)).lines.texts for _ in range(2)] == [[], ["one\n two"]]
    writer.write(b"three\n")
    writer.write_eof()
    assert [text async for batch in batches for text in batch.lines.texts] == ["three"]
