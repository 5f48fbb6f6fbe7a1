"""The one way from items to a durable hypothesis, for `learn` and `serve` alike.

    sources --lanes--> learner's thread --steps--> recorder's thread --> observer

Only the learner's thread touches the model. Each source has a *lane*, a queue of jobs that keep
their order. The thread goes round the lanes and does a slice of one job from each, sized to take
some tens of milliseconds, so no source starves another and changes appear promptly. A job is a
generator that yields between slices. One that writes is answered once its steps are durable.
Every method returns a future at once, and a source bounds its own lane by waiting for those.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Hashable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from math import inf
from time import thread_time
from typing import Any, TypeVar

from streamlearn.daemon.batches import Bookmark, Outcome, Slicer
from streamlearn.daemon.recorder import Observer, Recorder, Work
from streamlearn.daemon.saver import Saver
from streamlearn.daemon.schedule import Chore, Due, Job, Need, Run, next_turn
from streamlearn.errors import StreamlearnError
from streamlearn.learners.base import ACCEPTED, NOWHERE, Kind, Model, Origin
from streamlearn.store.journal import Head, JournalError, Step
from streamlearn.store.state import State
from streamlearn.text.lines import Lines
from streamlearn.wording import Facts

T = TypeVar("T")

LOAD = 256  # texts in one batch, from which on not every version gets a snapshot


class Pipeline:
    def __init__(self, kind: Kind, model: Model, state: State | None, observer: Observer) -> None:
        self.kind, self.model, self.state, self._observer = kind, model, state, observer
        self.notation, self._check_notation = kind.notation(), kind.check_notation()
        self._changed = threading.Condition()
        self._lanes: dict[Hashable, deque[Job]] = {}
        self._unanswered: set[Future[Any]] = set()
        self._closing = False
        self._error: BaseException | None = None
        self._slicer = Slicer(lambda: len(self._lanes))
        self._quiet = 0  # items since the last version
        self._work: list[Work] = []  # for the recorder, from the slice in hand
        self.recorder = Recorder(state, observer, self._changed, self._fail)
        self.saver = Saver(state, model, self.recorder) if state else None
        self._items = self.head.items
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
        self._thread.start()

    @property
    def head(self) -> Head:
        """What is durable."""
        return self.recorder.head

    @property
    def broken(self) -> bool:
        return self._error is not None

    @property
    def abandoned(self) -> bool:
        return self._slicer.abandoned

    def depths(self) -> dict[str, int]:
        with self._changed:
            batches = sum(map(len, self._lanes.values()))
            return {"batches": batches, "commits": self.recorder.backlog}

    def learn(
        self,
        lane: Hashable,
        lines: Lines,
        bookmark: Bookmark | None = None,
        source: Origin = NOWHERE,
    ) -> Future[Outcome]:
        return self._submit(lane, self._learning(lines, bookmark, source), Need.ROOM)

    def check(self, lane: Hashable, lines: Lines) -> Future[Outcome]:
        return self._submit(lane, self._checking(lines), Need.NOTHING)

    def abandon(self) -> None:
        """Let each batch end where it is. Its outcome has no verdict for the rest."""
        self._slicer.abandoned = True

    def apply(
        self, lane: Hashable, action: Callable[[Any], Step], *, settled: bool = False
    ) -> Future[Step]:
        """Commit the step that `action(model)` makes. If `settled`, it may read the journal."""

        def act(model: Model) -> Step:
            step = action(model)
            step = step._replace(events=list(step.events))  # the caller may read them too
            self._record(step)
            return step

        return self._submit(lane, self._once(act), Need.LEVEL if settled else Need.ROOM)

    def erase(self, lane: Hashable, items: Callable[[], Sequence[Any]]) -> Future[Facts]:
        """Write the state again without `items()`, and go on with the model of that."""
        return self._submit(lane, self._once(lambda _: self._erase(items())), Need.LEVEL)

    def ask(self, lane: Hashable, question: Callable[[Any], T]) -> Future[T]:
        """Call `question` with the model, which it must not change."""
        return self._submit(lane, self._once(question), Need.NOTHING)

    def close(self) -> None:
        """Do all the jobs, write the last snapshot and checkpoint, and raise what went wrong."""
        self.recorder.give_up()
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join()
        self.recorder.close()
        if self.saver:
            self.saver.close()
        if self._error:
            raise self._error

    def _submit(self, lane: Hashable, slices: Generator[None, None, T], need: Need) -> Future[T]:
        future = Future[T]()
        future.set_running_or_notify_cancel()  # whoever stops waiting, the job is still done
        with self._changed:
            if self._error or self._closing:
                future.set_exception(self._error or StreamlearnError("the daemon is stopping"))
            else:
                self._unanswered.add(future)
                self._lanes.setdefault(lane, deque()).append(Job(need, slices, future))
                self._changed.notify_all()
        return future

    # The rest runs on the learner's thread.

    def _run(self) -> None:
        try:
            while (turn := self._next_turn()) is not Chore.EXIT:
                if isinstance(turn, Run):
                    self._take_turn(*turn)
                elif self.saver:
                    (self.saver.snapshot if turn is Chore.SNAPSHOT else self.saver.checkpoint)()
            if self.saver and not self._error:
                self.saver.finish()
        except BaseException as error:
            self._fail(error)

    def _next_turn(self) -> Run | Chore:
        with self._changed:
            while not self._error:
                due, stuck = self.saver.due() if self.saver else Due(), bool(self.recorder.trouble)
                turn = next_turn(self._lanes, self.recorder.backlog, stuck, self._closing, due)
                if isinstance(turn, Run | Chore):
                    return turn
                self._changed.wait(turn if turn < inf else None)
        return Chore.EXIT

    def _take_turn(self, lane: Hashable, place: int) -> None:
        job, done = self._lanes[lane][place], True
        self._slicer.spent = job.spent
        started = thread_time()  # not the clock: a busy machine is no cost
        try:
            next(job.slices)
            job.spent = job.spent * job.mid_turn + thread_time() - started
            job.mid_turn, done = self._slicer.mid_turn, False
        except StopIteration as end:
            result = end.value
            if job.need is not Need.NOTHING:
                self._work.append(lambda: self._answer(job.future, result))
            else:
                self._answer(job.future, result)
        except JournalError:
            raise
        except StreamlearnError as error:
            self._answer(job.future, None, error)
        with self._changed:
            if done or not job.mid_turn:
                jobs = self._lanes.pop(lane)
                if done:
                    del jobs[place]
                if jobs:
                    self._lanes[lane] = jobs
        if self._work:
            self.recorder.put(*self._work)
            self._work.clear()
            if self.saver:
                self.saver.after_step()

    def _once(self, call: Callable[[Model], T]) -> Generator[None, None, T]:
        yield from ()
        return call(self.model)

    def _erase(self, items: Sequence[Any]) -> Facts:
        from streamlearn.daemon.erasing import erase, require_room

        assert self.state and self.saver
        require_room(self.state)
        self.saver.close()
        self.recorder.close_journal()
        try:
            facts = erase(self.kind, self.state, items)
            try:
                self.model = self.kind.model(self.state)
            except StreamlearnError as error:  # the old model must not go on
                raise JournalError(str(error)) from error
        finally:
            self.recorder.open_journal()
            self.saver, self._items = Saver(self.state, self.model, self.recorder), self.head.items
        self._observer.rewritten()
        return facts

    def _longest_slice(self) -> float:
        """While each version is to get a snapshot, a slice should make about one."""
        return self._quiet + 1 if self.saver and self.saver.wants_every_version else inf

    def _checking(self, lines: Lines) -> Generator[None, None, Outcome]:
        outcome = Outcome(list(lines.refusals))
        for piece, _, following in self._slicer.cut(lines):
            parsed = self._check_notation.parse(piece)
            verdicts = self.model.hypothesis().check(parsed.items)
            outcome.note(parsed.numbers, verdicts, "rejected")
            for number, verdict in zip(parsed.numbers, verdicts, strict=True):
                if verdict is not ACCEPTED and (details := verdict.details()):
                    outcome.details[number] = details
            outcome.refusals.extend(parsed.refusals)
            outcome.version = self.model.version
            if following is not None:
                yield
        return outcome

    def _learning(
        self, lines: Lines, bookmark: Bookmark | None, source: Origin
    ) -> Generator[None, None, Outcome]:
        outcome = Outcome(list(lines.refusals))
        if self.saver and len(lines.texts) >= LOAD:
            self.saver.under_load()
        for piece, done, following in self._slicer.cut(lines, self._longest_slice):
            parsed = self.notation.parse(piece)  # only now, as items take far more memory
            if bookmark and (skipped := bookmark.skipped(parsed, following)):
                outcome.verdicts.update(dict.fromkeys(skipped, "resent"))
                parsed = parsed.without(skipped)
            numbers, _, items, refusals = parsed
            version, refused = self.model.version, len(outcome.refusals)
            step, verdicts = self.model.learn(items, source._replace(numbers=numbers))
            self._quiet = self._quiet + len(items) if self.model.version == version else 0
            outcome.note(numbers, verdicts, "failed")
            late = outcome.refusals[refused:]
            outcome.refusals.extend(refusals)
            if bookmark:
                place = bookmark.advance(done, following, min(late).line if late else None)
                step = step._replace(
                    entries={**step.entries, **place.entries}, streams=place.streams
                )
            self._record(step)
            if following is not None:
                yield
        return outcome

    def _record(self, step: Step) -> None:
        model = self.model
        self._items += len(step.items)
        head = Head(model.version, model.count, self._items, model.status())
        self._work.append(step._replace(head=head))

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
