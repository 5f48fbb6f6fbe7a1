"""`streamlearn learn`."""

import asyncio
import sys

import click

from streamlearn import diagnostics
from streamlearn.cli.options import Given, files_argument, json_option, with_settings
from streamlearn.cli.progress import Progress
from streamlearn.cli.render import write_log
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.running import Opened, opened, run
from streamlearn.daemon.sources import Batch, Stop, feed, file_batches
from streamlearn.store.journal import Head, Page
from streamlearn.store.kinds import notation
from streamlearn.text.files import check_paths
from streamlearn.text.lines import Refusal


@click.command()
@with_settings("state", "language", "input", "learning")
@click.option("--batch", is_flag=True, help="Check nothing: make one version from all sentences.")
@json_option
@files_argument
def learn(given: Given, batch: bool, as_json: bool, files: tuple[str, ...]) -> None:
    """Learn from files or standard input, one sentence a line, printing each change.

    With --state, a change is printed once it is stored, and the next run carries on from there.
    Without, nothing is kept and the grammar is printed at the end.

    \b
    Example:
      printf 'the man died.\\nthe man ordered dinner.\\n' | streamlearn learn --state my-state
    """
    paths = check_paths(files)
    with opened(given) as learner:
        if batch:
            learner.model.start_batch()
        count = learner.model.count
        with Progress(paths) as progress:
            learning = Learning(learner, paths, progress, as_json)
            signal = run(learner, learning, learning.learn)
    learning.refusals.sum_up()
    if learning.lost_output:
        raise learning.lost_output
    if signal:
        if batch:
            diagnostics.warning("the batch was interrupted, so none of it was kept")
        sys.exit(128 + signal)
    if learner.model.count == count and not learning.refusals.count:
        diagnostics.warning("the input was empty, so there was nothing to learn")
    sys.exit(2 if learning.refusals.count else 0)


class Learning(Observer):
    """One run of the command. It prints from the recorder's thread, so a slow reader slows it."""

    def __init__(
        self, learner: Opened, paths: list[str], progress: Progress, as_json: bool
    ) -> None:
        self._settings, self._paths = learner.settings, paths
        self._progress, self._as_json = progress, as_json
        self._note = ""
        self.refusals = diagnostics.Refusals()
        self.lost_output: OSError | None = None

    async def learn(self, pipeline: Pipeline, stop: Stop) -> None:
        self._loop, self._stop = asyncio.get_running_loop(), stop
        batches = file_batches(self._paths, notation(self._settings), self._settings, stop)
        await feed(pipeline, batches, self._stored)
        if not stop.event.is_set():
            await asyncio.wrap_future(pipeline.apply(self, lambda model: model.finish()))

    def committed(self, head: Head, page: Page | None) -> None:
        self._note = f"{head.sentences:,} sentences, version {head.version:,}"
        if page and not self.lost_output:
            try:
                with self._progress.aside():
                    write_log(page.lines, self._as_json)
            except OSError as error:
                self.lost_output = error
                self._loop.call_soon_threadsafe(self._stop.set)

    def _stored(self, batch: Batch, refusals: list[Refusal]) -> None:
        self.refusals.report(batch.source, refusals)
        self._progress.advance(batch.size, self._note)
