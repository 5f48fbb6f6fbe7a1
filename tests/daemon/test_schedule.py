from itertools import product
from math import inf

import pytest

from streamlearn.daemon.schedule import BACKLOG, Chore, Due, Job, Need, Run, next_turn

NEEDS = {"q": Need.NOTHING, "w": Need.ROOM, "f": Need.LEVEL}  # a question, a write, a forget


def turn(lanes, backlog=0, stuck=False, closing=False, **due):
    jobs = [[Job(NEEDS[letter], None, None) for letter in lane] for lane in lanes.split()]
    return next_turn(dict(enumerate(jobs)), backlog, stuck, closing, Due(**due))


@pytest.mark.parametrize(
    ("lanes", "facts", "expected"),
    [
        ("", {}, inf),
        ("w q", {}, Run(0, 0)),
        ("w", {"backlog": BACKLOG - 1}, Run(0, 0)),
        ("wq", {"backlog": BACKLOG}, inf),
        ("w q", {"backlog": BACKLOG}, Run(1, 0)),
        ("wwq", {"backlog": 1, "stuck": True}, Run(0, 2)),
        ("w f", {"backlog": 1}, inf),
        ("f w", {}, Run(0, 0)),
        ("", {"snapshot": 2.0, "checkpoint": 5.0}, 2.0),
        ("q", {"snapshot": 0}, Chore.SNAPSHOT),
        ("w", {"snapshot": 0}, Run(0, 0)),
        ("w", {"snapshot_before_write": True, "backlog": 1}, Chore.SNAPSHOT),
        ("q", {"snapshot_before_write": True}, Run(0, 0)),
        ("w", {"checkpoint": 0, "snapshot": 0}, Chore.CHECKPOINT),
        ("w", {"checkpoint": -1, "backlog": 1}, inf),
        ("w", {"closing": True, "checkpoint": 0}, Run(0, 0)),
        ("", {"closing": True, "backlog": 1}, inf),
        ("", {"closing": True, "snapshot": 0}, Chore.EXIT),
    ],
)
def test_the_next_turn(lanes, facts, expected):
    assert turn(lanes, **facts) == expected


def test_in_every_small_situation_the_turn_is_safe_and_no_work_is_left_waiting():
    shapes = ["", *NEEDS, *map("".join, product(NEEDS, repeat=2))]
    journals = [(0, False), (1, False), (1, True), (BACKLOG, False)]
    for first, second, (backlog, stuck), closing, snapshot, checkpoint in product(
        shapes, shapes, journals, (False, True), (0, inf), (0, 1)
    ):
        lanes = f"{first} {second}"
        chosen = turn(lanes, backlog, stuck, closing, snapshot=snapshot, checkpoint=checkpoint)
        if isinstance(chosen, Run):
            letter = lanes.split()[chosen.lane][chosen.place]
            assert letter == "q" or (chosen.place == 0 and not stuck and backlog < BACKLOG)
            assert letter != "f" or not backlog
        elif isinstance(chosen, Chore):
            assert not backlog and not (chosen is Chore.EXIT and lanes.split())
        else:
            assert chosen > 0 and (backlog or not (closing or lanes.split()))
            assert not any("q" in (lane if stuck else lane[0]) for lane in lanes.split())
