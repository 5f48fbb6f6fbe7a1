"""One growing file, read from a place that can be stored beside its lines.

A `Place` names the last text that was taken, by its line number, and a byte offset before the next
where a fresh reader can begin. What a reader holds back (half a line, or a text that may go on)
lies after the place, so it is read again after a restart.
"""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from xxhash import xxh3_64_intdigest as digest

from streamlearn.daemon.follow.rotation import (
    SAMPLE,
    UNREADABLE,
    Found,
    Mark,
    bytes_before,
)
from streamlearn.errors import InputError
from streamlearn.text.files import CHUNK, PAUSE
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import TextReader


class Place(NamedTuple):
    mark: Mark
    offset: int = 0
    line: int = 1  # that starts at the offset
    last: int = 0  # the line at which the last text that was taken starts
    there: int = 0  # how many of those taken start there, as several sentences of prose may

    def past(self, numbers: Sequence[int]) -> "Place":
        """With the texts at these lines taken too."""
        if not numbers:
            return self
        there = len(numbers) - bisect_left(numbers, last := numbers[-1])
        return self._replace(last=last, there=there + self.there * (last == self.last))


class GrowingFile:
    """One file of a log, open at its place."""

    def __init__(self, found: Found, place: Place | None, reader: TextReader) -> None:
        self.path, self.reader, self._file = found.path, reader, found.open()
        self._compressed = found.name != os.path.basename(found.path)
        try:
            self._head = self._file.read(min(place.mark.size, SAMPLE) if place else SAMPLE)
            self._size = place.mark.size if place else len(self._head)
            self._tail = bytes_before(self._file, self._size) if place else self._head
            self.place = (place or Place(Mark(0, 0)))._replace(mark=self._marked(place))
            self._at = self._file.seek(self.place.offset)
        except BaseException:
            self.close()
            raise
        self._lines_before, self._recent = self.place.line - 1, b""
        self._resumed = self.place  # what it has taken comes again, and is dropped
        self._read_at = monotonic()
        self.ended = self._broken = False

    def close(self) -> None:
        self._file.close()

    @property
    def info(self) -> os.stat_result:
        return os.fstat(self._file.fileno())

    def intact(self) -> bool:
        """Whether it still has what was read from it."""
        if self._compressed:
            return True
        file, start = self._file.fileno(), max(0, self._size - SAMPLE)
        if not self._head or os.pread(file, self._size - start, start) != self._tail:
            return False
        return not start or os.pread(file, len(self._head), 0) == self._head

    def read(self) -> tuple[Lines, int] | None:
        """More texts, and the bytes read for them. None if there are none, or it is not intact."""
        if self._broken:
            return None
        try:
            chunk = self._file.read(CHUNK)
            if chunk and self.intact():
                return self._take(self._feed(chunk)), len(chunk)
            if chunk:
                self._file.seek(self._at)
        except (*UNREADABLE, InputError) as error:
            self._broken = True
            cause = f"{getattr(error, 'strerror', None) or error}; the rest was not read"
            return Lines((), [], [Refusal(self._line, cause)]), 0
        if self.reader.holding and monotonic() - self._read_at > PAUSE:
            self._read_at = monotonic()
            if (lines := self.pause()).texts:
                return lines, 0
        return None

    def pause(self) -> Lines:
        return self._take(self.reader.pause())

    def cut_off(self, why: str) -> Lines:
        return self._take(self.reader.cut_off(why))

    def end(self) -> Lines:
        self.ended, self._recent = True, b""
        lines = self._take(Lines((), [], []) if self._broken else self.reader.feed(b""))
        if self.reader.can_begin_anywhere and not self._broken:
            self.place = self.place._replace(offset=self._at, line=self._line)
        return lines

    @property
    def _line(self) -> int:
        return self._lines_before + self.reader.line

    def _marked(self, unchanged: Place | None = None) -> Mark:
        info = self.info
        if unchanged:
            return unchanged.mark._replace(inode=info.st_ino, modified=info.st_mtime_ns)
        digests = digest(self._head), digest(self._tail)
        return Mark(info.st_ino, info.st_mtime_ns, self._size, *digests)

    def _feed(self, chunk: bytes) -> Lines:
        if new := chunk[self._size - self._at :]:
            self._head = (self._head + new[:SAMPLE])[:SAMPLE]
            self._tail = (self._tail + new[-SAMPLE:])[-SAMPLE:]
            self._size += len(new)
            self.place = self.place._replace(mark=self._marked())
        self._at += len(chunk)
        self._recent = self._recent[-SAMPLE:] + chunk
        self._read_at, self.ended = monotonic(), False
        return self.reader.feed(chunk)

    def _take(self, lines: Lines) -> Lines:
        """Number texts as the file does, drop those taken before, and move the place past them."""
        shift, resumed = self._lines_before, self._resumed
        numbers = [number + shift for number in lines.numbers]
        refusals = [one._replace(line=one.line + shift) for one in lines.refusals]
        earlier = bisect_left(numbers, resumed.last)
        old = min(earlier + resumed.there, bisect_right(numbers, resumed.last))
        self._resumed = resumed._replace(there=resumed.there - (old - earlier))
        self.place = self.place.past(numbers[old:])
        # Where a held text starts is not known, but the one before it does as well.
        begin = max(numbers[-1:], default=0) if self.reader.holding else self._line
        if begin > self.place.line and (offset := self._offset_of(begin)):
            self.place = self.place._replace(offset=offset, line=begin)
        new_refusals = [one for one in refusals if one.line > resumed.last]
        return Lines(numbers[old:], lines.texts[old:], new_refusals)

    def _offset_of(self, line: int) -> int | None:
        """Where a recent line starts, if counting line feeds back from the end can tell."""
        back = self._line - line + 1
        before, *after = self._recent.rsplit(b"\n", back)
        rest = self._recent[len(before) + 1 :]
        countable = len(after) == back and rest.count(b"\r") == rest.count(b"\r\n")
        return self._at - len(rest) if countable and self.reader.can_begin_anywhere else None
