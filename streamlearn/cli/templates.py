"""`streamlearn templates` and `streamlearn adjust`."""

from collections.abc import Iterator

import click

from streamlearn.cli.options import (
    Given,
    decoded,
    json_option,
    open_state,
    version_option,
    with_settings,
)
from streamlearn.cli.render import write_json, write_lines, write_log
from streamlearn.cli.show import read_hypothesis
from streamlearn.errors import StreamlearnError
from streamlearn.learners.abilities import Templated, amend
from streamlearn.store.events import encode
from streamlearn.wording import Facts

ORDERS = {"id": "template_id", "count": "count", "first": "first_n", "last": "last_n"}


@click.command()
@with_settings("state", "memory")
@version_option
@click.option(
    "--sort",
    type=click.Choice(list(ORDERS)),
    default="id",
    help="By id, or with the commonest or latest first.",
)
@json_option
def templates(given: Given, version: int | None, sort: str, as_json: bool) -> None:
    """List the kinds of line in a log, with how often and when each was seen.

    \b
    Example:
      streamlearn templates --state watch --sort count
    """
    hypothesis = read_hypothesis(given, version)
    if not isinstance(hypothesis, Templated):
        raise StreamlearnError("only a state made with --preset logs has templates; try `show`")
    rows = hypothesis.templates()
    if sort != "id":
        rows.sort(key=lambda row: row[ORDERS[sort]] or 0, reverse=True)
    if as_json:
        write_json(rows)
    else:
        write_lines(_table(rows))


def _table(rows: list[Facts]) -> Iterator[str]:
    ids = len(str(max([10, *[row["template_id"] for row in rows]])))
    counts = len(f"{max([1000, *[row['count'] or 0 for row in rows]]):,}")
    yield f"{'id':>{ids}}  {'count':>{counts}}  {'first seen':20}  {'last seen':20}  template"
    for row in rows:
        count = f"{row['count']:,}" if row["count"] else "-"
        seen = f"{row['first_seen'] or '-':20}  {row['last_seen'] or '-':20}"
        yield f"{row['template_id']:{ids}}  {count:>{counts}}  {seen}  {row['template']}"


@click.command()
@with_settings("state", "connecting", "token")
@click.option(
    "--matters",
    multiple=True,
    metavar="WORD|ID:SLOT",
    help="Never hide this word or number in a slot; or alert on each new value of this slot.",
)
@click.option(
    "--ignore",
    multiple=True,
    metavar="WORD|ID:SLOT",
    help="Take this word for a value; or never alert on a value of this slot.",
)
@click.option("--mask", multiple=True, metavar="REGEX", help="Hide what this matches from now on.")
@json_option
def adjust(
    given: Given,
    matters: tuple[str, ...],
    ignore: tuple[str, ...],
    mask: tuple[str, ...],
    as_json: bool,
) -> None:
    """Say what matters in a log and what does not, and keep all that has been learned.

    ID:SLOT is a template's id and one of its slots, counted from 1. A running daemon heeds it at
    once.

    \b
    Example:
      streamlearn adjust --state watch --matters draining --matters 1:2
    """
    from streamlearn.cli.reach import running_daemon

    if not (matters or ignore or mask):
        raise click.UsageError("Give --matters, --ignore or --mask.")
    said = decoded(matters), decoded(ignore), decoded(mask)
    if client := running_daemon(given):
        with client:
            events = [client.call("adjust", *said)]
    else:
        from streamlearn.daemon.running import apply_once, opened

        open_state(given)
        with opened(given) as learner:
            events = list(apply_once(learner, lambda model: amend(model, *said)).events)
    write_log(encode(events), as_json)
