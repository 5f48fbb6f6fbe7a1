"""The files that a rotated log has been: which of them was being read, and which comes next.

A rotation renames a file, or copies and truncates it, and may then compress it. So neither a name
nor an inode says which file it is. Its content does: a `Mark` has digests of the first bytes and of
the last that were read. Rotated files follow one another in the order in which they were modified.
"""

import bz2
import gzip
import lzma
import os
import re
import stat
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from time import time
from typing import IO, Any, NamedTuple

from xxhash import xxh3_64_intdigest as digest

SAMPLE = 1024  # bytes at each end
COPYING = 5.0  # seconds for which a fresh copy of the live file may still be followed by truncation
UNREADABLE = (OSError, EOFError, zlib.error, lzma.LZMAError)
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class Mark(NamedTuple):
    """What is known of the first `size` bytes of a file. With none, only a time is known."""

    inode: int
    modified: int  # in nanoseconds
    size: int = 0
    head: int = 0
    tail: int = 0


class Found(NamedTuple):
    path: str
    inode: int
    modified: int
    size: int  # on disk

    def open(self) -> IO[bytes]:
        opener = _OPENERS.get(os.path.splitext(self.path)[1])
        return opener(self.path) if opener else open(self.path, "rb", buffering=0)

    @property
    def name(self) -> str:
        """As it was before any compression."""
        stem, suffix = os.path.splitext(name := os.path.basename(self.path))
        return stem if suffix in _OPENERS else name

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(SAMPLE)


def bytes_before(file: IO[bytes], size: int) -> bytes:
    return file.read(size - file.seek(max(0, size - SAMPLE))) if size else b""


class Listing(NamedTuple):
    """A log's folder at one moment."""

    name: str
    live: Found | None
    others: list[Found]  # those that may be its rotated files, oldest first

    @classmethod
    def of(cls, path: str, inodes: Collection[int] = ()) -> "Listing":
        """Others have a name that starts as the log's does, or one of the `inodes`."""
        folder, name = os.path.split(os.path.realpath(path))
        stem, files = os.path.splitext(name)[0], {}
        with suppress(FileNotFoundError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith(stem) or entry.inode() in inodes:
                    with suppress(FileNotFoundError):
                        if stat.S_ISREG((info := entry.stat(follow_symlinks=False)).st_mode):
                            facts = info.st_ino, info.st_mtime_ns, info.st_size
                            files[entry.name] = Found(entry.path, *facts)
        # While both are there, the compressed one may not be whole.
        whole = [one for key, one in files.items() if one.name == key or one.name not in files]
        live = files.get(name)
        return cls(name, live, sorted((one for one in whole if one is not live), key=_age))

    def rotated_since(self, earlier: "Listing", near: Found | None) -> bool:
        """Whether a choice that was made from the earlier listing may be wrong."""
        lives = [listing.live and listing.live.inode for listing in (self, earlier)]
        return lives[0] != lives[1] or self.rotated(near) != earlier.rotated(near)

    def rotated(self, near: Found | None = None) -> list[Found]:
        """Those named as the log with a number or date after it, or as `near` but for digits."""
        pattern = re.escape(self.name) + r"[-_.][-_.T0-9]+"
        if near and near != self.live:
            pattern += "|" + re.sub("[0-9]+", "[0-9]+", re.escape(near.name))
        return [one for one in self.others if re.fullmatch(pattern, one.name)]

    def find(self, mark: Mark, whole: bool = False) -> Found | None:
        """The file that was marked, or a copy of it."""
        short_copy = None  # made before the last of what was read had been written
        files = [self.live, *reversed(self.others)] if mark.size else []
        for one in sorted(filter(None, files), key=lambda one: one.inode != mark.inode):
            try:
                with one.open() as file:
                    if digest(file.read(min(mark.size, SAMPLE))) != mark.head:
                        continue
                    if digest(tail := bytes_before(file, mark.size)) == mark.tail:
                        return one
            except UNREADABLE as error:
                # To miss the marked file would be to read it again as a new one.
                foreign = isinstance(error, PermissionError) and one.inode != mark.inode
                if getattr(error, "errno", None) and not foreign:
                    raise
            else:
                if len(tail) < SAMPLE and one != self.live and not whole:
                    short_copy = short_copy or one
        return short_copy

    def after(self, mark: Mark, marked: Found | None, taken: Collection[int]) -> list[Found]:
        """The files that came after the marked one, less the inodes `taken`."""
        if marked and marked == self.live:
            return []
        later = [
            one
            for one in self.rotated(marked)
            if one.modified >= mark.modified + (not marked)
            and (not marked or _age(one) > _age(marked))
        ]
        files = filter(None, [*later, self.live])
        return [one for one in files if one.inode not in taken]

    def is_too_early_for(self, one: Found) -> bool:
        if one == self.live:  # part of a line, such as a date, would not tell it from its successor
            return len(head := one.head()) < SAMPLE and b"\n" not in head and b"\r" not in head
        # A fresh copy of the live file, which is about to be truncated.
        fresh = abs(time() - one.modified / 1e9) < COPYING
        return bool(fresh and self.live and self.live.head().startswith(one.head()))


def _age(one: Found) -> tuple[int, list[int]]:
    """The clock of files is coarse. In a tie, log.2 is older than log.1, and dates ascend."""
    numbers = list(map(int, re.findall("[0-9]+", one.name)))
    counted = re.search(r"\.[0-9]{1,3}$", one.name)
    return one.modified, [-numbers[-1]] if counted else numbers
