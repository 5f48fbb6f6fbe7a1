"""The input of --field. Whatever form it has, it goes on as lines of JSON.

So a table is read where its file is, and a daemon or a learner needs to know only fields.py.
"""

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text.fields import as_record, is_record
from streamlearn.text.lines import Lines
from streamlearn.text.notation import Framer, OnePerLine
from streamlearn.text.tables import SUFFIXES, Rows, columns, headers, is_header

OPENING = 30  # lines among which a header is looked for


class Records(Framer):
    """Turns the rows of a table into records. Any other input passes as it is."""

    def __init__(self, settings: Settings, source: str) -> None:
        self._name, self._limit = settings.field, settings.max_line
        # A file with the name of a table has to be one. Other input is if it has the header.
        self.has_header = source.lower().endswith(SUFFIXES)
        self._looking = True
        self._above: list[str] = []
        self._rows: Rows | None = None

    @property
    def unfinished(self) -> bool:
        return bool(self._rows and self._rows.unfinished)

    def feed(self, lines: Lines, last: bool) -> Lines:
        numbers, texts, refusals = lines
        if self._rows:
            cells = self._rows.feed(lines, last)
            return cells._replace(texts=[as_record(text, self._name) for text in cells.texts])
        if self._looking and (place := self._find_header(texts)) is not None:
            self.has_header = True
            return self.feed(Lines(numbers[place + 1 :], texts[place + 1 :], refusals), last)
        if self.has_header:
            if not self._looking and refusals:  # the header may be among them
                raise InputError(f"line {refusals[0].line}: {refusals[0].cause}")
            if self._above and (last or not self._looking):
                names = columns(self._above)
                raise InputError(f"there is no column {self._name!r}; it has {names}")
            return Lines((), [], refusals)
        return lines

    def _find_header(self, texts: list[str]) -> int | None:
        """Its place among the lines. What has been read of the opening stays in `_above`."""
        for place, line in enumerate(texts):
            first = not self._above
            if first and is_record(line):
                self._looking = self.has_header = False
            if not self._looking:
                break
            found = headers(line, self._name) if line.strip() else []
            if found and (self.has_header or not found[0].padded):
                below = texts[place + 1 : place + OPENING]
                if is_header(found[0], self._above, below):
                    if found[1:]:
                        raise InputError(f"two columns have the name {self._name!r}; rename one")
                    self._rows = Rows(found[0], self._limit)
                    return place
            if line.strip() or not first:
                self._above.append(line.strip())
                self._looking = self.has_header and len(self._above) < OPENING
        return None


class WholeLines(OnePerLine):
    """Makes a line the text of a record: with --plain any line, and else one that is no record."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def feed(self, lines: Lines, last: bool) -> Lines:
        return lines._replace(texts=list(map(self._record, lines.texts)))

    def _record(self, text: str) -> str:
        if not self._settings.whole_files:
            text = text.removesuffix("\r")  # which is kept for the cells of a table
            if not text or (is_record(text) and not self._settings.plain):
                return text
        return as_record(text, self._settings.field)
