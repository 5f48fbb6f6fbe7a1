"""How the templates are kept in a journal. docs/state.md gives the format.

The entries have the present templates, each as one row. While only their counts change, those
alone are written, and whichever of the two has the later line holds.
The notes have each change of a template's shape with its version, which gives the older versions.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from streamlearn.learners.logs.engine.matcher import counts_of, recount
from streamlearn.learners.logs.learner import UNSEEN, Miner
from streamlearn.learners.logs.watch import Watch
from streamlearn.settings import Settings
from streamlearn.store.journal import Journal, Key
from streamlearn.store.state import State
from streamlearn.store.withdrawals import withdrawn_by

TEMPLATES, FORGOTTEN, ADVICE, LAST_ID = "templates", "forgotten", "advice", "last id"
COUNTS, PAGE = "counts", 64  # templates whose counts make one entry
FIRST_OWN = "first own version"  # those before it were made by release 0.1.0


class Changes:
    """Gathers what a learner has changed, for one step."""

    def __init__(self, learner: Miner) -> None:
        self._learner, self._ids = learner, set[int]()
        self._forgotten = dict(learner.forgotten)
        self._notes: list[tuple[str, Any]] = []

    def note_shapes(self, version: int) -> None:
        """The shapes that have changed since the last call belong to this version."""
        templates, ids = self._learner.templates, self._learner.reshaped
        if ids:
            shapes = [
                (id, templates[id].shape() if id in templates else None) for id in sorted(ids)
            ]
            self._notes.append((TEMPLATES, (version, shapes)))
            self._ids |= ids
            ids.clear()

    def note_advice(self, version: int) -> None:
        self._notes.append((ADVICE, (version, tuple(self._learner.advice))))

    def take(self) -> dict[str, Any]:
        """The notes and entries of a step."""
        learner, notes = self._learner, self._notes
        entries: dict[tuple[str, Key], Any] = {}
        for one in learner.counted:
            if not one.is_stored():
                entries[TEMPLATES, one.id] = one.row()
        for page in {one.id // PAGE for one in learner.counted}:
            entries[COUNTS, page] = counts_of(learner.templates, page * PAGE, PAGE)
        if self._ids:
            for id in self._ids:
                template = learner.templates.get(id)
                entries[TEMPLATES, id] = template.row() if template else None
            entries[LAST_ID, ""] = learner.last_id
            for pattern in self._forgotten.keys() ^ learner.forgotten.keys():
                entries[FORGOTTEN, pattern] = learner.forgotten.get(pattern)
            self._forgotten = dict(learner.forgotten)
        self._notes, self._ids = [], set()
        learner.counted.clear()
        return {"notes": notes, "entries": entries}


@contextmanager
def _not_collecting() -> Iterator[None]:
    """Looking for cycles among many new tuples would take longer than making them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.freeze()
            gc.unfreeze()  # which leaves them in the oldest generation
            gc.enable()


def first_own_version(journal: Journal) -> int:
    """That of the upgrade, in a state that release 0.1.0 began."""
    return int(dict(journal.entries(FIRST_OWN)).get("", 0))


def load(settings: Settings, state: State, version: int) -> Watch:
    """A version that exists. Only the last has counts, and the histories of its slots."""
    with state.journal() as journal, _not_collecting():
        if journal.format == 1 or version < first_own_version(journal):
            watch = Watch(settings)
            _relearn(watch, journal, version)
            return watch
        said = list(journal.notes(ADVICE))
        advice = next((one for _, (when, one) in reversed(said) if when <= version), None)
        if said:  # what the user has masked stays masked in every version
            advice = (*(advice or (settings.matters, settings.ignore))[:2], said[-1][1][1][2])
        is_last = journal.head().version == version
        counts = list(journal.entries(COUNTS)) if is_last else []
        rows = list(journal.entries(TEMPLATES)) if is_last else []
        head = journal.head()  # a daemon may have gone on meanwhile
        if head.version != version:
            return Watch(settings, _rows_at(journal, version), advice)
        watch = Watch(settings, rows, advice)
        for page, numbers in counts:
            recount(watch.learner.templates, page * PAGE, numbers)
        watch.learner.count = head.sentences
        watch.learner.forgotten = dict(journal.entries(FORGOTTEN))
        watch.learner.last_id = dict(journal.entries(LAST_ID)).get("", 0)
        return watch


def _rows_at(journal: Journal, version: int) -> Iterator[tuple[int, Any]]:
    shapes = {}
    for _, (_, changed) in takewhile(lambda note: note[1][0] <= version, journal.notes(TEMPLATES)):
        shapes.update(changed)
    return ((id, (*shapes[id], *UNSEEN)) for id in sorted(shapes) if shapes[id])


def _relearn(watch: Watch, journal: Journal, version: int) -> None:
    from streamlearn.learners.logs.first_release import relearn

    head = journal.head()
    n = head.sentences if version == head.version else 0
    if 0 < version < head.version:
        n = journal.hypothesis(version)["n"]
    withdrawn = set(withdrawn_by(journal, version))
    lines = (tokens for _, run in journal.items() for tokens in run)
    arrived = takewhile(lambda one: one[0] <= n, zip(journal.arrivals(), lines, strict=True))
    relearn(watch, (one for number, one in enumerate(arrived) if number not in withdrawn))
    watch.learner.count = n
