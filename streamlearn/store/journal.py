"""The journal: an SQLite file that is the only truth about a state.

It holds each distinct item once, in order of first arrival, and the log of events. A repeat can
never change a hypothesis, so it only moves a counter. A row holds a whole commit's worth of items
or events, which keeps SQL out of the cost of a sentence. docs/state.md gives the format.

There is one writer, who holds the state's lock. Every other connection is read-only.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgpack
import orjson

from streamlearn.errors import StreamlearnError
from streamlearn.store.events import Event, decode, encode

FORMAT = 1
APPLICATION = int.from_bytes(b"SLRN")
STREAMS_KEPT = 10_000

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE about (id TEXT NOT NULL, settings TEXT NOT NULL);
CREATE TABLE head (version INTEGER, count INTEGER, items INTEGER, status TEXT);
CREATE TABLE items (stop INTEGER PRIMARY KEY, arrivals BLOB NOT NULL, items BLOB NOT NULL);
CREATE TABLE events (id INTEGER PRIMARY KEY, version INTEGER NOT NULL, lines BLOB NOT NULL);
CREATE INDEX events_by_version ON events (version);
CREATE TABLE notes (id INTEGER PRIMARY KEY, topic TEXT NOT NULL, value BLOB NOT NULL);
CREATE TABLE streams (id INTEGER PRIMARY KEY, name TEXT UNIQUE NOT NULL, position INTEGER);
INSERT INTO head VALUES (0, 0, 0, '{{}}');
"""
_FORGET_OLD_STREAMS = f"""
DELETE FROM streams
WHERE id <= (SELECT id FROM streams ORDER BY id DESC LIMIT 1 OFFSET {STREAMS_KEPT})
"""


class JournalError(StreamlearnError):
    """The journal could not be read or written."""


class Head(NamedTuple):
    """How far the journal goes."""

    version: int
    sentences: int  # repeats included
    items: int  # distinct
    status: dict[str, Any]  # what the learner last said about itself

    def chosen(self, version: int | None) -> int:
        """That version, if there is one, and by default the last."""
        if version is not None and not 0 <= version <= self.version:
            raise StreamlearnError(f"there is no version {version}; the last is {self.version}")
        return self.version if version is None else version


class Commit(NamedTuple):
    head: Head
    items: Sequence[Any]
    arrivals: Sequence[int]
    notes: Sequence[tuple[str, Any]]
    lines: bytes  # encoded events
    streams: Mapping[str, int]


class Page(NamedTuple):
    """The events of one commit."""

    id: int
    version: int  # the last that it speaks of
    lines: bytes

    def after(self, version: int) -> bytes:
        """Its lines for the versions after `version`."""
        if self.version <= version:
            return b""
        if orjson.loads(self.lines[: self.lines.index(b"\n")])["version"] > version:
            return self.lines
        return encode(event for event in decode(self.lines) if event["version"] > version)


