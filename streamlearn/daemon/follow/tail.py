"""Following a log through its rotations, one file after another.

The file that was rotated last is still read, as its writer may be slow to let go of it. So a log
has up to two places, and they are stored together. Rotation goes on while we look, so a file that
was chosen from a listing of the folder counts only if a second listing agrees.
"""

import os
import select
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from time import time
from typing import NamedTuple

from streamlearn import diagnostics
from streamlearn.daemon.follow.growing import GrowingFile, Place
from streamlearn.daemon.follow.rotation import UNREADABLE, Found, Listing, Mark
from streamlearn.store.journal import FOLLOWED, Step
from streamlearn.text.files import source_name
from streamlearn.text.lines import Lines
from streamlearn.text.notation import Parsed, TextReader
from streamlearn.wording import Facts

POLL = 0.05  # seconds
ABANDONED = 2.0  # seconds without a write, after which a rotated file's last line needs no end


class Piece(NamedTuple):
    """Texts of a log. As a bookmark for the pipeline, it gives the log's places to the journal."""

    key: bytes
    name: str
    lines: Lines
    size: int
    places: list[Place]  # once all of it is taken
    which: int  # of them is its file's
    before: Place  # that one, with none of it taken

    def skipped(self, parsed: Parsed, following: int | None) -> Sequence[int]:
        return ()

    def advance(self, done: int, following: int | None, refused: int | None) -> Step:
        """A refused line has been reported. To come back to it would count later ones twice."""
        places = [*self.places]
        if following is not None:
            places[self.which] = self.before.past(self.lines.numbers[:done])
        entry = {"line": max(places[-1].line - 1, places[-1].last), "places": places}
        return Step(entries={(FOLLOWED, self.key): entry})


def source_key(path: str) -> bytes:
    """Links are kept, as one may be what is rotated."""
    return os.fsencode(os.path.abspath(path))


def stored_places(path: str, followed: Mapping[bytes, Facts]) -> Facts | None:
    """The entry of a log, also if it was followed by another path, as before its folder moved."""
    if own := followed.get(source_key(path)):
        return own
    with suppress(*UNREADABLE):
        listing = Listing.of(path)
        files = listing._replace(others=listing.rotated())
        for entry in followed.values():
            mark = Mark(*entry["places"][-1][0])
            # By content alone, two logs that begin alike would be taken for one.
            if (found := files.find(mark, whole=True)) and found.inode == mark.inode:
                return entry
    return None


class Tail:
    """The pieces of one log, from its stored places on."""

    def __init__(self, path: str, entry: Facts | None, new_reader: Callable[[], TextReader]):
        places = [Place(Mark(*mark), *rest) for mark, *rest in entry["places"]] if entry else []
        self._path, self._new_reader = path, new_reader
        self._places = places  # the last is the newest file's
        self._files: list[GrowingFile | None] = [None] * len(places)  # None if it is not found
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

    def _is_live(self, file: GrowingFile | None) -> bool:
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
            file = GrowingFile(found, place, self._new_reader()) if found else None
            if not self._confirm(file, found, listing, found):
                return False
            self._files[index], self._places[index] = file, file.place if file else place
        self._unsought, last = False, self._places[-1]
        if last.mark.size and not self._files[-1]:
            diagnostics.warning(
                f"{source_name(self._path)} was truncated or replaced after line {last.last},"
                " and there is no copy beside it; going on with what it has now"
            )
        return True

    def _newer(self, listing: Listing) -> list[int | None]:
        newest = self._files[-1]
        return [listing.live and listing.live.inode, newest.info.st_ino if newest else None]

    def _confirm(
        self, file: GrowingFile | None, found: Found | None, listing: Listing, near: Found | None
    ) -> bool:
        """Whether a file that was chosen from the listing is still the right one."""
        right = not self._listing().rotated_since(listing, near)
        if file and found:
            right = right and file.info.st_ino == found.inode and file.intact()
            if not right:
                file.close()
        return right

    def _truncated(self, index: int, file: GrowingFile, newest: bool) -> Iterator[Piece]:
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
        file = GrowingFile(later, None, self._new_reader())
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
        before = before._replace(mark=self._places[index].mark)
        key, places = source_key(self._path), [*self._places]
        return Piece(key, source_name(name), lines, size, places, index, before)


def _has_text(found: Found) -> bool:
    try:
        return bool(found.size and found.head())
    except UNREADABLE as error:
        if getattr(error, "errno", None):
            raise
        diagnostics.warning(f"{source_name(found.path)} is damaged, and is not read: {error}")
        return False
