"""An oracle that is another program: a query a line goes in, and an answer a line comes out.

{"id":7,"words":["b","d","e"],"heads":[0,1,2],"needed":true}
{"id":7,"member":true}

A program that owes answers and has been silent for the time limit is sent those queries again, and
after them one that it has answered before. If it answers only that one, it is passing the others
over, and they are not known. If it answers none, it is stuck, and they stay open for another run.
"""

import asyncio
import shlex
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE
from time import monotonic
from typing import Any

import orjson

from streamlearn.dialogue.oracles import BATCH, Outbox, Query, QuerySource, drop
from streamlearn.dialogue.program import cannot_start
from streamlearn.errors import StreamlearnError
from streamlearn.wording import abridged

LONGEST_LINE = 1 << 20
SILENCE = 10.0  # seconds before a first answer, after which the user hears of it
GRACE = 3.0  # seconds for the program to end once its input has


@asynccontextmanager
async def started(
    command: str, timeout: float, warn: Callable[[str], None]
) -> AsyncIterator["Relay"]:
    """Run a command, split like shell words but with no shell, and see that it ends with us."""
    try:
        program, *arguments = shlex.split(command) or [""]
        process = await asyncio.create_subprocess_exec(program, *arguments, stdin=PIPE, stdout=PIPE)
    except (OSError, ValueError) as error:
        raise cannot_start(command, error) from None
    try:
        yield Relay(process, timeout, warn)
    finally:
        assert process.stdin
        process.stdin.close()
        for end in (process.terminate, process.kill):
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), GRACE)
                break
            with suppress(ProcessLookupError):
                end()


class Relay:
    def __init__(
        self, process: asyncio.subprocess.Process, timeout: float, warn: Callable[[str], None]
    ) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._timeout, self._warn = timeout, warn
        self._held: dict[int, Query] = {}
        self._answered: Query | None = None  # the last
        self._repeated: set[int] = set()  # sent twice, so that it may answer twice
        self._heard = 0.0  # when it last answered, or was given work while it owed none
        self._progress = asyncio.Event()
        self._silence: asyncio.TimerHandle | None = None
        self._ended = False  # its output

    async def answer(self, learner: QuerySource, stay: bool) -> int:
        """As `answer_with`. The answers that came before a fault of the program are kept."""
        outbox = Outbox(learner)
        asking = asyncio.create_task(self._ask(learner, stay))
        hearing = asyncio.create_task(self._hear(outbox))
        watching = asyncio.create_task(self._watch(outbox))
        try:
            for first in asyncio.as_completed([asking, hearing, watching]):
                await first
                if asking.done():
                    break
            await asking
            drop(hearing)
            await outbox.flush()
        finally:
            drop(asking)
            drop(hearing)
            drop(watching)
            outbox.abandon()
            if self._silence:
                self._silence.cancel()
        return outbox.stored

    async def _ask(self, learner: QuerySource, stay: bool) -> None:
        while queries := await learner.queries(BATCH, stay):
            if self._ended:
                raise await self._gone()
            self._heard = self._heard if self._held else monotonic()
            self._held |= {query["id"]: query for query in queries}
            self._write(queries)
            self._silence = self._silence or asyncio.get_running_loop().call_later(
                SILENCE, self._warn, "the oracle has not answered yet; does it flush each line?"
            )
            while len(self._held) > BATCH:
                self._progress.clear()
                await self._progress.wait()

    def _write(self, queries: list[Query]) -> None:
        self._input.write(b"".join([orjson.dumps(query) + b"\n" for query in queries]))

    async def _watch(self, outbox: Outbox) -> None:
        while True:
            await asyncio.sleep(self._timeout - (monotonic() - self._heard if self._held else 0))
            if not self._held or monotonic() < self._heard + self._timeout:
                continue
            heard, owed = self._heard, dict(self._held)
            again = [*owed.values(), *([self._answered] if self._answered else [])]
            self._warn(f"the oracle has not answered query {min(owed)} in time; asking again")
            self._repeated.update(query["id"] for query in again)
            self._write(again)
            await asyncio.sleep(self._timeout)
            if self._heard == heard:
                raise StreamlearnError(
                    f"the oracle has been silent for {2 * self._timeout:g} s; it must answer each"
                    " line and flush it, and if it is only slow, raise --oracle-timeout"
                )
            # A slow program answers what it owes first. This one has gone on to something later.
            if owed.keys() <= self._held.keys():
                self._warn(f"the oracle passes over query {min(owed)}, which is now not known")
                for id in owed:
                    del self._held[id]
                await outbox.send([(id, None) for id in owed])
                self._progress.set()

    async def _hear(self, outbox: Outbox) -> None:
        partial = b""
        while not self._ended:
            chunk = await self._output.read(1 << 16)
            self._ended = not chunk
            *lines, partial = (partial + (chunk or b"\n")).split(b"\n")
            if len(partial) > LONGEST_LINE:
                raise _no_answer(partial)
            answers: list[tuple[int, Any]] = []
            try:
                for line in filter(bytes.strip, lines):
                    answers += self._parse(line)
            finally:
                if answers:
                    await outbox.send(answers)
            if answers and self._silence:
                self._silence.cancel()
            self._progress.set()
        if self._held:
            raise await self._gone()

    def _parse(self, line: bytes) -> list[tuple[int, bool | None]]:
        try:
            answer = orjson.loads(line)
            id, member = answer["id"], answer["member"]
        except (ValueError, TypeError, KeyError):
            raise _no_answer(line) from None
        if type(id) is not int or not (member is None or type(member) is bool):
            raise _no_answer(line)
        self._heard = monotonic()
        if id in self._held:
            self._answered = self._held.pop(id)
            return [(id, member)]
        if id not in self._repeated:
            raise StreamlearnError(f"the oracle answered query {id}, which is not open")
        return []

    async def _gone(self) -> StreamlearnError:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), GRACE)
        code = self._process.returncode
        how = "closed its output" if code is None else f"ended with status {code}"
        return StreamlearnError(f"the oracle {how} while there were queries to answer")


def _no_answer(line: bytes) -> StreamlearnError:
    return StreamlearnError(
        f"the oracle wrote {abridged(line.decode(errors='replace').strip(), 80)!r}; an answer is "
        'one line such as {"id":7,"member":true}, where member is true, false or null'
    )
