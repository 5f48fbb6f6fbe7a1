"""Input that would pass for one sentence a line, and is something else.

Learning it would succeed, and mean nothing. So the opening lines are looked at, and if most of them
have another form, the input is refused with the flag that reads it.
"""

import re
from collections.abc import Callable
from itertools import islice

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text.fields import picked, text_fields
from streamlearn.text.lines import Lines
from streamlearn.text.notation import OnePerLine
from streamlearn.text.scripts import is_unsegmented

OPENING = 20  # lines

_CONLLU_ROW = re.compile(r"(1|1-\d+|0\.1)(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}\s*")
_PHRASE_STRUCTURE = re.compile(r"\s*\(\s*(\(\s*)?[A-Z][A-Z0-9$=-]*\s*(\([A-Z]|$)")
_COLUMN_NAME = re.compile(r"(?:[^\W\d][\w.-]*(?: [\w.-]+){0,2})?")
_ANYWAY = "; --plain takes each line as a sentence all the same"


class Opening(OnePerLine):
    """`learning` is false if the lines are only asked about: a wrong verdict loses nothing."""

    def __init__(self, settings: Settings, source: str, learning: bool) -> None:
        self._settings, self._source, self._learning = settings, source.lower(), learning
        self._lines: list[str] = []

    def feed(self, lines: Lines, last: bool) -> Lines:
        if len(self._lines) < OPENING:
            try:
                self._check(lines)
            except InputError:
                self._lines = []  # they were not taken, and a program may go on with others
                raise
        return lines

    def _check(self, lines: Lines) -> None:
        self._lines += islice(filter(str.strip, lines.texts), OPENING)
        first = next((line for line in self._lines if line[0] != "#"), "")
        if _CONLLU_ROW.fullmatch(first):
            raise InputError(
                "this is CoNLL-U, not one sentence a line; trees need a state of their own,"
                " made with --trees"
            )
        # Any line may be a line of a log, and a state of the first rules takes what it always did.
        if not self._lines or self._settings.tokens == "log" or self._settings.token_rules == 1:
            return
        if cause := self._records() or (self._learning and self._no_words(first)):
            raise InputError(cause + _ANYWAY)

    def _most(self, test: Callable[[str], object], lines: list[str]) -> bool:
        return 2 * sum(map(bool, map(test, lines))) > len(lines)

    def _records(self) -> str | None:
        if self._settings.field:
            return None
        if self._most(text_fields, self._lines):
            names = ", ".join(next(filter(None, map(text_fields, self._lines))))
            return f"this is JSON Lines; name the field of the sentences with --field ({names})"
        if self._source.endswith((".json", ".jsonl", ".ndjson")) and self._lines[0][0] in "[{":
            return "this is JSON; give one object a line, as `jq -c '.[]'` does, and --field NAME"
        if self._source.endswith((".csv", ".tsv")) or self._is_table():
            from streamlearn.text.tables import columns

            names = columns(self._lines)
            return f"this is a table; name the column of the sentences with --field ({names})"
        return None

    def _is_table(self) -> bool:
        """Whether it is names of columns, and then rows of as many cells, with some spaces."""
        top, *rest = self._lines
        if not re.search(r"[\t,;]\S", top) or not any(" " in line.strip() for line in rest):
            return False
        from streamlearn.text.tables import cells_of

        names, delimiter = next(cells_of(top), ([], ""))

        def fits(line: str) -> bool:
            return any(by == delimiter and len(row) == len(names) for row, by in cells_of(line))

        named = len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names))
        return named and self._settings.tokens != "chars" and self._most(fits, rest)

    def _no_words(self, first: str) -> str | None:
        if self._settings.tokens == "chars":
            return None
        lines = self._lines
        if name := self._settings.field:
            lines = [text.strip() for line in lines if (text := picked(line, name) or "").strip()]
        if self._settings.tokens == "words" and self._most(is_unsegmented, lines):
            return (
                "its script has no spaces between words, so each clause would be one token;"
                " give --tokens chars, or cut it into words first"
            )
        if self._most(_is_tree, [line for line in lines if line[0] != "#"]):
            return "these are trees in brackets; learn them with --trees"
        if _PHRASE_STRUCTURE.match(first):
            return (
                "these are phrase-structure trees, and --trees takes only dependency trees;"
                " give their words alone"
            )
        return None


def _is_tree(line: str) -> bool:
    if not re.search(r"\[\S", line):
        return False
    from streamlearn.text import brackets

    try:
        return len(brackets.parse(line).tree.words) > 1
    except InputError:
        return False
