"""Writes snapshots and checkpoints, and says when they are due. It runs on the learner's thread.

Snapshots are paid for from a credit that grows with running time. While they are cheap every
version gets one; when they are not, the newest gets one as soon as the credit covers it, or once
input has paused. Failing to write either file loses nothing, so it is only a warning.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from math import inf
from time import monotonic, thread_time
from typing import Any

from streamlearn import diagnostics
from streamlearn.daemon.recorder import Recorder
from streamlearn.daemon.schedule import Due
from streamlearn.learners.base import Model
from streamlearn.store import snapshots
from streamlearn.store.journal import Displaced
from streamlearn.store.state import State

SHARE = 0.03  # of the running time
CREDIT = 0.04  # seconds to start with, and the most that is saved beyond one snapshot
TRIFLE, CHEAP = 0.001, 0.01  # seconds
MOMENT = 0.02  # for a change to reach its subscribers before a snapshot competes with it
PAUSE, LONGEST_PAUSE = 0.2, 10.0
CHECKPOINT_EVERY = 60.0
CHECKPOINT_SHARE = 0.01


class Saver:
    def __init__(self, state: State, model: Model, recorder: Recorder) -> None:
        self._state, self._model, self._recorder = state, model, recorder
        self._writer = ThreadPoolExecutor(1, "snapshots")
        self._writing: Future[None] | None = None
        self._cost = 0.0  # of the last snapshot
        self._credit, self._written_cost = CREDIT, 0.0
        self._accounted = self._active = monotonic()
        self._retry_at = 0.0
        self._next_checkpoint = monotonic() + CHECKPOINT_EVERY
        self._checkpoint_stale = True
        self._taken = model.version
        path = snapshots.snapshot_path(state.snapshots, model.version)
        if model.version and not snapshots.is_whole(path):
            self._taken = 0
            if path.exists():
                diagnostics.warning(f"{path} is torn or corrupt; writing it again")

    @property
    def wants_every_version(self) -> bool:
        return self._cost < CHEAP and self._credit > CREDIT / 2

    def under_load(self) -> None:
        """Much input waits. Snapshots of its first versions would be pruned before it is done."""
        self._credit = min(self._credit, self._cost)

    def after_step(self) -> None:
        self._checkpoint_stale = True
        self._active = now = monotonic()
        self._credit = min(self._credit + SHARE * (now - self._accounted), CREDIT + self._cost)
        self._accounted = now

    def due(self) -> Due:
        now = monotonic()
        checkpoint = self._next_checkpoint - now if self._checkpoint_stale else inf
        if self._taken == self._model.version:
            return Due(checkpoint=checkpoint)
        busy = self._cost >= CHEAP and self._writing is not None and not self._writing.done()
        affordable = self._credit >= self._cost and not busy and now >= self._retry_at
        pause = MOMENT if affordable else min(PAUSE + self._cost / SHARE, LONGEST_PAUSE)
        return Due(affordable, max(self._retry_at, self._active + pause) - now, checkpoint)

    def snapshot_now(self) -> Future[None] | None:
        """Have the present version written. The future, if any, says when that has been tried."""
        if not snapshots.is_whole(snapshots.snapshot_path(self._state.snapshots, self._taken)):
            self._taken = self._taken if self._writing and not self._writing.done() else -1
        if self._taken != self._model.version:
            self.snapshot()
        return self._writing

    def finish(self) -> None:
        """At a clean exit, with the journal level with the learner."""
        if self._taken != self._model.version:
            self.snapshot()
        if self._checkpoint_stale:
            self.checkpoint()

    def close(self) -> None:
        self._writer.shutdown()

    def snapshot(self) -> None:
        if self._cost >= CHEAP and self._writing and not self._recorder.trouble:
            wait([self._writing], LONGEST_PAUSE)  # so that there is one copy of the rules at most
        spent, settings = _stopwatch(), self._state.settings
        fields = {
            "kind": settings.input,
            "version": self._model.version,
            "settings": settings.language(),
            **self._model.snapshot(),
        }
        self._taken = self._model.version
        self._cost = spent() + self._written_cost
        self._credit -= self._cost
        self._writing = done = Future[None]()
        # No file may name a version before the journal does.
        self._recorder.put(lambda: self._writer.submit(self._write, fields, done))

    def _write(self, fields: dict[str, Any], done: Future[None]) -> None:
        spent, state = _stopwatch(), self._state
        try:
            state.check_place()
            snapshots.write(state.snapshots, fields, state.settings.keep_snapshots)
            self._retry_at = 0.0
        except Displaced:
            pass  # the recorder finds that too, and stops us
        except OSError as error:
            if not self._retry_at:
                _warn("a snapshot", error)
            self._taken, self._retry_at = -1, monotonic() + LONGEST_PAUSE
        finally:
            fields.clear()  # whoever queued it may still hold it
            self._written_cost = spent()
            done.set_result(None)

    def checkpoint(self) -> None:
        started = monotonic()
        try:
            self._state.check_place()
            self._model.checkpoint()
            self._checkpoint_stale = False
        except OSError as error:
            _warn("the checkpoint", error)
        now = monotonic()
        self._next_checkpoint = now + max(CHECKPOINT_EVERY, (now - started) / CHECKPOINT_SHARE)


def _stopwatch() -> Callable[[], float]:
    """Time spent from now. For a trifle that is processor time, as one hiccup is not its cost."""
    wall, processor = monotonic(), thread_time()

    def spent() -> float:
        used = thread_time() - processor
        return used if used < TRIFLE else monotonic() - wall

    return spent


def _warn(what: str, error: OSError) -> None:
    diagnostics.warning(f"cannot write {what}: {error.strerror}; the journal has everything")
