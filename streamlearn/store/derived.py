"""Keeps the snapshots and changes.jsonl to the journal's own history.

The file `stamp` names the commit that they were last made from. If the journal does not have that
commit, it is an older one that was restored, or a copy that has gone its own way.
"""

import os
import shutil
from contextlib import suppress

from streamlearn import diagnostics
from streamlearn.store import snapshots
from streamlearn.store.atomic import private
from streamlearn.store.changelog import ChangeLog, belongs_to
from streamlearn.store.journal import Page, Stamp
from streamlearn.store.state import State
from streamlearn.store.writer import JournalWriter


class DerivedFiles:
    """For the writer. Opening it removes what is of another history, and catches up."""

    def __init__(self, state: State, journal: JournalWriter) -> None:
        self._state, self._journal = state, journal
        if not self._belong():
            diagnostics.warning(
                f"the journal in {state.path} is not the one that its other files were made from;"
                " making them again"
            )
            discard(state)
        self._stamp()
        size, keep = state.settings.log_size, state.settings.keep_logs
        self._log = ChangeLog(state.changes, journal, size, keep)

    def committed(self, page: Page | None) -> None:
        self._stamp()
        self._log.append(page.lines if page else b"")

    def close(self) -> None:
        self._log.close()

    def _belong(self) -> bool:
        with suppress(OSError, ValueError):
            run, commits = self._state.stamp.read_text().split()
            return self._journal.has(Stamp(run, int(commits)))
        # Format 1 had no stamp, and a power cut may have lost it.
        newest = max(snapshots.versions(self._state.snapshots), default=0)
        fits = newest <= self._journal.head().version
        return fits and belongs_to(self._state.changes, self._journal)

    def _stamp(self) -> None:
        line = "{} {:<20}\n".format(*self._journal.written).encode()
        with suppress(OSError):  # on a full disk, and then they are not written either
            file = private(str(self._state.stamp), os.O_WRONLY | os.O_CREAT)
            try:
                os.write(file, line)
            finally:
                os.close(file)


def discard(state: State) -> None:
    """Remove all that was made from the journal. The stamp goes last, in case of a crash."""
    with suppress(FileNotFoundError):
        shutil.rmtree(state.snapshots)
    for name in (f"{state.changes.name}*", "grammar-*", ".grammar-*", "checkpoint", "stamp"):
        for path in state.path.glob(name):
            path.unlink(missing_ok=True)
