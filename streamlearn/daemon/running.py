"""What `learn` and `serve` share around the pipeline: the lock, signals, and a clean stop."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

from streamlearn import diagnostics
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.sources import Stop
from streamlearn.learners.base import Kind, Model
from streamlearn.learners.registry import kind_of, new_settings
from streamlearn.store.journal import FORMAT, Step
from streamlearn.store.memory import spare_address_space
from streamlearn.store.state import State, hold
from streamlearn.store.writer import JournalWriter


class Opened(NamedTuple):
    kind: Kind
    model: Model
    state: State | None


@contextmanager
def held(given: Mapping[str, Any]) -> Iterator[State]:
    """The state that the settings name: made if need be, locked, and in the present format."""
    with hold(given["state"], given, new_settings) as state:
        if state.format < FORMAT:
            step = kind_of(state.settings).upgrade(state)
            with JournalWriter(state.journal_path) as journal:
                journal.upgrade(step)
            state = State(state.path, given)
            diagnostics.info(f"{state.path} is upgraded to format {FORMAT}")
        yield state


def load(state: State) -> Opened:
    kind = kind_of(state.settings)
    return Opened(kind, kind.model(state), state)


@contextmanager
def opened(given: Mapping[str, Any]) -> Iterator[Opened]:
    """The learner of the state that the settings name, locked; with no state, a new one."""
    if given.get("state"):
        with held(given) as state:
            yield load(state)
    else:
        kind = kind_of(new_settings(given))
        yield Opened(kind, kind.model(None), None)


def apply_once(learner: Opened, action: Callable[[Any], Step]) -> Step:
    """Make and store one step, for a command that does without the daemon."""
    pipeline = Pipeline(*learner, Observer())
    try:
        return pipeline.apply(None, action, settled=True).result()
    finally:
        pipeline.close()


def run(
    learner: Opened, observer: Observer, job: Callable[[Pipeline, Stop], Awaitable[None]]
) -> int | None:
    """Run `job` with a pipeline, then drain and close that. Returns the signal that stopped it.

    The first SIGINT, SIGTERM or SIGHUP asks the job to end. A further Ctrl-C ends the process at
    once, which is safe, as nothing has been promised that is not durable.
    """
    caught: dict[int, float] = {}  # with when
    only = [learner]  # after an erasure, nothing here may keep the old model alive
    del learner

    def on_signal(number: int, pipeline: Pipeline, stop: Stop) -> None:
        if caught:
            # `timeout` sends each signal twice, and that is not impatience.
            if number == signal.SIGINT and monotonic() - min(caught.values()) > 0.2:
                os._exit(128 + number)
            return
        caught[number] = monotonic()
        pipeline.recorder.give_up()
        observer.signalled(number)
        stop.set()

    async def main() -> None:
        loop, stop = asyncio.get_running_loop(), Stop()
        pipeline = Pipeline(*only.pop(), observer)
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in [signal.SIGINT, signal.SIGTERM] + [signal.SIGHUP] * (not under_nohup):
            loop.add_signal_handler(number, on_signal, number, pipeline, stop)
        try:
            await job(pipeline, stop)
        finally:
            stop.set()
            await asyncio.to_thread(pipeline.close)
            stop.close()

    spare_address_space()
    # The learner's thread takes the GIL back after each slice, and the default makes it wait 5 ms.
    sys.setswitchinterval(0.001)
    gc.freeze()  # what a restart has loaded need not be searched for cycles again
    asyncio.run(main())
    return next(iter(caught), None)
