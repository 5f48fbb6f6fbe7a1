"""`streamlearn learn`."""

import asyncio
import os
import signal
import sys
from concurrent.futures import wait
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING

import click

from streamlearn import diagnostics
from streamlearn.cli.inputs import followed_paths, input_paths
from streamlearn.cli.options import Given, files_argument, follow_option, json_option, with_settings
from streamlearn.cli.process import prepare_to_read
from streamlearn.cli.progress import Progress
from streamlearn.cli.render import write_log
from streamlearn.cli.show import print_hypothesis, tell_of_pending
from streamlearn.daemon.batches import Outcome
from streamlearn.daemon.output import PATIENCE, WriterThread
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.running import Opened, opened, run
from streamlearn.daemon.sources import Batch, Stop, feed, file_batches, followed_batches
from streamlearn.errors import StreamlearnError
from streamlearn.learners.abilities import Batching
from streamlearn.learners.registry import kind_of
from streamlearn.settings import Settings
from streamlearn.store.journal import Head, Page
from streamlearn.store.state import JOURNAL, State
from streamlearn.text.files import file_size

if TYPE_CHECKING:
    from streamlearn.cli.teaching import ProgramOracle


@click.command()
@with_settings("state", "language", "input", "learning", "asking", "memory")
@click.option("--batch", is_flag=True, help="Check nothing: make one version from all sentences.")
@click.option(
    "--oracle-exec", metavar="CMD", help="An oracle that is started once, and speaks JSON."
)
@click.option(
    "--oracle-run", metavar="CMD", help="An oracle run for each query; status 0 is a yes."
)
@follow_option
@json_option
@files_argument
def learn(
    given: Given,
    batch: bool,
    oracle_exec: str | None,
    oracle_run: str | None,
    follow: bool,
    as_json: bool,
    files: tuple[str, ...],
) -> None:
    """Learn from files or standard input, printing each change.

    \b
    By default it learns from one sentence a line. Other learners:
      --weighted     a small grammar with probabilities, despite bad lines
      --caution 3    word classes and their order, for free text
      --preset logs  the kinds of line in a log, printing those that are news
      --trees        a dependency grammar, from trees and an oracle
      --strings      a program's input language, from examples and an oracle

    An oracle says whether inputs that the learner makes up are valid. Name a program with
    --oracle-run or --oracle-exec, or answer later with `oracle`. The program must only check its
    input, and never execute it.

    With --state, a change is printed once it is stored, and the next run carries on from there.
    Without, nothing is kept and the grammar is printed at the end.

    \b
    Example:
      printf '%s\\n' 'the man died.' 'the man ordered dinner.' 'the dog died.' > corpus.txt
      streamlearn learn --state my-state corpus.txt
    """
    if follow and batch:
        raise StreamlearnError("--batch needs the input to end, and with --follow it never does")
    paths = followed_paths(files, given) if follow else input_paths(files)
    oracle = None
    if (oracle_exec, oracle_run) != (None, None):
        from streamlearn.cli.teaching import ProgramOracle

        oracle = ProgramOracle.chosen(oracle_exec, oracle_run)
        given = _with_oracle(given, may_assume=oracle_run is None)
    with opened(given) as learner:
        if batch:
            if not isinstance(learner.model, Batching):
                raise StreamlearnError(
                    f"--batch is not for the {learner.kind.settings.learner} learner"
                )
            learner.model.start_batch()
        count = learner.model.count
        with Progress([] if follow else paths) as progress:
            learning = Learning(learner, paths, progress, as_json, batch, follow)
            job = partial(learning.teach, oracle) if oracle else learning.learn
            caught = run(learner, learning, job)
    learning.refusals.sum_up()
    if learner.kind.queries():
        from streamlearn.cli.teaching import sum_up

        sum_up(learner)
    if learning.lost_output:
        raise learning.lost_output
    if caught:
        if learner.state and batch and learner.model.count == count:
            diagnostics.warning("the batch was interrupted, so none of it was kept")
        elif learner.state and learning.reached:
            diagnostics.info(f"stopped; the state has the input up to {learning.reached}")
        sys.exit(128 + caught)
    goes_on = count and (batch or oracle)  # these have work to do with no new input
    if learner.model.count == count and not (learning.refusals.count or goes_on):
        diagnostics.warning("the input was empty, so there was nothing to learn")
    if not learner.state and learner.model.version and learner.kind.ends_with_grammar:
        prepare_to_read(learner.kind.settings)
        print_hypothesis(hypothesis := learner.model.hypothesis(), as_json)
        tell_of_pending(hypothesis, "`learn --batch` gives the grammar of all")
    sys.exit(2 if learning.refusals.count else 0)


