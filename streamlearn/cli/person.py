"""A person as the oracle: each query is drawn, and they type yes, no, skip or undo."""

import asyncio
import os
import shutil
import threading
from contextlib import suppress
from typing import Any

from streamlearn.cli.arcs import draw
from streamlearn.cli.render import write, write_lines
from streamlearn.client.oracles import Learner, Query, drop
from streamlearn.settings import DEFAULTS
from streamlearn.text.files import STDIN, read_texts
from streamlearn.text.notation import Notation, TextReader
from streamlearn.trees.tree import Tree

MEMBER = {"yes": True, "no": False, "skip": None}
SAID = {member: word for word, member in MEMBER.items()}
_WORDS = {word[:size]: word for word in (*MEMBER, "undo", "quit") for size in (1, len(word))}

HELP = (
    "Say whether each tree is a whole, correct sentence, with its arcs as drawn: from head to",
    "dependent. Type y, n, s (skip: you don't know), u (undo) or q (quit), and then Enter.",
)
AUDIT = (
    "Only audit questions remain. The grammar fits all that you have said; these test its",
    "guesses, the likeliest mistakes first. There can be thousands, so quit when you like.",
)


class Person:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._history: list[tuple[Tree, bool | None]] = []
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._typing: asyncio.Task[str] | None = None

    async def answer(self, stay: bool) -> int:
        """As `answer_with`, until they quit."""
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._read, args=[loop], name="keyboard", daemon=True).start()
        write_lines(HELP)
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
        tree = Tree(tuple(query["words"]), tuple(query["heads"]))
        title = f"Question {len(self._history) + 1}" + ("" if query["needed"] else " (audit)")
        while (word := await self._prompt(title, tree)) == "undo":
            await self._undo()
        await self._learner.answer([(query["id"], MEMBER[word])])
        self._history.append((tree, MEMBER[word]))

    async def _undo(self) -> None:
        """Go back an answer for each `undo`, and take a new one there."""
        for number in range(len(self._history), 0, -1):
            tree, member = self._history[number - 1]
            word = await self._prompt(f"Question {number} again; you said {SAID[member]}", tree)
            if word != "undo":
                if MEMBER[word] != member:
                    await self._learner.correct(tree, MEMBER[word])
                    self._history[number - 1] = (tree, MEMBER[word])
                return
        write_lines(["Nothing earlier was answered here; `streamlearn answers` lists all answers."])

    async def _prompt(self, title: str, tree: Tree) -> str:
        picture = draw(tree, shutil.get_terminal_size().columns - 4)
        write_lines(["", title, *["    " + line for line in picture]])
        while True:
            write(b"A sentence? [y]es, [n]o, [s]kip, [u]ndo, [q]uit: ")
            if word := await self._word():
                return word

    async def _word(self) -> str | None:
        line, self._typing = await self._typed(), None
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
