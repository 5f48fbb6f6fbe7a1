"""Any version of a sentence learner, rebuilt from the journal.

The *sample* of a version is the journal's distinct sentences, less those withdrawn up to that
version. Its event says how many of them, from the first, were `folded` into the graph. So a version
is rebuilt by folding alone, with no sentence checked again, and a checkpoint saves even that.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from streamlearn.grammar.table import Phrase
from streamlearn.learners.library import Learner
from streamlearn.learners.sentences.learner import WORK_LIMIT
from streamlearn.settings import Settings
from streamlearn.store import checkpoint
from streamlearn.store.journal import Head, Journal
from streamlearn.store.open_classes import with_open_classes
from streamlearn.store.state import State

WITHDRAWN = "withdrawn"  # the topic of notes (version, number in the journal)


class Rebuilt(NamedTuple):
    learner: Learner
    withdrawn: list[int]  # numbers in the journal
    from_checkpoint: bool  # whether the checkpoint held all of it


def new_learner(settings: Settings) -> Learner:
    limit = settings.max_work or WORK_LIMIT
    learner = Learner(settings.k, settings.l, caution=settings.caution, work_limit=limit)
    return with_open_classes(learner, settings)


def open_learner(state: State, version: int | None = None) -> Learner:
    """The learner at a version, by default the last. This works while a daemon holds the state."""
    return rebuild(state, version).learner


def withdrawn_by(journal: Journal, version: int) -> list[int]:
    return [number for _, (when, number) in journal.notes(WITHDRAWN) if when <= version]


def sample(
    journal: Journal, withdrawn: Sequence[int], start: int, stop: int
) -> Iterator[Sequence[Phrase]]:
    """In runs, the sentences numbered from `start` up to `stop` that are not withdrawn."""
    gone = set(withdrawn)
    for first, run in journal.items(start, stop):
        yield [s for number, s in enumerate(run, first) if number not in gone] if gone else run


def journal_position(withdrawn: Sequence[int], size: int) -> int:
    """How many of the journal's sentences it takes to make up the first `size` of the sample."""
    for number in sorted(withdrawn):
        size += number < size
    return size


def rebuild(state: State, version: int | None = None) -> Rebuilt:
    """The learner at a version. With none named it also gets its pending sentences back."""
    # The checkpoint is read first: a daemon's next one could be ahead of the head that we read.
    saved = checkpoint.read(state.checkpoint)
    with state.journal() as journal:
        head = journal.head()
        wanted = head.chosen(version)
        event = journal.hypothesis(wanted) if wanted else {"folded": 0, "n": 0}
        withdrawn = withdrawn_by(journal, wanted)
        learner = saved and _load(state, saved, head, wanted, len(withdrawn))
        exact = bool(learner and saved and saved.facts["items"] == head.items)
        exact = exact and bool(saved and saved.facts["version"] == wanted)
        del saved  # so that its parts are unmapped as the learner lets go of them
        learner = learner or new_learner(state.settings)

        def add_up_to(stop: int) -> None:
            start = journal_position(withdrawn, learner.distinct)
            for run in sample(journal, withdrawn, start, stop):
                learner.add(run)

        if learner.folded < event["folded"]:
            add_up_to(journal_position(withdrawn, event["folded"]))
            learner.fold()
        if version is None:
            add_up_to(head.items)
    learner.version = wanted
    learner.count = head.sentences if version is None else event["n"]
    return Rebuilt(learner, withdrawn, exact)


def _load(
    state: State, saved: checkpoint.Checkpoint, head: Head, version: int, withdrawn: int
) -> Learner | None:
    facts = saved.facts
    if facts["state"] != state.id or facts["items"] > head.items or facts["version"] > head.version:
        checkpoint.discard(state.checkpoint, "it does not belong to this journal")
        with suppress(OSError):  # or a journal restored from a backup might grow to look like it
            state.checkpoint.unlink()
        return None
    if facts["version"] > version or facts["withdrawn"] != withdrawn:
        return None
    try:
        learner = Learner.load(saved.parts, work_limit=state.settings.max_work or WORK_LIMIT)
        return with_open_classes(learner, state.settings, saved.parts)
    except MemoryError:
        return None
    except ValueError:
        checkpoint.discard(state.checkpoint, "another release wrote it")
        return None
