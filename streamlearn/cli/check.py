"""`streamlearn check`."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, NoReturn

import click

from streamlearn import diagnostics
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import (
    Given,
    files_argument,
    json_option,
    open_state,
    version_option,
    with_settings,
)
from streamlearn.cli.process import end_at_ctrl_c
from streamlearn.cli.reach import running_daemon, settings_of
from streamlearn.cli.render import write_json, write_lines
from streamlearn.client.blocking import Client
from streamlearn.learners.base import Hypothesis
from streamlearn.learners.registry import kind_of, open_hypothesis
from streamlearn.settings import Settings
from streamlearn.text.files import read_texts, source_name
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import Notation, TextReader
from streamlearn.wording import Facts

Row = tuple[int, str, str | None, Facts]  # a line, its text, why that is rejected, and details


class Verdicts(NamedTuple):
    rows: list[Row]
    refusals: list[Refusal]


class Tally:
    """What the exit status rests on."""

    def __init__(self) -> None:
        self._refusals, self._any, self._rejected = diagnostics.Refusals(), False, False

    def add(self, path: str, accepted: list[bool], refusals: list[Refusal]) -> None:
        self._any |= bool(accepted)
        self._rejected |= not all(accepted)
        self._refusals.report(source_name(path), refusals)

    def exit(self, verb: str) -> NoReturn:
        self._refusals.sum_up()
        if not self._any and not self._refusals.count:
            diagnostics.warning(f"the input was empty, so there was nothing to {verb}")
        sys.exit(2 if self._refusals.count else int(self._rejected))


@click.command()
@with_settings("state", "connecting", "token", "language", "input")
@version_option
@json_option
@files_argument
def check(given: Given, version: int | None, as_json: bool, files: tuple[str, ...]) -> None:
    """Say which sentences the grammar accepts. Nothing is learned.

    The exit status is 1 if any is rejected.

    \b
    Example:
      echo 'the man died.' | streamlearn check --state my-state
    """
    end_at_ctrl_c()
    paths = input_paths(files)
    settings, judge = _judge(given, version)
    written = kind_of(settings).notation()
    tally = Tally()
    for path in paths:
        for lines, _ in read_texts(path, TextReader(written, settings, path, asking=True)):
            rows, refused = judge(lines)
            _print(rows, written, as_json)
            tally.add(path, [not reason for _, _, reason, _ in rows], refused)
    tally.exit("check")


def _judge(given: Given, version: int | None) -> tuple[Settings, Callable[[Lines], Verdicts]]:
    """A daemon has the last version at hand. Any other is rebuilt from the state."""
    if version is not None and given.get("connect") and not given.get("state"):
        raise click.UsageError("A daemon has only its last version; --version needs --state.")
    own_reading = given.keys() & {"lift", "field"} and not given.get("connect")
    if version is None and not own_reading and (client := running_daemon(given)):
        return settings_of(client.hello, given), partial(_by_daemon, client)
    state = open_state(given)
    written = kind_of(state.settings).notation()
    return state.settings, partial(_by_hypothesis, open_hypothesis(state, version), written)


def _by_hypothesis(hypothesis: Hypothesis, written: Notation, lines: Lines) -> Verdicts:
    numbers, texts, items, refusals = written.parse(lines)
    rows = zip(numbers, texts, hypothesis.check(items), strict=True)
    return Verdicts([(line, text, one.reason, one.details()) for line, text, one in rows], refusals)


def _by_daemon(client: Client, lines: Lines) -> Verdicts:
    _, verdicts, reasons = client.check(lines.texts)
    found = Verdicts([], list(lines.refusals))
    for line, text, verdict, reason in zip(*lines[:2], verdicts, reasons, strict=True):
        if verdict == "refused":
            found.refusals.append(Refusal.from_reason(line, reason or ""))
        elif verdict != "blank":
            found.rows.append((line, text, reason, {}))
    return found


def _print(rows: Iterable[Row], written: Notation, as_json: bool) -> None:
    shown = [(line, written.shown(text), reason, more) for line, text, reason, more in rows]
    if as_json:
        write_json(
            {"accepted": not reason, **fields, "reason": reason, "line": line, **more}
            for line, fields, reason, more in shown
        )
    else:
        write_lines(
            f"rejected  {text}  [{reason}]" if reason else f"accepted  {text}"
            for _, fields, reason, _ in shown
            for text in [fields.get("tree") or fields["sentence"]]
        )
