"""Picking the message out of a line of a log, by a JSON field, a pattern, or one after the other.

A line without its message is refused rather than taken whole: the rest may be what the user meant
to keep out of the state. For the same reason no refusal quotes the line.
"""

import re
from collections.abc import Callable
from typing import Any
from unicodedata import normalize

import orjson

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase
from streamlearn.settings import Settings
from streamlearn.text.regexes import Regex

Tokenize = Callable[[str], Phrase]

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


def picking(tokenize: Tokenize, settings: Settings) -> Tokenize:
    """`tokenize`, applied to the message of each line."""
    if settings.message:
        tokenize = _by_pattern(tokenize, settings.message)
    if settings.tokens == "log":
        tokenize = _without_colours(tokenize)
    if settings.field:
        tokenize = _by_field(tokenize, settings.field)
    return tokenize


def _without_colours(tokenize: Tokenize) -> Tokenize:
    return lambda line: tokenize(_COLOUR.sub("", line) if "\x1b" in line else line)


def _by_pattern(tokenize: Tokenize, source: str) -> Tokenize:
    regex = Regex("message", source)
    group = regex.compiled.groupindex.get("message", min(regex.compiled.groups, 1))
    search = regex.limited("search")

    def pick(line: str) -> Phrase:
        if match := search(line):
            return tokenize(match[group] or "")
        if line.strip():
            raise InputError("the line does not match the pattern of --message")
        return ()

    return pick


def _by_field(tokenize: Tokenize, path: str) -> Tokenize:
    def pick(line: str) -> Phrase:
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            if line.strip():
                raise InputError("the line is not JSON, which --field needs") from None
            return ()
        message = _look_up(record, path)
        if not isinstance(message, str):
            raise InputError(f"the line has no text in the field {path!r}")
        # JSON escapes can spell what the line itself was checked for.
        if "\0" in message:
            raise InputError(f"the field {path!r} holds a NUL character")
        return tokenize(normalize("NFC", message))

    return pick


def _look_up(record: Any, path: str) -> Any:
    """The value at a path such as `log.message`, which may also be one key with a dot in it."""
    if not isinstance(record, dict):
        return None
    if path in record:
        return record[path]
    key, dot, rest = path.partition(".")
    return _look_up(record.get(key), rest) if dot else None
