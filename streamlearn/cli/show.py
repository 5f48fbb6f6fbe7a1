"""`streamlearn show`."""

import click

from streamlearn.cli.options import Given, json_option, open_state, version_option, with_settings
from streamlearn.cli.process import collect_no_cycles, end_at_ctrl_c
from streamlearn.cli.render import write_json, write_lines
from streamlearn.learners.base import Hypothesis, Tabulated
from streamlearn.learners.registry import open_hypothesis

raw_option = click.option("--raw", is_flag=True, help="Give the rules as learned, not reduced.")


@click.command()
@with_settings("state")
@version_option
@raw_option
@click.option("--table", is_flag=True, help="Print a small tree learner's observation table.")
@json_option
def show(given: Given, version: int | None, raw: bool, table: bool, as_json: bool) -> None:
    """Print the grammar, reduced to few rules with exactly the same language.

    S is a sentence. [the man] is the class of phrases that can stand where `the man` does. A
    tree learner's grammar is a dependency grammar, in the notation that `oracle --grammar` reads.

    \b
    Example:
      streamlearn show --state my-state
    """
    hypothesis = read_hypothesis(given, version)
    if not table:
        print_hypothesis(hypothesis, as_json, raw)
    elif version is not None or not isinstance(hypothesis, Tabulated):
        raise click.UsageError("--table needs a state made with --trees, and takes no --version.")
    elif as_json:
        write_json(hypothesis.describe_table())
    else:
        write_lines(hypothesis.show_table())


def read_hypothesis(given: Given, version: int | None) -> Hypothesis:
    """For a command that does one long job on it."""
    end_at_ctrl_c()
    collect_no_cycles()
    return open_hypothesis(open_state(given), version)


def print_hypothesis(hypothesis: Hypothesis, as_json: bool, raw: bool = False) -> None:
    end_at_ctrl_c()
    collect_no_cycles()
    if as_json:
        write_json([hypothesis.describe(raw)])
    else:
        write_lines(hypothesis.show(raw))
