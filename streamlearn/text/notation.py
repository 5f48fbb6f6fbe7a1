"""How the input of a learner is written, and the one way from bytes to its items.

    bytes --LineSplitter--> lines --Framers--> texts --parse--> items

An item is a sentence or a tree. A text is what stands for one item: a line, or a block of lines.
Clients send texts, so a client needs only the framers and the daemon does the parsing. Before
the notation's own framer come those of --field and --prose.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple, Protocol

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import Settings
from streamlearn.text.fields import picked
from streamlearn.text.lines import (
    LenientSplitter,
    Lines,
    LineSplitter,
    Refusal,
    clean,
    mended,
    unchanged,
)
from streamlearn.text.message import picking
from streamlearn.text.tokens import tokenizer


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


class Parsed(NamedTuple):
    """Items, with the text and the line that each came from."""

    numbers: Sequence[int]
    texts: list[str]
    items: list[Any]
    refusals: list[Refusal]

    def without(self, numbers: Sequence[int]) -> "Parsed":
        gone = set(numbers)
        kept = [number not in gone for number in self.numbers]
        return Parsed(
            list(compress(self.numbers, kept)),
            list(compress(self.texts, kept)),
            list(compress(self.items, kept)),
            self.refusals,
        )


class Notation(NamedTuple):
    parse_one: Callable[[str], Any]  # something false for a text with no item; raises InputError
    framer: Callable[[], Framer] = OnePerLine
    one_line: bool = True  # whether a text with a line break is a mistake
    shown: Callable[[str], dict[str, str]] = lambda text: {"sentence": text.strip()}  # in results
    takes_any_line: bool = False  # so that input of another form has to be told by its look
    lenient: bool = False  # whether a faulty line is taken for what can be read of it
    exact: bool = False  # whether a text is taken as it is, and not put in NFC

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
        if self.exact:
            return unchanged(numbers, texts, limit)
        if self.lenient:
            return mended(numbers, [text.replace("\0", "") for text in texts], limit)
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
    written = Notation(picking(tokenizer(settings), settings), takes_any_line=True)
    if not settings.field or settings.tokens == "log":
        return written
    return written._replace(shown=lambda line: written.shown(picked(line, settings.field) or line))


def _splitter(notation: Notation, settings: Settings) -> LineSplitter:
    if notation.exact:
        from streamlearn.text.exact import exact_splitter

        return exact_splitter(settings)
    if settings.whole_files:
        raise StreamlearnError("--whole-files is for --strings; this learner takes lines")
    splitter = LenientSplitter if notation.lenient else LineSplitter
    return splitter(settings.encoding, settings.max_line)


def _framers_before(
    notation: Notation, settings: Settings, source: str, asking: bool
) -> Iterator[Framer]:
    if settings.field:
        from streamlearn.text.records import Records, WholeLines
    whole = settings.plain or settings.whole_files
    if settings.field and not whole:
        yield Records(settings, source)
    if notation.takes_any_line and not settings.plain:
        from streamlearn.text.mistaken import Opening

        yield Opening(settings, source, learning=not asking)
    if settings.prose:
        from streamlearn.text.prose import Prose

        yield Prose(settings)
    if settings.field and (whole or (asking and settings.tokens != "log")):
        yield WholeLines(settings)


class TextReader:
    """The texts of one source, from its chunks of bytes.

    `source` is the name of a file, which may say that it is a table. If the texts are only for
    `asking` about, a plain line does where the state was made with --field.
    """

    def __init__(
        self, notation: Notation, settings: Settings, source: str = "", asking: bool = False
    ) -> None:
        self._splitter = _splitter(notation, settings)
        self._plain_line_ends = b"\n".decode(settings.encoding, "replace") == "\n"
        self._framers = [*_framers_before(notation, settings, source, asking), notation.framer()]

    @property
    def line(self) -> int:
        return self._splitter.line

    @property
    def holding(self) -> bool:
        """Whether it has whole lines that it has not yet given out."""
        return any(framer.unfinished for framer in self._framers)

    @property
    def can_begin_anywhere(self) -> bool:
        """Whether a new reader could take up this input at any text, after a line feed's byte."""
        return self._plain_line_ends and not any(framer.has_header for framer in self._framers)

    def pause(self) -> Lines:
        return self._framers[-1].pause()

    def feed(self, chunk: bytes) -> Lines:
        """The texts that this chunk completes. An empty chunk is the proper end of the input."""
        lines = self._splitter.feed(chunk) if chunk else self._splitter.finish()
        for framer in self._framers:
            lines = framer.feed(lines, last=not chunk)
        return lines

    def cut_off(self, why: str) -> Lines:
        """The input broke off: what it left unfinished is refused."""
        lines = self.pause()
        if self._splitter.mid_line or self.holding:
            cause = f"cut off, as {why}; the unfinished part was not learned"
            return lines._replace(refusals=[*lines.refusals, Refusal(self.line, cause)])
        return lines
