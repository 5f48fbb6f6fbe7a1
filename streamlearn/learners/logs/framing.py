"""From the lines of a log to its records: a line, and the lines that continue it."""

import re

from streamlearn.text.lines import Lines
from streamlearn.text.notation import Framer

EXCEPTION = r"(?:[\w$]+\.)*\w*(?:Error|Exception|Throwable|Interrupt|Exit)\b"

_INDENTED = re.compile(
    r"(?:\t|  | at )(?! *(?:\[?[\d/.-]*[T ]?\d+:\d\d|(?:INFO|WARN|ERROR|DEBUG)\b))"
).match
_OF_A_TRACE = re.compile(
    r"Caused by:|Traceback \(most recent|During handling of the|The above exception"
    r"|goroutine \d+ \[|[Ss]tack ?(?:back)?trace:|-----END |[A-Za-z\d+/]{60,76}=*$"
).match
_JAVA_EXCEPTION = re.compile(rf"(?=\w+\.){EXCEPTION}(?::|$)").match
_EXCEPTION = re.compile(EXCEPTION).match
# What ends a traceback of Python's, where an exception may have any name.
RAISED = re.compile(r"[A-Za-z_][\w.<>]*(?=: |$)").match
_CALL = re.compile(r"(?:created by )?[\w./*()-]+(?:\(.*\)| in goroutine \d+)?$").match
# Unless a trace is under way, any other line is sure to begin a record.
_MAY_CONTINUE = re.compile(
    r"\s|$|Caused|Traceback|During|The above|goroutine|[Ss]tack|-----"
    r"|[\w$]+\.[\w$.]*\b(?::|$)|\S{60}"
).match
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_STAMPED = re.compile(r"\d:\d\d:\d\d").search
_LETTERS = re.compile(r"[^\W\d]+").findall
LONGEST_RECORD = 1 << 18  # characters; what follows begins another


class Continuations(Framer):
    """Holds the last record until another begins, since more of it may come."""

    def __init__(self) -> None:
        self._held: list[str] = []
        self._number = self._size = 0
        self._in_trace = False

    @property
    def unfinished(self) -> bool:
        return bool(self._held)

    def feed(self, lines: Lines, last: bool) -> Lines:
        numbers: list[int] = []
        texts: list[str] = []
        if lines.texts and not self._in_trace and _all_begin(lines.texts):
            self._release(numbers, texts)
            numbers += lines.numbers[:-1]
            texts += lines.texts[:-1]
            self._begin(lines.numbers[-1], lines.texts[-1])
        else:
            for number, text in zip(lines.numbers, lines.texts, strict=True):
                self._take(number, text, numbers, texts)
        if last:
            self._release(numbers, texts)
        return Lines(numbers, texts, lines.refusals)

    def pause(self) -> Lines:
        lines = Lines(numbers := list[int](), [], [])
        self._release(numbers, lines.texts)
        return lines

    def _take(self, number: int, text: str, numbers: list[int], texts: list[str]) -> None:
        text = without_escapes(text)
        if "\r" in text and len(drawn := _drawings(text)) > 1:
            for one in drawn:
                self._take(number, one, numbers, texts)
            self._release(numbers, texts)  # a place in a file cannot be within a line
        elif self._held and self._size < LONGEST_RECORD and self._continues(text):
            self._held.append(text)
            self._size += len(text) + 1
        else:
            self._release(numbers, texts)
            if text.strip():
                self._begin(number, text.strip("\r"))

    def _continues(self, text: str) -> bool:
        # Where lines have no headers, an exception may as well be a message of its own.
        if _OF_A_TRACE(text) or (_JAVA_EXCEPTION(text) and _STAMPED(self._held[0], 0, 60)):
            self._in_trace = True
            return True
        if _INDENTED(text) or not text.strip():
            return True
        if not self._in_trace:
            return False
        if self._held[-1].startswith(("\t", "goroutine ")) and _CALL(text):
            return True
        if not self._held[-1].startswith(" "):
            return False
        in_python = any(line.startswith('  File "') for line in self._held[-4:])
        return (RAISED if in_python else _EXCEPTION)(text) is not None

    def _begin(self, number: int, text: str) -> None:
        self._held, self._number, self._size = [text], number, len(text)
        self._in_trace = text.startswith("Traceback")

    def _release(self, numbers: list[int], texts: list[str]) -> None:
        if self._held:
            numbers.append(self._number)
            texts.append("\n".join(self._held).rstrip("\n"))
            self._held, self._in_trace = [], False


def without_escapes(text: str) -> str:
    """Less what only a terminal heeds, such as colours."""
    return _ESCAPES.sub("", text) if "\x1b" in text else text


def _all_begin(lines: list[str]) -> bool:
    whole = "".join(lines)
    if "\r" in whole or "\x1b" in whole:
        return False
    # Most lines open with a digit, and need no closer look.
    return not any(map(_MAY_CONTINUE, [line for line in lines if not "0" <= line < ":"]))


def _drawings(line: str) -> list[str]:
    """A line cut at each CR that ends a message, and not at those that draw one again."""
    groups: list[list[str]] = []
    for part in filter(str.strip, line.split("\r")):
        if groups and _is_redrawn(groups[-1][-1], part):
            groups[-1].append(part)
        else:
            groups.append([part])
    return ["\r".join(group) for group in groups]


def _is_redrawn(old: str, new: str) -> bool:
    if re.search(r"\d ?%", old):
        return True
    is_stamped = _STAMPED(old, 0, 60)
    return not is_stamped and _LETTERS(old)[:1] == _LETTERS(new)[:1] and bool(re.search(r"\d", old))
