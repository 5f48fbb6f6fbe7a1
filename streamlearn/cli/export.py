"""`streamlearn export`."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from streamlearn.cli.options import Given, version_option, with_settings
from streamlearn.cli.render import write, write_json
from streamlearn.cli.show import print_hypothesis, raw_option, read_hypothesis
from streamlearn.errors import StreamlearnError
from streamlearn.learners.base import Hypothesis, reduction_system
from streamlearn.settings import Settings
from streamlearn.text.escape import escape
from streamlearn.text.tokens import LOG_PUNCTUATION, PUNCTUATION, separator

if TYPE_CHECKING:
    from streamlearn.grammar.export.spacing import Typing

FORMATS = ("nltk", "lark", "gbnf", "json", "dot", "reductions", "ldg")


@click.command()
@with_settings("state")
@click.option("--format", "form", type=click.Choice(FORMATS), required=True, help="The notation.")
@version_option
@raw_option
@click.option("--json", "as_json", is_flag=True, help="With --format reductions, print JSON.")
def export(given: Given, form: str, version: int | None, raw: bool, as_json: bool) -> None:
    """Print the reduced grammar for another tool.

    lark and gbnf (llama.cpp, llguidance) take lines as they are typed; nltk takes lists of tokens.
    dot is for Graphviz. reductions is the paper's system of rewriting rules. ldg is a tree
    learner's dependency grammar; the other formats have only its sentences' words.

    \b
    Example:
      streamlearn export --state my-state --format lark > my-grammar.lark
    """
    if form == "reductions" and raw:
        raise click.UsageError("--raw is for grammars; the reduction system has one form.")
    hypothesis = read_hypothesis(given, version)
    if form == "reductions":
        _print_reductions(hypothesis, as_json)
    elif form == "ldg":
        if hypothesis.settings.input != "trees":
            raise click.UsageError("ldg is for a state made with --trees.")
        print_hypothesis(hypothesis, as_json)
    elif form == "json":
        write_json([hypothesis.exported_json(raw)])
    else:
        _write_exactly(list(_lines(form, hypothesis, raw)))


def _lines(form: str, hypothesis: Hypothesis, raw: bool) -> Iterable[str]:
    from streamlearn.grammar.export import dot, gbnf, lark, nltk, plain
    from streamlearn.text.patterns import with_patterns

    version, grammar, settings = hypothesis.version, hypothesis.grammar(raw), hypothesis.settings
    heading = f"Learned by streamlearn. Version {version}: {plain.size(grammar)}."
    yield f"{'//' if form in ('dot', 'lark') else '#'} {heading}"
    if form == "dot":
        yield from dot.write(grammar)
    elif form == "nltk":
        yield from nltk.write(grammar, separator(settings))
    else:
        writer = lark.write if form == "lark" else gbnf.write
        yield from writer(with_patterns(grammar, settings), typing(settings))


def typing(settings: Settings) -> "Typing":
    from streamlearn.grammar.export.spacing import Typing

    punctuation = {"words": PUNCTUATION, "log": LOG_PUNCTUATION}.get(settings.tokens, "")
    return Typing(
        frozenset(punctuation),
        inside_words=settings.tokens != "log",
        characters=not separator(settings),
        lowercase=settings.lowercase,
    )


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
    write("".join([line + "\n" for line in lines]).encode())
