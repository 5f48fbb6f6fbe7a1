"""The thread that makes steps durable, and only then tells anyone of them.

It commits whatever has gathered while the last commit was on its way to the disk. So one sentence
on its own waits for one commit, and under load the learner never waits for any.
"""

import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from streamlearn import diagnostics
from streamlearn.store.changelog import ChangeLog
from streamlearn.store.events import encode
from streamlearn.store.journal import Commit, Head, Journal, JournalError, Page
from streamlearn.store.model import Step
from streamlearn.store.state import State

RETRY = 0.5  # seconds


class Entry(NamedTuple):
    step: Step
    version: int  # these three are the learner's, after the step
    sentences: int
    status: dict[str, Any]
    streams: Mapping[str, int]


Work = Entry | Callable[[], object]


class Observer:
    """Who is told. The calls come on the recorder's thread, which waits for them."""

    patient = False  # whether to keep trying a commit that fails, rather than give up

    def committed(self, head: Head, page: Page | None) -> None:
        """The journal now goes as far as `head`, and `page` has the new events."""

    def troubled(self, cause: str | None) -> None:
        """Commits have begun to fail for this reason; None when they work again."""

    def signalled(self, number: int) -> None:
        """A signal asks the process to stop. This comes on the event loop."""

    def failed(self, error: BaseException) -> None:
        """The pipeline has stopped for good. This may come on the learner's thread."""


class Recorder:
    def __init__(
        self,
        state: State | None,
        observer: Observer,
        changed: threading.Condition,
        fail: Callable[[BaseException], None],
    ) -> None:
        self._observer, self._changed, self._fail = observer, changed, fail
        self._journal = self._log = None
        self.head = Head(0, 0, 0, {})
        self.streams: dict[str, int] = {}  # as they were at the start
        if state:
            self._journal = Journal(state.journal_path, writer=True)
            self.head, self.streams = self._journal.head(), self._journal.streams()
            size, keep = state.settings.log_size, state.settings.keep_logs
            self._log = ChangeLog(state.changes, self._journal, size, keep)
        self.trouble: str | None = None
        self.backlog = 0  # pieces of work not yet done; guarded by `changed`
        self._queue: list[Work] = []
        self._wanted = threading.Event()
        self._closing = False
        self._impatient = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def put(self, *work: Work) -> None:
        """Queue entries, and functions to call once all before them is durable."""
        with self._changed:
            self._queue += work
            self.backlog += len(work)
        self._wanted.set()

    def give_up(self) -> None:
        """From now on a commit that fails is the end."""
        self._impatient.set()

    def close(self) -> None:
        self._closing = True
        self.give_up()
        self._wanted.set()
        self._thread.join()
        if self._journal and self._log:
            self._log.close()
            self._journal.close()

    def _run(self) -> None:
        try:
            while self._queue or not self._closing:
                self._wanted.wait()
                with self._changed:
                    work, self._queue = self._queue, []
                    if not self._closing:
                        self._wanted.clear()
                self._record([entry for entry in work if isinstance(entry, Entry)])
                for then in work:
                    if not isinstance(then, Entry):
                        then()
                with self._changed:
                    self.backlog -= len(work)
                    self._changed.notify_all()
        except BaseException as error:
            self._fail(error)

    def _record(self, entries: list[Entry]) -> None:
        if not entries:
            return
        steps, last = [entry.step for entry in entries], entries[-1]
        items = [item for step in steps for item in step.items]
        commit = Commit(
            Head(last.version, last.sentences, self.head.items + len(items), last.status),
            items,
            [n for step in steps for n in step.arrivals],
            [note for step in steps for note in step.notes],
            encode(event for step in steps for event in step.events),
            {name: position for entry in entries for name, position in entry.streams.items()},
        )
        if commit.head == self.head and not (commit.notes or commit.lines or commit.streams):
            return
        if self._journal and self._log:
            page = self._append(self._journal, commit)
            self._log.append(commit.lines)
        else:
            page = Page(0, last.version, commit.lines) if commit.lines else None
        self.head = commit.head
        self._observer.committed(commit.head, page)

    def _append(self, journal: Journal, commit: Commit) -> Page | None:
        while True:
            try:
                page = journal.append(commit)
            except JournalError as error:
                if not self._observer.patient or self._impatient.is_set():
                    raise JournalError(
                        f"{error}; the state is whole up to sentence {self.head.sentences}"
                    ) from error
                if not self.trouble:
                    diagnostics.error(f"{error}; learning waits until the journal can be written")
                    self._set_trouble(str(error))
                self._impatient.wait(RETRY)
            else:
                if self.trouble:
                    diagnostics.info("the journal can be written again; learning goes on")
                    self._set_trouble(None)
                return page

    def _set_trouble(self, cause: str | None) -> None:
        with self._changed:
            self.trouble = cause
            self._changed.notify_all()
        self._observer.troubled(cause)
