"""`streamlearn export`."""

import os

import click

from streamlearn.cli.options import Given, version_option, with_settings
from streamlearn.cli.render import write_as_they_are, write_json
from streamlearn.cli.show import pending_option, print_hypothesis, raw_option, read_hypothesis
from streamlearn.errors import StreamlearnError
from streamlearn.learners.abilities import reduction_system
from streamlearn.learners.base import Hypothesis
from streamlearn.text.escape import escape

FORMATS = ("nltk", "pcfg", "lark", "gbnf", "json", "dot", "reductions", "ldg")


@click.command()
@with_settings("state", "memory")
@click.option("--format", "form", type=click.Choice(FORMATS), required=True, help="The notation.")
@version_option
@raw_option
@pending_option
@click.option("--masked", is_flag=True, help="Take lines that have been masked already.")
@click.option("--json", "as_json", is_flag=True, help="With --format reductions, print JSON.")
def export(
    given: Given,
    form: str,
    version: int | None,
    raw: bool,
    with_pending: bool,
    masked: bool,
    as_json: bool,
) -> None:
    """Print the grammar for another tool.

    \b
    lark, gbnf  for Lark, llama.cpp and llguidance; they take text as it is typed
    nltk        for NLTK; it takes lists of tokens, so it is not for --strings
    pcfg        the same, with the probabilities of a --weighted grammar
    json, dot   for your own code, and for Graphviz
    ldg         a --trees grammar; the other formats have only its words
    reductions  the default learner's system of rewriting rules

    \b
    Example:
      streamlearn export --state my-state --format lark > my-grammar.lark
    """
    if form == "reductions" and raw:
        raise click.UsageError("--raw is for grammars; the reduction system has one form.")
    hypothesis = read_hypothesis(given, version, with_pending)
    if form == "reductions":
        _print_reductions(hypothesis, as_json)
    elif form == "ldg":
        if hypothesis.settings.input != "trees":
            raise click.UsageError("ldg is for a state made with --trees.")
        if as_json:
            print_hypothesis(hypothesis, as_json)
        else:
            _write_exactly(hypothesis.export(form))
    elif form == "json":
        write_json([hypothesis.exported_json(raw)])
    else:
        _write_exactly(hypothesis.export(form, raw, masked))


def _print_reductions(hypothesis: Hypothesis, as_json: bool) -> None:
    from streamlearn.grammar.export.reduction_system import write

    system = reduction_system(hypothesis)
    if as_json:
        write_json([{"event": "reductions", "axiom": system.axiom, "rules": system.rules}])
    else:
        _write_exactly(list(write(system, hypothesis.separator)))


def _write_exactly(lines: list[str]) -> None:
    """Escaping a token for the terminal would change the language, if the format can't."""
    if os.isatty(1) and any(escape(line) != line for line in lines):
        raise StreamlearnError(
            "a token holds a control character, which this format can't escape;"
            " send the output to a file"
        )
    write_as_they_are(lines)
