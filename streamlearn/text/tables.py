"""A column of a CSV or TSV table, as spreadsheets save them.

The header is the first row with a cell that is the column's name, so titles above it are passed
over, and the delimiter is the one that makes it so. A row that does not fit the header is refused,
as its cells may have slipped.
"""

import csv
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple, cast
from unicodedata import normalize

from streamlearn.text.lines import Lines, Refusal
from streamlearn.wording import abridged, counted

SUFFIXES = (".csv", ".tsv")
DELIMITERS = "\t,;|"
_ONE_COLUMN = "\0"  # a delimiter that no line holds


class Header(NamedTuple):
    cells: list[str]
    delimiter: str
    column: int
    padded: bool  # whether a space follows each delimiter


def cells_of(line: str) -> Iterator[tuple[list[str], str]]:
    """The line as a row, by each delimiter that gives it several cells, and then as one cell."""
    for delimiter in [*filter(line.__contains__, DELIMITERS), _ONE_COLUMN]:
        try:
            cells: list[str] = next(_reader([line], delimiter, True), [])
        except csv.Error:
            continue
        if len(cells) > 1 or delimiter == _ONE_COLUMN:
            yield cells, delimiter


def headers(line: str, name: str) -> list[Header]:
    """The line as a header, for each cell that has the name. Its very spelling comes first."""
    for cells, delimiter in sorted(cells_of(line), key=lambda row: -len(row[0])):
        for fold in (str.strip, _folded):
            if columns := [at for at, cell in enumerate(cells) if fold(cell) == fold(name)]:
                return [
                    Header(cells, delimiter, column, f"{delimiter} " in line) for column in columns
                ]
    return []


def is_header(found: Header, above: list[str], below: list[str]) -> bool:
    """A title, or a cell of some other column, may have the column's name too."""
    if len(found.cells) == 1:
        later = [one for line in below for one in headers(line, found.cells[0])]
        return not any(one.cells[1:] and not one.padded for one in later)
    width = len([*filter(None, found.cells)])
    return not any(
        delimiter == found.delimiter and len([*filter(None, cells)]) >= width
        for line in takewhile(bool, reversed(above))
        if line[0] != "#" and (found.padded or ", " not in line)
        for cells, delimiter in cells_of(line)
    )


def columns(lines: list[str]) -> str:
    """For a message: the first few cells of the first row that is as wide as any."""
    rows = [[*filter(None, map(str.strip, row))] for line in lines for row, _ in cells_of(line)]
    widest: list[str] = max([[], *rows], key=len)
    return abridged(", ".join(widest), 200)


def _folded(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().split())


def _reader(lines: Iterable[str], delimiter: str, padded: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=padded)


class Rows:
    """Gathers the lines below a header into rows, and gives the text of one cell of each."""

    def __init__(self, header: Header, limit: int) -> None:
        self._header, self._limit = header, limit
        self._numbers: list[int] = []
        self._lines: list[str] = []  # of a row whose quotes are still open
        csv.field_size_limit(max(csv.field_size_limit(), limit))

    @property
    def unfinished(self) -> bool:
        return bool(self._lines)

    def feed(self, lines: Lines, last: bool) -> Lines:
        numbers = [*self._numbers, *lines.numbers]
        texts = self._lines + [text + "\n" for text in lines.texts]
        found = Lines([], [], list(lines.refusals))
        done = 0
        while done < len(texts):
            try:
                for cells, size in self._rows(texts, done):
                    whole = numbers[done + size - 1] - numbers[done] < size
                    self._take(found, numbers[done], cells if whole else None)
                    done += size
            except csv.Error as error:
                open = "end of data" in str(error)
                if open and not last and sum(map(len, texts[done:])) <= self._limit:
                    break
                self._take(found, numbers[done], self._unquoted(texts[done]))
                done += 1
        self._numbers, self._lines = numbers[done:], texts[done:]
        return found

    def _rows(self, texts: list[str], start: int) -> Iterator[tuple[list[str], int]]:
        """The cells of each row, and how many lines it has."""
        _, delimiter, _, padded = self._header
        reader = _reader(map(texts.__getitem__, range(start, len(texts))), delimiter, padded)
        read = 0
        for cells in reader:
            size, read = reader.line_num - read, reader.line_num
            own = texts[start + read - size : start + read]
            if size > 1 and all(map(self._unquoted, own)):
                raise csv.Error("each of these lines is a row by itself")
            yield cells, size

    def _unquoted(self, line: str) -> list[str] | None:
        """Many programs write TSV with no quoting, so that a quote is just a character."""
        cells = line.rstrip("\r\n").split("\t")
        fits = self._header.delimiter == "\t" and len(cells) == len(self._header.cells)
        return cells if fits else None

    def _take(self, found: Lines, number: int, cells: list[str] | None) -> None:
        names, _, column, _ = self._header
        if cells is None:
            cause = "the row has a stray or unclosed quote, or a line that was refused"
            found.refusals.append(Refusal(number, cause + '; within quotes, write " as ""'))
        elif cells == names or "".join(cells).strip() in ("", "```"):
            pass  # joined files repeat their header, and pasted ones have Markdown's fence
        elif len(cells) < len(names) or "".join(cells[len(names) :]).strip():
            cause = f"the row has {counted(len(cells), 'cell')} and the header {len(names)}"
            hint = "; put a text that holds the delimiter in quotes" * (len(cells) > len(names))
            found.refusals.append(Refusal(number, cause + hint))
        else:
            cast(list[int], found.numbers).append(number)
            found.texts.append(cells[column])
