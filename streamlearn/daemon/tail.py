"""Following a file as it grows and is rotated, with a place that can be stored beside its lines.

A `Place` names the first text that is not yet taken, by its line number, and a byte offset at or
before it where a fresh reader can begin. What a reader holds back (half a line, or a text that may
go on) lies after the place, so it is read again after a restart.

The file that was rotated last is still read, as its writer may be slow to let go of it. So a log
has up to two places, and they are stored together.
"""

import os
import select
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic, time
from typing import NamedTuple

from xxhash import xxh3_64_intdigest as digest

from streamlearn import diagnostics
from streamlearn.daemon.rotation import (
    SAMPLE,
    UNREADABLE,
    Found,
    Listing,
    Mark,
    bytes_before,
)
from streamlearn.errors import InputError
from streamlearn.store.journal import FOLLOWED, Step
from streamlearn.text.files import CHUNK, PAUSE, source_name
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import TextReader
from streamlearn.wording import Facts

POLL = 0.05  # seconds
ABANDONED = 2.0  # seconds without a write, after which a rotated file's last line needs no end


class Place(NamedTuple):
    mark: Mark
    offset: int = 0
    line: int = 1  # that starts at the offset
    next: int = 1  # texts that start before this line are taken


class Piece(NamedTuple):
    """Texts of a log. As a bookmark for the pipeline, it gives the log's places to the journal."""

    key: bytes
    name: str
    lines: Lines
    size: int
    # What to store once its texts before that line are taken, or with None all of them.
    places: Callable[[int | None], list[Place]]

    def stored(self, following: int | None) -> int:
        return 0

    def advance(self, following: int | None, refused: int | None) -> Step:
        """A refused line has been reported. To come back to it would count later ones twice."""
        last = (places := self.places(following))[-1]
        entry = {"line": max(last.line, last.next) - 1, "places": places}
        return Step(entries={(FOLLOWED, self.key): entry})


def source_key(path: str) -> bytes:
    """Links are kept, as one may be what is rotated."""
    return os.fsencode(os.path.abspath(path))


class _File:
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
        self._first = self.place.next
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
        shift, first = self._lines_before, self._first
        numbers = [number + shift for number in lines.numbers]
        refusals = [one._replace(line=one.line + shift) for one in lines.refusals]
        if numbers and numbers[-1] >= first:
            self.place = self.place._replace(next=numbers[-1] + 1)
        # Where a held text starts is not known, but the one before it does as well.
        begin = max(numbers[-1:], default=0) if self.reader.holding else self._line
        if begin > self.place.line and (offset := self._offset_of(begin)):
            self.place = self.place._replace(offset=offset, line=begin)
        old = bisect_left(numbers, first)
        return Lines(numbers[old:], lines.texts[old:], [r for r in refusals if r.line >= first])

    def _offset_of(self, line: int) -> int | None:
        """Where a recent line starts, if counting line feeds back from the end can tell."""
        back = self._line - line + 1
        before, *after = self._recent.rsplit(b"\n", back)
        rest = self._recent[len(before) + 1 :]
        countable = len(after) == back and rest.count(b"\r") == rest.count(b"\r\n")
        return self._at - len(rest) if countable and self.reader.can_begin_anywhere else None


