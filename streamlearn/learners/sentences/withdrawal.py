"""Withdrawing sentences: the hypothesis of a run that never had them.

Folding the rest again is not enough, because a withdrawn sentence moves later failures: after
`cbc bc bcb cb z`, the graph of the first four accepts `b`, and a run without `z` does not. So the
checks are done again, from the last version that the shorter run would have made too. That is one
from before every sentence withdrawn since, or one from `learn --batch`, which depends on no check.
"""

from collections.abc import Collection, Sequence

from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.changes import Reason
from streamlearn.learners.sentences.kind import Folding
from streamlearn.learners.sentences.versions import WITHDRAWN, journal_position, sample
from streamlearn.store.journal import Journal


def find(
    journal: Journal, withdrawn: Collection[int], sentences: Collection[Phrase]
) -> dict[Phrase, int]:
    """The numbers in the journal of those sentences that are in the sample."""
    wanted, gone = set(sentences), set(withdrawn)
    return {
        sentence: number
        for first, run in journal.items()
        for number, sentence in enumerate(run, first)
        if sentence in wanted and number not in gone
    }


def relearn(learner: Folding, journal: Journal, numbers: Sequence[int]) -> None:
    """Teach a new learner the sample less these sentences."""
    head = journal.head()
    history = [tuple(note) for _, note in journal.notes(WITHDRAWN)]
    history += [(head.version + 1, number) for number in numbers]
    withdrawn, shared = [number for _, number in history], _last_shared(journal, history)
    for run in sample(journal, withdrawn, 0, shared):
        learner.add(run)
    if learner.distinct:
        learner.fold()
    for run in sample(journal, withdrawn, shared, head.items):
        learner.learn_many(run)
    learner.version, learner.count = head.version + 1, head.sentences


def _last_shared(journal: Journal, history: Sequence[tuple[int, ...]]) -> int:
    """How far the journal was folded at the last version that both runs make."""
    versions = [
        (event["version"], event["folded"], event["reason"])
        for event in journal.events()
        if event["event"] == "hypothesis"
    ]
    for version, folded, reason in reversed(versions):
        before = [number for when, number in history if when <= version]
        position = journal_position(before, folded)
        if reason == Reason.BATCH or all(position <= n for when, n in history if when > version):
            return position
    return 0
