"""`streamlearn report`."""

import os
from pathlib import Path

import click

from streamlearn.cli.options import (
    Given,
    decoded,
    json_option,
    version_option,
    with_settings,
)
from streamlearn.cli.render import write, write_json
from streamlearn.cli.show import read_hypothesis


@click.command()
@with_settings("state", "memory")
@version_option
@click.option("-o", "--output", metavar="FILE", help="Write to this file, not standard output.")
@json_option
def report(given: Given, version: int | None, output: str | None, as_json: bool) -> None:
    """Write one HTML page about a learner: curves, derivations, classes and versions.

    The page needs no other file and no network. It quotes the input.

    \b
    Example:
      streamlearn report --state my-state -o report.html
    """
    from streamlearn.analysis.report import report

    if as_json and output in (None, "", "-"):
        raise click.UsageError("With --json, say where the page is to go, with -o FILE.")
    if not output and os.isatty(1):
        raise click.UsageError("Say where the page is to go, with -o FILE or > FILE.")
    page = report(read_hypothesis(given, version), last=version is None).encode()
    if output and output != "-":
        Path(output).write_bytes(page)
        if as_json:
            write_json([{"event": "report", "path": decoded([output])[0]}])
    else:
        write(page)
