"""An oracle that starts a program for each query, on all cores, and keeps what crashes it."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from xxhash import xxh3_64_hexdigest

from streamlearn.dialogue.oracles import Outbox, QuerySource, drop
from streamlearn.dialogue.program import Outcome, Program
from streamlearn.learners.asking import Member, QueryFormat
from streamlearn.store.atomic import replacing
from streamlearn.store.state import CRASHES
from streamlearn.wording import abridged, counted

TOLD = 5  # crashes, and time-outs, that get a message each
AHEAD = 8  # queries fetched for each core


@asynccontextmanager
async def running(
    program: Program, written: QueryFormat[Any], state: str, warn: Callable[[str], None]
) -> AsyncIterator["Runs"]:
    """No run outlives this. Without a `state`, crashes are kept in a new temporary folder."""
    runs = Runs(program, written, state, warn)
    try:
        yield runs
    finally:
        runs.close()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runs:
    def __init__(
        self, program: Program, written: QueryFormat[Any], state: str, warn: Callable[[str], None]
    ) -> None:
        self.program, self._written, self._warn = program, written, warn
        self._folder = Path(state, CRASHES) if state else None
        self._threads = ThreadPoolExecutor(cores(), "oracle")
        self._crashes = self._timeouts = 0

    async def answer(self, learner: QuerySource, stay: bool) -> int:
        """As `answer_with`."""
        outbox, limit = Outbox(learner), AHEAD * cores()
        asking: asyncio.Future[Any] | None = learner.queries(limit, stay)
        judging: dict[asyncio.Future[Any], int] = {}
        try:
            while True:
                if not asking and len(judging) < limit:
                    asking = learner.queries(limit, stay)
                awaited = [*judging, *([asking] if asking else [])]
                done, _ = await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
                if answers := [(judging.pop(one), one.result()) for one in done & judging.keys()]:
                    await outbox.send(answers)
                if asking and asking in done:
                    if not (queries := asking.result()):
                        break
                    asking = None
                    for query in queries:
                        text = self._written.input(self._written.read(query))
                        judging[asyncio.create_task(self.judge(text))] = query["id"]
            await outbox.flush()
        finally:
            for future in (*judging, *([asking] if asking else [])):
                drop(future)
            outbox.abandon()
        return outbox.stored

    async def judge(self, text: str) -> Member:
        outcome = await asyncio.wrap_future(self._threads.submit(self.program.run, text))
        self.report(text, outcome)
        return outcome.member

    def report(self, text: str, outcome: Outcome) -> None:
        if outcome.crash:
            self._crashes += 1
            kept = self._keep(text)
            if self._crashes <= TOLD:
                self._warn(f"the oracle crashed ({outcome.crash}); its input is kept as {kept}")
        elif outcome.member is None:
            self._timeouts += 1
            if self._timeouts <= TOLD:
                self._warn(
                    f"the oracle took over {self.program.timeout:g} s on {abridged(text)!r}, which"
                    " is now not known (see --oracle-timeout)"
                )

    def close(self) -> None:
        self.program.close()
        self._threads.shutdown(cancel_futures=True)
        if self._crashes > TOLD:
            self._warn(f"the oracle crashed on {counted(self._crashes, 'input')}: {self._folder}")
        if self._timeouts > TOLD:
            self._warn(f"the oracle ran out of time on {counted(self._timeouts, 'input')}")

    def _keep(self, text: str) -> Path:
        self._folder = self._folder or Path(mkdtemp(prefix="streamlearn-crashes-"))
        self._folder.mkdir(mode=0o700, exist_ok=True)
        path = self._folder / (xxh3_64_hexdigest(text.encode()) + self.program.suffix)
        with replacing(path) as file:
            file.write(text.encode())
        return path
