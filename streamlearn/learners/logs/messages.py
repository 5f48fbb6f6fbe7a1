"""From a record of a log to the text that is judged, and to the text that is shown.

The steps, in order: colours go; `--field` and `--message` pick; the user's masks hide; JSON is
written out by its keys; and the lines that continue the first shrink to the trouble that they name.
No record is refused. One that lacks what should be picked is judged whole.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import orjson

from streamlearn.errors import InputError
from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.framing import EXCEPTION, RAISED, without_escapes
from streamlearn.learners.logs.secrets import hide_secrets
from streamlearn.learners.logs.spelling import KEYED, SLOT
from streamlearn.settings import Settings
from streamlearn.text.fields import look_up
from streamlearn.text.tokens import LOG_WORD

DEEPEST = 12  # levels of JSON that are read
MOST_TROUBLE = 8  # words that are taken from a record's further lines

_BYTES = re.compile(r'"[\w.]+" ?: ?(\[\d[\d, ]*\])')
_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
_BARE_SLOT = re.compile(r"(?<=[:,\[ ])(<[*\w]+>)(?= ?[,}\]])")
_FRAME = re.compile(r"\s*(?:at |File \"|from \S+:\d|#?\d+:? |\.\.\. )|\s+\S+:\d+\b|Traceback").match
_RAISED = re.compile(rf"(?:Caused by: | +\| )?({EXCEPTION})").match
_WORDS = re.compile(r"(?<![\w/.-])[^\W\d_]+(?![\w/-]|\.\w)").findall


class Messages:
    """`masks` come on top of those in the settings."""

    def __init__(
        self, settings: Settings, masks: Sequence[str] = (), matters: Sequence[str] = ()
    ) -> None:
        self._field, self._lowercase = settings.field, settings.lowercase
        self._pick = _picker(settings) if settings.message else None
        self._masks: list[Callable[[str], str]] = []
        self.placeholders: list[str] = []
        if masks or settings.mask or settings.mask_token:
            self._read_masks(replace(settings, mask=(*settings.mask, *masks)))
        self._is_plain = not (self._field or self._pick or self._masks or self._lowercase)
        self._telling = lexicon.trouble() | set(map(str.lower, matters))

    def judged_all(self, records: Sequence[str]) -> list[str]:
        """Most records need nothing done, which a quick look can tell."""
        whole = "".join(records)
        if not self._is_plain or "\x1b" in whole or "\n" in whole or "\r" in whole:
            return list(map(self.judged, records))
        if "{" in whole and '"' in whole:
            return [self.laid_out(one) if "{" in one and '"' in one else one for one in records]
        return list(records)

    def judged(self, record: str) -> str:
        """Secrets are still in it: see `Miner`."""
        return self.laid_out(self.masked(self.picked(record)))

    def shown(self, record: str) -> str:
        """The record as it was logged, less colours, secrets and what the user has masked."""
        try:
            return self._shown(record)
        except InputError as error:
            return f"({error})"

    def _shown(self, record: str) -> str:
        whole = self._hidden(_last_drawn(without_escapes(record)))
        if "\\" in whole:
            whole = _STRING.sub(self._unescaped, whole)
        if self._field:
            whole = _BYTES.sub(self._decoded, whole)
        if self._field or self._pick or ("\\" in record and self._masks):
            # A pattern that is meant for the message may miss it within the line.
            message = self._hidden(self.picked(record))
            if message != self.picked(record) and self.picked(whole) != message:
                return message.strip()
        return whole.strip()

    def unless_blank(self, record: str) -> str:
        """The record, or nothing if its message is blank. A pattern that runs away raises."""
        return record if self.picked(record).strip() else ""

    def picked(self, record: str) -> str:
        text = without_escapes(record)
        if self._field:
            first, newline, rest = text.partition("\n")
            value = look_up(_json(text) or _json(first), self._field)
            if (message := _text_of(value)) and not message.isspace():
                text = without_escapes(message).strip("\r\n") + newline + rest
        return self._pick(text) if self._pick else text

    def masked(self, text: str) -> str:
        for mask in self._masks:
            text = mask(text)
        return text

    def laid_out(self, text: str) -> str:
        if '{"' in text or '{ "' in text or text.startswith("{\n"):
            text = _by_keys(text)
        if "\n" in text or "\r" in text:
            text = self._with_rest(hide_secrets(text))
        return normalize("NFC", text.lower()) if self._lowercase else text

    def _decoded(self, array: re.Match[str]) -> str:
        text = _text_of(_json(array[1])) if array[0].startswith(f'"{self._field}"') else None
        if text is None:
            return array[0]
        quoted = orjson.dumps(self._hidden(without_escapes(text))).decode()
        return array[0].replace(array[1], quoted)

    def _unescaped(self, string: re.Match[str]) -> str:
        """A string of JSON, whose escapes may keep a secret from being known for one."""
        text = _text_of(_json(string[0])) if "\\" in string[0] else None
        if text is None or (hidden := self._hidden(text)) == text:
            return string[0]
        return orjson.dumps(hidden).decode()

    def _hidden(self, text: str) -> str:
        return hide_secrets(self.masked(text))

    def _with_rest(self, text: str) -> str:
        """The first line, the trouble that the others name, and then those as one value."""
        line, _, rest = text.strip().partition("\n")
        *overdrawn, first = line.strip("\r").split("\r")
        if _FRAME(first) and rest and not first.startswith("Traceback"):
            first, rest = SLOT, text  # a trace whose first line went by before a pause
        told = dict.fromkeys(self._trouble([*overdrawn, *rest.split("\n")]))
        words = [word for word in told if word not in first][:MOST_TROUBLE]
        return " | ".join([first, *words]) + (f" \n{rest}" if rest else "")

    def _trouble(self, lines: list[str]) -> Iterator[str]:
        in_trace = False
        for line in lines:
            if raised := _RAISED(line):
                yield raised[1]
            elif _FRAME(line) and not line[:1].isdigit():
                in_trace = True
            elif in_trace and (raised := RAISED(line)):
                yield raised[0] + "-exception"  # which makes it a word of trouble
            elif not (in_trace and line[:1].isspace()):
                yield from [word for word in _WORDS(line) if word.lower() in self._telling]

    def _read_masks(self, settings: Settings) -> None:
        from streamlearn.text.masks import placeholders, read_masks

        self.placeholders = placeholders(settings)
        masks, whole = read_masks(settings, "mask"), read_masks(settings, "mask_token")
        self._masks = [mask.regex.limited("sub", mask.placeholder) for mask in masks]
        tests = [(mask.placeholder, mask.regex.limited("fullmatch")) for mask in whole]

        @lru_cache(4096)
        def masked(token: str) -> str:
            found = [name for name in self.placeholders if name in token]
            return (found or [name for name, matches in tests if matches(token)] or [token])[0]

        tokens = re.compile(f"{LOG_WORD}+").sub
        self._masks.append(
            lambda text: tokens(lambda one: masked(one[0]), text) if tests or "<" in text else text
        )


def _picker(settings: Settings) -> Callable[[str], str]:
    from streamlearn.text.message import message_finder

    find = message_finder(settings)

    def pick(text: str) -> str:
        first, newline, rest = text.partition("\n")
        message = find(first)
        return text if message is None else message and message + newline + rest

    return pick


def _last_drawn(text: str) -> str:
    """A progress bar as it was left, unless that would hide a word."""
    if text.count("\r") < 2:
        return text.replace("\r", " ")
    first, newline, rest = text.partition("\n")
    drawings = {tuple(_WORDS(one)): one for one in first.split("\r") if one.strip()}
    return " ".join(drawings.values()) + newline + rest


def _json(text: str) -> Any:
    """The object that the text is, or None."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        if not text.rstrip().endswith("}"):
            return None
    import json  # it takes what loggers write and JSON forbids: NaN, half a surrogate pair

    try:
        return json.loads(_BARE_SLOT.sub(r'"\1"', text), strict=False)
    except (ValueError, RecursionError):
        return None


