"""The sentence learner as the pipeline sees it: its lessons become steps, its changes events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.learners.base import (
    ACCEPTED,
    Hypothesis,
    Model,
    NotTaken,
    Origin,
    Verdict,
    verdict,
)
from streamlearn.learners.sentences import withdrawal
from streamlearn.learners.sentences.changes import Change, Lesson, Reason
from streamlearn.learners.sentences.forgetting import require_fed
from streamlearn.learners.sentences.intake import Intake
from streamlearn.learners.sentences.kind import Folding, SentenceKind
from streamlearn.learners.sentences.overgeneralisation import Overgeneralisation, history
from streamlearn.learners.sentences.places import Places
from streamlearn.learners.sentences.versions import SET_ASIDE, SETTLED, Rebuilt, rebuild
from streamlearn.store import checkpoint
from streamlearn.store.events import NewVersion, Notice, Withdrawal
from streamlearn.store.journal import Step
from streamlearn.store.memory import learner_room, limit_reached, memory_limit
from streamlearn.store.state import State
from streamlearn.store.withdrawals import WITHDRAWN
from streamlearn.text.log_text import log_text
from streamlearn.text.tokens import separator
from streamlearn.wording import Facts

TOLD = "told of setting aside"  # the topic of one note
SETTING_ASIDE = (
    "{full}: accepted sentences that do not fit are now set aside, and not folded into the grammar;"
    " failures are still learned, but the grammar may be narrower than it would be with more room"
)


@dataclass(kw_only=True)
class Folded(NewVersion):
    unknown: Phrase
    merged: int
    merges: list[Facts]
    folded: int


@dataclass(kw_only=True)
class FoldedLine(Folded):
    text: str  # the tokens, spaced as a log would have them


@dataclass(kw_only=True)
class Refolded(Withdrawal, Folded):
    reason: str = Withdrawal.reason


class SentenceModel(Model):
    def __init__(self, kind: SentenceKind[Any], state: State | None) -> None:
        settings = kind.settings
        self.kind, self.settings, self.state = kind, settings, state
        self._join = separator(settings).join
        limit = memory_limit(settings)
        self._room = learner_room(limit)
        self._full = NotTaken(limit_reached(limit))
        self._unchecked: list[Step] | None = None
        self._last: Phrase = ()
        # A log is watched for its new lines alone, and nobody asks whether they are well formed.
        self._measured = settings.tokens != "log"
        learner, self.withdrawn, places, self._saved = (
            rebuild(kind, state, room=self._room)
            if state
            else Rebuilt(kind.new_learner(), [], Places())
        )
        self._intake, self._noted = Intake(learner, places, self._room), learner.folded
        self._readings, self._told = Overgeneralisation([], kind), False
        self._settling_noted = False
        if state:
            with state.journal() as journal:
                self._intake.resume(journal, self.withdrawn)
                learner.count = journal.head().sentences
                self._readings = Overgeneralisation(history(journal), kind)
                self._told = any(journal.notes(TOLD))

    @property
    def learner(self) -> Folding:
        return self._intake.learner

    @property
    def version(self) -> int:
        return self.learner.version

    @property
    def count(self) -> int:
        return self._count_before if self._unchecked is not None else self.learner.count

    def start_batch(self) -> None:
        """Take sentences with no checks from now on; `finish` folds them into one version.

        Nothing is journalled until then: a sentence that was stored but neither checked nor folded
        would break the rule that the hypothesis accepts every stored sentence.
        """
        self._count_before, self._status_before = self.learner.count, self.status()
        self._unchecked = []

    def learn(self, items: Sequence[Phrase], origin: Origin) -> tuple[Step, list[Verdict]]:
        learner, verdicts, steps = self.learner, [ACCEPTED] * len(items), list[Step]()
        take = self._intake.learn if self._unchecked is None else self._intake.add
        index, most = 0, len(items)
        while index < len(items):
            count, stored = learner.count, self._intake.stored
            lesson = take(items[index : index + min(most, self._readings.distance(count))])
            if not lesson.numbers:
                verdicts[index], self.trouble = self._full, self._full.reason
                # At the limit most calls stop at once, so they are not handed the whole rest.
                index, most = index + 1, 1
                continue
            steps.append(self._step(lesson, count, stored))
            for change in lesson.changes:
                self.trouble = None
                if change.reason is not Reason.REVIEW:
                    verdicts[index + change.n - count - 1] = verdict(change.reason)
            index += len(lesson.numbers)
            self._last = items[index - 1]
            if self._measured and self._unchecked is None:
                steps.append(self._readings.passing(learner))
        if self._unchecked is None:
            return Step().then(*steps, self._tell()), verdicts
        self._unchecked += steps
        return Step(), verdicts

    def finish(self) -> Step:
        steps, self._unchecked = self._unchecked, None
        if steps is None or not self.learner.distinct:
            return Step()
        change = self._intake.fold()
        change = change._replace(sentence=self._last or change.sentence)
        step = Step(notes=self._fold_notes(change.version), events=self._events([change]))
        return Step().then(*steps, step, self._tell(), self._measure())

    def forget(self, items: Sequence[Phrase]) -> Step:
        if not items or not self.state:
            raise InputError("name a sentence to withdraw")
        with self.state.journal() as journal:
            found = withdrawal.find(journal, self.withdrawn, items)
            fed = dict.fromkeys(found.values())
            require_fed(items, fed, self._join)
            # The old learner goes first, as there may be no room for two.
            learner = self.kind.new_learner()
            self._intake = Intake(learner, Places(), self._room)
            self._intake = withdrawal.relearn(learner, self._room, journal, found)
        self.withdrawn += found
        self._noted, self._settling_noted, self.trouble = 0, False, None
        event = Refolded(
            version=learner.version,
            n=learner.count,
            sentence=self._join(items[-1]),
            withdrawn=list(map(self._join, fed)),
            unknown=(),
            merged=0,
            merges=[],
            folded=learner.folded,
        )
        notes = [(WITHDRAWN, (learner.version, number)) for number in found]
        step = Step(notes=[*notes, *self._fold_notes(learner.version)], events=[event])
        return step.then(self._tell(), self._measure())

    def hypothesis(self) -> Hypothesis:
        rebuilt = Rebuilt(self.learner, self.withdrawn, self._intake.places)
        return self.kind.view(self.kind, self.state, rebuilt)

    def _measure(self) -> Step:
        return self._readings.read(self.learner) if self._measured else Step()

    def _step(self, lesson: Lesson, count: int, stored: int) -> Step:
        """`count` and `stored` are from before the lesson."""
        fresh, arrivals, index = range(stored, stored + len(lesson.fresh)), [], 0
        for number in fresh:
            index = lesson.numbers.index(number, index)
            arrivals.append(count + index + 1)
        repeats: dict[int, int] = {}
        if len(lesson.numbers) > len(fresh):
            repeats = {
                number: more
                for number, times in Counter(lesson.numbers).items()
                if (more := times - (number >= stored))
            }
        notes = self._fold_notes(lesson.changes[0].version) if lesson.changes else []
        return Step(lesson.fresh, arrivals, repeats, notes, events=self._events(lesson.changes))

    def _fold_notes(self, version: int) -> list[tuple[str, Any]]:
        """Notes of what the folds since the last ones have passed over, and of a settling."""
        gaps = self._intake.places.gaps(self._noted, self.learner.folded)
        self._noted, gone = self.learner.folded, set(self.withdrawn if gaps else ())
        gaps = [gap for gap in gaps if not all(map(gone.__contains__, range(*gap)))]
        notes: list[tuple[str, Any]] = [(SET_ASIDE, (version, gaps))] if gaps else []
        if self._intake.settled_at and not self._settling_noted:
            notes.append((SETTLED, (version, self._intake.settled_at)))
            self._settling_noted = True
        return notes

    def _set_aside(self) -> int:
        kept = self.learner.distinct + len(self._intake.waiting)
        return self._intake.stored - len(self.withdrawn) - kept

    def _tell(self) -> Step:
        if self._told or not (self._set_aside() or self._intake.settled_at):
            return Step()
        self._told, message = True, SETTING_ASIDE.format(full=self._full.reason)
        return Step(notes=[(TOLD, True)], events=[Notice(version=self.version, message=message)])

    def _events(self, changes: Iterable[Change]) -> Iterator[Folded]:
        show = self._show if self.settings.k or self.settings.l else self._join
        for change in changes:
            event = Folded(
                version=change.version,
                n=change.n,
                sentence=self._join(change.sentence),
                reason=change.reason,
                unknown=change.unknown,
                merged=change.merged,
                merges=[
                    {"left": show(left), "right": show(right), "sizes": (left_size, right_size)}
                    for left, right, left_size, right_size in change.merges
                ],
                folded=change.folded,
            )
            if self.settings.tokens == "log":
                event = FoldedLine(**vars(event), text=log_text(change.sentence))
            yield event

    def _show(self, phrase: Phrase) -> str:
        return self._join(unmarked(phrase))

    def status(self) -> Facts:
        if self._unchecked is not None:
            return self._status_before
        learner = self.learner
        return {
            "distinct": self._intake.stored - len(self.withdrawn),
            "pending": learner.distinct - learner.folded + len(self._intake.waiting),
            "set_aside": self._set_aside(),
            "withdrawn": len(self.withdrawn),
            "near_misses": self._readings.status(),
            "learner_bytes": learner.memory,
            "owed_bytes": learner.fold_cost,
            "room_bytes": self._room,
        }

    def snapshot(self) -> Facts:
        return self.kind.snapshot(self.learner)

    def checkpoint(self) -> None:
        state, places, size = self.state, self._intake.places, self.learner.distinct
        if not state or self._unchecked is not None or not self._intake.stored:
            return
        facts = {
            "version": self.version,
            "items": places.end(size),
            "withdrawn": len(self.withdrawn),
            "places": list(map(list, places.shifts(size))),
        }
        if facts != self._saved:
            checkpoint.write(state.checkpoint, facts, self.learner.dump())
            self._saved = facts
