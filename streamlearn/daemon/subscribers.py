"""The log of changes as it grows, for any number of followers.

A follower is only a place in the journal. The last pages are also held in memory, so one who keeps
up never touches the disk; one who falls behind reads the journal on another thread. Either way it
gets each page once, in order, and nothing piles up for one who stalls.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable
from concurrent.futures import ThreadPoolExecutor

from streamlearn import diagnostics
from streamlearn.daemon.output import PATIENCE
from streamlearn.store.journal import Page
from streamlearn.store.state import State

HELD_PAGES, HELD_BYTES = 256, 1 << 22
RUN = 1 << 16  # bytes of events that are handed over at once


class Changes:
    def __init__(self, state: State) -> None:
        self._journal = state.journal()
        self._reader = ThreadPoolExecutor(1, "journal")
        self._grown = asyncio.Event()
        self._ended = False
        self._begin()

    def _begin(self) -> None:
        self.erased = self._journal.erased()
        self._version = self._journal.head().version
        self._first = self._last = self._journal.page_before(self._version)
        self._held: deque[Page] = deque()
        self._held_bytes = 0

    def rewritten(self) -> None:
        """The pages are now those of another history, so each follower ends."""
        if not self._ended:
            self._reader.submit(self._begin).result()
            self._grown.set()
            self._grown.clear()

    def add(self, page: Page) -> None:
        self._last, self._version = page.id, page.version
        self._held.append(page)
        self._held_bytes += len(page.heard)
        while len(self._held) > HELD_PAGES or self._held_bytes > HELD_BYTES:
            self._held_bytes -= len(self._held.popleft().heard)
        self._grown.set()
        self._grown.clear()

    def end(self) -> None:
        """No more pages will come: each follower ends when it has had them all."""
        self._ended = True
        self._grown.set()

    def close(self) -> None:
        self._reader.shutdown()
        self._journal.close()

    async def follow(self, since: int | None = None, stay: bool = True) -> AsyncGenerator[bytes]:
        """Runs of JSON Lines for the versions after `since`; with None, all that we have added.

        Unless it is to `stay`, it ends with what is stored now.
        """
        loop, last_now, erased = asyncio.get_running_loop(), self._last, self.erased
        place = self._first if since is None else last_now
        if since is not None and since < self._version:
            place = await loop.run_in_executor(self._reader, self._journal.page_before, since)
        while (place < self._last or not self._ended) if stay else place < last_now:
            if self.erased != erased:
                return
            if place >= self._last:
                await self._grown.wait()
                continue
            if self._held and self._held[0].id <= place + 1:
                page = self._held[place + 1 - self._held[0].id]
            elif read := await loop.run_in_executor(self._reader, self._read, place, erased):
                page = read
            else:
                await asyncio.sleep(0.01)  # `rewritten` is about to be called
                continue
            place, start = page.id, 0
            lines = page.heard if since is None else page.after(since)
            while start < len(lines):
                stop = lines.find(b"\n", start + RUN) + 1 or len(lines)
                yield lines[start:stop]
                start = stop
                await asyncio.sleep(0)

    def _read(self, after: int, erased: int) -> Page | None:
        page = next(self._journal.pages(after), None)
        return page if self._journal.erased() == erased else None


async def taken(delivery: Awaitable[None], who: str) -> None:
    """Wait for a follower to take what it was given, and say so if it stalls."""
    warn = asyncio.get_running_loop().call_later(
        PATIENCE,
        diagnostics.warning,
        f"{who} is not reading its changes; they wait in the journal, and learning goes on",
    )
    try:
        await delivery
    finally:
        warn.cancel()
