"""`streamlearn why`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import (
    Given,
    decoded,
    json_option,
    open_state,
    version_option,
    with_settings,
)
from streamlearn.cli.process import end_at_ctrl_c
from streamlearn.cli.render import write_json, write_lines
from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.store.kinds import notation
from streamlearn.store.state import State
from streamlearn.text.files import read_texts, source_name
from streamlearn.text.notation import TextReader
from streamlearn.text.tokens import separator, tokenizer


@click.command()
@with_settings("state", "input")
@version_option
@click.option("--full", is_flag=True, help="Shorten no sentence and no chain.")
@json_option
@click.argument("texts", nargs=-1, metavar="[SENTENCE | PHRASE PHRASE]")
def why(
    given: Given, version: int | None, full: bool, as_json: bool, texts: tuple[str, ...]
) -> None:
    """Explain a verdict, or why two phrases are in one class.

    An accepted sentence is derived from one that was fed, and each substitution comes with the
    pairs of input sentences that licensed it. For a rejected one it shows where it goes wrong.
    A tree is written in brackets. With no argument it explains all of standard input.

    \b
    Examples:
      streamlearn why --state my-state 'the dog ordered dinner.'
      streamlearn why --state my-state 'died' 'ordered dinner'
    """
    from streamlearn.cli.reasons import Teller

    end_at_ctrl_c()
    if len(texts) > 2:
        raise click.UsageError("Give one sentence or two phrases, each in quotes.")
    state = open_state(given)
    settings = state.settings
    questions = [_arguments(texts, settings)] if texts else _standard_input(settings)
    explain = _explainer(state, version, pair=len(texts) == 2)
    teller = Teller(separator(settings), full)
    for count, question in enumerate(questions):
        facts = explain(*question)
        if as_json:
            write_json([facts])
        else:
            write_lines([""] * bool(count) + teller.tell(facts))


def _explainer(state: State, version: int | None, pair: bool) -> Callable[..., dict[str, Any]]:
    if state.settings.trees:
        from streamlearn.analysis import why_trees

        trees = why_trees.TreeSubject(state, version)
        return partial(why_trees.why_alike, trees) if pair else partial(why_trees.why, trees)
    from streamlearn.analysis.subject import Subject
    from streamlearn.analysis.why import why, why_alike

    subject = Subject(state, version)
    return partial(why_alike, subject) if pair else partial(why, subject)


def _arguments(texts: tuple[str, ...], settings: Settings) -> list[Any]:
    written = notation(settings)
    if texts[1:] and not settings.trees:  # a phrase is no whole line, to pick a message from
        written = written._replace(parse_one=tokenizer(settings))
    items = written.parse_all(written.receive(decoded(texts), 0, settings.max_line))
    if len(items) < len(texts):
        raise InputError("there is nothing to explain: the text is blank, or has no message")
    return [example.tree for example in items] if settings.trees and texts[1:] else items


def _standard_input(settings: Settings) -> Iterator[list[Any]]:
    written = notation(settings)
    (path,) = input_paths([])
    for lines, _ in read_texts(path, TextReader(written, settings)):
        parsed = written.parse(lines)
        yield from ([item] for item in parsed.items)
        for line, cause, offset in parsed.refusals:
            raise InputError(f"{source_name(path)}:{line + offset}: {cause}")
