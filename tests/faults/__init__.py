"""Faults that the daemon has to survive. scripts/faults runs them in full, and CI a quick part.

A scenario takes a Trial, asserts what must hold, and returns a line with what it measured.
"""

from tests.faults import clients, crashes, disk, load, rotation

SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        crashes.kills,
        rotation.following,
        disk.full_disk,
        disk.damaged_files,
        clients.garbage,
        clients.vanishing,
        clients.stalls,
        load.crowd,
        load.status_under_load,
        load.repeats,
        load.late_failure,
    )
}
