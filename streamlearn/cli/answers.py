"""`streamlearn answers` and `streamlearn correct`."""

from typing import Any

import click

from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.person import MEMBER, SAID
from streamlearn.cli.reach import running_daemon, settings_of
from streamlearn.cli.render import write_json, write_lines
from streamlearn.cli.teaching import require_trees, sum_up
from streamlearn.daemon.running import apply_once, opened
from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.store import dialogue
from streamlearn.store.kinds import notation
from streamlearn.text.brackets import spell
from streamlearn.text.trees import tree_fields
from streamlearn.trees.tree import Tree


@click.command()
@with_settings("state")
@click.option("--by", metavar="NAME", help="Only this oracle's. Yours are by `person`.")
@json_option
def answers(given: Given, by: str | None, as_json: bool) -> None:
    """List the answers that a tree learner has had, with the numbers that `correct` takes.

    \b
    Example:
      streamlearn answers --state my-trees --by person
    """
    listed = [answer for answer in _stored(given) if by in (None, answer.oracle)]
    if as_json:
        write_json(map(_fields, listed))
    else:
        write_lines(
            f"{number:>5}  {SAID[member]:4}  {spell(tree)}  ({oracle})"
            for number, tree, member, oracle in listed
        )


@click.command()
@with_settings("state", "connecting", "token")
@click.option("--name", default="person", help="Sign the answer so.")
@json_option
@click.argument("which", metavar="NUMBER|TREE")
@click.argument("answer", type=click.Choice(list(MEMBER), case_sensitive=False))
def correct(given: Given, name: str, as_json: bool, which: str, answer: str) -> None:
    """Change an answer, named by its number in `answers` or by its tree in brackets.

    The tree need not have been asked about. The hypothesis obeys at once, and the learner may then
    have new questions.

    \b
    Example:
      streamlearn correct --state my-trees '[[the] dogs] barks' no
    """
    client = running_daemon(given)
    settings = settings_of(client.hello, given) if client else open_state(given).settings
    require_trees(settings)
    tree = _tree(which, given, settings)

    def confirm() -> None:
        if as_json:
            write_json([{"member": MEMBER[answer], "oracle": name, **tree_fields(tree)}])
        else:
            write_lines([f"{spell(tree)} is now answered {answer}"])

    if client:
        with client:
            client.call("correct", *tree, MEMBER[answer], name)
        confirm()
        return
    with opened(given) as held:
        apply_once(held, lambda model: model.correct(name, tree, MEMBER[answer]))
        confirm()
        sum_up(held.model.status(), settings.state)


def _stored(given: Given) -> list[dialogue.Answered]:
    state = open_state(given)
    require_trees(state.settings)
    with state.journal() as journal:
        return dialogue.answers(journal)


def _fields(answer: dialogue.Answered) -> dict[str, Any]:
    number, tree, member, oracle = answer
    fields = {"number": number, "member": member, "oracle": oracle}
    return {**fields, **tree_fields(tree), **tree._asdict()}


def _tree(which: str, given: Given, settings: Settings) -> Tree:
    if which.isascii() and which.isdigit() and len(which) < 19:
        stored = _stored(given)
        if not 1 <= int(which) <= len(stored):
            raise InputError(f"there is no answer {which}; the last is {len(stored)}")
        return stored[int(which) - 1].tree
    written = notation(settings)
    match written.parse_all(written.receive([which], 0, settings.max_line)):
        case [(Tree() as tree, False)]:
            return tree
    raise InputError("an answer is about a whole tree, such as '[[the] dog] barks'")
