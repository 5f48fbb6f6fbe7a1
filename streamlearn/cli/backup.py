"""`streamlearn backup`."""

from pathlib import Path

import click

from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.render import write_json, write_lines
from streamlearn.store.backup import back_up
from streamlearn.text.files import source_name


@click.command()
@with_settings("state")
@json_option
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(given: Given, as_json: bool, folder: Path) -> None:
    """Copy a state to FOLDER, also while it is in use.

    The copy is a whole state, which only its owner can open. FOLDER is new or empty, or holds an
    earlier backup of this state.

    \b
    Example:
      streamlearn backup --state my-state my-backup
    """
    head, name = back_up(open_state(given), folder), source_name(str(folder))
    if as_json:
        counts = {"version": head.version, "sentences": head.sentences}
        write_json([{"event": "backup", "path": name, **counts}])
    else:
        write_lines([f"{name} has version {head.version:,}, from {head.sentences:,} inputs"])
