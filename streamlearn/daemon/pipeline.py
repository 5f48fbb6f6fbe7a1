"""The one way from items to a durable hypothesis, for `learn` and `serve` alike.

    sources --lanes--> learner's thread --steps--> recorder's thread --> observer

Only the learner's thread touches the model. Each source has a *lane*, a queue of jobs that keep
their order. The thread goes round the lanes and does a slice of one job from each, sized to take
some tens of milliseconds, so no source starves another and changes appear promptly. A job is a
generator that yields between slices. A job that writes is answered once its steps are durable; one
that only asks is answered at once, and also while the journal cannot be written.

Nothing here blocks the caller: every method returns a future. A source bounds its own lane by
waiting for those.
"""

import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from streamlearn.daemon.keeper import Keeper
from streamlearn.daemon.recorder import Entry, Observer, Recorder, Work
from streamlearn.errors import StreamlearnError
from streamlearn.store.journal import STREAMS_KEPT, Head
from streamlearn.store.model import Model, Step
from streamlearn.store.state import State

T = TypeVar("T")

ROUND = 0.04  # seconds for one slice from every lane
SHORTEST_SLICE = 0.002
LARGEST_SLICE = 2048  # items


class Resend(NamedTuple):
    """Where a batch stands in a client's stream, so that none of it is counted twice."""

    stream: str
    start: int
    stop: int
    positions: Sequence[int]  # of each item


class Outcome(NamedTuple):
    """What became of a batch, by index among its items."""

    resent: set[int]
    failures: dict[int, str]
    refusals: dict[int, str]


class _Job(NamedTuple):
    slices: Generator[None, None, Any]
    future: Future[Any]
    writes: bool
    settled: bool  # whether it needs the journal to be level with the learner


