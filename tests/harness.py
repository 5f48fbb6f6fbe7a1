"""The real command and the real daemon, as processes. scripts/faults uses these too."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from streamlearn.address import Address
from streamlearn.client.blocking import Client
from streamlearn.client.common import Disconnected

COMMAND = [sys.executable, "-m", "streamlearn"]
_numbers = count()


def environment(**more):
    """Ours, less any settings of whoever runs the tests."""
    kept = {name: value for name, value in os.environ.items() if "STREAMLEARN_" not in name}
    return kept | more


def objects(text):
    """The JSON Lines of a text, less a last one that was cut off."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def as_input(lines):
    if isinstance(lines, bytes):
        return lines
    return (lines if isinstance(lines, str) else "".join(f"{line}\n" for line in lines)).encode()


class Result:
    def __init__(self, done):
        self.code = done.returncode
        self.out, self.err = done.stdout.decode(), done.stderr.decode()

    @property
    def json(self):
        return objects(self.out)

    @property
    def changes(self):
        return [line for line in self.json if line.get("event") == "hypothesis"]


def run(*arguments, input="", code=0, env=None, timeout=120, command=COMMAND, **more):
    """Run streamlearn on text, bytes or a list of lines. It has to exit with `code`, if given."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        input=as_input(input),
        capture_output=True,
        env=environment(**env or {}),
        timeout=timeout,
        **more,
    )
    result = Result(done)
    assert "Traceback" not in result.err, result.err
    assert code is None or result.code == code, f"exit status {result.code}: {result.err}"
    return result


def start(*arguments, **more):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], env=environment(), **more)


def limited(kind, amount):
    """A `preexec_fn` that sets a soft limit."""
    return lambda: resource.setrlimit(kind, (amount, resource.getrlimit(kind)[1]))


def until(condition, seconds=60):
    """Wait for something that has to happen, and return it. The limit only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "what was awaited did not happen"
        time.sleep(0.01)
    return result


def files_with(folder, text):
    """Those that hold it. Another process looks: closing a file would drop our SQLite locks."""
    found = subprocess.run(["grep", "-rlaF", text, folder], capture_output=True, text=True)
    return found.stdout.split()


def read_to_end(socket):
    return b"".join(iter(lambda: socket.recv(1 << 16), b""))


class Served:
    """`streamlearn serve --json`, ready for clients. Its output goes to files beside the state."""

    def __init__(self, state, *arguments, wait=True, beside=None, **more):
        self.state, number = Path(state), next(_numbers)
        folder = beside or self.state.parent
        self._out, self._err = folder / f"{number}.out", folder / f"{number}.err"
        with self._out.open("wb") as out, self._err.open("wb") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err} | more
            self.process = start("serve", "--state", state, "--json", *arguments, **streams)
        try:
            self.info = until(self.answers, 600)["daemon"] if wait else None
        except BaseException:
            self.kill()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def printed(self):
        return objects(self._out.read_text(errors="replace"))

    @property
    def said(self):
        return self._err.read_text()

    def client(self, timeout=60):
        return Client.connect(self.state, timeout=timeout)

    def status(self):
        with self.client() as client:
            return client.status()

    def socket(self, kind="listen", index=-1):
        """A raw connection to one of its sockets."""
        return Address.parse(self.info[kind][index]).connect(timeout=60)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        assert self.process.wait(120) == 0, self.said
        assert "Traceback" not in self.said and '"level": "error"' not in self.said, self.said

    def kill(self):
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe:
                pipe.close()

    def answers(self):
        assert self.process.poll() is None, self.said
        try:
            return self.status()
        except Disconnected:
            return None
