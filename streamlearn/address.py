"""Where a daemon listens: `unix:PATH`, or `HOST:PORT` on loopback."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from streamlearn.errors import StreamlearnError

_LONGEST_PATH = 100  # bytes; the system's own limit is a little more


class Address(NamedTuple):
    place: str  # a path or a host
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        if text.startswith("unix:") and text != "unix:":
            return cls(text.removeprefix("unix:"))
        host, _, port = text.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 65536):
            raise StreamlearnError(f"{text!r} is not an address; write unix:PATH or HOST:PORT")
        host = "127.0.0.1" if host == "localhost" else host.removeprefix("[").removesuffix("]")
        if not _is_loopback(host):
            raise StreamlearnError(
                f"{text} is not on loopback, and the protocol is not encrypted; use 127.0.0.1, and"
                " an SSH tunnel from another machine"
            )
        return cls(host, int(port))

    def __str__(self) -> str:
        if self.port is None:
            return f"unix:{self.place}"
        return f"[{self.place}]:{self.port}" if ":" in self.place else f"{self.place}:{self.port}"

    @property
    def is_tcp(self) -> bool:
        return self.port is not None

    def new_socket(self) -> socket.socket:
        if not self.is_tcp:
            return socket.socket(socket.AF_UNIX)
        made = socket.socket(socket.AF_INET6 if ":" in self.place else socket.AF_INET)
        made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return made

    @contextmanager
    def target(self) -> Iterator[Any]:
        """What `bind` and `connect` take. A long path is reached through a link to its folder."""
        if self.is_tcp:
            yield self.place, self.port
        elif len(os.fsencode(self.place)) <= _LONGEST_PATH:
            yield self.place
        else:
            from tempfile import TemporaryDirectory

            folder, name = os.path.split(os.path.abspath(self.place))
            with TemporaryDirectory(dir="/tmp") as short:  # $TMPDIR may itself be long
                os.symlink(folder, f"{short}/to")
                yield f"{short}/to/{name}"

    def connect(self, timeout: float | None = None) -> socket.socket:
        made = self.new_socket()
        try:
            made.settimeout(timeout)
            with self.target() as target:
                made.connect(target)
        except BaseException:
            made.close()
            raise
        return made


def _is_loopback(host: str) -> bool:
    from ipaddress import ip_address

    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False


def read_token(path: str | os.PathLike[str]) -> str:
    """The secret that a TCP client has to give."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            token = file.read(1000).strip()
    except OSError as error:
        raise StreamlearnError(f"cannot read the token in {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        token = ""
    if not 16 <= len(token) <= 200 or not (token.isascii() and token.isprintable()):
        raise StreamlearnError(f"{path}: a token is one line of 16 to 200 ASCII characters")
    return token
