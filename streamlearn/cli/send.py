"""`streamlearn send`."""

import asyncio
import signal
import sys
from collections import Counter

import click

from streamlearn import diagnostics
from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import Given, files_argument, json_option, with_settings
from streamlearn.cli.progress import Progress
from streamlearn.cli.reach import daemon, settings_of
from streamlearn.cli.render import write_json
from streamlearn.cli.values import Real
from streamlearn.client.common import Learned
from streamlearn.client.sender import STARTING, Sender
from streamlearn.daemon.sources import Batch, Stop, file_batches
from streamlearn.errors import InputError
from streamlearn.learners.registry import kind_of
from streamlearn.text.lines import Refusal


@click.command()
@with_settings("state", "connecting", "token", "language", "input")
@click.option(
    "--wait",
    type=Real(0),
    default=STARTING,
    show_default=True,
    metavar="SECONDS",
    help="How long to try for a daemon that is starting, restarting or out of disk space.",
)
@click.option(
    "--stream",
    metavar="NAME",
    help="Name this input. Sent again under that name, the part that is stored is skipped.",
)
@json_option
@files_argument
def send(
    given: Given, wait: float, stream: str | None, as_json: bool, files: tuple[str, ...]
) -> None:
    """Feed a running daemon. The exit status is 0 once all is stored.

    With --json, a last line says what became of the input.

    \b
    Example:
      streamlearn send --state my-state corpus.txt
    """
    paths = input_paths(files)
    with Progress(paths) as progress:
        sending = Sending(Sender(daemon(given), stream, wait), progress)
        try:
            interrupted = asyncio.run(sending.send(given, paths))
        finally:
            sending.refusals.sum_up()
    totals = {verdict: sending.totals[verdict] for verdict in ("accepted", "failed", "resent")}
    if as_json:
        write_json([{"event": "sent", **totals, "refused": sending.refusals.count}])
    if stream and totals["resent"]:
        diagnostics.info(
            f"{totals['resent']} were skipped, as the stream {stream!r} has them stored"
        )
    if interrupted:
        sys.exit(128 + interrupted)
    if not any(totals.values()) and not sending.refusals.count:
        diagnostics.warning("the input was empty, so there was nothing to send")
    sys.exit(2 if sending.refusals.count else 0)


class Sending:
    def __init__(self, sender: Sender, progress: Progress) -> None:
        self._sender, self._progress = sender, progress
        self.refusals = diagnostics.Refusals()
        self.totals = Counter[str]()
        self._stored_to = "nothing"

    async def send(self, given: Given, paths: list[str]) -> int | None:
        """Returns the signal that ended it early. What had been read by then is still stored."""
        settings, stop = settings_of(await self._sender.connect(), given), Stop()
        loop, caught = asyncio.get_running_loop(), list[int]()

        def on_signal(number: int) -> None:
            caught.append(number)
            stop.set()
            loop.remove_signal_handler(number)

        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, on_signal, number)
        batches = file_batches(paths, kind_of(settings).notation(), settings, stop)
        try:
            async for batch, learned in self._sender.send(batches, lambda one: one.lines.texts):
                self._stored(batch, learned)
        except Exception:
            diagnostics.warning(f"the daemon acknowledged {self._stored_to}")
            raise
        finally:
            stop.set()
            self._sender.close()
        if self._sender.unchecked and not caught:
            raise InputError(
                "this input is shorter than what its stream has stored, so its last"
                f" {self._sender.unchecked:,} texts cannot be compared and were not taken;"
                " send it under another name, or with none"
            )
        return caught[0] if caught else None

    def _stored(self, batch: Batch, learned: Learned) -> None:
        refusals, numbers = batch.lines.refusals, batch.lines.numbers
        self.totals.update(learned.verdicts)
        if "refused" in learned.verdicts:
            rows = zip(numbers, learned.verdicts, learned.reasons, strict=True)
            refusals += [
                Refusal.from_reason(line, why or "") for line, one, why in rows if one == "refused"
            ]
        self.refusals.report(batch.source, refusals)
        if numbers:
            self._stored_to = f"the input up to {batch.source}:{numbers[-1]}"
        self._progress.note(f"{learned.sentences:,} sentences, version {learned.version:,}")
        self._progress.advance(batch.size)
