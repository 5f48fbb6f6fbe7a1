"""How a command finds the daemon of a state, and does without one."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from streamlearn.cli.options import Given, state_path
from streamlearn.errors import StreamlearnError
from streamlearn.settings import Settings, recall

if TYPE_CHECKING:
    from streamlearn.client.blocking import Client
    from streamlearn.client.common import Daemon, Hello


def daemon(given: Given) -> Daemon:
    from streamlearn.address import read_token
    from streamlearn.client.common import Daemon

    state = given.get("state") if given.get("connect") else state_path(given)
    token = read_token(given["token_file"]) if given.get("token_file") else None
    return Daemon.at(state, given.get("connect"), token)


def running_daemon(given: Given, timeout: float | None = None) -> Client | None:
    """A client, or None if the state has to be read instead. With --connect there is no choice."""
    if not given.get("connect") and not os.path.exists(os.path.join(state_path(given), "socket")):
        return None  # and the client need not be loaded
    from streamlearn.client.blocking import Client
    from streamlearn.client.common import Disconnected
    from streamlearn.protocol import ProtocolError

    where = daemon(given)
    try:
        client = Client(where, timeout)
    except (Disconnected, ProtocolError):
        if given.get("connect"):
            raise
        return None
    settings_of(client.hello, given)
    return client


def settings_of(hello: Hello, given: dict[str, Any]) -> Settings:
    """The settings for talking to a daemon. Flags must not contradict its state."""
    settings = recall(given, hello.settings)
    if settings.lift != hello.settings["lift"]:
        wanted = "--lift" if settings.lift else "--no-lift"
        raise StreamlearnError(f"the daemon reads the trees, so give {wanted} to `serve`")
    if settings.field != (field := hello.settings["field"]):
        has = f"the field {field!r}" if field else "whole lines"
        raise StreamlearnError(f"the daemon reads {has}; give another --field to `serve`")
    return settings
