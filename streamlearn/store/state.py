"""The state folder: what is where, its remembered settings, and the lock of its one writer."""

import fcntl
import os
import shlex
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from streamlearn.errors import StreamlearnError
from streamlearn.settings import Conflict, Settings, recall
from streamlearn.store.atomic import PARTIAL, private, replacing, sync_folder
from streamlearn.store.journal import Displaced, Head, Journal
from streamlearn.store.writer import JournalWriter
from streamlearn.wording import Facts

JOURNAL = "journal.sqlite"
LOCK = "lock"
CRASHES = "crashes"  # the folder of the queries that crashed an oracle


class StateInUse(StreamlearnError):
    """Another process writes to the state."""


class State:
    """A state that exists. Making this object takes no lock and changes nothing."""

    def __init__(self, path: str | Path, given: Mapping[str, Any] | None = None) -> None:
        self.path = Path(path)
        self.journal_path = self.path / JOURNAL
        self.snapshots = self.path / "snapshots"
        self.checkpoint = self.path / "checkpoint"
        self.changes = self.path / "changes.jsonl"
        self.stamp = self.path / "stamp"
        self.places = self.path / "places"
        self.crashes = self.path / CRASHES
        self.socket = self.path / "socket"
        self.token = self.path / "token"
        if not self.journal_path.is_file():
            raise StreamlearnError(
                f"there is no state in {path}; `streamlearn learn {state_flag(path)}` makes one"
            )
        self._file = self.journal_path.stat()
        with self.journal() as journal:
            self.id, remembered = journal.about()
            self.format = journal.format
            try:
                self.settings = recall({**(given or {}), "state": str(path)}, remembered)
            except Conflict as error:
                if journal.head().sentences:
                    raise
                # Most likely a first try with the wrong flags has left it behind.
                raise Conflict(f"{error} (this one holds no input and can be deleted)") from None

    def journal(self) -> Journal:
        """A new read-only connection."""
        self.check_place()
        return Journal(self.journal_path)

    def check_place(self) -> None:
        """Its paths must not be used once they lead to nothing, or to another state's files."""
        with suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(self._file, self.journal_path.stat()):
                return
        raise Displaced(f"the state in {self.path} was moved, replaced or deleted while in use")

    def chosen_version(self, version: int | None) -> int:
        """By default the last. Naming it spares a rebuild the pending sentences."""
        with self.journal() as journal:
            return journal.head().chosen(version)

    def status(self, head: Head, followed: Mapping[bytes, Facts]) -> Facts:
        """What `status` says of any state, with or without a daemon."""
        counts = {"version": head.version, "sentences": head.sentences, "kind": self.settings.input}
        sources = [
            {"path": path.decode(errors="backslashreplace"), "line": place["line"]}
            for path, place in sorted(followed.items())
        ]
        return {**counts, **head.status, "sources": sources, "settings": self.settings.language()}


def state_flag(path: str | Path) -> str:
    """For a command in a message, which people will paste."""
    return f"--state {shlex.quote(str(path))}"


@contextmanager
def hold(
    path: str | Path, given: Mapping[str, Any], new: Callable[[Mapping[str, Any]], Settings]
) -> Iterator[State]:
    """Be the one writer of a state. If there is none, it is made with `new(given)`."""
    path = Path(path)
    if (path / JOURNAL).exists():
        State(path, given)  # one that we refuse must stay untouched
    else:
        new(given)
        make_folder(path)
    with locked(path):
        if not (path / JOURNAL).exists():
            _make_journal(path, new(given))
        yield State(path, given)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take a folder's lock, shut others out of it, and clear away what a crash has left."""
    with open(private(str(path / LOCK), os.O_RDWR | os.O_CREAT)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StateInUse(
                f"{path} is in use by process {lock.read(20).strip() or '?'}, and a state has one"
                f" writer; if that is a daemon, `streamlearn send {state_flag(path)}` feeds it"
            ) from None
        with suppress(OSError):  # on a full disk
            os.pwrite(lock.fileno(), b"%-10d\n" % os.getpid(), 0)
        for litter in (*path.glob(f".*{PARTIAL}*"), *path.glob(f"snapshots/.*{PARTIAL}")):
            import shutil

            (shutil.rmtree if litter.is_dir() else os.unlink)(litter)
        for own in (path, *path.glob(f"{JOURNAL}*")):  # a copy has the modes that its tool gave it
            with suppress(OSError):
                if (mode := own.stat().st_mode) & 0o077:
                    own.chmod(mode & 0o700)
        yield


def make_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise StreamlearnError(f"--state: {path} is a file, and a state is a folder")
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A state overwrites files of certain names, and we are about to shut others out of it.
    others = {name for name in os.listdir(path) if PARTIAL not in name} - {LOCK, "lost+found"}
    if others and JOURNAL not in others:
        raise StreamlearnError(
            f"{path} holds other files, such as {min(others)}; name a new or empty folder"
        )
    path.chmod(0o700)
    sync_folder(path.absolute().parent)


def _make_journal(path: Path, settings: Settings) -> None:
    try:
        with replacing(path / JOURNAL, durable=True) as file:
            JournalWriter.create(Path(file.name), settings.language())
    except sqlite3.Error as error:
        raise StreamlearnError(f"cannot make a journal in {path}: {error}") from error
