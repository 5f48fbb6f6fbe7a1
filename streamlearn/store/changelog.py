"""changes.jsonl: a copy of the journal's log for `tail -F` and jq, rotated by size.

It is written after each commit and never synced. After a crash or a failed write it is cut back to
its last whole line and carried on from the journal, so it has each event once, in order.
"""

import os
from pathlib import Path
from typing import BinaryIO

import orjson

from streamlearn import diagnostics
from streamlearn.store.atomic import private
from streamlearn.store.journal import Journal


class ChangeLog:
    def __init__(self, path: Path, journal: Journal, size: int, keep: int) -> None:
        self._path, self._journal, self._size, self._keep = path, journal, size, keep
        self._file: BinaryIO | None = None
        self._failing = False
        self.append(b"")

    def append(self, lines: bytes) -> None:
        """Add lines that the journal already has. Failing to is no reason to stop learning."""
        try:
            if self._file is None:
                self._catch_up()
            else:
                self._write(lines)
            self._failing = False
        except OSError as error:
            self.close()
            if not self._failing:
                diagnostics.warning(f"cannot write {self._path}: {error.strerror}; will catch up")
            self._failing = True

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None

    def _catch_up(self) -> None:
        last = _last_line(self._path) or _last_line(self._rotated(1))
        if not (found := _locate(last, self._journal)):  # it has been damaged
            self._path.unlink(missing_ok=True)
        page, rest = found or (0, b"")
        self._open()
        self._write(rest)
        for later in self._journal.pages(page):
            self._write(later.lines)

    def _open(self) -> BinaryIO:
        self._file = open(self._path, "ab", buffering=0, opener=private)  # noqa: SIM115
        return self._file

    def _write(self, lines: bytes) -> None:
        file = self._file or self._open()
        if self._size and file.tell() and file.tell() + len(lines) > self._size:
            self.close()
            for age in reversed(range(self._keep)):
                if self._rotated(age).exists():
                    self._rotated(age).replace(self._rotated(age + 1))
            file = self._open()
        while lines:
            lines = lines[file.write(lines) :]

    def _rotated(self, age: int) -> Path:
        return self._path.with_name(f"{self._path.name}.{age}") if age else self._path


def belongs_to(path: Path, journal: Journal) -> bool:
    """Whether the journal has the file's last line."""
    return not (last := _last_line(path)) or _locate(last, journal) is not None


def _locate(line: bytes, journal: Journal) -> tuple[int, bytes] | None:
    """The id of the page that has the line, and what follows it there."""
    found, version = None, orjson.loads(line)["version"] if line else -1
    for page in journal.pages(journal.page_before(version - 1)) if line else ():
        _, there, rest = (b"\n" + page.lines).rpartition(b"\n" + line)
        found = (page.id, rest) if there else found
        if page.version > version:
            break
    return found


def _last_line(path: Path) -> bytes:
    """The file's last whole event, if it has one. Whatever follows that is cut off."""
    if not path.exists():
        return b""
    with path.open("r+b") as file:
        size, reach = file.seek(0, os.SEEK_END), 1 << 16
        while True:
            start = file.seek(max(0, size - reach))
            tail = file.read()
            end = tail.rfind(b"\n")
            while end >= 0:
                before = tail.rfind(b"\n", 0, end)
                try:
                    int(orjson.loads(tail[before + 1 : end])["version"])
                except (ValueError, TypeError, KeyError):
                    end = before
                else:
                    file.truncate(start + end + 1)
                    return tail[before + 1 : end + 1]
            if start == 0:
                file.truncate(0)
                return b""
            reach *= 16
