"""The daemon: its sources, its clients and its standard output around one pipeline.

Everything here runs on the event loop, which never waits on the learner or the disk. A stop goes in
this order: no new connections; each source ends after what has reached us; all that is learned and
acknowledged; followers get the last changes, unless they have stalled.
"""

import asyncio
import gc
import os
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Any

from streamlearn import diagnostics
from streamlearn.daemon.batches import Outcome
from streamlearn.daemon.clients import Clients
from streamlearn.daemon.connection import Service
from streamlearn.daemon.listeners import BACKLOG, Listener, daemon_token
from streamlearn.daemon.methods import CommonMethods
from streamlearn.daemon.oracle_methods import OracleMethods
from streamlearn.daemon.output import PATIENCE, WriterThread
from streamlearn.daemon.peer import Peer
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.sources import (
    Batch,
    Stop,
    feed,
    file_batches,
    followed_batches,
    socket_batches,
)
from streamlearn.daemon.subscribers import Changes, taken
from streamlearn.store.journal import Head, Page
from streamlearn.store.memory import memory_limit, resident_memory
from streamlearn.store.state import State
from streamlearn.text.escape import escape
from streamlearn.text.files import STDIN, can_follow, file_size, source_name
from streamlearn.text.lines import Refusal

RATE_WINDOW = 10  # seconds
MOST_TOLD = 100  # refusals, to one sender of plain lines
OPEN_FILES = 16  # regular files that are read at once


@dataclass
class Receipt:
    """What became of a source."""

    line: int = 0  # of the last text that was stored
    refused: int = 0
    refusals: list[Refusal] = field(default_factory=list)  # the first few

    @property
    def stored(self) -> str:
        but = f", but for {self.refused:,} refused" if self.refused else ""
        return f"it is stored up to line {self.line}{but}"


