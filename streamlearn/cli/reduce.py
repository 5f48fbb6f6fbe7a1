"""`streamlearn reduce`."""

from typing import TYPE_CHECKING

import click

from streamlearn.cli.check import Tally
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import (
    Given,
    files_argument,
    json_option,
    open_state,
    version_option,
    with_settings,
)
from streamlearn.cli.process import prepare_to_read
from streamlearn.cli.render import write_json, write_lines
from streamlearn.cli.values import Whole
from streamlearn.grammar.export.reduction_system import ARROW, spell
from streamlearn.grammar.reduction_system import Outcome
from streamlearn.learners.abilities import reduction_system
from streamlearn.learners.registry import kind_of, open_hypothesis
from streamlearn.text.files import read_texts
from streamlearn.text.notation import TextReader
from streamlearn.text.tokens import separator

if TYPE_CHECKING:
    from streamlearn.grammar.reduction_system import Reduction


@click.command()
@with_settings("state", "input", "memory")
@version_option
@click.option(
    "--max-steps",
    type=Whole(0),
    default=100_000,
    metavar="N",
    help="Rewrites to try on one line before it is undecided (100000).",
)
@json_option
@files_argument
def reduce(
    given: Given, version: int | None, max_steps: int, as_json: bool, files: tuple[str, ...]
) -> None:
    """Rewrite each line by the reduction system, and say if it comes down to the axiom.

    `export --format reductions` prints the system. It has the grammar's language only in the
    limit, so `check` may disagree. The exit status is 1 if any line does not reach the axiom.

    \b
    Example:
      echo 'the dog ordered dinner.' | streamlearn reduce --state my-state
    """
    paths = input_paths(files)
    state = open_state(given)
    prepare_to_read(state.settings, one_job=False)
    system = reduction_system(open_hypothesis(state, version))
    written, between = kind_of(state.settings).notation(), separator(state.settings)
    tally = Tally()
    for path in paths:
        for lines, _ in read_texts(path, TextReader(written, state.settings, path, asking=True)):
            parsed, reached = written.parse(lines), []
            for string in parsed.items:
                reduction = system.reduce(string, max_steps)
                reached.append(reduction.outcome is Outcome.AXIOM)
                _print(reduction, between, as_json)
            tally.add(path, reached, parsed.refusals)
    tally.exit("reduce")


def _print(reduction: "Reduction", between: str, as_json: bool) -> None:
    outcome, path = reduction
    if as_json:
        steps = list(map(between.join, path))
        reached = None if outcome is Outcome.UNDECIDED else outcome is Outcome.AXIOM
        write_json([{"reduces": reached, "sentence": steps[0], "steps": steps[1:]}])
    else:
        write_lines([f" {ARROW} ".join([spell(one, between) for one in path]) + f"  [{outcome}]"])
