"""An ordinary program as a judge of texts. It is started once for each, and status 0 is a yes.

The texts are made up, so it gets no shell, an empty folder that is then removed, and a process
group of its own, which is ended with it.
"""

import os
import re
import shlex
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory
from threading import TIMEOUT_MAX, Event, Timer
from typing import NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.learners.asking import Member

FILE = "{}"
# A shell or other wrapper reports the signal that ended its program as 128 + its number.
_FAULTS = (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)


class Outcome(NamedTuple):
    member: Member  # None after a time-out
    crash: str | None = None  # the signal that ended it
    said: str = ""  # the end of its standard error, if that was asked for


def cannot_start(command: str, error: Exception | str) -> StreamlearnError:
    cause = error.strerror if isinstance(error, OSError) else error
    return StreamlearnError(f"cannot start the oracle {command!r}: {cause}")


class Program:
    """Several threads may run it at once."""

    def __init__(self, command: str, timeout: float) -> None:
        self.command, self.timeout = command, timeout
        try:
            name, *arguments = shlex.split(command) or [""]
        except ValueError as error:
            raise cannot_start(command, error) from None
        if not (found := shutil.which(name)):
            exists = os.path.isfile(name) and "/" in name
            raise cannot_start(command, "it is not executable" if exists else "no such program")
        if shell := {"|", "<", ">", "&&", "||", ";", "2>&1"}.intersection(arguments):
            raise cannot_start(command, f"there is no shell to read {min(shell)}; use sh -c '…'")
        before = [name, *arguments]
        self._words = [os.path.abspath(found), *map(_anchored, arguments, before)]
        self._environment = _environment(arguments)
        ending = re.search(r"\{\}((?:\.\w+)*)", " ".join(arguments))
        self._takes_file = bool(ending)
        self.suffix = ending[1] if ending else ""  # as in `{}.json`, for programs that go by it
        self._running: set[int] = set()
        self._closed = False

    def run(self, text: str, hear: bool = False) -> Outcome:
        with TemporaryDirectory(prefix="streamlearn-", ignore_cleanup_errors=True) as place:
            folder, stem, errors = Path(place, "work"), Path(place, "input"), Path(place, "errors")
            folder.mkdir()
            (file := Path(f"{stem}{self.suffix}")).write_bytes(text.encode())
            with file.open("rb") as source, open(errors if hear else os.devnull, "wb") as stderr:
                try:
                    process = Popen(
                        [word.replace(FILE, str(stem)) for word in self._words],
                        stdin=DEVNULL if self._takes_file else source,
                        stdout=DEVNULL,
                        stderr=stderr,
                        cwd=folder,
                        env=self._environment,
                        start_new_session=True,
                    )
                except OSError as error:
                    raise cannot_start(self.command, error) from None
            status = self._wait(process)
            said = errors.read_bytes()[-1000:].decode(errors="replace").strip() if hear else ""
        if status is None:
            return Outcome(None, said=said)
        number = -status if status < 0 else status - 128 if status - 128 in _FAULTS else 0
        return Outcome(status == 0, signal.strsignal(number) if number else None, said)

    def close(self) -> None:
        """End every run. Each has the outcome of a time-out."""
        self._closed = True
        for group in list(self._running):
            _end(group)

    def _wait(self, process: Popen[bytes]) -> int | None:
        late = Event()

        def end() -> None:
            late.set()
            _end(process.pid)

        # `wait` with a time limit polls, which costs more than a quick program takes.
        self._running.add(process.pid)
        timer = Timer(0 if self._closed else min(self.timeout, TIMEOUT_MAX), end)
        timer.start()
        try:
            status = process.wait()
        finally:
            timer.cancel()
            _end(process.pid)
            self._running.discard(process.pid)
        return None if status == -signal.SIGKILL and (late.is_set() or self._closed) else status


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies
        os.killpg(group, signal.SIGKILL)


def _anchored(argument: str, previous: str) -> str:
    """An argument that names a file here has to name it from the program's own folder too.

    A folder counts only if it is written with a slash, since `.` and `test` mean much else.
    """
    option, path = re.findall(r"\A(--?[\w-]+=|)(.*)", argument, re.DOTALL)[0]
    exists = os.path.isfile(path) or ("/" in path and os.path.isdir(path))
    return option + os.path.join(os.getcwd(), path) if exists and previous != "-m" else argument


def _environment(arguments: list[str]) -> dict[str, str] | None:
    """`python -m` and `-c` find modules in the folder that they start in, which was to be this."""
    places = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    if places := ["."] * ("-m" in arguments or "-c" in arguments) + places:
        return {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, places))}
    return None