class Server(Observer):
    patient = True

    def __init__(
        self,
        state: State,
        listeners: Sequence[Listener],
        paths: Sequence[str],
        follow: bool,
        show: Callable[[bytes], None],
    ) -> None:
        """`show` prints encoded events, and may block."""
        self._state, self._settings = state, state.settings
        self._listeners, self._paths, self._show = listeners, paths, show
        self._followed = [path for path in paths if follow and can_follow(path)]
        tcp = any(listener.address.is_tcp for listener in listeners)
        self._token = daemon_token(state) if tcp else ""
        self._memory_limit = memory_limit(state.settings)
        self._refusals = diagnostics.Refusals()
        self._started = monotonic()
        self._history: deque[tuple[float, Head]] = deque(maxlen=RATE_WINDOW + 1)

    async def serve(self, pipeline: Pipeline, stop: Stop) -> None:
        self._loop, self._pipeline, self._stop = asyncio.get_running_loop(), pipeline, stop
        self._loop.set_exception_handler(_report_fault)
        self._changes = Changes(self._state)
        self._services: list[Service] = [
            CommonMethods(self._state, pipeline, self._changes, self._refusals, self._status)
        ]
        if pipeline.kind.queries():
            self._services.append(OracleMethods(self._settings, pipeline))
        self._clients = clients = Clients(
            self._settings, self._token, self._services, self._read_socket, self._refusals
        )
        printer, ticker = asyncio.create_task(self._print()), asyncio.create_task(self._tick())
        diagnostics.info("serving", version=pipeline.head.version, **self._addresses())
        servers = [
            await asyncio.start_server(
                partial(clients.accept, listener), sock=listener.socket, backlog=BACKLOG
            )
            for listener in self._listeners
        ]
        turns = asyncio.Semaphore(OPEN_FILES)
        files = asyncio.gather(*[self._read_file(path, turns) for path in self._paths])
        await stop.event.wait()

        diagnostics.info("stopping: learning what has been received")
        await asyncio.sleep(0.01)  # whoever has connected and is still queued gets accepted
        for server in servers:
            server.close()
        for service in self._services:
            service.stopping()
        await asyncio.gather(files, clients.drain())
        self._changes.end()
        await asyncio.wait([printer, *clients.tasks], timeout=PATIENCE)
        for task in (printer, ticker, *clients.tasks):
            task.cancel()
        await asyncio.wait([printer, ticker, *clients.tasks])
        self._refusals.sum_up()
        self._changes.close()

    @property
    def head(self) -> Head:
        return self._pipeline.head

    # These four are called on other threads.

    def rewritten(self) -> None:
        async def start_afresh() -> None:
            self._changes.rewritten()
            self._history = deque([(monotonic(), self.head)], RATE_WINDOW + 1)
            for service in self._services:
                service.rewritten()

        asyncio.run_coroutine_threadsafe(start_afresh(), self._loop).result()
        gc.unfreeze()  # the old model
        gc.collect()

    def committed(self, head: Head, page: Page | None) -> None:
        if page:
            self._loop.call_soon_threadsafe(self._changes.add, page)

    def troubled(self, cause: str | None) -> None:
        for service in self._services:
            self._loop.call_soon_threadsafe(service.troubled, cause)

    def failed(self, error: BaseException) -> None:
        self.troubled(f"the daemon is stopping: {error}")
        self._loop.call_soon_threadsafe(self._stop.set)

    async def _print(self) -> None:
        output = WriterThread("stdout")
        try:
            while True:  # an erasure ends what is followed, and so does a stop
                erasures = self._changes.erased
                async with aclosing(self._changes.follow()) as runs:
                    async for lines in runs:
                        printed = asyncio.wrap_future(output.submit(partial(self._show, lines)))
                        await taken(printed, "the reader of standard output")
                if erasures == self._changes.erased:
                    return
        except OSError as error:
            diagnostics.warning(f"cannot print changes: {error.strerror}; learning goes on")

    async def _read_file(self, path: str, turns: asyncio.Semaphore) -> None:
        pipeline, stop = self._pipeline, self._stop
        if path in self._followed:
            receipt = await self._feed(followed_batches(path, pipeline, stop))
        else:
            # A pipe may never end, so it neither waits for a turn nor keeps others from one.
            async with nullcontext() if file_size(path) is None else turns:
                batches = file_batches([path], pipeline.notation, self._settings, stop)
                receipt = await self._feed(batches)
        if receipt.line or (path != STDIN and path not in self._followed):
            how = "was stopped" if stop.event.is_set() else "has ended"
            diagnostics.info(f"reading {source_name(path)} {how}; {receipt.stored}")

    async def _read_socket(self, peer: Peer, first: bytes) -> None:
        """Closing in silence tells the sender that all is stored.

        Anything else is said only after the input: a sender who closes with our words unread resets
        the connection, and would lose what was still on its way.
        """
        pipeline = self._pipeline
        receipt = await self._feed(socket_batches(peer, first, pipeline.notation, self._settings))
        words = [f"line {one.line + one.below}: {one.cause}" for one in sorted(receipt.refusals)]
        if pipeline.broken or not peer.finished:
            words.append(f"the daemon is stopping; {receipt.stored}")
        elif receipt.refused:
            words.append(f"{receipt.refused:,} refused; the rest is stored")
        if words:
            await peer.refuse("".join(f"streamlearn: {escape(one)}\n" for one in words).encode())

    async def _feed(self, batches: AsyncIterator[Batch]) -> Receipt:
        receipt = Receipt()

        def stored(batch: Batch, outcome: Outcome) -> None:
            receipt.line = next(reversed(outcome.verdicts), receipt.line)
            receipt.refused += len(outcome.refusals)
            receipt.refusals += outcome.refusals[: MOST_TOLD - len(receipt.refusals)]
            self._refusals.report(batch.source, outcome.refusals)

        try:
            await feed(self._pipeline, batches, stored)
        except Exception:
            if not self._pipeline.broken:  # if it is, closing it says why
                raise
        return receipt

    async def _tick(self) -> None:
        while True:
            self._history.append((monotonic(), self._pipeline.head))
            self._refusals.tick()
            await asyncio.sleep(1)

    def _addresses(self) -> dict[str, list[str]]:
        return {
            name: [str(one.address) for one in self._listeners if one.text == text]
            for name, text in (("listen", False), ("listen_text", True))
        }

    def _status(self) -> dict[str, Any]:
        head, now = self._pipeline.head, monotonic()
        then, earlier = self._history[0]
        seconds = max(now - then, 1e-3)
        daemon = {
            "pid": os.getpid(),
            "uptime_seconds": round(now - self._started, 1),
            **self._addresses(),
            "following": [source_name(os.path.abspath(path)) for path in self._followed],
            "sentences_per_second": round((head.sentences - earlier.sentences) / seconds, 1),
            "versions_per_second": round((head.version - earlier.version) / seconds, 1),
            "queued": self._pipeline.depths(),
            "memory_bytes": resident_memory(),
            "memory_limit_bytes": self._memory_limit,
            "clients": self._clients.present["rpc"],
            "text_clients": self._clients.present["text"],
            "refused": self._refusals.count,
            "trouble": self._pipeline.recorder.trouble or self._pipeline.model.trouble,
        }
        for service in self._services:
            daemon |= service.status()
        return {**self._state.status(head, self._pipeline.recorder.followed), "daemon": daemon}


def _report_fault(_loop: object, context: dict[str, Any]) -> None:
    """asyncio's own handler would write to standard error, and wait for it."""
    diagnostics.error(f"{context['message']}: {context.get('exception')!r}")
