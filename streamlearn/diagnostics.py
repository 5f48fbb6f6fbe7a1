"""Messages on standard error, through structlog: readable on a terminal, JSON otherwise.

structlog is imported with the first message, as most runs have none and it is slow to load.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from time import monotonic
from typing import Any

from streamlearn.text.escape import escape
from streamlearn.text.lines import Refusal

_REPAIR = re.compile(r" \(--[a-z-]+ repairs this\)$")


def info(message: str, **fields: object) -> None:
    _logger().info(message, **fields)


def warning(message: str, **fields: object) -> None:
    _logger().warning(message, **fields)


def error(message: str, **fields: object) -> None:
    _logger().error(message, **fields)


class Refusals:
    """Reports refused input, and counts it. A flood is summed up, as a binary file would cause.

    Refusals that one flag would repair, as their causes say at the end, make one message.
    """

    BURST = 1000  # messages a minute

    def __init__(self) -> None:
        self.count = 0
        self._unreported = self._reported = 0
        self._since, self._last = monotonic(), ""
        self._alike: dict[str, tuple[str, str, int]] = {}  # the first for each flag
        self._counts = Counter[str]()
        self._heard = 0.0  # of the last of those

    def report(self, source: str, refusals: Iterable[Refusal]) -> None:
        for start, cause, below in sorted(refusals):
            self.count += 1
            line = start + below
            if repair := _REPAIR.search(cause):
                self._alike.setdefault(repair[0], (cause[: repair.start()], source, line))
                self._counts[repair[0]] += 1
                self._heard = monotonic()
            else:
                self.warn(f"{source}:{line}: {cause}", source=source, line=line)

    def warn(self, message: str, **fields: object) -> None:
        self.tick()
        if self._reported < self.BURST:
            self._reported += 1
            warning(message, **fields)
        else:
            self._unreported += 1
            self._last = message

    def tick(self) -> None:
        if monotonic() - self._since > 60:
            self.sum_up()
        elif monotonic() - self._heard > 1:
            self._tell_alike()

    def _tell_alike(self) -> None:
        for repair, (cause, source, line) in self._alike.items():
            more = self._counts.pop(repair) - 1
            others = f"; {more:,} more were refused likewise" * bool(more)
            warning(f"{source}:{line}: {cause}{others}{repair}", source=source, line=line)
        self._alike.clear()

    def sum_up(self) -> None:
        self._tell_alike()
        if self._unreported:
            warning(f"there were {self._unreported} more refusals; the last was {self._last}")
        self._unreported, self._reported, self._since = 0, 0, monotonic()


def write_now(line: str) -> None:
    """Unbuffered: a thread that is stuck in `sys.stderr` at exit would abort the interpreter."""
    left = (line + "\n").encode(errors="backslashreplace")
    with suppress(OSError):  # there is nowhere left to say so
        while left:
            left = left[os.write(2, left) :]


class _Sink:
    def __init__(self) -> None:
        self.write: Callable[[str], None] = write_now

    def info(self, line: str) -> None:
        self.write(line)

    warning = error = info


_sink = _Sink()


def redirect(write: Callable[[str], None]) -> None:
    """Hand rendered lines to `write`: a progress bar must step aside, a daemon must not block."""
    _sink.write = write


def _escaped(_logger: object, _level: str, entry: Any) -> dict[str, Any]:
    """For a person: the message has the file and line already."""
    shown = {key: value for key, value in entry.items() if key not in ("source", "line")}
    return {key: escape(value) if isinstance(value, str) else value for key, value in shown.items()}


@cache
def _logger() -> Any:
    import structlog

    steps: list[Any] = [structlog.processors.add_log_level]
    if os.isatty(2):
        steps += [
            structlog.processors.TimeStamper(fmt="%H:%M:%S", utc=False),
            _escaped,
            structlog.dev.ConsoleRenderer(pad_event_to=0, pad_level=False, sort_keys=False),
        ]
    else:
        steps += [structlog.processors.TimeStamper(fmt="iso"), structlog.processors.JSONRenderer()]
    return structlog.wrap_logger(_sink, processors=steps).bind()
