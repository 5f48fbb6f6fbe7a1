"""`streamlearn log`."""

import click

from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.render import write_log


@click.command()
@with_settings("state")
@click.option(
    "--since",
    type=click.IntRange(0, 10**18),
    default=0,
    metavar="V",
    help="Start after this version.",
)
@json_option
def log(given: Given, since: int, as_json: bool) -> None:
    """Print the changes of hypothesis, as `learn` printed them.

    \b
    Example:
      streamlearn log --state my-state --since 10
    """
    with open_state(given).journal() as journal:
        for lines in journal.lines(since):
            write_log(lines, as_json)
