"""`streamlearn generate`."""

import os
from itertools import islice
from pathlib import Path
from random import Random

import click

from streamlearn import diagnostics
from streamlearn.cli.options import Given, json_option, version_option, with_settings
from streamlearn.cli.render import write, write_json
from streamlearn.cli.show import read_hypothesis
from streamlearn.cli.values import Whole
from streamlearn.errors import StreamlearnError

BATCH = 100


@click.command()
@with_settings("state", "memory")
@version_option
@click.option("-n", "--count", type=Whole(0, 10**9), default=10, metavar="N", help="How many (10).")
@click.option(
    "--max-length",
    type=Whole(1, 10_000),
    metavar="N",
    help="The most tokens in one (20, for strings 120, or twice the shortest if that is more).",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Another gives other sentences (0).")
@click.option("--shortest", is_flag=True, help="List them by length, not at random.")
@click.option("--unseen", is_flag=True, help="Leave out those that the learner has been given.")
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write each to a file of its own, in this new or empty folder.",
)
@json_option
def generate(
    given: Given,
    version: int | None,
    count: int,
    max_length: int | None,
    seed: int,
    shortest: bool,
    unseen: bool,
    into: Path | None,
    as_json: bool,
) -> None:
    """Print sentences that the grammar accepts, each once.

    A tree learner's are CoNLL-U. A string learner's may hold line ends, so use --json or --into.

    \b
    Example:
      streamlearn generate --state my-state --unseen --shortest -n 20
    """
    hypothesis = read_hypothesis(given, version)
    made, longest = hypothesis.made(None if shortest else Random(seed), max_length)
    wanted = islice(hypothesis.unseen(made) if unseen else made, count)
    if into:
        into.mkdir(parents=True, exist_ok=True)
        if any(into.iterdir()):
            raise StreamlearnError(f"{into} is not empty; give a new folder")
    printed, terminal = 0, os.isatty(1)
    while batch := list(islice(wanted, BATCH)):
        if into:
            for number, phrase in enumerate(batch, printed + 1):
                name = str(number).zfill(len(str(count)))
                (into / name).write_bytes(hypothesis.generated(phrase)["sentence"].encode())
        elif as_json:
            write_json(map(hypothesis.generated, batch))
        else:
            numbered = enumerate(batch, printed + 1)
            write(
                "".join([hypothesis.generated_text(s, n, terminal) for n, s in numbered]).encode()
            )
        printed += len(batch)
    if printed < count:
        kind = "unseen sentences" if unseen else "sentences"
        diagnostics.info(f"the grammar has {printed or 'no'} {kind} of up to {longest} tokens")
