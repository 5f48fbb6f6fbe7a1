import sys
import tempfile
import time
import traceback
from pathlib import Path

import click

from tests.faults import SCENARIOS
from tests.faults.trial import Trial


@click.command(epilog="Scenarios: " + ", ".join(SCENARIOS))
@click.argument("names", nargs=-1, type=click.Choice(list(SCENARIOS)), metavar="[SCENARIO]...")
@click.option("--quick", is_flag=True, help="Use the small sizes that CI does.")
@click.option("--seed", default=0, help="Another seed gives other input and other moments.")
@click.option(
    "--corpus",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Real sentences for the load, in place of generated ones.",
)
@click.option(
    "--small-disk",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A file system of under 256 MiB to fill. Otherwise a limit on file size stands in.",
)
def main(names, quick, seed, corpus, small_disk):
    """Run the scenarios named, or all, and print what each measured.

    \b
    Example:
      scripts/faults kills --corpus corpus.txt
    """
    failed = False
    for name in names or SCENARIOS:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            try:
                said = SCENARIOS[name](Trial(Path(folder), seed, quick, corpus, small_disk))
            except Exception:
                said, failed = f"FAILED\n{traceback.format_exc()}", True
        click.echo(f"{name} ({time.monotonic() - started:.0f} s): {said}")
    sys.exit(failed)


main(prog_name="scripts/faults")
