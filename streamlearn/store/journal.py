"""The journal: an SQLite file that is the only truth about a state.

It holds each distinct item once, in order of first arrival, and the log of events. A repeat only
moves a counter. A row holds a whole commit's worth of items or events, which keeps SQL out of the
cost of a sentence. docs/state.md gives the format.

This module reads it, and has the records that go into it. writer.py is the one who holds the lock.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgpack
import orjson

from streamlearn.errors import StreamlearnError
from streamlearn.store import schema
from streamlearn.store.events import Event, decode, encode, with_quotes
from streamlearn.wording import Facts

FORMAT = 2
STREAMS_KEPT = 10_000
ERASED = "erased"  # the topic of one entry
FOLLOWED = "followed files"  # the topic of entries with a `line` and `places`, by absolute path


class JournalError(StreamlearnError):
    """The journal could not be read or written."""


class Displaced(JournalError):
    """The journal is no longer the one that was opened, and trying again is no use."""


class Head(NamedTuple):
    """How far the journal goes."""

    version: int
    sentences: int  # repeats included
    items: int  # distinct
    status: Facts  # what the learner last said about itself

    def chosen(self, version: int | None) -> int:
        """That version, if there is one, and by default the last."""
        if version is not None and not 0 <= version <= self.version:
            raise StreamlearnError(f"there is no version {version}; the last is {self.version}")
        return self.version if version is None else version


Key = int | str | bytes


class Stamp(NamedTuple):
    """Names a commit, and so all the history up to it, in any copy of the journal."""

    run: str  # each writer takes a random name
    commits: int  # that it had made


class Stream(NamedTuple):
    """How much of a client's stream is stored."""

    position: int
    checksums: Sequence[tuple[int, int]]  # a position, and that of the texts before it


class Step(NamedTuple):
    """What one call of a model changed. It is committed as a whole or not at all."""

    items: Sequence[Any] = ()  # those seen for the first time, as values that msgpack can hold
    arrivals: Sequence[int] = ()  # the n of each of them
    repeats: Mapping[int, int] = {}  # by an item's number, how many more times it came
    notes: Sequence[tuple[str, Any]] = ()  # (topic, value), to be kept for good and in order
    entries: Mapping[tuple[str, Key], Any] = {}  # by topic and key; None removes one
    events: Iterable[Event] = ()  # may be lazy, and is then run on another thread
    # The pipeline adds these two.
    streams: Mapping[str, Stream] = {}
    head: Head | None = None

    def then(self, *later: "Step") -> "Step":
        """These steps as one."""
        steps, repeats = (self, *later), Counter[int]()
        for step in steps:
            repeats.update(step.repeats)
        return Step(
            [item for step in steps for item in step.items],
            [n for step in steps for n in step.arrivals],
            repeats,
            [note for step in steps for note in step.notes],
            {key: value for step in steps for key, value in step.entries.items()},
            chain.from_iterable([step.events for step in steps]),
            {name: place for step in steps for name, place in step.streams.items()},
            next((step.head for step in reversed(steps) if step.head), None),
        )


class Page(NamedTuple):
    """The events of one commit."""

    id: int
    version: int  # the last that it speaks of
    lines: bytes  # as they are stored
    heard: bytes  # as listeners get them: with quotes, if the page has just been written

    @classmethod
    def of(cls, events: Sequence[Event], version: int) -> "Page | None":
        lines = encode(events)
        return cls(0, version, lines, with_quotes(lines, events)) if lines else None

    def after(self, version: int) -> bytes:
        """What listeners get of the versions after `version`."""
        if self.version <= version:
            return b""
        if orjson.loads(self.heard[: self.heard.index(b"\n")])["version"] > version:
            return self.heard
        return encode(event for event in decode(self.heard) if event["version"] > version)


