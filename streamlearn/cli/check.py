"""`streamlearn check`."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, NoReturn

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
from streamlearn.cli.process import end_at_ctrl_c, prepare_to_read
from streamlearn.cli.reach import running_daemon, settings_of
from streamlearn.cli.render import write_json, write_lines
from streamlearn.learners.base import Hypothesis
from streamlearn.learners.registry import kind_of, open_hypothesis
from streamlearn.settings import Settings
from streamlearn.text.files import read_texts, source_name
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import Notation, TextReader
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.client.blocking import Client

Row = tuple[int, str, str | None, Facts]  # a line, its text, why that is rejected, and details


class Verdicts(NamedTuple):
    rows: list[Row]
    refusals: list[Refusal]


class Excerpts:
    """Picks the rejected rows of one file, and those around them, as `grep -C` does."""

    def __init__(self, context: int) -> None:
        self._context, self._before = context, deque[Row](maxlen=context)
        self._since: int | None = None  # rows since the last that was rejected

    def of(self, rows: Iterable[Row]) -> Iterator[Row | None]:
        """None stands between two excerpts."""
        for row in rows:
            if row[2]:
                if self._context and (self._since or 0) > 2 * self._context:
                    yield None
                yield from [*self._before, row]
                self._before.clear()
                self._since = 0
            elif self._since is not None and self._since < self._context:
                self._since += 1
                yield row
            else:
                self._since = None if self._since is None else self._since + 1
                self._before.append(row)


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
@with_settings("state", "connecting", "token", "language", "input", "memory")
@click.option("--rejected", is_flag=True, help="Print only the rejected, with line numbers.")
@click.option(
    "--context",
    "-C",
    type=click.IntRange(0, 10_000),
    metavar="N",
    help="Print only the rejected, with N lines before and after each.",
)
@version_option
@json_option
@files_argument
def check(
    given: Given,
    rejected: bool,
    context: int | None,
    version: int | None,
    as_json: bool,
    files: tuple[str, ...],
) -> None:
    """Say which inputs the grammar accepts. Nothing is learned.

    In a log, a line is rejected if it is news. The exit status is 1 if any input is rejected.

    \b
    Example:
      echo 'the man died.' | streamlearn check --state my-state
    """
    end_at_ctrl_c()
    paths = input_paths(files)
    settings, judge = _judge(given, version)
    written = kind_of(settings).check_notation()
    tally = Tally()
    for path in paths:
        excerpts = Excerpts(context or 0) if rejected or context is not None else None
        for lines, _ in read_texts(path, TextReader(written, settings, path, asking=True)):
            rows, refused = judge(lines)
            if excerpts:
                _print_excerpts(excerpts.of(rows), source_name(path), written, as_json)
            else:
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
    prepare_to_read(state.settings, one_job=False)
    written = kind_of(state.settings).check_notation()
    return state.settings, partial(_by_hypothesis, open_hypothesis(state, version), written)


def _by_hypothesis(hypothesis: Hypothesis, written: Notation, lines: Lines) -> Verdicts:
    numbers, texts, items, refusals = written.parse(lines)
    rows = zip(numbers, texts, hypothesis.check(items), strict=True)
    return Verdicts([(line, text, one.reason, one.details()) for line, text, one in rows], refusals)


def _by_daemon(client: "Client", lines: Lines) -> Verdicts:
    (_, verdicts, reasons), details = client.check_in_detail(lines.texts)
    found = Verdicts([], list(lines.refusals))
    for line, text, verdict, reason, more in zip(
        *lines[:2], verdicts, reasons, details, strict=True
    ):
        if verdict == "refused":
            found.refusals.append(Refusal.from_reason(line, reason or ""))
        elif verdict != "blank":
            found.rows.append((line, text, reason, more or {}))
    return found


def _print(rows: Iterable[Row], written: Notation, as_json: bool) -> None:
    shown = written.shown
    if as_json:
        write_json(
            {"accepted": not reason, **shown(text), "reason": reason, "line": line, **more}
            for line, text, reason, more in rows
        )
    else:
        write_lines(
            f"rejected  {text}  [{reason}]" if reason else f"accepted  {text}"
            for _, given, reason, more in rows
            for text in [_text(shown(given) | more)]
        )


def _print_excerpts(
    rows: Iterable[Row | None], source: str, written: Notation, as_json: bool
) -> None:
    if as_json:
        _print([(*row[:3], row[3] | {"source": source}) for row in rows if row], written, True)
        return
    lines = []
    for row in rows:
        if row is None:
            lines.append("--")
            continue
        line, text, reason, more = row
        first, *rest = _text(written.shown(text) | more).split("\n")
        lines.append(
            f"{source}:{line}: {first}  [{reason}]" if reason else f"{source}-{line}- {first}"
        )
        lines += [f"    {one.expandtabs(4)}" for one in rest]
    write_lines(lines)


def _text(fields: Facts) -> str:
    return str(fields.get("tree") or fields["sentence"])
