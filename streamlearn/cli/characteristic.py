"""`streamlearn characteristic`."""

import click

from streamlearn import diagnostics
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import Given, json_option, with_settings
from streamlearn.cli.render import write_json, write_lines
from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Grammar, token_of
from streamlearn.grammar.characteristic import characteristic_set
from streamlearn.grammar.simplify import deriving_nothing, without_empty_rules
from streamlearn.settings import ABOUT, Settings
from streamlearn.text import nltk
from streamlearn.text.files import STDIN, numbered_lines, source_name
from streamlearn.text.tokens import can_be_typed, separator, splitter
from streamlearn.wording import abridged


@click.command()
@with_settings("input")
@click.option(
    "--tokens",
    type=click.Choice(ABOUT["tokens"].choices),
    default="words",
    envvar="STREAMLEARN_TOKENS",
    help="How `learn` is to cut up the lines.",
)
@json_option
@click.argument("file", default=STDIN, metavar="[GRAMMAR]")
def characteristic(given: Given, tokens: str, as_json: bool, file: str) -> None:
    """Print the characteristic set of a grammar in NLTK's notation: a sentence for each rule.

    If the grammar's language is substitutable, these are enough to learn it. That always holds for
    `learn --batch`, and for `learn` if one of them has a token that no other has.

    \b
    Example:
      echo "S -> 'a' S 'b' | 'c'" | streamlearn characteristic | streamlearn learn
    """
    settings = Settings(**given, tokens=tokens)
    (path,) = input_paths([file])
    source = source_name(path)
    written = nltk.parse(numbered_lines(path, settings), source)
    grammar = without_empty_rules(written)
    if not grammar.nonterminals:
        raise InputError(f"{source}: the start symbol {written.nonterminals[0].name} makes no text")
    if 0 in deriving_nothing(written.bodies):
        diagnostics.warning("the empty sentence is left out, as no learned language has it")
    _check_terminals(grammar, tokens, source)
    sentences = characteristic_set(grammar, settings.max_tokens)
    if edged := [one for one in sentences if not can_be_typed(one)]:
        raise InputError(f"{source}: a line loses the space at the edge of {''.join(edged[0])!r}")
    join = separator(settings).join
    if as_json:
        write_json({"sentence": join(sentence), "tokens": sentence} for sentence in sentences)
    else:
        write_lines(map(join, sentences))


def _check_terminals(grammar: Grammar, tokens: str, source: str) -> None:
    """Each has to come back from a line as one token, or another language would be learned."""

    def survives(token: str, kind: str) -> bool:
        split = splitter(Settings(tokens=kind))
        return len(token) == 1 if kind == "chars" else list(split(token)) == [token]

    for token in map(token_of, grammar.terminals()):
        if not survives(token, tokens):
            other = next((kind for kind in ABOUT["tokens"].choices if survives(token, kind)), None)
            raise InputError(
                f"{source}: the terminal {abridged(token)!r} is not one token to --tokens {tokens}"
                + (f"; give --tokens {other}, here and to `learn`" if other else "")
            )
