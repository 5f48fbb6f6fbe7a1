"""How far a reader has got in the log of changes, and a file that keeps that under a name.

A notice can come long after its version. So a place is a version and a count of the events after
it, and each new look goes over the last version again. That also shows whether the journal still
has the history that was read.
"""

import fcntl
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from zlib import crc32

import orjson

from streamlearn.errors import StreamlearnError
from streamlearn.store.atomic import private, sync
from streamlearn.store.journal import Journal
from streamlearn.store.state import State
from streamlearn.wording import Facts


@dataclass
class LogPlace:
    since: int
    erased: int  # the journal's count of erased input, when it was last looked at
    n: int  # the furthest input that an event has spoken of
    read: int = 0  # events of the version that comes after `since`
    last: int = 0  # a checksum of the last of them

    @classmethod
    def after(cls, journal: Journal, version: int) -> "LogPlace":
        n = journal.hypothesis(version)["n"] if 0 < version <= journal.head().version else 0
        return cls(version, journal.erased(), n)

    def passing(self, events: Iterable[Facts]) -> None:
        event = None
        for event in events:
            if event["version"] > self.since + 1:
                self.since, self.read = event["version"] - 1, 0
            self.read, self.n = self.read + 1, max(self.n, event.get("n", 0))
        self.last = _checksum(event) if event else self.last

    def find_in(self, journal: Journal) -> bool:
        """Whether the journal has this place. After an erasure, it is found anew."""
        if (erased := journal.erased()) > self.erased:
            # Where the erased input stood is not known, and a repeat is better than a gap.
            reached, self.erased = self.n - (erased - self.erased), erased
            self.since = self.read = self.n = 0
            for event in journal.events():
                if event.get("n", 0) > reached:
                    break
                self.passing([event])
        last = islice(journal.events(self.since), max(0, self.read - 1), self.read)
        return not self.read or list(map(_checksum, last)) == [self.last]


def _checksum(event: Facts) -> int:
    """Too short to give away a text that has since been erased."""
    return crc32(orjson.dumps([event.get(name) for name in ("event", "n", "sentence")])) % 4096


@contextmanager
def kept(state: State, name: str, new: LogPlace) -> Iterator[tuple[LogPlace, Callable[[], None]]]:
    """The place of that name, or else the new one, and a function that saves it."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
        raise StreamlearnError("--place: a name has up to 100 letters, digits, dots and hyphens")
    state.places.mkdir(mode=0o700, exist_ok=True)
    with open(private(str(state.places / name), os.O_RDWR | os.O_CREAT), "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            place = LogPlace(**orjson.loads(saved)) if (saved := file.read()) else new
        except BlockingIOError:
            raise StreamlearnError(f"another `log` is using the place {name!r}") from None
        except (ValueError, TypeError):
            raise StreamlearnError(f"{state.places / name} is damaged; delete it") from None

        def save() -> None:
            os.pwrite(file.fileno(), orjson.dumps(place).ljust(200), 0)  # within one sector
            sync(file.fileno())

        save()
        yield place, save
