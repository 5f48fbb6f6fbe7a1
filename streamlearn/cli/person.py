"""A person as the oracle: each query is drawn, and they type yes, no, skip or undo."""

import asyncio
import os
import shutil
import threading
from contextlib import suppress
from typing import Any

from streamlearn.cli.render import write, write_lines
from streamlearn.dialogue.oracles import Query, QuerySource, drop
from streamlearn.errors import InputError
from streamlearn.learners.asking import QueryFormat
from streamlearn.protocol import ProtocolError
from streamlearn.settings import DEFAULTS
from streamlearn.text.files import STDIN, read_texts
from streamlearn.text.notation import Notation, TextReader

MEMBER = {"yes": True, "no": False, "skip": None}
SAID = {member: word for word, member in MEMBER.items()}
_WORDS = {word[:size]: word for word in (*MEMBER, "undo", "quit") for size in (1, len(word))}

KEYS = "Type y, n, s (skip: you don't know), u (undo) or q (quit), and then Enter."
AUDIT = (
    "Only audit questions remain. The grammar takes all the trees; these test its guesses,",
    "the likeliest mistakes first and then ever odder trees. Quit when you like: all is kept.",
)
NOTHING_EARLIER = "Nothing earlier was answered here; `streamlearn answers` lists all answers."


class Person:
    def __init__(self, learner: QuerySource, written: QueryFormat[Any]) -> None:
        self._learner, self._written = learner, written
        self._history: list[tuple[Any, bool | None]] = []
        self._last: dict[str, int] = {}  # the reply to the last answer
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._typing: asyncio.Task[str] | None = None

    async def answer(self, stay: bool) -> int:
        """As `answer_with`, until they quit."""
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._read, args=[loop], name="keyboard", daemon=True).start()
        *first, last = self._written.instructions
        write_lines([*first, f"{last} {KEYS}"])
        needed = True
        with suppress(EOFError):
            while queries := await self._next(stay):
                (query,) = queries
                if needed != query["needed"]:
                    needed = query["needed"]
                    write_lines(["", *(["Some questions are needed again."] if needed else AUDIT)])
                await self._ask(query)
        return len(self._history)

    async def _next(self, stay: bool) -> list[Query] | None:
        queries = await self._learner.queries(1, False)
        if queries != []:
            return queries
        write_lines(["", "No question is left."])
        if not stay:
            return None
        asking = self._learner.queries(1, True)
        try:
            while not asking.done():
                write(b"Waiting for more trees. [u]ndo, [q]uit: ")
                either: list[asyncio.Future[Any]] = [asking, self._typed()]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if asking.done():
                    write(b"\n")
                elif await self._word() == "undo":
                    await self._undo()
            return await asking
        finally:
            drop(asking)

    async def _ask(self, query: Query) -> None:
        asked = self._written.read(query)
        self._last = self._last or await self._learner.answer([])
        title = f"Question {len(self._history) + 1}{self._outlook(query['needed'])}"
        if any(asked == earlier for earlier, _ in self._history):
            title += ": once more, as much depends on it"
        while (word := await self._prompt(title, asked)) == "undo":
            if await self._undo():
                return  # the learner has taken the query back, and may no longer want it
        progress = await self._learner.answer([(query["id"], MEMBER[word])])
        if progress["version"] != self._last.get("version", progress["version"]):
            write_lines([f"The grammar has changed: this is version {progress['version']}."])
        self._last = progress
        self._history.append((asked, MEMBER[word]))

    def _outlook(self, needed: bool) -> str:
        notes = [] if needed else ["audit"]
        if "remaining" in self._last:
            more = self._last["remaining"] - 1
            notes.append(f"about {int(float(f'{more:.2g}')):,} more" if more > 0 else "nearly done")
        elif "cells" in self._last and not needed:
            notes.append("{audited:,} of {cells:,} cells".format(**self._last))
        return f" ({', '.join(notes)})" if notes else ""

    async def _undo(self) -> bool:
        """Go back a question for each `undo`, and on from there. True if an answer has changed."""
        number, changed = len(self._history), False
        if not number:
            write_lines([NOTHING_EARLIER])
        while 0 < number <= len(self._history):
            asked, member = self._history[number - 1]
            word = await self._prompt(f"Question {number} again; you said {SAID[member]}", asked)
            if word == "undo":
                write_lines([NOTHING_EARLIER] * (number == 1))
                number = max(1, number - 1)
                continue
            if MEMBER[word] != member:
                try:
                    await self._learner.correct(asked, MEMBER[word])
                    self._history[number - 1], changed = (asked, MEMBER[word]), True
                except (InputError, ProtocolError) as error:  # it has been given as input since
                    write_lines([str(error)])
            number += 1
        return changed

    async def _prompt(self, title: str, asked: Any) -> str:
        picture = self._written.draw(asked, shutil.get_terminal_size().columns - 4)
        write_lines(["", title, *["    " + line for line in picture]])
        while True:
            write(b"A sentence? [y]es, [n]o, [s]kip, [u]ndo, [q]uit: ")
            if word := await self._word():
                return word

    async def _word(self) -> str | None:
        try:
            line, self._typing = await self._typed(), None
        except asyncio.CancelledError:
            write(b"\n")
            raise
        if not os.isatty(0) or line == "\0":
            write_lines([line.strip("\0")])
        word = _WORDS.get(line.strip().lower())
        if word == "quit" or line == "\0":
            raise EOFError
        return word

    def _typed(self) -> asyncio.Task[str]:
        self._typing = self._typing or asyncio.create_task(self._lines.get())
        return self._typing

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        """Pass on each line, and then NUL, which no line holds."""
        with suppress(RuntimeError):  # the loop has closed
            for lines, _ in read_texts(STDIN, TextReader(Notation(str), DEFAULTS)):
                for line in lines.texts:
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
            loop.call_soon_threadsafe(self._lines.put_nowait, "\0")
