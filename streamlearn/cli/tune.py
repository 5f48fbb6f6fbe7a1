"""`streamlearn tune`."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat, starmap

import click

from streamlearn import diagnostics
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import Given, files_argument, json_option, open_state, with_settings
from streamlearn.cli.process import prepare_to_read
from streamlearn.cli.render import write_json, write_lines
from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import Phrase
from streamlearn.learners.abilities import Trainable
from streamlearn.learners.registry import kind_of
from streamlearn.settings import DEFAULTS, Settings, flag
from streamlearn.text.files import STDIN, check_paths, read_texts, source_name
from streamlearn.text.notation import TextReader
from streamlearn.text.tokens import separator
from streamlearn.tuning import (
    JUDGE,
    PARTS,
    TIE,
    TOO_FEW,
    Candidate,
    Experiment,
    Trial,
    candidates,
    tied,
)
from streamlearn.wording import Facts

FEW = 100  # held-out sentences
TALLIES = ("good", "near_misses", "splices", "bad")


@click.command()
@with_settings("state", "language", "input", "memory")
@click.option("--bad", multiple=True, metavar="FILE", help="Sentences that should be rejected.")
@click.option(
    "--near-misses/--no-near-misses",
    default=True,
    help="Whether to count spoiled sentences as bad; they may not be, if word order is free.",
)
@json_option
@files_argument
def tune(
    given: Given, bad: tuple[str, ...], near_misses: bool, as_json: bool, files: tuple[str, ...]
) -> None:
    """Try -k, -l, --weighted and --caution on held-out sentences, and name the best.

    The sentences are those of the files or standard input, or with --state those that it was fed.
    No state is changed.

    \b
    Example:
      streamlearn tune corpus.txt
    """
    state = open_state(given) if given.get("state") else None
    settings = state.settings if state else Settings(**given)
    prepare_to_read(settings, one_job=False)
    kind = kind_of(settings)
    if not isinstance(kind, Trainable):
        name = kind.settings.learner
        raise StreamlearnError(f"tune is for sentences; the {name} learner has nothing to choose")
    if given.keys() & set(Candidate._fields):
        diagnostics.warning("tune tries each learner itself, so the one that is given is not used")
    paths = input_paths(files) if files or not state else []
    bad_paths = check_paths(bad) if bad else []
    if STDIN in paths and STDIN in bad_paths:
        raise click.UsageError("The good and the bad sentences can't both be standard input.")
    refusals = diagnostics.Refusals()
    stored = chain.from_iterable(starmap(repeat, kind.sample(state) if state else ()))
    experiment = Experiment(
        chain(stored, _read(paths, settings, refusals)),
        _read(bad_paths, settings, refusals),
        near_misses,
    )
    refusals.sum_up()
    if not experiment.distinct:
        raise StreamlearnError("the input has no sentences, so there is nothing to tune on")
    if not near_misses and not experiment.bad:
        raise click.UsageError("--no-near-misses needs some sentences in --bad FILE.")
    if experiment.held_out < TOO_FEW:
        diagnostics.warning(
            f"tune recommends nothing: it needs {TOO_FEW} distinct sentences whose tokens the"
            f" others have too, to hold them out, and this input has {experiment.held_out}"
        )
        if as_json:
            write_json([{"event": "choice", "args": _other_flags(settings), "recommended": False}])
        sys.exit(2 if refusals.count else 0)
    _warn(experiment, settings)
    with click.progressbar(
        experiment.run(settings),
        len(candidates(settings)),
        show_eta=False,
        hidden=as_json or not sys.stderr.isatty(),
        file=sys.stderr,
    ) as running:
        trials = list(running)
    choice = experiment.best(trials, settings)
    arguments = _flags(choice.candidate) + _other_flags(settings)
    if as_json:
        chosen = {"event": "choice", "args": arguments, "recommended": True}
        write_json([*map(_as_event, trials), chosen])
    else:
        write_lines(_table(experiment, trials, choice))
        write_lines([f"best: streamlearn learn {shlex.join(arguments)}"])
    sys.exit(2 if refusals.count else 0)


def _read(
    paths: Sequence[str], settings: Settings, refusals: diagnostics.Refusals
) -> Iterator[Phrase]:
    written = kind_of(settings).notation()
    for path in paths:
        for lines, _ in read_texts(path, TextReader(written, settings, path)):
            parsed = written.parse(lines)
            refusals.report(source_name(path), parsed.refusals)
            yield from parsed.items


def _warn(experiment: Experiment, settings: Settings) -> None:
    if both := experiment.contradicted:
        diagnostics.warning(
            f"bad examples that are among the good sentences are left out: {len(both):,},"
            f" such as {separator(settings).join(both[0])!r}"
        )
    if experiment.used < experiment.distinct:
        about = "about " * (experiment.one_in > 1)
        diagnostics.info(f"using {experiment.used:,} of {about}{experiment.distinct:,} sentences")
    if experiment.held_out < FEW:
        diagnostics.warning(
            f"the choice is rough, as only {experiment.held_out} of the sentences can be held out"
        )


def _flags(candidate: Candidate) -> list[str]:
    if candidate.weighted:
        return ["--weighted"]
    if candidate.caution:
        return ["--caution", str(candidate.caution)]
    return ["-k", str(candidate.k), "-l", str(candidate.l)]


def _other_flags(settings: Settings) -> list[str]:
    """Whatever else a choice is made under, such as `--tokens`."""
    arguments = []
    for name, value in replace(settings, learner="", **Candidate()._asdict()).language().items():
        if value != getattr(DEFAULTS, name):
            for one in value if isinstance(value, tuple) else [value]:
                arguments += [flag(name)] if one is True else [flag(name), str(one)]
    return arguments


def _as_event(trial: Trial) -> Facts:
    tallies = {name: getattr(trial, name) for name in TALLIES}
    return {
        "event": "trial",
        "args": _flags(trial.candidate),
        "error": round(trial.error, 2),
        "cut_to": trial.cut_to,
        **{name: vars(tally) for name, tally in tallies.items() if tally.tried},
    }


def _table(experiment: Experiment, trials: list[Trial], choice: Trial) -> Iterator[str]:
    yield (
        f"{experiment.used:,} distinct sentences, held out one part in {PARTS} at a time;"
        " percent accepted:"
    )
    names = [name for name in TALLIES if any(getattr(trial, name).tried for trial in trials)]
    heads = [name.replace("_", " ") for name in (*names, "error", "tried")]
    yield "  " + " " * 12 + "".join(f"{head:>13}" for head in heads)
    for trial in sorted(trials, key=lambda trial: trial.candidate[::-1]):
        figures = [*(getattr(trial, name).percent or 0 for name in names), trial.error]
        yield (
            f"{'*' if trial is choice else ' '} {' '.join(_flags(trial.candidate)):12}"
            + "".join(f"{figure:13.1f}" for figure in figures)
            + f"{trial.good.tried:13,}"
            + (f"  (learned from only {trial.cut_to:,})" if trial.cut_to else "")
        )
    if "splices" in names:
        yield "A splice joins the start of one sentence to the end of another. It counts only if it"
        yield f"is refused by some setting that accepts {JUDGE}% of the good sentences."
    if len(rivals := tied(trials)) > 1:
        rivals.sort(key=lambda one: (one is not choice, one.rules))
        sizes = [f"{' '.join(_flags(one.candidate))} has {one.rules:,}" for one in rivals[:2]]
        yield f"Errors within {TIE} are a tie, which the fewest rules win: {', '.join(sizes)}."
    if experiment.unknown:
        yield f"Left out, as they have a token that the rest lack: {experiment.unknown:,}."
    yield from _measured(choice)


def _measured(choice: Trial) -> Iterator[str]:
    good, flags = choice.good, " ".join(_flags(choice.candidate))
    kinds = {"near misses": choice.near_misses, "bad examples": choice.bad}
    wrong = [
        f"{one.accepted:,} of {one.tried:,} {name}" for name, one in kinds.items() if one.tried
    ]
    yield (
        f"{flags} refused {good.tried - good.accepted:,} of {good.tried:,} held-out sentences"
        + f", and accepted {' and '.join(wrong)}" * bool(wrong)
        + "."
    )
    if not choice.bad.tried:
        yield "Errors of other kinds were not measured; --bad FILE adds examples of your own."
