"""`streamlearn log`."""

from collections.abc import Iterator
from contextlib import suppress
from time import sleep

import click

from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.reach import running_daemon
from streamlearn.cli.render import write_log
from streamlearn.cli.values import Version
from streamlearn.client.blocking import Client
from streamlearn.client.common import Disconnected
from streamlearn.errors import StreamlearnError
from streamlearn.store.events import decode, encode

POLL = 0.1  # seconds between looks at a state that has no daemon


@click.command()
@with_settings("state", "connecting", "token")
@click.option("--since", type=Version(), default=0, metavar="V", help="Start after this version.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing changes as they happen.")
@json_option
def log(given: Given, since: int, follow: bool, as_json: bool) -> None:
    """Print the changes of hypothesis, as `learn` printed them.

    With --state, --follow carries on across restarts of the daemon, and also works without one.

    \b
    Example:
      streamlearn log --state my-state --since 1 --follow
    """
    if given.get("connect"):
        client = running_daemon(given)
        assert client
        runs = _from_daemon(client, since, follow)
    else:
        runs = _following(given, since) if follow else _from_journal(given, since)
    for lines in runs:
        write_log(lines, as_json)


def _from_journal(given: Given, since: int) -> Iterator[bytes]:
    with open_state(given).journal() as journal:
        yield from journal.lines(since)


def _from_daemon(client: Client, since: int, follow: bool) -> Iterator[bytes]:
    with client:
        last, runs = client.call("subscribe", since)["version"], client.events()
        while follow or since < last:
            events = next(runs)
            since = events[-1]["version"]
            yield encode(events)


def _following(given: Given, since: int) -> Iterator[bytes]:
    """A notice can come long after its version, so each new look goes over the last one again."""

    def from_either(since: int) -> Iterator[bytes]:
        if open_state(given).id != name:
            raise StreamlearnError(f"{given['state']} has been replaced by another state")
        if client := running_daemon(given):
            with suppress(Disconnected):
                yield from _from_daemon(client, since, follow=True)
        else:
            yield from _from_journal(given, since)

    name = open_state(given).id
    printed = 0  # events of the version that comes after `since`
    while True:
        again = printed
        for events in map(decode, from_either(since)):
            fresh, again = events[again:], max(again - len(events), 0)
            for event in fresh:
                if event["version"] > since + 1:
                    since, printed = event["version"] - 1, 0
                printed += 1
            yield encode(fresh)
        sleep(POLL)
