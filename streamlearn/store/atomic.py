"""Files that appear whole or not at all, and are their owner's alone."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".partial"


def private(path: str, flags: int) -> int:
    """An opener for `open`."""
    return os.open(path, flags, 0o600)


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only on success."""
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with open(partial, "wb", opener=private) as file:
            yield file
            if durable:
                file.flush()
                sync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if full := getattr(fcntl, "F_FULLFSYNC", None):  # macOS; not every file system has it
        with suppress(OSError):
            fcntl.fcntl(descriptor, full)


def sync_folder(path: Path) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        sync(folder)
    finally:
        os.close(folder)
