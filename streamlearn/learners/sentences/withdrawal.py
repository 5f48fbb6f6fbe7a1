"""Withdrawing sentences: the hypothesis of a run that never had them.

Folding the rest again is not enough, because a withdrawn sentence moves later failures: after
`cbc bc bcb cb z`, the graph of the first four accepts `b`, and a run without `z` does not. So the
checks are done again, from the last version that the shorter run would have made too. That is one
from before every sentence withdrawn since, or one from `learn --batch`, which depends on no check.
It is also from before any sentence was set aside, as that one may now be a failure.
"""

from collections.abc import Collection, Sequence
from math import inf

from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.changes import Reason
from streamlearn.learners.sentences.intake import Intake
from streamlearn.learners.sentences.kind import Folding
from streamlearn.learners.sentences.places import Places
from streamlearn.learners.sentences.versions import SET_ASIDE, SETTLED, fold_up_to
from streamlearn.store.journal import Journal
from streamlearn.store.withdrawals import WITHDRAWN


def find(
    journal: Journal, withdrawn: Collection[int], sentences: Collection[Phrase]
) -> dict[int, Phrase]:
    """By its number in the journal, each copy of those sentences that is not withdrawn."""
    wanted, gone = set(sentences), set(withdrawn)
    return {
        number: sentence
        for first, run in journal.items()
        for number, sentence in enumerate(run, first)
        if sentence in wanted and number not in gone
    }


def relearn(learner: Folding, room: int, journal: Journal, numbers: Collection[int]) -> Intake:
    """Teach a new learner the journal less these sentences."""
    head = journal.head()
    history = [tuple(note) for _, note in journal.notes(WITHDRAWN)]
    history += [(head.version + 1, number) for number in numbers]
    withdrawn, shared = [number for _, number in history], _last_shared(journal, history)
    size = shared - sum(number < shared for number in withdrawn)
    places = Places(Places.without(withdrawn).shifts(size))
    fold_up_to(size, learner, journal, places)
    intake = Intake(learner, places, room)
    intake.relearn(journal, withdrawn)
    learner.version, learner.count = head.version + 1, head.sentences
    return intake


def _last_shared(journal: Journal, history: Sequence[tuple[int, ...]]) -> int:
    """How far the journal was folded at the last version that both runs make."""
    notes = *journal.notes(SET_ASIDE), *journal.notes(SETTLED)
    inexact = min((version for _, (version, _) in notes), default=inf)
    versions = [
        (event["version"], event["folded"], event["reason"])
        for event in journal.events()
        if event["event"] == "hypothesis" and event["version"] < inexact
    ]
    for version, folded, reason in reversed(versions):
        before = [number for when, number in history if when <= version]
        position = Places.without(before).end(folded)
        if reason == Reason.BATCH or all(position <= n for when, n in history if when > version):
            return position
    return 0
