"""`streamlearn serve`."""

import os
import signal
from contextlib import suppress
from functools import partial

import click

from streamlearn import diagnostics
from streamlearn.address import Address
from streamlearn.cli.inputs import followed_paths
from streamlearn.cli.options import (
    Given,
    files_argument,
    follow_option,
    json_option,
    state_path,
    with_settings,
)
from streamlearn.cli.render import write_log
from streamlearn.daemon.listeners import listening
from streamlearn.daemon.output import unblocked_diagnostics
from streamlearn.daemon.running import held, load, run
from streamlearn.daemon.server import Server
from streamlearn.text.files import check_paths


@click.command()
@with_settings("state", "language", "input", "learning", "asking", "serving", "token", "memory")
@follow_option
@json_option
@files_argument
def serve(given: Given, follow: bool, as_json: bool, files: tuple[str, ...]) -> None:
    """Learn from clients, files and standard input at once, until stopped.

    Clients find it from --state. It prints each change as `learn` does. SIGTERM or Ctrl-C makes it
    learn what it has received, write a snapshot and exit.

    \b
    Examples:
      streamlearn serve --state my-state --listen-text unix:lines.sock
      streamlearn serve --state my-logs --preset logs --follow app.log
    """
    if follow:
        paths = followed_paths(files, given)
    else:
        paths = check_paths(files) if files or _may_read_stdin() else []
    for address in (*given.get("listen", ()), *given.get("listen_text", ())):
        Address.parse(address)  # a slip here should not leave a state behind
    with (
        held({**given, "state": state_path(given)}) as state,
        listening(state) as listeners,
        unblocked_diagnostics(),
    ):
        server = Server(state, listeners, paths, follow, partial(write_log, as_json=as_json))
        run(load(state), server, server.serve)
        diagnostics.info("stopped", version=server.head.version, sentences=server.head.sentences)


def _may_read_stdin() -> bool:
    """Not if it is the terminal of a shell that has us in the background."""
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # sent there later, we get an error, not a halt
    with suppress(OSError):
        return not os.isatty(0) or os.tcgetpgrp(0) == os.getpgrp()
    return False
