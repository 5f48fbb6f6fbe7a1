"""Everyone who connects: admitted or refused, served, and seen out at a stop."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from hmac import compare_digest
from itertools import count
from typing import Any, TypeVar

from streamlearn import protocol
from streamlearn.daemon.connection import HELLO_SIZE, Connection, Service
from streamlearn.daemon.listeners import Listener
from streamlearn.daemon.output import PATIENCE
from streamlearn.daemon.peer import Peer
from streamlearn.diagnostics import Refusals
from streamlearn.protocol import Code, ProtocolError
from streamlearn.settings import Settings

T = TypeVar("T")


class Clients:
    def __init__(
        self,
        settings: Settings,
        token: str,
        services: Sequence[Service],
        learn_lines: Callable[[Peer, bytes], Awaitable[None]],
        refusals: Refusals,
    ) -> None:
        """`learn_lines` feeds on a text client, given the bytes that have been read from it."""
        self._settings, self._token, self._services = settings, token.encode(), services
        self._learn_lines, self._refusals = learn_lines, refusals
        self._methods = {name: m for one in services for name, m in one.methods().items()}
        self._peers: dict[Peer, asyncio.Task[Any]] = {}
        self._sending: set[Peer] = set()  # those whose input is not yet all answered
        self._fewer = asyncio.Event()
        self._numbers = count(1)
        self._stopped = False
        self.present: Counter[str] = Counter()  # "rpc", "text", and "strangers" before their token

    @property
    def tasks(self) -> list[asyncio.Task[Any]]:
        return list(self._peers.values())

    async def accept(
        self, listener: Listener, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        name = f"{'text client' if listener.text else 'client'} {next(self._numbers)}"
        peer, task = Peer(name, reader, writer), asyncio.current_task()
        assert task
        self._peers[peer] = task
        if self._stopped:
            peer.stop()
        serve = self._serve_text if listener.text else self._serve_rpc
        try:
            try:
                await serve(peer, listener.address.is_tcp)
            except ProtocolError as error:
                self._refusals.warn(f"{name} was refused: {error}")
                await peer.refuse(
                    f"streamlearn: {error}\n".encode()
                    if listener.text
                    else protocol.notification("error", [error.fields()])
                )
            await peer.close()
        except asyncio.CancelledError:
            pass  # asyncio's streams would report it as a fault
        finally:
            peer.abort()
            del self._peers[peer]

    async def drain(self) -> None:
        """End all input, and wait until it is answered. Whoever reads no replies is cut off."""
        self._stopped = True
        for peer in self._peers:
            peer.stop()
        behind: dict[Peer, float] = {}
        while self._sending:
            self._fewer.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._fewer.wait(), PATIENCE / 4)
            now = asyncio.get_running_loop().time()
            behind = {peer: behind.get(peer, now) for peer in self._sending if peer.behind}
            for peer, since in behind.items():
                if now - since > PATIENCE:
                    peer.abort()

    async def _serve_rpc(self, peer: Peer, needs_token: bool) -> None:
        connection = Connection(peer, self._methods, self._settings.max_message)
        greet = partial(connection.greet, self._admits)
        if needs_token and not await self._handshake(peer, greet):
            return
        with connection.on_close:
            with self._counted(peer, "rpc"):
                try:
                    await connection.serve()
                finally:
                    for service in self._services:
                        service.left(connection)
                    await connection.answered()
            if peer.stopped and connection.tasks:
                await asyncio.wait(connection.tasks)

    async def _serve_text(self, peer: Peer, needs_token: bool) -> None:
        first = await self._handshake(peer, partial(self._token_line, peer)) if needs_token else b""
        with self._counted(peer, "text"):
            await self._learn_lines(peer, first)

    async def _handshake(self, peer: Peer, shake: Callable[[], Awaitable[T]]) -> T:
        seconds = self._settings.handshake_timeout
        with self._counted(peer, "strangers"):
            try:
                async with asyncio.timeout(seconds):
                    return await shake()
            except TimeoutError:
                raise ProtocolError(
                    Code.UNAUTHORIZED, f"no token came within {seconds:g} seconds"
                ) from None

    async def _token_line(self, peer: Peer) -> bytes:
        """Read and check the first line. Returns what came after it."""
        received = b""
        while b"\n" not in received and len(received) < HELLO_SIZE and (more := await peer.read()):
            received += more
        line, _, rest = received.partition(b"\n")
        if not self._admits(line):
            raise ProtocolError(Code.UNAUTHORIZED, "on TCP the first line has to be the token")
        return rest

    def _admits(self, token: object) -> bool:
        token = token.encode() if isinstance(token, str) else token
        return isinstance(token, bytes) and compare_digest(token.strip(), self._token)

    @contextmanager
    def _counted(self, peer: Peer, what: str) -> Iterator[None]:
        """Strangers are counted apart, so that they cannot take the places of those we know."""
        present = self.present
        rivals = present[what] if what == "strangers" else present["rpc"] + present["text"]
        if rivals >= self._settings.max_connections:
            raise ProtocolError(
                Code.BUSY, f"the limit of {rivals} connections is reached (see --max-connections)"
            )
        present[what] += 1
        self._sending.add(peer)
        try:
            yield
        finally:
            present[what] -= 1
            self._sending.discard(peer)
            self._fewer.set()
