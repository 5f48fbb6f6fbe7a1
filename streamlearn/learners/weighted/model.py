"""The weighted learner as the pipeline sees it: its changes become notes and events."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import ACCEPTED, Model, NotTaken, Origin, Verdict, verdict
from streamlearn.learners.sentences.forgetting import require_fed
from streamlearn.learners.weighted import advice, versions
from streamlearn.learners.weighted.hypothesis import WeightedHypothesis
from streamlearn.learners.weighted.language import Reason
from streamlearn.learners.weighted.learner import Change, footprint
from streamlearn.store.events import Event, NewVersion, Notice, Withdrawal
from streamlearn.store.journal import Step
from streamlearn.store.memory import learner_room, limit_reached, memory_limit
from streamlearn.store.state import State
from streamlearn.store.withdrawals import WITHDRAWN
from streamlearn.text.tokens import separator
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.weighted.kind import WeightedKind

WARNED = "warned"  # the topic of a note: (version,)


@dataclass(kw_only=True)
class Failed(NewVersion):
    unknown: Phrase


@dataclass(kw_only=True)
class Reviewed(Failed):
    rules: int  # without those for words
    slips: int


@dataclass
class Draft:
    """A step in the making."""

    items: list[Phrase] = field(default_factory=list)
    arrivals: list[int] = field(default_factory=list)
    repeats: Counter[int] = field(default_factory=Counter)
    notes: list[versions.Note] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    def step(self) -> Step:
        return Step(self.items, self.arrivals, self.repeats, self.notes, events=self.events)


class WeightedModel(Model):
    def __init__(self, kind: WeightedKind, state: State | None) -> None:
        self._settings, self._state, self.core = kind.settings, state, kind.new_core()
        self._join = separator(kind.settings).join
        limit = memory_limit(kind.settings)
        self._room, self._full = learner_room(limit), NotTaken(limit_reached(limit))
        self._numbers: dict[Phrase, int] = {}  # in the journal
        self._stored = 0  # items there, the withdrawn among them
        self._warned = False
        self._batch: Draft | None = None
        if state:
            self._restore(state)
        self._bytes = sum(map(footprint, self._numbers))

    def _restore(self, state: State) -> None:
        with state.journal() as journal:
            head = journal.head()
            numbers = versions.restore(self.core, journal, head.version)
            self._warned, self._stored = any(journal.notes(WARNED)), head.items
        self._numbers = dict(zip(self.core.counts, numbers, strict=True))

    @property
    def version(self) -> int:
        return self.core.version

    @property
    def count(self) -> int:
        return self._count_before if self._batch else self.core.count

    def start_batch(self) -> None:
        """Nothing is stored until `finish`: every stored sentence must be accepted."""
        self._count_before, self._status_before = self.count, self.status()
        self._batch = Draft()

    def learn(self, items: Sequence[Phrase], origin: Origin) -> tuple[Step, list[Verdict]]:
        core, numbers, draft = self.core, self._numbers, self._batch or Draft()
        take = core.add if self._batch else core.learn
        verdicts = [ACCEPTED] * len(items)
        for index, sentence in enumerate(items):
            number = numbers.get(sentence)
            if number is None and self._bytes + footprint(sentence) > self._room:
                verdicts[index] = self._full
                continue
            change = take(sentence)
            if number is None:
                self._enter(next(reversed(core.counts)), draft)
            else:
                draft.repeats[number] += 1
            if change:
                self._record(change, draft)
                if change.reason is not Reason.REVIEW:
                    verdicts[index] = verdict(change.reason)
        return Step() if self._batch else draft.step(), verdicts

    def _enter(self, sentence: Phrase, draft: Draft) -> None:
        self._numbers[sentence] = self._stored
        self._stored += 1
        self._bytes += footprint(sentence)
        draft.items.append(sentence)
        draft.arrivals.append(self.core.count)

    def _record(self, change: Change, draft: Draft) -> None:
        event = Failed(
            version=change.version,
            n=change.n,
            sentence=self._join(change.sentence),
            reason=change.reason,
            unknown=change.unknown,
        )
        if change.reviewed:
            language = self.core.language
            rules, aside = language.phrase_rules, len(language.estimate.slips)
            draft.events.append(Reviewed(**vars(event), rules=rules, slips=aside))
            self._record_review(draft)
            return
        draft.events.append(event)
        if not draft.notes or draft.notes[-1][0] != versions.FAILED:
            draft.notes.append((versions.FAILED, (change.version, [])))
        draft.notes[-1][1][1].append(change.sentence)

    def _record_review(self, draft: Draft) -> None:
        core, estimate = self.core, self.core.language.estimate
        draft.notes.append(versions.review_note(core.version, core.marks, estimate))
        due = not self._warned and (self._batch or estimate.lines >= advice.NOTICE)
        if due and (warning := advice.warning(estimate)):
            self._warned = True
            draft.notes.append((WARNED, (core.version,)))
            draft.events.append(Notice(version=core.version, message="\n".join(warning)))

    def finish(self) -> Step:
        draft = self._batch
        if draft and self.core.counts:
            self._record(self.core.fit(), draft)
        self._batch = None
        return draft.step() if draft else Step()

    def forget(self, items: Sequence[Phrase]) -> Step:
        if not items:
            raise InputError("name a sentence to withdraw")
        require_fed(items, self._numbers, self._join)
        core, gone, draft = self.core, list(dict.fromkeys(items)), Draft()
        reviewed = core.forget(gone)
        self._bytes -= sum(map(footprint, gone))
        draft.notes += [(WITHDRAWN, (core.version, self._numbers.pop(s))) for s in gone]
        texts = list(map(self._join, gone))
        draft.events.append(
            Withdrawal(version=core.version, n=core.count, sentence=texts[-1], withdrawn=texts)
        )
        if reviewed:
            self._record_review(draft)
        return draft.step()

    def hypothesis(self) -> WeightedHypothesis:
        return WeightedHypothesis(self._settings, self._state, self.version, self.core.language)

    def status(self) -> Facts:
        if self._batch:
            return self._status_before
        language, distinct = self.core.language, len(self._numbers)
        return {
            "distinct": distinct,
            "pending": distinct - self.core.marks.distinct,
            "withdrawn": self._stored - distinct,
            "rules": language.phrase_rules,
            "slips": len(language.estimate.slips),
            "learner_bytes": self._bytes,
            "room_bytes": self._room,
        }

    def snapshot(self) -> Facts:
        language = self.core.language
        literals = list(language.literals.items())
        return {
            "rules": language.estimate.rules,
            "words": language.estimate.words,
            "literals": literals,
        }
