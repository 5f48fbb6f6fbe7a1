"""What `learn` and `serve` share around the pipeline: the lock, signals, and a clean stop."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.sources import Stop
from streamlearn.settings import Settings
from streamlearn.store.kinds import notation, open_model
from streamlearn.store.model import Model
from streamlearn.store.state import State, hold


class Opened(NamedTuple):
    settings: Settings
    state: State | None
    model: Model


@contextmanager
def opened(given: Mapping[str, Any]) -> Iterator[Opened]:
    """The learner of the state that the settings name, locked; with no state, a new one."""
    notation(Settings(**given))  # a new state must not come to remember a bad pattern
    with ExitStack() as stack:
        state = stack.enter_context(hold(given["state"], given)) if given.get("state") else None
        settings = state.settings if state else Settings(**given)
        yield Opened(settings, state, open_model(settings, state))


def run(
    learner: Opened, observer: Observer, job: Callable[[Pipeline, Stop], Awaitable[None]]
) -> int | None:
    """Run `job` with a pipeline, then drain and close that. Returns the signal that stopped it.

    The first SIGINT or SIGTERM asks the job to end. A second ends the process at once, which is
    safe, as nothing has been promised that is not durable.
    """
    caught: list[int] = []

    def on_signal(number: int, pipeline: Pipeline, stop: Stop) -> None:
        if caught:
            os._exit(128 + number)
        caught.append(number)
        pipeline.recorder.give_up()
        stop.set()

    async def main() -> None:
        pipeline, stop = Pipeline(learner.model, learner.state, observer), Stop()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, on_signal, number, pipeline, stop)
        try:
            await job(pipeline, stop)
        finally:
            stop.set()
            await asyncio.to_thread(pipeline.close)
            stop.close()

    # The learner's thread takes the GIL back after each slice, and the default makes it wait 5 ms.
    sys.setswitchinterval(0.001)
    asyncio.run(main())
    return caught[0] if caught else None
