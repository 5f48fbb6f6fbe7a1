"""Writing the journal: each step in one transaction, which is also counted as a commit of this run.

The writer holds the state's lock. In case that was deleted, each commit first makes sure that the
last one was this writer's own.
"""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import msgpack
import orjson

from streamlearn.store import schema
from streamlearn.store.journal import (
    ERASED,
    FORMAT,
    STREAMS_KEPT,
    Displaced,
    Head,
    Journal,
    Page,
    Stamp,
    Step,
    connect,
)

# One statement for all: with one for each, the GIL would change hands at every row.
_COUNT_REPEATS = """
INSERT INTO repeats SELECT CAST(key AS INTEGER), value FROM json_each(?) WHERE true
ON CONFLICT (item) DO UPDATE SET count = count + excluded.count
"""
_COUNT_COMMIT = """
INSERT INTO runs VALUES (NULL, ?, ?) ON CONFLICT (name) DO UPDATE SET commits = excluded.commits
"""
_FORGET_OLD_STREAMS = """
DELETE FROM streams
WHERE id <= (SELECT id FROM streams ORDER BY id DESC LIMIT 1 OFFSET ?)
"""


class JournalWriter(Journal):
    def __init__(self, path: Path, *, durable: bool = True) -> None:
        super().__init__(path)
        self._run, self.written = os.urandom(8).hex(), self.stamp()
        with self._explained("open"):
            self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
            # On macOS a plain fsync leaves the data in the drive's cache.
            self._db.executescript("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")
            self._db.execute(f"PRAGMA journal_size_limit = {1 << 23}")

    def _connection(self, wal: Path) -> sqlite3.Connection:
        return self._open("mode=rw")

    @staticmethod
    def create(path: Path, settings: Mapping[str, Any], name: str = "") -> None:
        """Fill the empty file `path`."""
        with closing(connect(path, "mode=rw")) as db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            db.executescript(schema.FORMAT_1 + schema.FORMAT_2)
            about = name or os.urandom(8).hex(), orjson.dumps(settings).decode()
            db.execute("INSERT INTO about VALUES (?, ?)", about)
            db.execute("PRAGMA journal_mode = WAL")

    def replace_with(self, other: Journal) -> bool:
        """In one transaction. False if a reader has kept old pages from being overwritten."""
        with self._explained("write"):
            other._db.backup(self._db)
            self._erased, self.written = self.erased(), self.stamp()
            tries = (self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)") for _ in range(3))
            return any(not result.fetchone()[0] for result in tries)  # each waits five seconds

    def append(self, step: Step, head: Head, page: Page | None) -> Page | None:
        """Make a step and the page of its events durable, or none of it. Numbers the page."""
        with self._explained("write"), self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if self.stamp() != self.written:  # its lock has been deleted
                raise Displaced(f"another process has written to {self.path}")
            page, stamp = self._write(step, head, page), self._next_stamp()
        self.written = stamp
        self._erased = step.entries.get((ERASED, 0), self._erased)
        return page

    def upgrade(self, step: Step) -> None:
        """Change the format, name the learner and store a step, in one transaction."""
        head, settings = step.head or self.head(), self.about()[1]
        with self._explained("upgrade"), self._db as db:
            db.executescript("BEGIN IMMEDIATE;" + schema.FORMAT_2)
            db.execute("UPDATE about SET settings = ?", [orjson.dumps(settings).decode()])
            self._write(step, head, Page.of(list(step.events), head.version))
            stamp = self._next_stamp()
        self.format, self.written = FORMAT, stamp

    def _next_stamp(self) -> Stamp:
        stamp = Stamp(self._run, self.written.commits + 1 if self.written.run == self._run else 1)
        self._db.execute(_COUNT_COMMIT, stamp)
        return stamp

    def _write(self, step: Step, head: Head, page: Page | None) -> Page | None:
        db, pack = self._db, msgpack.Packer().pack
        db.execute(
            "UPDATE head SET version = ?, count = ?, items = ?, status = ?",
            (head.version, head.sentences, head.items, orjson.dumps(head.status).decode()),
        )
        if step.items:
            row = head.items, pack(step.arrivals), pack(step.items)
            db.execute("INSERT INTO items VALUES (?, ?, ?)", row)
        if step.repeats:
            counts = orjson.dumps(step.repeats, option=orjson.OPT_NON_STR_KEYS)
            db.execute(_COUNT_REPEATS, [counts.decode()])
        for topic, value in step.notes:
            db.execute("INSERT INTO notes VALUES (NULL, ?, ?)", (topic, pack(value)))
        for key, value in step.entries.items():
            if value is None:
                db.execute("DELETE FROM entries WHERE topic = ? AND key = ?", key)
            else:
                db.execute("REPLACE INTO entries VALUES (?, ?, ?)", (*key, pack(value)))
        if step.streams:
            rows = [(name, one.position, pack(one.checksums)) for name, one in step.streams.items()]
            db.executemany("REPLACE INTO streams VALUES (NULL, ?, ?, ?)", rows)
            db.execute(_FORGET_OLD_STREAMS, [STREAMS_KEPT])
        if page:
            added = db.execute("INSERT INTO events VALUES (NULL, ?, ?)", (page.version, page.lines))
            page = page._replace(id=added.lastrowid or 0)
        return page
