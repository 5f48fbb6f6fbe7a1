"""`streamlearn show`."""

from typing import TYPE_CHECKING, Any

import click

from streamlearn.cli.options import Given, json_option, open_state, version_option, with_settings
from streamlearn.cli.process import collect_no_cycles, end_at_ctrl_c
from streamlearn.cli.render import write_json, write_lines
from streamlearn.settings import Settings

if TYPE_CHECKING:
    from streamlearn.store.grammars import Versioned
    from streamlearn.store.model import Model
    from streamlearn.store.state import State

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
    state = open_state(given)
    if table and (version is not None or not state.settings.trees):
        raise click.UsageError("--table needs a state made with --trees, and takes no --version.")
    if not state.settings.trees:
        print_grammar(read_grammar(state, version, raw), state.settings, as_json)
        return
    from streamlearn.cli import tree_views

    if table:
        tree_views.print_table(state, as_json)
    else:
        tree_views.print_version(state, version, as_json)


def read_grammar(state: "State", version: int | None, raw: bool = False) -> "Versioned":
    from streamlearn.store.grammars import open_grammar

    end_at_ctrl_c()
    collect_no_cycles()
    return open_grammar(state, version, raw)


def print_model(model: "Model", as_json: bool) -> None:
    from streamlearn.store.grammars import Versioned
    from streamlearn.store.sentences import SentenceModel

    assert isinstance(model, SentenceModel)
    end_at_ctrl_c()
    collect_no_cycles()
    print_grammar(Versioned(model.version, model.learner.grammar()), model.settings, as_json)


def print_grammar(versioned: "Versioned", settings: Settings, as_json: bool) -> None:
    from streamlearn.grammar.export import plain
    from streamlearn.text.tokens import separator

    if as_json:
        write_json([as_event(versioned, settings)])
    else:
        version, grammar = versioned
        heading = f"# version {version}: {plain.size(grammar)}"
        write_lines([heading, *plain.write(grammar, separator(settings))])


def as_event(versioned: "Versioned", settings: Settings) -> dict[str, Any]:
    from streamlearn.grammar.export.json import as_data
    from streamlearn.text.patterns import with_patterns

    return {
        "event": "grammar",
        "version": versioned.version,
        "tokens": settings.tokens,
        "lowercase": settings.lowercase,
        **as_data(with_patterns(versioned.grammar, settings)),
    }