class Journal:
    """A connection, for one thread at a time."""

    def __init__(self, path: Path, *, writer: bool = False) -> None:
        self.path = path
        with self._explained("open"):
            # With no write-ahead log nobody has the file open, and a look need not make one.
            wal = path.with_name(path.name + "-wal")
            if not wal.exists():
                self._open("immutable=1").close()
            try:
                self._db = self._open("mode=rw" if writer else "mode=ro")
            except sqlite3.OperationalError:
                # A reader needs a little file too, which a full or read-only disk cannot give it.
                if writer or (wal.exists() and wal.stat().st_size):
                    raise
                self._db = self._open("immutable=1")
            if writer:
                self._db.execute("PRAGMA synchronous = FULL")
                self._db.execute(f"PRAGMA journal_size_limit = {1 << 23}")

    @staticmethod
    def create(path: Path, settings: Mapping[str, Any]) -> None:
        """Fill the empty file `path`."""
        with closing(_connect(path, "mode=rw")) as db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + _SCHEMA)
            about = os.urandom(8).hex(), orjson.dumps(settings).decode()
            db.execute("INSERT INTO about VALUES (?, ?)", about)
            db.execute("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def about(self) -> tuple[str, dict[str, Any]]:
        """The state's random name, and the settings that it remembers."""
        [(name, settings)] = self._select("SELECT id, settings FROM about")
        return name, orjson.loads(settings)

    def head(self) -> Head:
        [(version, count, items, status)] = self._select("SELECT * FROM head")
        return Head(version, count, items, orjson.loads(status))

    def items(self, start: int, stop: int) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """The items numbered from `start` up to `stop`, in runs, each with its first number."""
        return self._runs("items", start, stop)

    def arrivals(self, stop: int) -> list[int]:
        """The n at which each of the first `stop` items first came."""
        return [n for _, run in self._runs("arrivals", 0, stop) for n in run]

    def notes(self, topic: str | None = None) -> Iterator[tuple[str, Any]]:
        """The notes of one topic or of all, in order."""
        query = "SELECT topic, value FROM notes WHERE topic = coalesce(?, topic) ORDER BY id"
        for name, value in self._select(query, topic):
            yield name, self._unpack(value)

    def streams(self) -> dict[str, int]:
        """How much of each client's stream is stored, least recently used first."""
        return dict(self._select("SELECT name, position FROM streams ORDER BY id"))

    def page_before(self, version: int) -> int:
        """The id of the last page that has nothing on any version after this one."""
        query = "SELECT id FROM events WHERE version <= ? ORDER BY version DESC, id DESC LIMIT 1"
        return next((id for (id,) in list(self._select(query, version))), 0)

    def pages(self, after: int) -> Iterator[Page]:
        """The pages with a greater id. A slow reader holds no transaction open between them."""
        query = "SELECT id, version, lines FROM events WHERE id > ? ORDER BY id LIMIT 1"
        while rows := list(self._select(query, after)):
            page = Page(*rows[0])
            yield page
            after = page.id

    def lines(self, since: int = 0) -> Iterator[bytes]:
        """The log of the versions after `since`, as runs of JSON Lines."""
        for page in self.pages(self.page_before(since)):
            yield page.after(since)

    def events(self, since: int = 0) -> Iterator[Event]:
        for lines in self.lines(since):
            yield from decode(lines)

    def hypothesis(self, version: int) -> Event:
        """The event that announced a version."""
        for event in self.events(version - 1):
            if event["event"] == "hypothesis" and event["version"] == version:
                return event
        raise StreamlearnError(f"there is no version {version}; the last is {self.head().version}")

    def append(self, commit: Commit) -> Page | None:
        """Make all of it durable, or none. Returns the page of its events, if it has any."""
        db, head, page = self._db, commit.head, None
        with self._explained("write"), db:
            db.execute("BEGIN IMMEDIATE")
            db.execute(
                "UPDATE head SET version = ?, count = ?, items = ?, status = ?",
                (head.version, head.sentences, head.items, orjson.dumps(head.status).decode()),
            )
            if commit.items:
                row = head.items, msgpack.packb(commit.arrivals), msgpack.packb(commit.items)
                db.execute("INSERT INTO items VALUES (?, ?, ?)", row)
            for topic, value in commit.notes:
                db.execute("INSERT INTO notes VALUES (NULL, ?, ?)", (topic, msgpack.packb(value)))
            if commit.lines:
                added = db.execute(
                    "INSERT INTO events VALUES (NULL, ?, ?)", (head.version, commit.lines)
                )
                page = Page(added.lastrowid or 0, head.version, commit.lines)
            if commit.streams:
                db.executemany("REPLACE INTO streams VALUES (NULL, ?, ?)", commit.streams.items())
                db.execute(_FORGET_OLD_STREAMS)
        return page

    def _runs(self, column: str, start: int, stop: int) -> Iterator[tuple[int, tuple[Any, ...]]]:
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
        db = _connect(self.path, mode)
        try:
            self._check_format(db)
        except BaseException:
            db.close()
            raise
        return db

    def _check_format(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
            raise JournalError(f"{self.path} is not a streamlearn journal")
        if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise JournalError(
                f"{self.path.parent} has state format {found}, and this release reads up to"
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


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