class Tail:
    """The pieces of one log, from its stored places on."""

    def __init__(self, path: str, entry: Facts | None, new_reader: Callable[[], TextReader]):
        places = [Place(Mark(*mark), *rest) for mark, *rest in entry["places"]] if entry else []
        self._path, self._new_reader = path, new_reader
        self._places = places  # the last is the newest file's
        self._files: list[_File | None] = [None] * len(places)  # None where it cannot be found
        self._unsought = bool(places)
        self._fruitless: Listing | None = None
        self._trouble = ""

    def follow(self, stop: int) -> Iterator[Piece]:
        """Until the descriptor `stop` is readable."""
        try:
            idle = False
            while not select.select([stop], [], [], POLL * idle)[0]:
                idle = True
                for piece in self.look():
                    idle = False
                    yield piece
        finally:
            self.close()

    def close(self) -> None:
        for file in filter(None, self._files):
            file.close()

    def look(self) -> Iterator[Piece]:
        """A little more, if there is any."""
        try:
            yield from self._look()
            self._trouble = ""
        except FileNotFoundError:
            pass  # it was rotated under our hands
        except UNREADABLE as error:
            cause = getattr(error, "strerror", None) or str(error)
            if cause != self._trouble:
                name = source_name(getattr(error, "filename", None) or self._path)
                diagnostics.warning(f"cannot read {name}: {cause}; will keep trying")
            self._trouble = cause

    def _look(self) -> Iterator[Piece]:
        if not self._places:  # files that were rotated before we first came are not read
            newest = max((one.modified for one in Listing.of(self._path).rotated()), default=0)
            self._places, self._files = [Place(Mark(0, newest))], [None]
            yield self._piece(0, Lines((), [], []))
        if self._unsought and not self._seek():
            return
        for index, file in enumerate(self._files):
            if file and (read := file.read()):
                yield self._piece(index, *read)
                return
        for index, file in enumerate(self._files):
            newest = index == len(self._files) - 1
            if file and not file.intact():
                yield from self._truncated(index, file, newest)
            elif file and not newest and time() - file.info.st_mtime > ABANDONED:
                yield from self._end(index, close=not file.info.st_nlink)
        if not self._unsought and not self._is_live(self._files[-1]):
            yield from self._move_on()

    def _is_live(self, file: _File | None) -> bool:
        try:
            return file is not None and os.path.samestat(file.info, os.stat(self._path))
        except FileNotFoundError:
            return False

    def _listing(self) -> Listing:
        return Listing.of(self._path, [place.mark.inode for place in self._places])

    def _seek(self) -> bool:
        """Open the files of the stored places. False if a rotation got in the way."""
        listing = self._listing()
        for index, place in reversed(list(enumerate(self._places))):
            if self._files[index]:
                continue
            found = listing.find(place.mark)
            if found and index < len(self._places) - 1 and found.inode in self._newer(listing):
                continue  # it only starts as the rotated file did
            file = _File(found, place, self._new_reader()) if found else None
            if not self._confirm(file, found, listing, found):
                return False
            self._files[index], self._places[index] = file, file.place if file else place
        self._unsought, last = False, self._places[-1]
        if last.mark.size and not self._files[-1]:
            diagnostics.warning(
                f"{source_name(self._path)} was truncated or replaced after line {last.next - 1},"
                " and there is no copy beside it; going on with what it has now"
            )
        return True

    def _newer(self, listing: Listing) -> list[int | None]:
        newest = self._files[-1]
        return [listing.live and listing.live.inode, newest.info.st_ino if newest else None]

    def _confirm(
        self, file: _File | None, found: Found | None, listing: Listing, near: Found | None
    ) -> bool:
        """Whether a file that was chosen from the listing is still the right one."""
        right = not self._listing().rotated_since(listing, near)
        if file and found:
            right = right and file.info.st_ino == found.inode and file.intact()
            if not right:
                file.close()
        return right

    def _truncated(self, index: int, file: _File, newest: bool) -> Iterator[Piece]:
        copied = newest and self._listing().find(file.place.mark, whole=True)
        lines = Lines((), [], []) if copied else file.cut_off("the file was truncated")
        piece = self._piece(index, lines)
        file.close()
        self._files[index], self._unsought = None, self._unsought or newest
        yield piece

    def _end(self, index: int, close: bool) -> Iterator[Piece]:
        if file := self._files[index]:
            if not file.ended:
                yield self._piece(index, file.end())
            if close:
                file.close()
                self._files[index] = None

    def _move_on(self) -> Iterator[Piece]:
        """The newest file has been read to its end, and is no longer the one with the name."""
        if (listing := self._listing()) == self._fruitless:
            return
        mark, last = self._places[-1].mark, self._files[-1]
        marked = listing.find(mark) if last else None
        if last and marked and marked == listing.live:  # written again, as some editors save
            last.close()
            self._files[-1], self._unsought = None, True
            return
        taken = [file.info.st_ino for file in self._files if file and file.intact()]
        if not (later := next(filter(_has_text, listing.after(mark, marked, taken)), None)):
            self._fruitless = listing
            return
        if listing.is_too_early_for(later):
            return
        file = _File(later, None, self._new_reader())
        if not self._confirm(file, later, listing, marked):
            return
        # Its last lines may have come just before the new file did.
        if last and (read := last.read()):
            file.close()
            yield self._piece(-1, *read)
            return
        if len(self._files) > 1:
            yield from self._end(0, close=True)
        if last:
            old = time() - last.info.st_mtime > ABANDONED
            yield self._piece(-1, last.end() if old else last.pause())
        kept = 0 if last else 1
        self._places, self._files = [self._places[-1], file.place][kept:], [last, file][kept:]

    def _piece(self, index: int, lines: Lines, size: int = 0) -> Piece:
        file, before = self._files[index], self._places[index]
        if file:
            self._places[index] = file.place
        name = file.path if file and not self._is_live(file) else self._path
        within = before._replace(mark=self._places[index].mark)
        places = partial(_places_at, [*self._places], index, within)
        return Piece(source_key(self._path), source_name(name), lines, size, places)


def _has_text(found: Found) -> bool:
    try:
        return bool(found.size and found.head())
    except UNREADABLE as error:
        if getattr(error, "errno", None):
            raise
        diagnostics.warning(f"{source_name(found.path)} is damaged, and is not read: {error}")
        return False


def _places_at(places: list[Place], index: int, before: Place, line: int | None) -> list[Place]:
    if line is not None:
        places = [*places]
        places[index] = before._replace(next=line)
    return places
