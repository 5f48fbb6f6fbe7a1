"""`streamlearn check`."""

import sys
from collections.abc import Sequence

import click

from streamlearn.cli.options import (
    Given,
    files_argument,
    json_option,
    open_state,
    version_option,
    with_settings,
)
from streamlearn.cli.render import write_json, write_lines
from streamlearn.diagnostics import Refusals
from streamlearn.store.kinds import notation, open_model
from streamlearn.text.files import check_paths, read_texts, source_name
from streamlearn.text.notation import Parsed, TextReader


@click.command()
@with_settings("state", "language", "input")
@version_option
@json_option
@files_argument
def check(given: Given, version: int | None, as_json: bool, files: tuple[str, ...]) -> None:
    """Say which sentences the grammar accepts. Nothing is learned.

    The exit status is 1 if any is rejected.

    \b
    Example:
      echo 'the man died.' | streamlearn check --state my-state
    """
    paths = check_paths(files)
    state = open_state(given)
    settings, written = state.settings, notation(state.settings)
    if version is None:
        with state.journal() as journal:
            version = journal.head().version
    model = open_model(settings, state, version)
    refusals, rejected = Refusals(), False
    for path in paths:
        for lines, _ in read_texts(path, TextReader(written, settings)):
            parsed = written.parse(lines)
            reasons = model.check(parsed.items)
            _print(parsed, reasons, as_json)
            rejected = rejected or any(reasons)
            refusals.report(source_name(path), parsed.refusals)
    refusals.sum_up()
    sys.exit(2 if refusals.count else 1 if rejected else 0)


def _print(parsed: Parsed, reasons: Sequence[str | None], as_json: bool) -> None:
    rows = zip(parsed.numbers, map(str.strip, parsed.texts), reasons, strict=True)
    if as_json:
        write_json(
            {"accepted": not reason, "sentence": text, "reason": reason, "line": line}
            for line, text, reason in rows
        )
    else:
        write_lines(
            f"rejected  {text}  [{reason}]" if reason else f"accepted  {text}"
            for _, text, reason in rows
        )
