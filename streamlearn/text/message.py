"""Picking the message out of a line of a log, by a JSON field, a pattern, or one after the other.

A line without its message is refused rather than taken whole: the rest may be what the user meant
to keep out of the state. For the same reason no refusal quotes the line.
"""

import re
from collections.abc import Callable
from unicodedata import normalize

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase
from streamlearn.settings import Settings
from streamlearn.text.fields import field_text
from streamlearn.text.regexes import Regex

Tokenize = Callable[[str], Phrase]

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


def picking(tokenize: Tokenize, settings: Settings) -> Tokenize:
    """`tokenize`, applied to the message of each line."""
    if settings.message:
        tokenize = _by_pattern(tokenize, message_finder(settings))
    if settings.tokens == "log":
        tokenize = _without_colours(tokenize)
    if settings.field:
        tokenize = _by_field(tokenize, settings.field)
    return tokenize


def _without_colours(tokenize: Tokenize) -> Tokenize:
    return lambda line: tokenize(_COLOUR.sub("", line) if "\x1b" in line else line)


def message_finder(settings: Settings) -> Callable[[str], str | None]:
    """What `--message` picks from a line, or None if it does not match."""
    regex = Regex("message", settings.message, False, settings.token_rules)
    group = regex.named_groups.get("message", min(regex.groups, 1))
    search = regex.limited("search")
    return lambda line: (match[group] or "") if (match := search(line)) else None


def _by_pattern(tokenize: Tokenize, find: Callable[[str], str | None]) -> Tokenize:
    def pick(line: str) -> Phrase:
        if (message := find(line)) is not None:
            return tokenize(message)
        if line.strip():
            raise InputError("the line does not match the pattern of --message")
        return ()

    return pick


def _by_field(tokenize: Tokenize, name: str) -> Tokenize:
    def pick(line: str) -> Phrase:
        message = field_text(line, name) or ""
        # JSON escapes can spell what the line itself was checked for.
        if "\0" in message:
            raise InputError(f"the field {name!r} holds a NUL character")
        return tokenize(normalize("NFC", message))

    return pick
