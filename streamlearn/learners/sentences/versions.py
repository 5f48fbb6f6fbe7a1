"""Any version of a sentence learner, rebuilt from the journal.

The *sample* of a version is the journal's sentences, less those withdrawn or set aside up to that
version. Its event says how many of them, from the first, were `folded` into the graph. So a version
is rebuilt by folding alone, with no sentence checked again and whatever the memory limit is now.
A checkpoint saves even that.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from streamlearn.learners.sentences.places import Places, Span, read
from streamlearn.store import checkpoint
from streamlearn.store.journal import Journal
from streamlearn.store.state import State
from streamlearn.store.withdrawals import WITHDRAWN, withdrawn_by
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.sentences.kind import Folding, SentenceKind

# Topics of notes. A withdrawal learns again, and so decides anew what is set aside.
SET_ASIDE = "set aside"  # (version, spans of the journal)
SETTLED = "settled"  # (version, how many were folded when the learner was settled)


class Rebuilt(NamedTuple):
    learner: Folding
    withdrawn: list[int]  # numbers in the journal
    places: Places
    saved: Facts | None = None  # what the checkpoint said of itself, if one was used


def set_aside_by(journal: Journal, version: int) -> list[Span]:
    return [span for spans in _in_force(journal, SET_ASIDE, version) for span in spans]


def _in_force(journal: Journal, topic: str, version: int) -> list[Any]:
    last = max((when for _, (when, _) in journal.notes(WITHDRAWN) if when <= version), default=0)
    return [value for _, (when, value) in journal.notes(topic) if last <= when <= version]


def rebuild(
    kind: SentenceKind[Any], state: State, version: int | None = None, room: int = sys.maxsize
) -> Rebuilt:
    """The learner at a version. It has such pending sentences as the checkpoint has, if any.

    A checkpoint is not used if folding those would take it past `room` bytes.
    """
    # The checkpoint is read first: a daemon's next one could be ahead of the head that we read.
    saved = checkpoint.read(state.checkpoint)
    with state.journal() as journal:
        head = journal.head()
        wanted = head.chosen(version)
        event = journal.hypothesis(wanted) if wanted else {"folded": 0, "n": 0}
        withdrawn = withdrawn_by(journal, wanted)
        places = Places(
            Places.without(withdrawn, set_aside_by(journal, wanted)).shifts(event["folded"])
        )
        settled_at = max(_in_force(journal, SETTLED, wanted), default=0)
        learner = saved and _load(kind, state, saved, wanted, len(withdrawn))
        facts = saved.facts if saved and learner else None
        del saved  # so that its parts are unmapped as the learner lets go of them
        if learner and facts:
            size, own = learner.distinct, Places(facts["places"])
            if facts["version"] == wanted:
                usable = learner.folded == size or learner.memory + learner.fold_cost <= room
                places = own if usable else places
            else:  # a later run may have set aside what it has as pending
                usable = size <= event["folded"] and own.shifts(size) == places.shifts(size)
                usable &= not learner.folded < settled_at < size
            if not usable:
                learner = facts = None
        learner = learner or kind.new_learner()
        if settled_at:
            fold_up_to(settled_at, learner, journal, places)
            learner.settle()
        fold_up_to(event["folded"], learner, journal, places)
    learner.version, learner.count = wanted, event["n"]
    return Rebuilt(learner, withdrawn, places, facts)


def fold_up_to(size: int, learner: Folding, journal: Journal, places: Places) -> None:
    if learner.folded < size:
        for run in read(journal.items, places.spans(learner.distinct, size)):
            learner.add(run)
        learner.fold()


def _load(
    kind: SentenceKind[Any],
    state: State,
    saved: checkpoint.Checkpoint,
    version: int,
    withdrawn: int,
) -> Folding | None:
    facts = saved.facts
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
