"""The checkpoint: a learner's memory as it lay, so that a restart need not fold the journal again.

It is a cache, private to one release. The file is a checksum, the length of a msgpack header, that
header, and the buffers that the header lists. Whatever is wrong with it, the journal is used.
"""

import mmap
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
from xxhash import xxh3_64

from streamlearn import __version__, diagnostics
from streamlearn.store.atomic import replacing
from streamlearn.store.journal import Journal, Stamp
from streamlearn.store.state import JOURNAL

_WORD = 8
# Each buffer is mapped on its own, so it is let go as soon as the learner has made its own copy.
# Otherwise a large state would briefly need twice its memory.
_ALIGN = mmap.ALLOCATIONGRANULARITY


class Checkpoint(NamedTuple):
    facts: dict[str, Any]
    parts: dict[str, memoryview]  # views of the mapped file; writing to one leaves the file alone


def write(
    path: Path,
    facts: Mapping[str, Any],
    parts: Mapping[str, memoryview],
    stamp: Stamp | None = None,
) -> None:
    """It is tied to a commit of the journal beside `path`, by default the last.

    One who does not hold the state gives the stamp that the journal had before the work began.
    Nothing is written if the journal has lost that commit since.
    """
    with Journal(path.with_name(JOURNAL)) as journal:
        if stamp and not journal.has(stamp):
            return
        origin = __version__, *(stamp or journal.stamp())
    header = msgpack.packb([origin, facts, {name: part.nbytes for name, part in parts.items()}])
    pieces = [memoryview(len(header).to_bytes(_WORD) + header), *parts.values()]
    checksum = xxh3_64()
    with replacing(path) as file:
        if hasattr(os, "posix_fallocate"):  # quicker, and on a full disk it fails at once
            os.posix_fallocate(file.fileno(), 0, sum(piece.nbytes for piece in pieces))
        file.seek(_WORD)
        for piece in pieces:
            for data in (piece, bytes(-(file.tell() + piece.nbytes) % _ALIGN)):
                checksum.update(data)
                file.write(data)
        file.seek(0)
        file.write(checksum.digest())


def read(path: Path) -> Checkpoint | None:
    """The checkpoint, if it is whole, of this release, and of the history of the journal beside it.

    Read it before the journal's head, which is then at least as far.
    """
    try:
        with path.open("rb") as file:
            return _read(file.fileno(), path.with_name(JOURNAL))
    except FileNotFoundError:
        pass
    except OSError as error:
        discard(path, f"it cannot be read ({error.strerror})")
    except ValueError as error:
        discard(path, str(error))
    return None


def _read(file: int, journal_path: Path) -> Checkpoint:
    data = _mapped(file, 0, os.fstat(file).st_size)
    if xxh3_64(data[_WORD:]).digest() != data[:_WORD]:
        raise ValueError("it is torn or corrupt")
    end = 2 * _WORD + int.from_bytes(data[_WORD : 2 * _WORD])
    (release, *stamp), facts, sizes = msgpack.unpackb(data[2 * _WORD : end])
    if release != __version__:
        raise ValueError("another release wrote it")
    with Journal(journal_path) as journal:
        if not journal.has(Stamp(*stamp)):
            raise ValueError("it does not belong to this journal")
    del data
    parts = {}
    for name, size in sizes.items():
        start = end + -end % _ALIGN
        parts[name], end = _mapped(file, start, size), start + size
    return Checkpoint(facts, parts)


def _mapped(file: int, start: int, size: int) -> memoryview:
    if not size:
        return memoryview(b"")
    if start + size > os.fstat(file).st_size:
        raise ValueError("it is torn or corrupt")
    return memoryview(mmap.mmap(file, size, access=mmap.ACCESS_COPY, offset=start))


def discard(path: Path, why: str) -> None:
    diagnostics.warning(f"{path} is not used, as {why}; rebuilding from the journal, nothing lost")
