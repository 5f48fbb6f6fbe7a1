"""`streamlearn why`."""

from collections.abc import Iterator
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
from streamlearn.cli.process import prepare_to_read
from streamlearn.cli.render import write_json, write_lines
from streamlearn.errors import InputError
from streamlearn.learners.base import Hypothesis, Kind
from streamlearn.learners.registry import kind_of, open_hypothesis
from streamlearn.text.fields import typed
from streamlearn.text.files import read_texts, source_name
from streamlearn.text.notation import TextReader
from streamlearn.wording import Facts, indented, quoted


@click.command()
@with_settings("state", "input", "memory")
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
    The other learners give their own evidence: the rules, word classes or template that apply.
    A tree is written in brackets. With no argument it explains all of standard input.

    \b
    Examples:
      streamlearn why --state my-state 'the dog ordered dinner.'
      streamlearn why --state my-state 'died' 'ordered dinner'
    """
    if len(texts) > 2:
        raise click.UsageError("Give one sentence or two phrases, each in quotes.")
    state = open_state(given)
    prepare_to_read(state.settings, one_job=False)
    kind = kind_of(state.settings)
    questions = [_arguments(texts, kind)] if texts else _standard_input(kind)
    hypothesis = open_hypothesis(state, version)
    for count, question in enumerate(questions):
        facts = hypothesis.why_alike(*question) if question[1:] else hypothesis.why(*question)
        if as_json:
            write_json([facts])
        else:
            write_lines([""] * bool(count) + told(hypothesis, facts, full))


def told(hypothesis: Hypothesis, facts: Facts, full: bool) -> list[str]:
    if "phrases" in facts:
        one, other = map(quoted, facts["phrases"])
        verdict = "in one class" if facts["same_class"] else "not in one class"
        return [f"{one} and {other} are {verdict}", *indented(hypothesis.tell_alike(facts, full))]
    verdict, text = "accepted" if facts["accepted"] else "rejected", facts.get("tree")
    return [f"{verdict}  {text or facts['sentence']}", *indented(hypothesis.tell(facts, full))]


def _arguments(texts: tuple[str, ...], kind: Kind) -> list[Any]:
    written = kind.phrase_notation() if texts[1:] else kind.check_notation()
    lines = [text if texts[1:] else typed(text, kind.settings.field) for text in decoded(texts)]
    items = written.parse_all(written.receive(lines, 0, kind.settings.max_line))
    if len(items) < len(texts):
        raise InputError("there is nothing to explain: the text is blank, or has no message")
    return items


def _standard_input(kind: Kind) -> Iterator[list[Any]]:
    written, settings = kind.check_notation(), kind.settings
    (path,) = input_paths([])
    for lines, _ in read_texts(path, TextReader(written, settings, asking=True)):
        parsed = written.parse(lines)
        yield from ([item] for item in parsed.items)
        for line, cause, offset in parsed.refusals:
            raise InputError(f"{source_name(path)}:{line + offset}: {cause}")
