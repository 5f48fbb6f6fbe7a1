"""How the input of a learner is written, and the one way from bytes to its items.

    bytes --LineSplitter--> lines --Framer--> texts --parse--> items

An item is a sentence or a tree. A text is what stands for one item: a line, or a block of lines.
Clients send texts, so a client needs only the framer and the daemon does the parsing.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text.lines import Lines, LineSplitter, Refusal, clean
from streamlearn.text.message import picking
from streamlearn.text.tokens import tokenizer

_CONLLU_ROW = re.compile(r"(1|1-\d+|0\.1)(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}\s*")


class BlockError(InputError):
    """A fault in a text of several lines, `offset` lines below its first."""

    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.offset = offset


class Framer(Protocol):
    """Gathers the lines of one source into texts. A text has the number of its first line."""

    has_header: bool = False  # whether it needs the top of a file to read the rest

    @property
    def unfinished(self) -> bool:
        """Whether it holds lines of a text that has not ended."""

    def feed(self, lines: Lines, last: bool) -> Lines:
        """The texts that these lines complete, and all refusals. `last` ends the input."""

    def pause(self) -> Lines:
        """The input has gone quiet. Let go of a text that is held only in case more belongs."""
        return Lines((), [], [])


class OnePerLine(Framer):
    unfinished = False

    def feed(self, lines: Lines, last: bool) -> Lines:
        return lines


class Sentences(OnePerLine):
    """Refuses a whole input that opens as CoNLL-U: each of its rows would pass for a sentence."""

    _opening = True

    def feed(self, lines: Lines, last: bool) -> Lines:
        if self._opening:
            first = next((text for text in lines.texts if text.strip() and text[0] != "#"), None)
            self._opening = first is None
            if first and _CONLLU_ROW.fullmatch(first):
                raise InputError(
                    "this is CoNLL-U, not one sentence a line; trees need a state of their own,"
                    " made with --trees"
                )
        return lines


class Parsed(NamedTuple):
    """Items, with the text and the line that each came from."""

    numbers: Sequence[int]
    texts: list[str]
    items: list[Any]
    refusals: list[Refusal]


class Notation(NamedTuple):
    parse_one: Callable[[str], Any]  # something false for a text with no item; raises InputError
    framer: Callable[[], Framer] = OnePerLine
    one_line: bool = True  # whether a text with a line break is a mistake
    shown: Callable[[str], dict[str, str]] = lambda text: {"sentence": text.strip()}  # in results

    def parse(self, lines: Lines) -> Parsed:
        try:
            items = list(map(self.parse_one, lines.texts))
        except InputError:
            items, refusals = self._parse_singly(lines)
            lines = lines._replace(refusals=sorted(lines.refusals + refusals))
        if all(items):
            return Parsed(lines.numbers, lines.texts, items, lines.refusals)
        kept = [index for index, item in enumerate(items) if item]
        return Parsed(
            [lines.numbers[index] for index in kept],
            [lines.texts[index] for index in kept],
            [items[index] for index in kept],
            lines.refusals,
        )

    def parse_all(self, lines: Lines) -> list[Any]:
        """The items of texts that are taken together or not at all."""
        parsed = self.parse(lines)
        if parsed.refusals:
            raise InputError(parsed.refusals[0].cause)
        return parsed.items

    def receive(self, texts: list[str], start: int, limit: int) -> Lines:
        """Texts that came ready cut, numbered from `start`, held to the rules for lines."""
        numbers, whole = range(start, start + len(texts)), "".join(texts)
        if not self.one_line or not ("\n" in whole or "\r" in whole):
            return clean(numbers, texts, limit)
        texts = [text.rstrip("\r\n") for text in texts]
        broken = {n for n, text in enumerate(texts, start) if "\n" in text or "\r" in text}
        lines = clean(numbers, ["" if n in broken else texts[n - start] for n in numbers], limit)
        cause = "it holds a line break; send each line as a string of its own"
        return lines._replace(refusals=lines.refusals + [Refusal(n, cause) for n in broken])

    def _parse_singly(self, lines: Lines) -> tuple[list[Any], list[Refusal]]:
        items, refusals = [], []
        for number, text in zip(lines.numbers, lines.texts, strict=True):
            try:
                items.append(self.parse_one(text))
            except InputError as error:
                items.append(None)
                offset = error.offset if isinstance(error, BlockError) else 0
                refusals.append(Refusal(number, str(error), offset))
        return items, refusals


def sentence_notation(settings: Settings) -> Notation:
    return Notation(picking(tokenizer(settings), settings), Sentences)


class TextReader:
    """The texts of one source, from its chunks of bytes."""

    def __init__(self, notation: Notation, settings: Settings) -> None:
        self._splitter = LineSplitter(settings.encoding, settings.max_line)
        self._framer = notation.framer()
        self._plain_line_ends = b"\n".decode(settings.encoding, "replace") == "\n"

    @property
    def line(self) -> int:
        return self._splitter.line

    @property
    def holding(self) -> bool:
        """Whether it has whole lines that it has not yet given out."""
        return self._framer.unfinished

    @property
    def can_begin_anywhere(self) -> bool:
        """Whether a new reader could take up this input at any text, after a line feed's byte."""
        return self._plain_line_ends and not self._framer.has_header

    def pause(self) -> Lines:
        return self._framer.pause()

    def feed(self, chunk: bytes) -> Lines:
        """The texts that this chunk completes. An empty chunk is the proper end of the input."""
        lines = self._splitter.feed(chunk) if chunk else self._splitter.finish()
        return self._framer.feed(lines, last=not chunk)

    def cut_off(self, why: str) -> Lines:
        """The input broke off: what it left unfinished is refused."""
        lines = self.pause()
        if self._splitter.mid_line or self.holding:
            cause = f"cut off, as {why}; the unfinished part was not learned"
            return lines._replace(refusals=[*lines.refusals, Refusal(self.line, cause)])
        return lines
