"""Standard output and error of a process that must outlive a reader who stops reading."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue

from streamlearn import diagnostics

PATIENCE = 2.0  # seconds: a reader who takes nothing for this long has stalled
BACKLOG = 1000  # diagnostics


class WriterThread:
    """A thread for writes that may never return. Unlike an executor's, it does not hold up exit."""

    def __init__(self, name: str) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], object], Future[None]]] = SimpleQueue()
        threading.Thread(target=self._run, name=name, daemon=True).start()

    @property
    def backlog(self) -> int:
        return self._calls.qsize()

    def submit(self, call: Callable[[], object]) -> Future[None]:
        done = Future[None]()
        done.set_running_or_notify_cancel()
        self._calls.put((call, done))
        return done

    def _run(self) -> None:
        while True:
            call, done = self._calls.get()
            try:
                call()
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)


@contextmanager
def unblocked_diagnostics() -> Iterator[None]:
    """Within this, no message waits for standard error. Those beyond a backlog are counted."""
    output, dropped = WriterThread("stderr"), 0

    def write(line: str) -> None:
        nonlocal dropped
        if output.backlog >= BACKLOG:
            dropped += 1
            return
        output.submit(partial(diagnostics.write_now, line))
        if dropped and output.backlog < BACKLOG // 2:
            lost, dropped = dropped, 0
            diagnostics.warning(f"{lost} messages were dropped while standard error was not read")

    diagnostics.redirect(write)
    try:
        yield
    finally:
        wait([output.submit(lambda: None)], PATIENCE)
        diagnostics.redirect(diagnostics.write_now)
