"""Any version of a sentence learner, rebuilt from the journal.

The *sample* of a version is the journal's distinct sentences, less those withdrawn up to that
version. Its event says how many of them, from the first, were `folded` into the graph. So a version
is rebuilt by folding alone, with no sentence checked again, and a checkpoint saves even that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from streamlearn.grammar.table import Phrase
from streamlearn.store import checkpoint
from streamlearn.store.journal import Head, Journal
from streamlearn.store.state import State

if TYPE_CHECKING:
    from streamlearn.learners.sentences.kind import Folding, SentenceKind

WITHDRAWN = "withdrawn"  # the topic of notes (version, number in the journal)


class Rebuilt(NamedTuple):
    learner: Folding
    withdrawn: list[int]  # numbers in the journal
    from_checkpoint: bool  # whether the checkpoint held all of it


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


def rebuild(kind: SentenceKind[Any], state: State, version: int | None = None) -> Rebuilt:
    """The learner at a version. With none named it also gets its pending sentences back."""
    # The checkpoint is read first: a daemon's next one could be ahead of the head that we read.
    saved = checkpoint.read(state.checkpoint)
    with state.journal() as journal:
        head = journal.head()
        wanted = head.chosen(version)
        event = journal.hypothesis(wanted) if wanted else {"folded": 0, "n": 0}
        withdrawn = withdrawn_by(journal, wanted)
        learner = saved and _load(kind, state, saved, head, wanted, len(withdrawn))
        exact = bool(learner and saved and saved.facts["items"] == head.items)
        exact = exact and bool(saved and saved.facts["version"] == wanted)
        del saved  # so that its parts are unmapped as the learner lets go of them
        learner = learner or kind.new_learner()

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
    kind: SentenceKind[Any],
    state: State,
    saved: checkpoint.Checkpoint,
    head: Head,
    version: int,
    withdrawn: int,
) -> Folding | None:
    facts = saved.facts
    if facts["state"] != state.id or facts["items"] > head.items or facts["version"] > head.version:
        checkpoint.discard(state.checkpoint, "it does not belong to this journal")
        with suppress(OSError):  # or a journal restored from a backup might grow to look like it
            state.checkpoint.unlink()
        return None
    if facts["version"] > version or facts["withdrawn"] != withdrawn:
        return None
    try:
        learner: Folding = kind.load_learner(saved.parts)
        return learner
    except MemoryError:
        return None
    except ValueError:
        checkpoint.discard(state.checkpoint, "another release wrote it")
        return None
