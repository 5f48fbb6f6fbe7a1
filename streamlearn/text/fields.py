"""A field of a line of JSON, exactly as it is written. Rows of tables come here as JSON too.

A line without the field is refused rather than taken whole: the rest may be what the user meant to
keep out of the state. For the same reason no refusal quotes the line.
"""

from typing import Any

import orjson

from streamlearn.errors import InputError


def field_text(line: str, name: str) -> str | None:
    """None for a blank line."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        if not line.strip():
            return None
        raise InputError(
            f"the line is not JSON, and the input is no table with a column {name!r} (see --field)"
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
    wanted = key.casefold()
    return next((value for other, value in record.items() if other.casefold() == wanted), None)


def as_record(text: str, name: str) -> str:
    """The line from which `field_text` gets this text."""
    return orjson.dumps({name: text}).decode()
