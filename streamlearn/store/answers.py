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
    wavered: bool = False  # whether it was asked again, and the answers differed


def answers(journal: Journal) -> list[Answered]:
    """The last answer about each query that has one. Only a correction undoes a yes or a no."""
    found: dict[tuple[Any, ...], Answered] = {}
    for _, (_, oracle, correction, rows) in journal.notes(ANSWERS):
        for row in rows:
            query, member = row[:-1], row[-1]
            if not (old := found.get(query)):
                found[query] = Answered(len(found) + 1, query, member, oracle)
            elif correction or member is not None:
                wavered = not correction and (old.wavered or old.member == (not member))
                found[query] = Answered(old.number, query, member, oracle, wavered)
    return list(found.values())
