"""From chunks of bytes to whole, clean lines, in bounded memory.

A line comes out whole or is refused whole, wherever the chunks happen to end. Lines end at LF, CRLF
or CR and nowhere else. They are in NFC and hold no NUL or byte order mark at their start.
"""

import codecs
import io
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple
from unicodedata import normalize

from streamlearn.errors import InputError, StreamlearnError

BOM = "\ufeff"

# Stands for bytes that could not be decoded. A lone surrogate is in no valid text.
_GARBLED = "\udcff"
codecs.register_error("streamlearn", lambda error: (_GARBLED, error.end))

# Cut into lines, such input would have some pieces that pass for text.
_NOT_UTF8 = {
    codecs.BOM_UTF16_LE: "UTF-16, not UTF-8; give --encoding utf-16",
    codecs.BOM_UTF16_BE: "UTF-16, not UTF-8; give --encoding utf-16",
    b"\x1f\x8b": "compressed with gzip; pipe it through zcat",
}


class Refusal(NamedTuple):
    line: int  # where the text starts
    cause: str
    below: int = 0  # how many lines further down the fault is, in a text of several

    @property
    def reason(self) -> str:
        """The cause and its place in one string, as a daemon's reply has them."""
        return f"{self.below} lines further down: {self.cause}" if self.below else self.cause

    @classmethod
    def from_reason(cls, line: int, reason: str) -> "Refusal":
        below, found, cause = reason.partition(" lines further down: ")
        return cls(line, cause, int(below)) if found and below.isdecimal() else cls(line, reason)


class Lines(NamedTuple):
    """Texts with the line at which each starts. A refused line is left out of both."""

    numbers: Sequence[int]
    texts: list[str]
    refusals: list[Refusal]


def clean(numbers: Sequence[int], texts: list[str], limit: int, encoding: str = "utf-8") -> Lines:
    """Normalise the texts, and refuse each that is garbled, holds NUL or is over `limit` bytes."""
    whole = "".join(texts)
    if whole.isascii() and "\0" not in whole and len(whole) <= limit:
        return Lines(numbers, texts, [])
    kept, lines = list[int](), Lines((), [], [])
    for number, text in zip(numbers, texts, strict=True):
        if cause := fault(text, limit, encoding):
            lines.refusals.append(Refusal(number, cause))
        else:
            kept.append(number)
            lines.texts.append(normalize("NFC", text.lstrip(BOM)))
    return lines._replace(numbers=kept)


def fault(text: str, limit: int, encoding: str) -> str | None:
    too_long = f"the line is longer than {limit} bytes (see --max-line)"
    if len(text) > limit:
        return too_long
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        return f"the line is not valid {encoding}; name its encoding with --encoding"
    if "\0" in text:
        return "the line holds a NUL character; is this binary, or UTF-16 (see --encoding)?"
    return too_long if size > limit else None


def unchanged(
    numbers: Sequence[int], texts: list[str], limit: int, encoding: str = "utf-8"
) -> Lines:
    """Refuse each text that is garbled or over `limit` bytes, and leave the others as they are."""
    causes = [fault(text.replace("\0", " "), limit, encoding) for text in texts]
    good = [not cause for cause in causes]
    refusals = [Refusal(n, cause) for n, cause in zip(numbers, causes, strict=True) if cause]
    return Lines(list(compress(numbers, good)), list(compress(texts, good)), refusals)


def mended(numbers: Sequence[int], texts: list[str], limit: int) -> Lines:
    """Normalise the texts, and shorten each that is over `limit` characters."""
    whole = "".join(texts)
    if not whole.isascii() or len(whole) > limit:
        texts = [normalize("NFC", _shortened(text, limit).lstrip(BOM)) for text in texts]
    return Lines(numbers, texts, [])


def _shortened(text: str, limit: int) -> str:
    """Its two ends, which are where a line of a log says the most."""
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]} {text[len(text) - half + 1 :]}"


class LineSplitter:
    _errors = "streamlearn"

    def __init__(self, encoding: str, limit: int) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)  # also refuses codecs such as base64
        except (LookupError, ValueError):
            raise StreamlearnError(f"--encoding: {encoding!r} is not a known encoding") from None
        self._decoder = codecs.getincrementaldecoder(encoding)(self._errors)
        self._encoding = encoding
        self._limit = limit
        self._opening = b"" if codecs.lookup(encoding).name.startswith("utf-8") else None
        self._partial = ""
        self._after_cr = False
        self.line = 1  # the number of the line that is being read

    @property
    def mid_line(self) -> bool:
        """Whether the input so far stops inside a line."""
        return bool(self._partial.strip() or self._decoder.getstate()[0])

    def feed(self, chunk: bytes) -> Lines:
        """The lines that this chunk completes."""
        *texts, partial = (self._partial + self._decode(chunk, final=False)).split("\n")
        self._partial = self._bounded(partial)
        return self._number(texts)

    def finish(self) -> Lines:
        """The last line of an input that ended properly, but without a line end."""
        last, self._partial = self._partial + self._decode(b"", final=True), ""
        return self._number(last.split("\n") if last else [])

    def _bounded(self, partial: str) -> str:
        # One character past the limit is enough to have the line refused when it ends.
        return partial[: self._limit + 1]

    def _number(self, texts: list[str]) -> Lines:
        first, self.line = self.line, self.line + len(texts)
        return clean(range(first, self.line), texts, self._limit, self._encoding)

    def _decode(self, chunk: bytes, final: bool) -> str:
        if self._opening is not None and len(self._opening) < 2:
            self._opening += chunk[:2]
            if what := _NOT_UTF8.get(self._opening[:2]):
                raise InputError(f"this is {what}")
        try:
            text = self._decoder.decode(chunk, final)
        except UnicodeError as error:
            raise InputError(f"this is not {self._encoding}: {error}") from None
        return self._with_line_ends(text) if text else text

    def _with_line_ends(self, text: str) -> str:
        ends_crlf = self._after_cr and text[0] == "\n"
        self._after_cr = text[-1] == "\r"
        return text[ends_crlf:].replace("\r\n", "\n").replace("\r", "\n")


class LenientSplitter(LineSplitter):
    """Refuses no line. Bad bytes are replaced, NUL is dropped, and a long line is shortened.

    A CR alone ends no line here: it may draw a progress bar again, which the framer can tell.
    """

    _errors = "replace"

    def _bounded(self, partial: str) -> str:
        limit = self._limit
        return partial if len(partial) <= 2 * limit else partial[:limit] + partial[-limit:]

    def _number(self, texts: list[str]) -> Lines:
        first, self.line = self.line, self.line + len(texts)
        texts[:1] = [text.removesuffix("\r") for text in texts[:1]]  # its LF came in a later chunk
        return mended(range(first, self.line), texts, self._limit)

    def _with_line_ends(self, text: str) -> str:
        text = text.replace("\0", "")
        return text.replace("\r\n", "\n") if "\r" in text else text