def _with_oracle(given: Given, may_assume: bool) -> Given:
    """With no learner chosen, --oracle-exec is for trees. Lines of one word are trees too, so
    anything more would misread them in silence."""
    exists = given.get("state") and os.path.exists(os.path.join(given["state"], JOURNAL))
    kind = kind_of(State(given["state"], given).settings if exists else Settings(**given))
    if kind.queries():
        return given
    if exists or kind.settings.learner != kind_of(Settings()).settings.learner:
        raise StreamlearnError(
            f"the {kind.settings.learner} learner asks no oracle; --strings and --trees do"
        )
    if not may_assume:
        raise StreamlearnError("say what the oracle judges, with --strings or --trees")
    return {**given, "trees": True}


class Learning(Observer):
    """One run of the command. The recorder waits for its printing, so a slow reader slows it."""

    def __init__(
        self,
        learner: Opened,
        paths: list[str],
        progress: Progress,
        as_json: bool,
        batch: bool,
        follow: bool,
    ) -> None:
        self._settings, self._paths, self._batch = learner.kind.settings, paths, batch
        self._progress, self._as_json, self._follow = progress, as_json, follow
        self._output = WriterThread("stdout")
        self._signalled = self._stalled = False
        self.refusals = diagnostics.Refusals()
        self.lost_output: OSError | None = None
        self.reached = ""

    async def learn(self, pipeline: Pipeline, stop: Stop) -> None:
        self._loop, self._pipeline, self._stop = asyncio.get_running_loop(), pipeline, stop
        await self._feed()
        if not stop.event.is_set():
            await asyncio.wrap_future(pipeline.apply(self, lambda model: model.finish()))

    async def teach(self, oracle: "ProgramOracle", pipeline: Pipeline, stop: Stop) -> None:
        from streamlearn.cli.teaching import teach_by_program

        self._loop, self._pipeline, self._stop = asyncio.get_running_loop(), pipeline, stop
        ends = not self._follow and None not in map(file_size, self._paths)
        await teach_by_program(oracle, pipeline, stop, self._feed, ends)

    async def _feed(self) -> None:
        pipeline, paths, stop = self._pipeline, self._paths, self._stop
        if self._follow:
            sources = [followed_batches(path, pipeline, stop) for path in paths]
        else:
            sources = [file_batches(paths, pipeline.notation, self._settings, stop)]
        await asyncio.gather(*[feed(pipeline, batches, self._stored) for batches in sources])

    def signalled(self, number: int) -> None:
        """SIGTERM has all that was read learned first. Whoever presses Ctrl-C is waiting."""
        self._signalled = True
        if number == signal.SIGINT or self._batch:
            self._pipeline.abandon()

    def failed(self, error: BaseException) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)

    def committed(self, head: Head, page: Page | None) -> None:
        self._progress.note(f"{head.sentences:,} sentences, version {head.version:,}")
        if not page or self.lost_output or self._stalled:
            return
        printed = self._output.submit(partial(self._print, page.heard))
        while not wait([printed], PATIENCE).done:
            if self._signalled:
                self._stalled = True
                diagnostics.warning(
                    "standard output is not read; `log` has the rest of the changes"
                )
                return
        try:
            printed.result()
        except OSError as error:
            self.lost_output = error
            self._pipeline.abandon()
            self.failed(error)

    def _print(self, lines: bytes) -> None:
        with self._progress.aside() if os.isatty(1) else nullcontext():
            write_log(lines, self._as_json)

    def _stored(self, batch: Batch, outcome: Outcome) -> None:
        if batch.size or not self._pipeline.abandoned:  # else it is a line that we cut off
            self.refusals.report(batch.source, outcome.refusals)
        if outcome.verdicts:
            self.reached = f"{batch.source}:{next(reversed(outcome.verdicts))}"
        self._progress.advance(batch.size)
