"""Listening sockets and the token. A unix socket is its owner's alone; TCP needs the token."""

import os
import resource
import secrets
import socket
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from streamlearn.address import Address, read_token
from streamlearn.errors import StreamlearnError
from streamlearn.store.atomic import replacing
from streamlearn.store.state import State

BACKLOG = 1024
# What the kernel holds of a client's input. A sender is pushed back beyond it, and SIGTERM has
# to learn all of it.
RECEIVE_BUFFER = 1 << 17


class Listener(NamedTuple):
    address: Address
    socket: socket.socket
    text: bool  # plain lines, not msgpack-rpc


@contextmanager
def listening(state: State) -> Iterator[list[Listener]]:
    """All sockets of a state that this process holds. Clients queue until they are served."""
    settings = state.settings
    _allow_files(2 * settings.max_connections + 256)
    own = Address(str(state.socket))
    wanted = [(own, False)]
    for text, addresses in ((False, settings.listen), (True, settings.listen_text)):
        for address in map(Address.parse, addresses):
            if text or os.path.abspath(address.place) != os.path.abspath(own.place):
                wanted.append((address, text))
    with ExitStack() as stack:
        yield [stack.enter_context(_bound(address, text)) for address, text in wanted]


def daemon_token(state: State) -> str:
    """The token in --token-file, or else the state's own, which is made on first use."""
    if not state.settings.token_file and not state.token.exists():
        with replacing(state.token, durable=True) as file:
            file.write(secrets.token_hex(16).encode() + b"\n")
    return read_token(state.settings.token_file or state.token)


@contextmanager
def _bound(address: Address, text: bool) -> Iterator[Listener]:
    with ExitStack() as stack:
        try:
            made = stack.enter_context(address.new_socket())
            if address.is_tcp:
                made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
            else:
                _remove_stale(address)
            with address.target() as target:
                mask = os.umask(0o177)
                try:
                    made.bind(target)
                finally:
                    os.umask(mask)
            made.listen(BACKLOG)
        except OSError as error:
            cause = error.strerror or error
            raise StreamlearnError(f"cannot listen at {address}: {cause}") from None
        if address.is_tcp:
            address = address._replace(port=made.getsockname()[1])
        else:
            stack.callback(_remove_own, address.place, os.stat(address.place))
        yield Listener(address, made, text)


def _remove_stale(address: Address) -> None:
    """Remove a socket that a dead process left. Any other thing at that path stays."""
    if not os.path.lexists(address.place):
        return
    if not stat.S_ISSOCK(os.lstat(address.place).st_mode):
        raise StreamlearnError(f"cannot listen at {address}: that exists, and is not a socket")
    try:
        address.connect(timeout=1).close()
    except ConnectionRefusedError:
        os.unlink(address.place)
    else:
        raise StreamlearnError(f"cannot listen at {address}: something listens there already")


def _remove_own(path: str, made: os.stat_result) -> None:
    with suppress(OSError):
        if os.path.samestat(made, os.stat(path)):
            os.unlink(path)


def _allow_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            allowed = wanted if hard < 0 else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
