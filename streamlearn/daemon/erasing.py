"""Writing a state again without some of its input, so that no file holds that.

The new journal is made in a folder inside the state. Then all derived files are removed, and it is
copied over the old one in one transaction. A crash leaves the old history or the new one.
"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from streamlearn.daemon.streams import DENSE
from streamlearn.errors import InputError, StreamlearnError
from streamlearn.learners.base import Kind
from streamlearn.learners.replay import replay
from streamlearn.settings import MiB
from streamlearn.store import derived
from streamlearn.store.atomic import PARTIAL, private
from streamlearn.store.journal import (
    ERASED,
    FOLLOWED,
    Head,
    JournalError,
    Page,
    Step,
    Stream,
)
from streamlearn.store.memory import memory_limit, resident_memory
from streamlearn.store.state import JOURNAL, State
from streamlearn.store.writer import JournalWriter
from streamlearn.wording import Facts


def erase(kind: Kind, state: State, items: Sequence[Any]) -> Facts:
    """For the holder of the state, with no writing connection open.

    An error other than JournalError has changed nothing.
    """
    if not items:
        raise InputError("name the input to erase")
    folder = state.path / f".erasing{PARTIAL}"
    try:
        try:
            folder.mkdir(mode=0o700)
            open(folder / JOURNAL, "wb", opener=private).close()
            JournalWriter.create(folder / JOURNAL, state.settings.language(), state.id)
            new = State(folder)
            new.settings = replace(state.settings, state=str(folder))
            head = _write_again(kind, state, new, items)
        except (OSError, JournalError) as error:
            raise StreamlearnError(f"{error}; nothing was erased") from error
        state.check_place()
        derived.discard(state)
        with suppress(FileNotFoundError):  # any of those queries may have been made from the input
            shutil.rmtree(state.crashes)
        with JournalWriter(state.journal_path) as old, new.journal() as journal:
            purged = old.replace_with(journal)
        derived.discard(state)  # what a reader has made meanwhile
        with suppress(FileNotFoundError):
            new.checkpoint.replace(state.checkpoint)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    message = f"the state is written again, and has version {head.version:,}"
    if not purged:
        message += (
            "; but another program is reading the journal, so its old pages stay on the disk until"
            " that has ended and the next `learn` or `serve` has stopped"
        )
    counts = {"version": head.version, "sentences": head.sentences}
    return {"event": "erased", **counts, "purged": purged, "message": message}


def require_room(state: State) -> None:
    """For a daemon, which keeps its model until the new one is whole."""
    if 2 * resident_memory() > (limit := memory_limit(state.settings)):
        raise StreamlearnError(
            f"a second learner would not fit in {limit // MiB} MiB, so nothing was erased;"
            " stop the daemon, and give the command again"
        )


def _write_again(kind: Kind, old: State, new: State, items: Sequence[Any]) -> Head:
    model, head = kind.model(new), Head(0, 0, 0, {})
    with JournalWriter(new.journal_path, durable=False) as journal:
        for step in replay(kind, old, items, model):
            distinct = head.items + len(step.items)
            head = step.head or Head(model.version, model.count, distinct, model.status())
            journal.append(step, head, Page.of(list(step.events), head.version))
        with old.journal() as before:
            entries = {(FOLLOWED, key): value for key, value in before.entries(FOLLOWED)}
            fewer = max(1, before.head().sentences - head.sentences)
            entries[ERASED, 0] = before.erased() + fewer
            streams = {name: _blurred(one) for name, one in before.streams().items()}
        journal.append(Step(entries=entries, streams=streams), head, None)
    if (model.version, model.count) == head[:2]:
        with suppress(OSError):
            model.checkpoint()
    return head


def _blurred(stream: Stream) -> Stream:
    """The checksum of a few texts would confirm a guess at one of them."""
    ends = (0, stream.position) if stream.position > DENSE else ()
    return stream._replace(checksums=[one for one in stream.checksums if one[0] in ends])