def _text_of(value: Any) -> str | None:
    """journald writes an array of bytes for a message that is not plain text."""
    if isinstance(value, list) and all(type(one) is int and 0 <= one < 256 for one in value):
        value = bytes(value).decode(errors="replace")
    if not isinstance(value, str):
        return None
    text = value if value.isascii() else normalize("NFC", value.encode(errors="replace").decode())
    return text.replace("\0", "")


def _by_keys(text: str) -> str:
    """JSON at the end of a line as `key=value`, in the order of the keys, with any trace last."""
    start = text.find("{")
    record, rests = _json(text[start:]), []
    if record is None:
        first, _, rest = text.partition("\n")
        record, rests = _json(first[start:]) if rest else None, [rest]
    if not isinstance(record, dict) or not record:
        return text
    fields: list[str] = []
    _add_fields(record, "", fields, rests)
    laid_out = "\n".join([text[:start] + KEYED + " ".join(fields), *rests])
    return laid_out if laid_out.isascii() else _text_of(laid_out) or ""


def _add_fields(record: dict[str, Any], path: str, fields: list[str], rests: list[str]) -> None:
    for key, value in sorted(record.items()):
        if isinstance(value, dict) and value and path.count(".") < DEEPEST:
            _add_fields(value, f"{path}{key}.", fields, rests)
        elif isinstance(value, str):
            if not value.isprintable():
                value, _, rest = without_escapes(value).strip().partition("\n")
                rests += [rest] * bool(rest)
            quoted = '"' + value.replace('"', "'") + '"'
            fields.append(f"{path}{key}={value if value.isalnum() else quoted}")
        elif isinstance(value, list | dict):
            fields.append(f"{path}{key}={_nested(value, DEEPEST)}")
        else:
            fields.append(f"{path}{key}={str(value).lower() if value is not None else 'null'}")


def _nested(value: Any, depth: int) -> str:
    if not isinstance(value, list | dict):
        return " ".join(str(value).split())
    if not depth:
        return SLOT
    if isinstance(value, list):
        return "[" + ", ".join([_nested(one, depth - 1) for one in value]) + "]"
    members = [f"{key}={_nested(one, depth - 1)}" for key, one in sorted(value.items())]
    return "{" + " ".join(members) + "}"
