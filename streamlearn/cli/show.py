"""`streamlearn show`."""

import click

from streamlearn import diagnostics
from streamlearn.cli.options import Given, json_option, open_state, version_option, with_settings
from streamlearn.cli.process import prepare_to_read
from streamlearn.cli.render import write_json, write_lines
from streamlearn.learners.abilities import Postponing, Tabulated
from streamlearn.learners.base import Hypothesis
from streamlearn.learners.registry import open_hypothesis
from streamlearn.wording import counted

raw_option = click.option("--raw", is_flag=True, help="Give the rules as learned, not reduced.")
pending_option = click.option(
    "--with-pending",
    is_flag=True,
    help="Use all sentences so far, also those not yet in a version.",
)


@click.command()
@with_settings("state", "memory")
@version_option
@raw_option
@pending_option
@click.option("--table", is_flag=True, help="With --trees --audit, print the observation table.")
@json_option
def show(
    given: Given, version: int | None, raw: bool, with_pending: bool, table: bool, as_json: bool
) -> None:
    """Print the grammar, in few rules with exactly the learned language.

    S is a sentence. [the man] is the class of phrases that can stand where `the man` does. A
    weighted grammar also has counts, and a log's is its templates. A tree learner's is in the
    notation that `oracle --grammar` reads, and a string learner's is in Lark's.

    \b
    Example:
      streamlearn show --state my-state
    """
    hypothesis = read_hypothesis(given, version, with_pending)
    if not table:
        print_hypothesis(hypothesis, as_json, raw)
        if version is None and not with_pending:
            tell_of_pending(hypothesis, "`show --with-pending` gives the grammar of all")
    elif version is not None or not isinstance(hypothesis, Tabulated):
        raise click.UsageError(
            "--table needs a state made with --trees --audit auto, and takes no --version."
        )
    elif as_json:
        write_json(hypothesis.describe_table())
    else:
        write_lines(hypothesis.show_table())


def read_hypothesis(
    given: Given, version: int | None, with_pending: bool = False, one_job: bool = True
) -> Hypothesis:
    """`one_job`: the command ends after one long job on it, and so need not collect garbage."""
    if with_pending and version is not None:
        raise click.UsageError("--with-pending goes beyond the last version, so give no --version.")
    state = open_state(given)
    prepare_to_read(state.settings, one_job)
    hypothesis = open_hypothesis(state, version)
    if with_pending and isinstance(hypothesis, Postponing):
        return hypothesis.with_pending()
    return hypothesis


def tell_of_pending(hypothesis: Hypothesis, advice: str) -> None:
    if isinstance(hypothesis, Postponing) and (pending := hypothesis.pending()):
        diagnostics.info(
            f"this grammar leaves out {counted(pending, 'pending sentence')}: the learner uses an"
            f" accepted sentence only at the next failure, and it may then join classes; {advice}"
        )


def print_hypothesis(hypothesis: Hypothesis, as_json: bool, raw: bool = False) -> None:
    if as_json:
        write_json([hypothesis.describe(raw)])
    else:
        write_lines(hypothesis.show(raw))
