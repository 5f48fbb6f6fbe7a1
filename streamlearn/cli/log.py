"""`streamlearn log`."""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from time import sleep

import click

from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.reach import running_daemon
from streamlearn.cli.render import write_log
from streamlearn.cli.values import Version
from streamlearn.client.common import Disconnected
from streamlearn.errors import StreamlearnError
from streamlearn.protocol import ProtocolError
from streamlearn.store.events import decode, encode
from streamlearn.store.log_place import LogPlace, kept
from streamlearn.store.state import State
from streamlearn.wording import Facts

POLL = 0.1  # seconds between looks at a state that has no daemon


@click.command()
@with_settings("state", "connecting", "token")
@click.option("--since", type=Version(), default=0, metavar="V", help="Start after this version.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing changes as they happen.")
@click.option(
    "--place", "name", metavar="NAME", help="Go on after what was last printed under this name."
)
@json_option
def log(given: Given, since: int, follow: bool, name: str | None, as_json: bool) -> None:
    """Print the changes of hypothesis, as `learn` printed them.

    With --state, --follow carries on across restarts of the daemon, and also works without one.
    With --place, so does `log` itself: the state remembers how far it has printed.

    \b
    Example:
      streamlearn log --state my-state --since 1 --follow
    """
    if given.get("connect"):
        if name is not None:
            raise StreamlearnError("--place is kept in the state; give --state, and no --connect")
        client = running_daemon(given)
        assert client
        with client:
            client.call("subscribe", since, follow)
            for events in client.events():
                write_log(encode(events), as_json)
    elif follow or name is not None:
        _print_from_place(given, since, follow, name, as_json)
    else:
        with open_state(given).journal() as journal:
            for lines in journal.lines(since):
                write_log(lines, as_json)


def _print_from_place(
    given: Given, since: int, follow: bool, name: str | None, as_json: bool
) -> None:
    state = open_state(given)
    with state.journal() as journal:
        new = LogPlace.after(journal, since)
    with nullcontext((new, None)) if name is None else kept(state, name, new) as (place, save):
        while True:
            for events in _look(given, state, place, follow, name):
                with _signals_put_off() if save else nullcontext():
                    write_log(encode(events), as_json)
                    place.passing(events)
                    if save:
                        save()
            if not follow:
                return
            sleep(POLL)


def _look(
    given: Given, state: State, place: LogPlace, follow: bool, name: str | None
) -> Iterator[list[Facts]]:
    """The events after the place: those stored, or all that a daemon makes while it runs."""
    with closing(open_state(given).journal()) as journal, suppress(Disconnected, ProtocolError):
        if journal.about()[0] != state.id:
            raise StreamlearnError(f"{state.path} has been replaced by another state")
        if not place.find_in(journal):
            advice = f"; delete {state.places / name}, and start with --since" if name else ""
            raise StreamlearnError(
                f"{state.path} no longer has the changes that were printed, as when an older"
                f" journal has been restored{advice}"
            )
        with (follow and running_daemon(given)) or nullcontext() as client:
            if client:
                client.call("subscribe", place.since)
            again = place.read
            for events in client.events() if client else map(decode, journal.lines(place.since)):
                if journal.erased() != place.erased:
                    return
                fresh, again = events[again:], max(again - len(events), 0)
                if fresh:
                    yield fresh


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """So that what is printed is also noted. A second signal does not wait for a stuck reader."""
    caught: list[int] = []

    def note(number: int, _frame: object) -> None:
        caught.append(number)
        signal.signal(number, before[number])

    before = {int(one): signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM)}
    for number in before:
        signal.signal(number, note)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        for number in caught:
            signal.raise_signal(number)
