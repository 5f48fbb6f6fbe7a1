"""How versions are kept in the journal: as notes, from which any is read back with no search.

A version is the last review at or before it, and the sentences that have failed since.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import msgpack

from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.estimate import Estimate
from streamlearn.learners.weighted.learner import Marks, WeightedCore
from streamlearn.store.journal import Journal
from streamlearn.store.withdrawals import WITHDRAWN

REVIEW = "review"  # (version, marks, the estimate packed once more, so that it is cheap to skip)
FAILED = "failed"  # (the first of some versions in a row, the sentence that made each)

Note = tuple[str, Any]


def review_note(version: int, marks: Marks, estimate: Estimate) -> Note:
    return REVIEW, (version, tuple(marks), msgpack.packb(tuple(estimate)))


def read(journal: Journal, version: int) -> tuple[Estimate, list[Phrase], Marks]:
    """The estimate of a version, the sentences that have failed since, and the review's marks."""
    packed, marks, pending = None, Marks(), list[Phrase]()
    for topic, (first, *value) in journal.notes():
        if first > version:
            break
        if topic == REVIEW:
            packed, marks, pending = value[1], Marks(*value[0]), []
        elif topic == FAILED:
            pending += value[0][: version - first + 1]
        elif topic == WITHDRAWN:
            [(_, [gone])] = journal.items(value[0], value[0] + 1)
            pending = [one for one in pending if one != gone]
    estimate = Estimate(*msgpack.unpackb(packed, use_list=False)) if packed else Estimate()
    return estimate, pending, marks


def sample(journal: Journal, version: int | None = None) -> Iterator[tuple[int, Phrase]]:
    """The sentences that were not withdrawn by then, each with its number in the journal."""
    withdrawals = [note for _, note in journal.notes(WITHDRAWN)]
    gone = {number for when, number in withdrawals if version is None or when <= version}
    for first, run in journal.items():
        yield from (one for one in enumerate(run, first) if one[0] not in gone)


def restore(core: WeightedCore, journal: Journal, version: int) -> list[int]:
    """Bring a new learner to a version. Returns the journal's number of each of its sentences.

    The journal does not say when a repeat came, so the counts of an old version are today's.
    """
    head, repeats, numbers = journal.head(), journal.repeats(), []
    count, items = head.sentences, head.items
    if version < head.version:
        count = journal.hypothesis(version)["n"] if version else 0
        items = bisect_right(journal.arrivals(), count)
    for number, sentence in sample(journal, version):
        if number < items:
            core.add(sentence, 1 + repeats.get(number, 0))
            numbers.append(number)
    core.resume(*read(journal, version))
    core.version, core.count = version, count
    return numbers