class Pipeline:
    def __init__(self, model: Model, state: State | None, observer: Observer) -> None:
        self.model, self.state, self._observer = model, state, observer
        self._changed = threading.Condition()
        self._lanes: dict[Hashable, deque[_Job]] = {}
        self._unanswered: set[Future[Any]] = set()
        self._closing = False
        self._error: BaseException | None = None
        self._size = 1  # of the next slice
        self._work: list[Work] = []  # for the recorder, from the slice in hand
        self.recorder = Recorder(state, observer, self._changed, self._fail)
        self.keeper = Keeper(state, model, self.recorder) if state else None
        self._streams = self.recorder.streams
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
        self._thread.start()

    @property
    def head(self) -> Head:
        """What is durable."""
        return self.recorder.head

    def depths(self) -> dict[str, int]:
        with self._changed:
            batches = sum(map(len, self._lanes.values()))
            return {"batches": batches, "commits": self.recorder.backlog}

    def learn(
        self, lane: Hashable, items: Sequence[Any], resend: Resend | None = None
    ) -> Future[Outcome]:
        return self._submit(lane, self._learning(items, resend), writes=True)

    def check(self, lane: Hashable, items: Sequence[Any]) -> Future[list[str | None]]:
        return self._submit(lane, self._checking(items), writes=False)

    def apply(
        self, lane: Hashable, action: Callable[[Any], Step], *, settled: bool = False
    ) -> Future[Step]:
        """Commit the step that `action(model)` makes. If `settled`, it may read the journal."""

        def act(model: Model) -> Step:
            step = action(model)
            self._record(step, {})
            return step

        return self._submit(lane, self._once(act), writes=True, settled=settled)

    def ask(self, lane: Hashable, question: Callable[[Any], T]) -> Future[T]:
        """Call `question` with the model, which it must not change."""
        return self._submit(lane, self._once(question), writes=False)

    def close(self) -> None:
        """Do all the jobs, write the last snapshot and checkpoint, and raise what went wrong."""
        self.recorder.give_up()
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join()
        self.recorder.close()
        if self.keeper:
            self.keeper.close()
        if self._error:
            raise self._error

    def _submit(
        self, lane: Hashable, slices: Generator[None, None, T], writes: bool, settled: bool = False
    ) -> Future[T]:
        future = Future[T]()
        future.set_running_or_notify_cancel()  # whoever stops waiting, the job is still done
        with self._changed:
            if self._error or self._closing:
                future.set_exception(self._error or StreamlearnError("the daemon is stopping"))
            else:
                self._unanswered.add(future)
                self._lanes.setdefault(lane, deque()).append(_Job(slices, future, writes, settled))
                self._changed.notify_all()
        return future

    # The rest runs on the learner's thread.

    def _run(self) -> None:
        try:
            while turn := self._next_turn():
                turn()
            if self.keeper and not self._error:
                self.keeper.finish()
        except BaseException as error:
            self._fail(error)

    def _next_turn(self) -> Callable[[], None] | None:
        with self._changed:
            while not self._error:
                level = not self.recorder.backlog
                if self._closing and level and not self._lanes:
                    break
                wait = inf
                if self.keeper and not self._closing:
                    wait = self.keeper.seconds_until_chore(idle=not self._lanes)
                    if wait <= 0 and level:
                        return self.keeper.do_chore
                # Whatever needs the journal level gets it, as other writers are held back.
                hold = wait <= 0 or any(jobs[0].settled for jobs in self._lanes.values())
                for lane, (job, *_) in self._lanes.items():
                    if not job.writes or level or (self.recorder.has_room and not hold):
                        return lambda: self._take_turn(lane)
                self._changed.wait(wait if 0 < wait < inf else None)
        return None

    def _take_turn(self, lane: Hashable) -> None:
        job, done = self._lanes[lane][0], True
        try:
            next(job.slices)
            done = False
        except StopIteration as end:
            result = end.value
            if job.writes:
                self._work.append(lambda: self._answer(job.future, result))
            else:
                self._answer(job.future, result)
        except StreamlearnError as error:
            self._answer(job.future, None, error)
        with self._changed:
            jobs = self._lanes.pop(lane)
            if done:
                jobs.popleft()
            if jobs:
                self._lanes[lane] = jobs
        if self._work:
            self.recorder.put(*self._work)
            self._work.clear()
            if self.keeper:
                self.keeper.after_step()

    def _once(self, call: Callable[[Model], T]) -> Generator[None, None, T]:
        yield from ()
        return call(self.model)

    def _checking(self, items: Sequence[Any]) -> Generator[None, None, list[str | None]]:
        verdicts: list[str | None] = []
        size = 16
        while True:
            started = monotonic()
            verdicts += self.model.check(items[len(verdicts) : len(verdicts) + size])
            if len(verdicts) == len(items):
                return verdicts
            size = self._paced(size, size, started)
            yield

    def _learning(
        self, items: Sequence[Any], resend: Resend | None
    ) -> Generator[None, None, Outcome]:
        outcome, start = Outcome(set(), {}, {}), 0
        while True:
            if resend:
                stored = bisect_left(resend.positions, self._streams.get(resend.stream, 0))
                outcome.resent.update(range(start, stored))
                start = max(start, stored)
            started, version = monotonic(), self.model.version
            piece = items[start : start + self._size]
            step = self.model.learn(piece)
            outcome.failures.update(_shifted(step.failures, start))
            outcome.refusals.update(_shifted(step.refusals, start))
            stop = start + len(piece)
            whole = start + min(step.refusals, default=len(piece))
            self._record(step, self._advance(resend, start, whole) if resend else {})
            if self.keeper and self.keeper.wants_every_version and self.model.version != version:
                self._size = 1
            else:
                self._size = self._paced(self._size, len(piece), started)
            if stop == len(items):
                return outcome
            start = stop
            yield

    def _advance(self, resend: Resend, start: int, stop: int) -> dict[str, int]:
        """Note that the items from `start` up to `stop` are taken.

        A stream's position never passes a gap, such as a sentence refused for lack of memory: what
        lies beyond is not known to be stored, so a resend of it is tried again.
        """
        position = self._streams.pop(resend.stream, resend.start)
        if position >= (resend.positions[start - 1] + 1 if start else resend.start):
            reached = resend.positions[stop] if stop < len(resend.positions) else resend.stop
            position = max(position, reached)
        self._streams[resend.stream] = position
        if len(self._streams) > STREAMS_KEPT:
            del self._streams[next(iter(self._streams))]
        return {resend.stream: position}

    def _paced(self, size: int, done: int, started: float) -> int:
        """The size of the next slice, after `done` items of a slice of `size`."""
        allowed = max(SHORTEST_SLICE, ROUND / max(1, len(self._lanes)))
        fits = int(done * allowed / max(monotonic() - started, 1e-6)) if done else size
        return max(1, min(fits, max(size, 2 * done), LARGEST_SLICE))

    def _record(self, step: Step, streams: Mapping[str, int]) -> None:
        model = self.model
        self._work.append(Entry(step, model.version, model.count, model.status(), streams))

    def _answer(self, future: Future[T], result: T, error: BaseException | None = None) -> None:
        with self._changed, suppress(KeyError):
            self._unanswered.remove(future)
            if error:
                future.set_exception(error)
            else:
                future.set_result(result)

    def _fail(self, error: BaseException) -> None:
        """Stop for good: the learner may now differ from the journal, which stays the truth."""
        if isinstance(error, MemoryError):
            error = StreamlearnError("out of memory; all that was acknowledged is in the state")
        with self._changed:
            self._error = self._error or error
            for future in list(self._unanswered):
                self._answer(future, None, self._error)
            self._changed.notify_all()
        self._observer.failed(error)


def _shifted(by_index: Mapping[int, str], offset: int) -> Iterator[tuple[int, str]]:
    return ((index + offset, value) for index, value in by_index.items())
