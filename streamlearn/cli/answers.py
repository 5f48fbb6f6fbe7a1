"""`streamlearn answers` and `streamlearn correct`."""

from typing import Any

import click

from streamlearn import diagnostics
from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.person import MEMBER, SAID
from streamlearn.cli.reach import running_daemon, settings_of
from streamlearn.cli.render import write_json, write_lines
from streamlearn.cli.teaching import query_format, sum_up
from streamlearn.daemon.running import apply_once, opened
from streamlearn.errors import InputError
from streamlearn.learners.abilities import Suspecting
from streamlearn.learners.asking import QueryFormat
from streamlearn.learners.registry import open_hypothesis
from streamlearn.store import answers as stored
from streamlearn.store.events import Notice
from streamlearn.wording import Facts


@click.command()
@with_settings("state")
@click.option("--by", metavar="NAME", help="Only this oracle's. Yours are by `person`.")
@click.option("--suspect", is_flag=True, help="Only those that the other answers contradict.")
@json_option
def answers(given: Given, by: str | None, suspect: bool, as_json: bool) -> None:
    """List the answers that a learner has had, with the numbers that `correct` takes.

    \b
    Example:
      streamlearn answers --state my-trees --by person
    """
    written = query_format(open_state(given).settings)
    listed = [one for one in _stored(given) if by in (None, one.oracle)]
    reasons = _suspects(given, listed) if suspect else {}
    rows = [
        (one, written.make(*one.query), reasons.get(one.query))
        for one in listed
        if not suspect or one.query in reasons
    ]
    if as_json:
        write_json(
            {"number": one.number, "member": one.member, "oracle": one.oracle}
            | _fields(query, written)
            | ({"suspect": reason} if reason else {})
            for one, query, reason in rows
        )
    else:
        write_lines(
            f"{one.number:>5}  {SAID[one.member]:4}  {written.text(query)}  ({one.oracle})"
            + (f"  [{reason}]" if reason else "")
            for one, query, reason in rows
        )


@click.command()
@with_settings("state", "connecting", "token")
@click.option("--name", default="person", help="Sign the answer so.")
@click.option(
    "--number/--text", default=None, help="Whether digits are an answer's number or the query."
)
@json_option
@click.argument("which", metavar="NUMBER|TREE|TEXT")
@click.argument("answer", type=click.Choice(list(MEMBER), case_sensitive=False))
def correct(
    given: Given, name: str, number: bool | None, as_json: bool, which: str, answer: str
) -> None:
    """Change an answer, named by its number in `answers`, by its tree in brackets, or by its text.

    The tree or text need not have been asked about. The learner may then have new questions.

    \b
    Example:
      streamlearn correct --state my-trees '[[the] dogs] barks' no
    """
    client = running_daemon(given)
    settings = settings_of(client.hello, given) if client else open_state(given).settings
    written = query_format(settings)
    query = _query(which, number, given, written)

    def confirm() -> None:
        if as_json:
            write_json([{"member": MEMBER[answer], "oracle": name, **written.shown(query)}])
        else:
            write_lines([f"{written.text(query)} is now answered {answer}"])

    if client:
        with client:
            client.call("correct", *query, MEMBER[answer], name)
        confirm()
        return
    with opened(given) as held:
        step = apply_once(held, lambda model: model.correct(name, query, MEMBER[answer]))
        confirm()
        for event in step.events:
            if isinstance(event, Notice):
                diagnostics.warning(event.message)
        sum_up(held)


def _stored(given: Given) -> list[stored.Answered]:
    with open_state(given).journal() as journal:
        return stored.answers(journal)


def _suspects(given: Given, listed: list[stored.Answered]) -> dict[Any, str]:
    hypothesis = open_hypothesis(open_state(given))
    reasons = {one.query: "asked again, it got the other answer" for one in listed if one.wavered}
    return reasons | (hypothesis.suspects() if isinstance(hypothesis, Suspecting) else {})


def _fields(query: Any, written: QueryFormat[Any]) -> Facts:
    return {**written.shown(query), **dict(zip(written.fields, query, strict=True))}


def _query(which: str, number: bool | None, given: Given, written: QueryFormat[Any]) -> Any:
    is_digits = which.isascii() and which.isdigit() and len(which) < 19
    if number and not is_digits:
        raise InputError(f"{which!r} is not the number of an answer")
    if number is False or not is_digits:
        return written.typed(which)
    if number is None and written.is_any_text:
        raise InputError(f"add --number for answer {which}, or --text for the text {which}")
    listed = _stored(given)
    if not 1 <= int(which) <= len(listed):
        raise InputError(f"there is no answer {which}; the last is {len(listed)}")
    return written.make(*listed[int(which) - 1].query)
