"""`streamlearn parse`."""

import shutil

import click
import orjson

from streamlearn.cli.check import Tally
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import (
    Given,
    files_argument,
    json_option,
    version_option,
    with_settings,
)
from streamlearn.cli.render import write, write_json
from streamlearn.cli.show import pending_option, read_hypothesis
from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.learners.abilities import Enumerating
from streamlearn.learners.registry import kind_of
from streamlearn.text.files import read_texts
from streamlearn.text.notation import TextReader
from streamlearn.wording import Facts


@click.command()
@with_settings("state", "language", "input", "memory")
@click.option("--brackets", is_flag=True, help="Print each tree on one line, as NLTK reads it.")
@click.option("--all", "every", is_flag=True, help="For a tree learner, every tree of a sentence.")
@version_option
@pending_option
@json_option
@files_argument
def parse(
    given: Given,
    brackets: bool,
    every: bool,
    version: int | None,
    with_pending: bool,
    as_json: bool,
    files: tuple[str, ...],
) -> None:
    """Print the structure that the grammar gives each input. Nothing is learned.

    For a sentence or a string, that is its tree under the grammar that `show` prints. For a line
    of a log, it is its template and values. A tree learner gives a sentence its likeliest
    dependency tree, as CoNLL-U. The exit status is 1 if any input is rejected.

    \b
    Example:
      echo 'the man died.' | streamlearn parse --state my-state
    """
    paths = input_paths(files)
    hypothesis = read_hypothesis(given, version, with_pending, one_job=False)
    settings, tally = hypothesis.settings, Tally()
    written, width = kind_of(settings).check_notation(), shutil.get_terminal_size().columns
    parser = hypothesis.parse
    if every:
        if not isinstance(hypothesis, Enumerating):
            raise click.UsageError("--all needs a state made with --trees.")
        parser = hypothesis.parse_all
    for path in paths:
        for lines, _ in read_texts(path, TextReader(written, settings, path, asking=True)):
            numbers, texts, items, refusals = written.parse(lines)
            results = [
                {"accepted": facts["accepted"], **written.shown(text), **facts, "line": line}
                for line, text, facts in zip(numbers, texts, parser(items), strict=True)
            ]
            if as_json:
                write_json(map(_plain, results))
            else:
                write(
                    "".join(
                        [hypothesis.parsed_text(one, brackets, width) for one in results]
                    ).encode()
                )
            tally.add(path, [facts["accepted"] for facts in results], refusals)
    tally.exit("parse")


def _plain(facts: Facts) -> Facts:
    """A tree may be deeper than orjson goes."""
    tree = facts.get("tree")
    return facts | {"tree": orjson.Fragment(tree.json())} if isinstance(tree, ParseTree) else facts
