"""Reading named files and standard input, a chunk at a time, as the data arrives."""

import os
import selectors
import stat
from collections.abc import Iterator, Sequence

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import Settings
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import Notation, TextReader

STDIN = "-"
CHUNK = 1 << 16
LARGEST_CHUNK = 1 << 19  # of a regular file, which is read in ever larger ones
PAUSE = 0.2  # seconds without input, after which a text that is held is let go


def source_name(path: str) -> str:
    return "<stdin>" if path == STDIN else os.fsencode(path).decode(errors="backslashreplace")


def check_paths(paths: Sequence[str]) -> list[str]:
    """The inputs of a command. A wrong name stops it before anything has been learned."""
    for path in paths:
        if path == STDIN:
            continue
        if not os.path.exists(path):
            hint = "; to give the text itself, pipe it in with echo" if " " in path else ""
            raise StreamlearnError(f"{path}: no such file{hint}")
        if os.path.isdir(path):
            raise StreamlearnError(f"{path} is a folder; name the files in it, as in {path}/*")
        if not os.access(path, os.R_OK):
            raise StreamlearnError(f"{path}: no permission to read it")
    return list(paths) or [STDIN]


def can_follow(path: str) -> bool:
    """Whether it is a regular file, or may yet become one."""
    return path != STDIN and (os.path.isfile(path) or not os.path.exists(path))


def file_size(path: str) -> int | None:
    """The size of a regular file; None for a pipe or a terminal, which may never end."""
    try:
        info = os.stat(0 if path == STDIN else path)
    except OSError:
        return None
    return info.st_size if stat.S_ISREG(info.st_mode) else None


def read_texts(
    path: str, reader: TextReader, stop: int | None = None
) -> Iterator[tuple[Lines, int]]:
    """The texts of a file, with the bytes read for each batch. Faults come out as refusals.

    Reading ends early once the descriptor `stop` is readable.
    """
    line = 1
    try:
        for batch in _batches(path, reader, stop):
            yield batch
            line = reader.line
    except (OSError, InputError) as error:
        cause = error.strerror if isinstance(error, OSError) else None
        yield Lines((), [], [Refusal(line, f"{cause or error}; the rest was not read")]), 0


def numbered_lines(path: str, settings: Settings) -> Iterator[tuple[int, str]]:
    """The lines of a file that is of no use in part, such as a grammar: any fault is an error."""
    for lines, _ in read_texts(path, TextReader(Notation(str), settings)):
        for refusal in lines.refusals:
            raise InputError(f"{source_name(path)}:{refusal.line}: {refusal.cause}")
        yield from zip(lines.numbers, lines.texts, strict=True)


def _batches(path: str, reader: TextReader, stop: int | None) -> Iterator[tuple[Lines, int]]:
    # Opening a named pipe would otherwise block until it has a writer, deaf to `stop`.
    source = os.dup(0) if path == STDIN else os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        # On macOS only `select` reports the end of a named pipe. It cannot take high numbers.
        waiting = selectors.SelectSelector() if source < 1024 else selectors.PollSelector()
        for descriptor in (source, stop):
            if descriptor is not None:
                waiting.register(descriptor, selectors.EVENT_READ)
        # After a stop, a pipe gives up what it holds, as nothing could fetch that again.
        regular = stat.S_ISREG(os.fstat(source).st_mode)
        last_reads, patience, size = 0 if regular else 2, None, CHUNK
        while True:
            if not (ready := [key.fd for key, _ in waiting.select(patience)]):
                yield reader.pause(), 0
                patience = None
            elif source not in ready or (stop in ready and (last_reads := last_reads - 1) < 0):
                break
            elif (chunk := _read(source, size)) is not None:
                yield reader.feed(chunk), len(chunk)
                if not chunk:
                    return
                patience = PAUSE if reader.holding else None
                size = min(size + CHUNK * regular, LARGEST_CHUNK)
        yield reader.pause() if regular else reader.cut_off("reading was stopped"), 0
    finally:
        os.close(source)


def _read(source: int, size: int) -> bytes | None:
    try:
        return os.read(source, size)
    except BlockingIOError:  # another reader of the pipe was quicker
        return None
