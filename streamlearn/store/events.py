"""Events: the lines of the log.

An event is a JSON object with at least `event` and `version`. Each is encoded once, and those bytes
go to the journal, to changes.jsonl and to `--json` output alike.
"""

from collections.abc import Iterable
from typing import Any

import orjson

from streamlearn.text.escape import escape_json

Event = dict[str, Any]


def encode(events: Iterable[Event]) -> bytes:
    """JSON Lines that are safe to print on a terminal."""
    lines = [orjson.dumps(event, option=orjson.OPT_APPEND_NEWLINE) for event in events]
    return escape_json(b"".join(lines))


def decode(lines: bytes) -> list[Event]:
    return list(orjson.loads(b"[%b]" % lines[:-1].replace(b"\n", b",")))
