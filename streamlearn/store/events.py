"""Events: the lines of the log.

A learner gives them as typed values, and may add fields in subclasses. Each is encoded once, and
those bytes go to the journal, to changes.jsonl and to `--json` output alike.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from operator import attrgetter
from typing import NamedTuple

import orjson

from streamlearn.text.escape import escape_json
from streamlearn.wording import Facts


class Quote(NamedTuple):
    """The input behind an event. Those who are listening get it, and it is not stored."""

    logged: str
    source: str
    line: int


@dataclass(kw_only=True)
class Event:
    event: str
    version: int
    _quote: Quote | None = None  # orjson leaves out a field whose name begins so


@dataclass(kw_only=True)
class NewVersion(Event):
    event: str = "hypothesis"
    n: int  # the place in the stream of the item that caused it, from 1
    sentence: str
    reason: str


@dataclass(kw_only=True)
class Withdrawal(NewVersion):
    reason: str = "withdrawn"
    withdrawn: Sequence[str]


@dataclass(kw_only=True)
class Notice(Event):
    event: str = "notice"
    message: str


@dataclass(kw_only=True)
class Contradiction(Notice):
    event: str = "contradiction"
    sentence: str
    tree: str | None = None


def encode(events: Iterable[Event | Facts]) -> bytes:
    """JSON Lines that are safe to print on a terminal."""
    # Each result of orjson holds on to a page of memory or more, so none is kept for a `join`.
    lines = BytesIO()
    lines.writelines(map(partial(orjson.dumps, option=orjson.OPT_APPEND_NEWLINE), events))
    return escape_json(lines.getvalue())


def decode(lines: bytes) -> list[Facts]:
    return list(orjson.loads(b"[%b]" % lines[:-1].replace(b"\n", b",")))


def with_quotes(lines: bytes, events: Sequence[Event]) -> bytes:
    """The encoded events as listeners get them."""
    if not any(map(attrgetter("_quote"), events)):
        return lines
    return b"".join(
        line[:-2] + b"," + encode([event._quote._asdict()])[1:] if event._quote else line
        for line, event in zip(lines.splitlines(keepends=True), events, strict=True)
    )
