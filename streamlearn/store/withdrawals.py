"""The items that `forget` has withdrawn. Learners note them alike, as `--erase` reads them."""

from math import inf

from streamlearn.store.journal import Journal

WITHDRAWN = "withdrawn"  # the topic of notes (version, the item's number in the journal)


def withdrawn_by(journal: Journal, version: float = inf) -> list[int]:
    return [number for _, (when, number) in journal.notes(WITHDRAWN) if when <= version]
