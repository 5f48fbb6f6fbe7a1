"""A field of a line of JSON, exactly as it is written. Rows of tables come here as JSON too.

A line without the field is refused rather than taken whole: the rest may be what the user meant to
keep out of the state. For the same reason no refusal quotes the line.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from unicodedata import normalize

import orjson

from streamlearn.errors import InputError
from streamlearn.wording import abridged


def field_text(line: str, name: str) -> str | None:
    """None for a blank line."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        if not line.strip():
            return None
        raise InputError(
            f"the line is not JSON, and the input is no table with a column {name!r}, which --field"
            " needs; --plain takes whole lines"
        ) from None
    text = look_up(record, name)
    if not isinstance(text, str):
        raise InputError(f"the line has no text in the field {name!r}")
    return text


def look_up(record: Any, path: str) -> Any:
    """The value at a path such as `log.message`, which may also be one key with a dot in it."""
    if not isinstance(record, dict):
        return None
    if (value := _member(record, path)) is not None:
        return value
    key, dot, rest = path.partition(".")
    return look_up(_member(record, key), rest) if dot else None


def _member(record: dict[str, Any], key: str) -> Any:
    if key in record:
        return record[key]
    wanted = normalize("NFC", key).casefold()
    return next((value for other, value in record.items() if other.casefold() == wanted), None)


def text_fields(line: str) -> list[str]:
    """The names of the first few fields that hold text, if the line is an object."""
    try:
        record = orjson.loads(line) if is_record(line) else {}
    except orjson.JSONDecodeError:
        return []
    return list(islice(_paths(record), 20))


def _paths(record: dict[str, Any]) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, str):
            yield abridged(key)
        elif isinstance(value, dict):
            yield from (f"{abridged(key)}.{inner}" for inner in value if type(value[inner]) is str)


def is_record(line: str) -> bool:
    return line.lstrip().startswith("{")


def picked(line: str, name: str) -> str | None:
    """The field's text, if there is a field to pick and the line has it."""
    try:
        return field_text(line, name) if name else None
    except InputError:
        return None


def typed(text: str, name: str) -> str:
    """The line for an argument, which may be a record or just the text of its field."""
    return as_record(text, name) if name and picked(text, name) is None else text


def as_record(text: str, name: str) -> str:
    """The line from which `field_text` gets this text."""
    return orjson.dumps({name: text}).decode()
