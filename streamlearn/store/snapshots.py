"""Snapshot files: one version's hypothesis, for other programs to read.

A snapshot is a single msgpack map. Its last field, and so the file's last four bytes, is the CRC-32
of everything before them. Snapshots are derived from the journal and nothing is ever restored from
one, so they are not synced to disk: a torn one fails its checksum and is written again.
"""

import sys
import zlib
from array import array
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgpack

from streamlearn.errors import StreamlearnError
from streamlearn.store.atomic import replacing

NAME = "streamlearn snapshot"
FORMAT = 1
_RUN = 15  # the longest array whose header is one byte


class SnapshotError(StreamlearnError):
    """A snapshot that is damaged, or is none."""


def snapshot_path(folder: Path, version: int) -> Path:
    return folder / f"{version:010}.msgpack"


def versions(folder: Path) -> list[int]:
    """The versions that have a file, oldest first."""
    return sorted(int(path.stem) for path in folder.glob("[0-9]" * 10 + ".msgpack"))


def column(numbers: "array[int]") -> memoryview:
    """Class numbers as a bin field: 32 bits each, little-endian."""
    if sys.byteorder == "big":
        numbers = array("i", numbers)
        numbers.byteswap()
    return memoryview(numbers).cast("B")


def write(folder: Path, fields: Mapping[str, Any], keep: int) -> None:
    """Write the snapshot of `fields["version"]`, and remove all but the newest `keep`."""
    folder.mkdir(mode=0o700, exist_ok=True)
    with replacing(snapshot_path(folder, fields["version"])) as file:
        checksum = 0
        for piece in _pieces({"format": NAME, "format_version": FORMAT, **fields}):
            checksum = zlib.crc32(piece, checksum)
            file.write(piece)
        file.write(checksum.to_bytes(4))
    for version in versions(folder)[:-keep]:
        snapshot_path(folder, version).unlink(missing_ok=True)


def _pieces(fields: Mapping[str, Any]) -> Iterator[bytes | memoryview]:
    packer = msgpack.Packer()
    yield packer.pack_map_header(len(fields) + 1)
    for name, value in fields.items():
        yield packer.pack(name)
        if isinstance(value, memoryview):
            yield b"\xc6" + value.nbytes.to_bytes(4)  # bin 32: spares a copy of a large column
            yield value
        elif isinstance(value, list):  # in runs, so that no copy of all tokens is ever made
            yield packer.pack_array_header(len(value))
            for start in range(0, len(value), _RUN):
                yield packer.pack(value[start : start + _RUN])[1:]
        else:
            yield packer.pack(value)
    yield packer.pack("crc32") + b"\xc4\x04"


def is_whole(path: Path) -> bool:
    """Whether the file is there and passes its checksum."""
    try:
        with path.open("rb") as file:
            checksum, left = 0, path.stat().st_size - 4
            while left > 0 and (piece := file.read(min(left, 1 << 20))):
                checksum, left = zlib.crc32(piece, checksum), left - len(piece)
            return file.tell() > 0 and file.read() == checksum.to_bytes(4)
    except OSError:
        return False


def open_whole(folder: Path, version: int) -> BinaryIO:
    path = snapshot_path(folder, version)
    with suppress(FileNotFoundError):
        if is_whole(path):
            return path.open("rb")
    if path.exists():
        raise SnapshotError(f"the snapshot of version {version} is torn or corrupt")
    kept = ", ".join(map(str, versions(folder))) or "none"
    raise SnapshotError(f"there is no snapshot of version {version}; those kept are: {kept}")


def loads(data: bytes) -> dict[str, Any]:
    """The fields of a snapshot, checked."""
    if len(data) <= 4 or zlib.crc32(memoryview(data)[:-4]).to_bytes(4) != data[-4:]:
        raise SnapshotError("the snapshot is torn or corrupt: its checksum is wrong")
    try:
        fields = msgpack.unpackb(data)
    except (ValueError, msgpack.UnpackException):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != NAME:
        raise SnapshotError("this is not a streamlearn snapshot")
    if (found := fields.get("format_version")) != FORMAT:
        raise SnapshotError(f"the snapshot has format {found!r}, and this release reads {FORMAT}")
    return fields
