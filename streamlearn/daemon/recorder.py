"""The thread that makes steps durable, and only then tells anyone of them.

It commits whatever has gathered while the last commit was on its way to the disk. So one sentence
on its own waits for one commit, and under load the learner never waits for any.
"""

import threading
from collections.abc import Callable
from typing import Any

from streamlearn import diagnostics
from streamlearn.store.derived import DerivedFiles
from streamlearn.store.journal import (
    FOLLOWED,
    Displaced,
    Head,
    JournalError,
    Page,
    Step,
    Stream,
)
from streamlearn.store.state import State
from streamlearn.store.writer import JournalWriter
from streamlearn.wording import Facts

RETRY = 0.5  # seconds
WATCH = 1.0  # seconds between looks at whether an idle state is still there

Work = Step | Callable[[], object]


class Observer:
    """Who is told. The calls come on the recorder's thread, which waits for them."""

    patient = False  # whether to keep trying a commit that fails, rather than give up

    def committed(self, head: Head, page: Page | None) -> None:
        """The journal now goes as far as `head`, and `page` has the new events."""

    def troubled(self, cause: str | None) -> None:
        """Commits have begun to fail for this reason; None when they work again."""

    def signalled(self, number: int) -> None:
        """A signal asks the process to stop. This comes on the event loop."""

    def rewritten(self) -> None:
        """The journal has another history, and the pipeline another model. The learner waits."""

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
        self._state = state
        self._journal: JournalWriter | None = None
        self._derived: DerivedFiles | None = None
        self.head = Head(0, 0, 0, {})
        self.streams: dict[str, Stream] = {}  # as at the start; then the learner's thread has them
        self.followed: dict[Any, Facts] = {}
        self.open_journal()
        self.trouble: str | None = None
        self.backlog = 0  # pieces of work not yet done; guarded by `changed`
        self._queue: list[Work] = []
        self._wanted = threading.Event()
        self._closing = False
        self._impatient = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def open_journal(self) -> None:
        """This and `close_journal` are for when there is no backlog."""
        if self._state:
            self._state.check_place()
            self._journal = journal = JournalWriter(self._state.journal_path)
            self.head, self.followed = journal.head(), dict(journal.entries(FOLLOWED))
            self.streams.update(journal.streams())
            self._derived = DerivedFiles(self._state, journal)

    def close_journal(self) -> None:
        if self._derived:
            self._derived.close()
        if self._journal:
            self._journal.close()
        self._derived = self._journal = None

    def put(self, *work: Work) -> None:
        """Queue steps, and functions to call once all before them is durable."""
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
        self.close_journal()

    def _run(self) -> None:
        try:
            while self._queue or not self._closing:
                if not self._wanted.wait(WATCH):
                    self._check_place()
                    continue
                with self._changed:
                    work, self._queue = self._queue, []
                    if not self._closing:
                        self._wanted.clear()
                self._record([step for step in work if isinstance(step, Step)])
                self._check_place()
                for then in work:
                    if not isinstance(then, Step):
                        then()
                with self._changed:
                    self.backlog -= len(work)
                    self._changed.notify_all()
        except BaseException as error:
            self._fail(error)

    def _record(self, steps: list[Step]) -> None:
        step = Step().then(*steps)
        if not (head := step.head):
            return
        page = Page.of(list(step.events), head.version)
        if head == self.head and not (page or step.notes or step.entries or step.streams):
            return
        if self._journal and self._derived:
            page = self._append(self._journal, step, head, page)
            self._derived.committed(page)
        if moved := {key: value for (of, key), value in step.entries.items() if of == FOLLOWED}:
            self.followed = self.followed | moved  # a new one, as other threads read it
        self.head = head
        self._observer.committed(head, page)

    def _append(
        self, journal: JournalWriter, step: Step, head: Head, page: Page | None
    ) -> Page | None:
        while True:
            try:
                self._check_place()
                page = journal.append(step, head, page)
                self._check_place()  # a commit to a deleted file succeeds, and keeps nothing
            except Displaced:
                raise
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

    def _check_place(self) -> None:
        if self._state:
            self._state.check_place()

    def _set_trouble(self, cause: str | None) -> None:
        with self._changed:
            self.trouble = cause
            self._changed.notify_all()
        self._observer.troubled(cause)
