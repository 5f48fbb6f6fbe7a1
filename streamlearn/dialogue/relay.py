"""An oracle that is another program: a query a line goes in, and an answer a line comes out.

{"id":7,"words":["b","d","e"],"heads":[0,1,2],"needed":true}
{"id":7,"member":true}
"""

import asyncio
import shlex
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE
from typing import Any

import orjson

from streamlearn.dialogue.oracles import BATCH, Outbox, QuerySource, drop
from streamlearn.errors import StreamlearnError
from streamlearn.wording import abridged

LONGEST_LINE = 1 << 20
SILENCE = 10.0  # seconds before a first answer, after which the user hears of it
GRACE = 3.0  # seconds for the program to end once its input has


@asynccontextmanager
async def started(command: str, warn: Callable[[str], None]) -> AsyncIterator["Relay"]:
    """Run a command, split like shell words but with no shell, and see that it ends with us."""
    try:
        program, *arguments = shlex.split(command) or [""]
        process = await asyncio.create_subprocess_exec(program, *arguments, stdin=PIPE, stdout=PIPE)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StreamlearnError(f"cannot start the oracle {command!r}: {cause}") from None
    try:
        yield Relay(process, warn)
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
    def __init__(self, process: asyncio.subprocess.Process, warn: Callable[[str], None]) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._warn = warn
        self._held: set[int] = set()
        self._progress = asyncio.Event()
        self._silence: asyncio.TimerHandle | None = None
        self._ended = False  # its output

    async def answer(self, learner: QuerySource, stay: bool) -> int:
        """As `answer_with`. The answers that came before a fault of the program are kept."""
        outbox = Outbox(learner)
        asking = asyncio.create_task(self._ask(learner, stay))
        hearing = asyncio.create_task(self._hear(outbox))
        try:
            for first in asyncio.as_completed([asking, hearing]):
                await first
                if asking.done():
                    break
            await asking
            drop(hearing)
            await outbox.flush()
        finally:
            drop(asking)
            drop(hearing)
            outbox.abandon()
            if self._silence:
                self._silence.cancel()
        return outbox.stored

    async def _ask(self, learner: QuerySource, stay: bool) -> None:
        while queries := await learner.queries(BATCH, stay):
            if self._ended:
                raise await self._gone()
            self._held.update(query["id"] for query in queries)
            self._input.write(b"".join([orjson.dumps(query) + b"\n" for query in queries]))
            self._silence = self._silence or asyncio.get_running_loop().call_later(
                SILENCE, self._warn, "the oracle has not answered yet; does it flush each line?"
            )
            while len(self._held) > BATCH:
                self._progress.clear()
                await self._progress.wait()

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
                    answers.append(self._parse(line))
            finally:
                if answers:
                    await outbox.send(answers)
            if answers and self._silence:
                self._silence.cancel()
            self._progress.set()
        if self._held:
            raise await self._gone()

    def _parse(self, line: bytes) -> tuple[int, bool | None]:
        try:
            answer = orjson.loads(line)
            id, member = answer["id"], answer["member"]
        except (ValueError, TypeError, KeyError):
            raise _no_answer(line) from None
        if type(id) is not int or not (member is None or type(member) is bool):
            raise _no_answer(line)
        if id not in self._held:
            raise StreamlearnError(f"the oracle answered query {id}, which is not open")
        self._held.remove(id)
        return id, member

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
