"""`streamlearn tune`."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import click

from streamlearn import diagnostics
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import Given, files_argument, json_option, open_state, with_settings
from streamlearn.cli.render import write_json, write_lines
from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Trainable
from streamlearn.learners.registry import kind_of
from streamlearn.settings import DEFAULTS, Settings, flag
from streamlearn.text.files import STDIN, check_paths, read_texts, source_name
from streamlearn.text.notation import TextReader
from streamlearn.text.tokens import separator
from streamlearn.tuning import PARTS, TIE, Candidate, Experiment, Trial, best, candidates
from streamlearn.wording import Facts

FEW = 100  # held-out sentences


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
    """Try -k, -l and --caution on held-out sentences, and name the best.

    The sentences are those of the files or standard input, or with --state those that it was fed.
    No state is changed.

    \b
    Example:
      streamlearn tune corpus.txt
    """
    state = open_state(given) if given.get("state") else None
    settings = state.settings if state else Settings(**given)
    kind = kind_of(settings)
    if not isinstance(kind, Trainable):
        name = kind.settings.learner
        raise StreamlearnError(f"tune is for sentences; the {name} learner has nothing to choose")
    if given.keys() & {"k", "l", "caution"}:
        diagnostics.warning("tune tries its own -k, -l and --caution, so those given are not used")
    paths = input_paths(files) if files or not state else []
    bad_paths = check_paths(bad) if bad else []
    if STDIN in paths and STDIN in bad_paths:
        raise click.UsageError("The good and the bad sentences can't both be standard input.")
    refusals = diagnostics.Refusals()
    experiment = Experiment(
        chain(kind.sample(state) if state else (), _read(paths, settings, refusals)),
        _read(bad_paths, settings, refusals),
        near_misses,
    )
    refusals.sum_up()
    if not experiment.distinct:
        raise StreamlearnError("the input has no sentences, so there is nothing to tune on")
    if not near_misses and not experiment.bad:
        raise click.UsageError("--no-near-misses needs some sentences in --bad FILE.")
    _warn(experiment, settings)
    trials = []
    with click.progressbar(
        experiment.run(settings) if experiment.held_out else (),
        len(candidates(settings)),
        show_eta=False,
        hidden=as_json or not sys.stderr.isatty(),
        file=sys.stderr,
    ) as running:
        for trial in running:
            trials.append(trial)
            if as_json:
                write_json([_as_event(trial)])
    choice = best(trials, settings).candidate if trials else Candidate()
    arguments = _arguments(choice, settings)
    if as_json:
        write_json([{"event": "choice", "args": arguments}])
    else:
        write_lines(_table(experiment, trials, choice) if trials else [])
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
    if not experiment.held_out:
        diagnostics.warning(
            "each sentence has a token that the others lack, so none can be held out;"
            " the choice is just the default"
        )
    elif experiment.held_out < FEW:
        diagnostics.warning(
            f"the choice is rough, as only {experiment.held_out} of the sentences can be held out"
        )


def _flags(candidate: Candidate) -> list[str]:
    if candidate.caution:
        return ["--caution", str(candidate.caution)]
    return ["-k", str(candidate.k), "-l", str(candidate.l)]


def _arguments(choice: Candidate, settings: Settings) -> list[str]:
    """The choice, and whatever else it was made under, such as `--tokens`."""
    arguments = _flags(choice)
    for name, value in replace(settings, learner="", **Candidate()._asdict()).language().items():
        if value != getattr(DEFAULTS, name):
            for one in value if isinstance(value, tuple) else [value]:
                arguments += [flag(name)] if one is True else [flag(name), str(one)]
    return arguments


def _as_event(trial: Trial) -> Facts:
    tallies = {"good": trial.good, "near_misses": trial.near_misses, "bad": trial.bad}
    return {
        "event": "trial",
        "args": _flags(trial.candidate),
        "error": round(trial.error, 2),
        "cut_to": trial.cut_to,
        **{name: vars(tally) for name, tally in tallies.items() if tally.tried},
    }


def _table(experiment: Experiment, trials: list[Trial], choice: Candidate) -> Iterator[str]:
    yield (
        f"{experiment.used:,} distinct sentences, held out one part in {PARTS} at a time;"
        " percent accepted:"
    )
    names = ["good"]
    names += ["near_misses"] * any(trial.near_misses.tried for trial in trials)
    names += ["bad"] * bool(experiment.bad)
    heads = [name.replace("_", " ") for name in (*names, "error", "tried")]
    yield "  " + " " * 12 + "".join(f"{head:>13}" for head in heads)
    for trial in sorted(trials, key=lambda trial: trial.candidate[::-1]):
        figures = [*(getattr(trial, name).percent or 0 for name in names), trial.error]
        yield (
            f"{'*' if trial.candidate == choice else ' '} {' '.join(_flags(trial.candidate)):12}"
            + "".join(f"{figure:13.1f}" for figure in figures)
            + f"{trial.good.tried:13,}"
            + (f"  (learned from only {trial.cut_to:,})" if trial.cut_to else "")
        )
    if min(trials, key=lambda trial: (trial.error, trial.candidate != choice)).candidate != choice:
        yield f"Errors within {TIE} are a tie, and the paper's learner or a middle caution wins it."
    if experiment.unknown:
        yield f"Left out, as they have a token that the rest lack: {experiment.unknown:,}."
