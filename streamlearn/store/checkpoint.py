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

_WORD = 8
_ALIGN = 64  # buffers start at multiples of this, so that they can be used in place


class Checkpoint(NamedTuple):
    facts: dict[str, Any]
    parts: dict[str, memoryview]  # views of the mapped file; writing to one leaves the file alone


def write(path: Path, facts: Mapping[str, Any], parts: Mapping[str, memoryview]) -> None:
    header = msgpack.packb([__version__, facts, {name: part.nbytes for name, part in parts.items()}])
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
    """The checkpoint, if there is a whole one."""
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        if xxh3_64(data[_WORD:]).digest() != data[:_WORD]:
            raise ValueError("its checksum is wrong")
        start, size = 2 * _WORD, int.from_bytes(data[_WORD : 2 * _WORD])
        release, facts, sizes = msgpack.unpackb(data[start : start + size])
    except FileNotFoundError:
        return None
    except OSError as error:
        discard(path, f"it cannot be read ({error.strerror})")
        return None
    except ValueError as error:
        discard(path, f"it is torn or corrupt ({error})")
        return None
    if release != __version__:
        discard(path, "another release wrote it")
        return None
    parts = {}
    for name, next_size in sizes.items():
        start, size = start + size + -(start + size) % _ALIGN, next_size
        parts[name] = data[start : start + size]
    return Checkpoint(facts, parts)


def discard(path: Path, why: str) -> None:
    diagnostics.warning(f"{path} is not used, as {why}; rebuilding from the journal, nothing lost")
