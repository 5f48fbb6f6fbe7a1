"""`streamlearn export`."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from streamlearn.cli.options import Given, open_state, version_option, with_settings
from streamlearn.cli.render import write, write_json
from streamlearn.cli.show import as_event, raw_option, read_grammar
from streamlearn.errors import StreamlearnError
from streamlearn.settings import Settings
from streamlearn.text.escape import escape

if TYPE_CHECKING:
    from streamlearn.store.grammars import Versioned

FORMATS = ("nltk", "json", "dot")


@click.command()
@with_settings("state")
@click.option("--format", "form", type=click.Choice(FORMATS), required=True, help="The notation.")
@version_option
@raw_option
@click.option("--json", is_flag=True, hidden=True, expose_value=False)  # --format decides
def export(given: Given, form: str, version: int | None, raw: bool) -> None:
    """Print the reduced grammar for another tool.

    lark and gbnf (llama.cpp, llguidance) take lines as they are typed; nltk takes lists of tokens.
    dot is for Graphviz. reductions is the paper's system of rewriting rules.

    \b
    Example:
      streamlearn export --state my-state --format lark > my-grammar.lark
    """
    state = open_state(given)
    versioned = read_grammar(state, version, raw)
    if form == "json":
        write_json([as_event(versioned, state.settings)])
    else:
        _write_exactly(list(_lines(form, versioned, state.settings)))


def _lines(form: str, versioned: "Versioned", settings: Settings) -> Iterable[str]:
    from streamlearn.grammar.export import dot, nltk, plain
    from streamlearn.text.tokens import separator

    version, grammar = versioned
    heading = f"Learned by streamlearn. Version {version}: {plain.size(grammar)}."
    if form == "dot":
        return [f"// {heading}", *dot.write(grammar)]
    return [f"# {heading}", *nltk.write(grammar, separator(settings))]


def _write_exactly(lines: list[str]) -> None:
    """Escaping a token for the terminal would change the language, if the format can't."""
    if os.isatty(1) and any(escape(line) != line for line in lines):
        raise StreamlearnError(
            "a token holds a control character, which this format can't escape;"
            " send the output to a file"
        )
    write("".join([line + "\n" for line in lines]).encode())
