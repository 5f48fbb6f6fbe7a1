"""An oracle's answers, as the journal holds them.

Each note is (items so far, the oracle's name, whether a correction, rows), and a row is the fields
of a query followed by the answer. Queries are named in full, not by number, so they mean the same
to a release that would ask other questions.
"""

from typing import Any, NamedTuple

from streamlearn.store.journal import Journal

ANSWERS = "answers"


class Answered(NamedTuple):
    number: int  # from 1, in the order of first answers; a correction keeps it
    query: tuple[Any, ...]
    member: bool | None
    oracle: str


def answers(journal: Journal) -> list[Answered]:
    """The last answer about each query that has one."""
    found: dict[tuple[Any, ...], Answered] = {}
    for _, (_, oracle, _, rows) in journal.notes(ANSWERS):
        for row in rows:
            query = row[:-1]
            number = found[query].number if query in found else len(found) + 1
            found[query] = Answered(number, query, row[-1], oracle)
    return list(found.values())