class Journal:
    """A connection that reads, for one thread at a time."""

    format: int

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained("open"):
            # With no write-ahead log nobody has the file open, and a look need not make one.
            wal = path.with_name(path.name + "-wal")
            if not wal.exists():
                self._open("immutable=1").close()
            self._db = self._connection(wal)
            self._erased = self.erased()

    def _connection(self, wal: Path) -> sqlite3.Connection:
        try:
            return self._open("mode=ro")
        except sqlite3.OperationalError:
            # A reader needs a little file too, which a full or read-only disk cannot give it.
            if wal.exists() and wal.stat().st_size:
                raise
            return self._open("immutable=1")

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        with closing(self):
            if not failed and self.erased() != self._erased:  # what was read may be of both
                raise JournalError(f"{self.path} has just been written again; try once more")

    def stamp(self) -> Stamp:
        """Of the last commit."""
        query = "SELECT name, commits FROM runs ORDER BY id DESC LIMIT 1"
        rows = list(self._select(query)) if self.format > 1 else []
        return Stamp(*rows[0]) if rows else Stamp(self.about()[0], 0)

    def has(self, stamp: Stamp) -> bool:
        """Whether that commit is in this journal's history."""
        query = "SELECT 1 FROM runs WHERE name = ? AND commits >= ?"
        if not stamp.commits:
            return stamp.run == self.about()[0]
        return self.format > 1 and bool(list(self._select(query, *stamp)))

    def continues(self, other: "Journal") -> bool:
        """Whether all of the other's history is in this one."""
        if other.about()[0] != self.about()[0]:
            return False
        if other.format > 1:
            return self.has(other.stamp())
        # Format 1 names no commits. Its rows are only ever added to, and an upgrade keeps them.
        return other.head().sentences <= self.head().sentences and all(
            list(self._select(f"SELECT * FROM {table} WHERE rowid = ?", row[0])) == [row]
            for table in ("items", "events", "notes")
            for row in other._select(f"SELECT * FROM {table}")
        )

    def copy_to(self, path: Path) -> None:
        """Fill the empty file `path` with the journal as it is at one moment."""
        with self._explained("copy"), closing(connect(path, "mode=rw")) as copy:
            self._db.backup(copy)

    def about(self) -> tuple[str, dict[str, Any]]:
        """The state's random name, and the settings that it remembers."""
        [(name, settings)] = self._select("SELECT id, settings FROM about")
        remembered = orjson.loads(settings)
        return name, remembered if "learner" in remembered else schema.settings_of_format_1(
            remembered
        )

    def head(self) -> Head:
        [(version, count, items, status)] = self._select("SELECT * FROM head")
        return Head(version, count, items, orjson.loads(status))

    def items(
        self, start: int = 0, stop: int | None = None
    ) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """The items numbered from `start` up to `stop`, in runs, each with its first number."""
        return self._runs("items", start, stop)

    def arrivals(self, stop: int | None = None) -> list[int]:
        """The n at which each of the first `stop` items first came."""
        return [n for _, run in self._runs("arrivals", 0, stop) for n in run]

    def arrival_runs(self, start: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The same for the items from `start` on, in the runs that `items` gives."""
        return self._runs("arrivals", start, None)

    def repeats(self) -> dict[int, int]:
        """For each item that has come again, by its number, how many times it has."""
        return dict(self._select("SELECT item, count FROM repeats")) if self.format > 1 else {}

    def entries(self, topic: str) -> Iterator[tuple[Any, Any]]:
        """The keys of a topic, in order, each with its last value."""
        query = "SELECT key, value FROM entries WHERE topic = ? ORDER BY key"
        rows = list(self._select(query, topic)) if self.format > 1 else []
        # As one array, since there may be very many.
        packed = msgpack.Packer().pack_array_header(len(rows)) + b"".join([row[1] for row in rows])
        return zip([row[0] for row in rows], self._unpack(packed), strict=True)

    def erased(self) -> int:
        """A count that grows with each erasure, by the number of texts that it took away."""
        return sum(count for _, count in self.entries(ERASED))

    def last_note(self) -> int:
        """Its number, for `notes` to go on after."""
        [(number,)] = self._select("SELECT coalesce(max(id), 0) FROM notes")
        return int(number)

    def notes(self, topic: str | None = None, after: int = 0) -> Iterator[tuple[str, Any]]:
        """The notes of one topic or of all, in order."""
        query = "SELECT topic, value FROM notes WHERE topic = coalesce(?, topic) AND id > ?"
        for name, value in self._select(query + " ORDER BY id", topic, after):
            yield name, self._unpack(value)

    def streams(self) -> dict[str, Stream]:
        """Least recently used first."""
        rows = self._select("SELECT name, position, checksums FROM streams ORDER BY id")
        return {name: Stream(position, self._unpack(sums)) for name, position, sums in rows}

    def page_before(self, version: int) -> int:
        """The id of the last page that has nothing on any version after this one."""
        query = "SELECT id FROM events WHERE version <= ? ORDER BY version DESC, id DESC LIMIT 1"
        return next((id for (id,) in list(self._select(query, version))), 0)

    def pages(self, after: int) -> Iterator[Page]:
        """The pages with a greater id. A slow reader holds no transaction open between them."""
        query = "SELECT id, version, lines FROM events WHERE id > ? ORDER BY id LIMIT 1"
        while rows := list(self._select(query, after)):
            page = Page(*rows[0], rows[0][-1])  # type: ignore[call-arg]
            yield page
            after = page.id

    def lines(self, since: int = 0) -> Iterator[bytes]:
        """The log of the versions after `since`, as runs of JSON Lines."""
        for page in self.pages(self.page_before(since)):
            yield page.after(since)

    def events(self, since: int = 0) -> Iterator[Facts]:
        for lines in self.lines(since):
            yield from decode(lines)

    def hypothesis(self, version: int) -> Facts:
        """The event that announced a version."""
        for event in self.events(version - 1):
            if event["event"] == "hypothesis" and event["version"] == version:
                return event
        raise StreamlearnError(f"there is no version {version}; the last is {self.head().version}")

    def _runs(
        self, column: str, start: int, stop: int | None
    ) -> Iterator[tuple[int, tuple[Any, ...]]]:
        stop = self.head().items if stop is None else stop
        query = f"SELECT stop, {column} FROM items WHERE stop > ? ORDER BY stop LIMIT 1"
        while start < stop:
            rows = list(self._select(query, start))
            end, run = (rows[0][0], self._unpack(rows[0][1])) if rows else (stop + 1, ())
            first = end - len(run)
            if first > start:
                raise JournalError(f"{self.path} is damaged: item {start} is missing")
            yield start, run[start - first : stop - first]
            start = end

    def _unpack(self, packed: bytes) -> Any:
        with self._explained("read"):
            return msgpack.unpackb(packed, use_list=False)

    def _select(self, query: str, *values: object) -> Iterator[Any]:
        with self._explained("read"):
            yield from self._db.execute(query, values)

    def _open(self, mode: str) -> sqlite3.Connection:
        db = connect(self.path, mode)
        try:
            self._check_format(db)
        except BaseException:
            db.close()
            raise
        return db

    def _check_format(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION:
            raise JournalError(f"{self.path} is not a streamlearn journal")
        self.format = db.execute("PRAGMA user_version").fetchone()[0]
        if self.format > FORMAT:
            raise JournalError(
                f"{self.path.parent} has state format {self.format}, and this release reads up to"
                f" {FORMAT}; it needs a newer streamlearn, and was left untouched"
            )

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            cause = str(error)
            if cause == "disk I/O error":  # SQLite has a word for a full disk only in some places
                cause += " (the disk may be full, or a quota reached)"
            raise JournalError(f"cannot {verb} {self.path}: {cause}") from error


def connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
