"""What the learner's thread does next. This is all of that policy, with no clock, lock or I/O.

The journal is *level* when it has every step that the learner has made. A checkpoint and a job that
reads the journal need that, and get it because other writers are held back meanwhile. A job that
only asks needs nothing of the journal, so it never waits for it.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from enum import Enum
from math import inf
from typing import Any, NamedTuple

BACKLOG = 64  # steps that are not yet durable; beyond this the learner takes no more input

Need = Enum("Need", "NOTHING ROOM LEVEL")  # of the journal, by a job
Chore = Enum("Chore", "SNAPSHOT CHECKPOINT EXIT")


@dataclass
class Job:
    need: Need
    slices: Iterator[None]
    future: Future[Any]
    spent: float = 0.0  # seconds, on its last turn
    mid_turn: bool = False  # its last slice was cut short, and it has the rest of its turn to come


class Due(NamedTuple):
    snapshot_before_write: bool = False  # the version has none, and one is affordable now
    snapshot: float = inf  # seconds from now, if no more input comes
    checkpoint: float = inf


class Run(NamedTuple):
    lane: Hashable
    place: int  # of the job in its lane


def next_turn(
    lanes: Mapping[Hashable, Sequence[Job]], backlog: int, stuck: bool, closing: bool, due: Due
) -> Run | Chore | float:
    """A slice of a job, a chore, or the seconds to wait for a change.

    The lane that has waited longest comes first. `stuck` says that commits are failing.
    """
    firsts = {jobs[0].need for jobs in lanes.values()}
    checkpoint = inf if closing else due.checkpoint
    wait = min(checkpoint, inf if closing or firsts - {Need.NOTHING} else due.snapshot)
    if not backlog and wait <= 0:
        return Chore.CHECKPOINT if checkpoint <= 0 else Chore.SNAPSHOT
    if not backlog and closing and not lanes:
        return Chore.EXIT
    room = backlog < BACKLOG and not stuck and wait > 0 and Need.LEVEL not in firsts
    for lane, jobs in lanes.items():
        for place, job in enumerate(jobs if stuck else [jobs[0]]):
            if job.need is Need.NOTHING:
                return Run(lane, place)
        if room or not backlog:
            return Chore.SNAPSHOT if due.snapshot_before_write else Run(lane, 0)
    return wait if wait > 0 else inf
