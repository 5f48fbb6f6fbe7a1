"""Texts that are taken exactly as they are: no tokens, no trimming and no NFC.

A text is a line, the field of a record, or with --whole-files all of an input. A client that sends
texts ready cut may send any string, also the empty one or one of several lines.
"""

from typing import NamedTuple

from streamlearn.settings import Settings
from streamlearn.text.fields import field_text, picked
from streamlearn.text.lines import BOM, Lines, LineSplitter, Refusal, fault, unchanged
from streamlearn.text.notation import Notation


class Text(NamedTuple):
    """An item. Unlike a string, it is true when it is empty."""

    text: str


def exact_notation(settings: Settings) -> Notation:
    name = settings.field

    def of_record(line: str) -> Text | None:
        return None if (text := field_text(line, name)) is None else Text(text)

    def shown(line: str) -> dict[str, str]:
        return {"sentence": line if (text := picked(line, name)) is None else text}

    return Notation(of_record if name else Text, one_line=False, shown=shown, exact=True)


def exact_splitter(settings: Settings) -> LineSplitter:
    splitter = _Whole if settings.whole_files else _Records if settings.field else _Lines
    return splitter(settings.encoding, settings.max_line)


class _Lines(LineSplitter):
    keeps_empty_lines = False

    def _number(self, texts: list[str]) -> Lines:
        if texts and self.line == 1:
            texts[0] = texts[0].removeprefix(BOM)
        numbers, kept, refusals = [], [], []
        for number, text in enumerate(texts, self.line):
            if cause := fault(text, self._limit, self._encoding):
                refusals.append(Refusal(number, cause))
            elif text or self.keeps_empty_lines:
                numbers.append(number)
                kept.append(text)
        self.line += len(texts)
        return Lines(numbers, kept, refusals)


class _Records(_Lines):
    """A cell of a table may have empty lines and CRs of its own."""

    keeps_empty_lines = True

    def _with_line_ends(self, text: str) -> str:
        return text


class _Whole(LineSplitter):
    def feed(self, chunk: bytes) -> Lines:
        self._partial = self._bounded(self._partial + self._decode(chunk, final=False))
        return Lines((), [], [])

    def finish(self) -> Lines:
        text, self._partial = self._partial + self._decode(b"", final=True), ""
        return unchanged([1], [text], self._limit, self._encoding)

    def _with_line_ends(self, text: str) -> str:
        return text
