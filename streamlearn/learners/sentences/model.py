"""The sentence learner as the pipeline sees it: its lessons become steps, its changes events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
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
from streamlearn.learners.sentences.kind import SentenceKind
from streamlearn.learners.sentences.overgeneralisation import Overgeneralisation, history
from streamlearn.learners.sentences.versions import WITHDRAWN, Rebuilt, journal_position, rebuild
from streamlearn.store import checkpoint
from streamlearn.store.events import NewVersion, Withdrawal
from streamlearn.store.journal import Step
from streamlearn.store.memory import learner_room, limit_reached, memory_limit
from streamlearn.store.state import State
from streamlearn.text.log_text import log_text
from streamlearn.text.tokens import separator
from streamlearn.wording import Facts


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
        rebuilt = rebuild(kind, state) if state else Rebuilt(kind.new_learner(), [], False)
        self.learner, self.withdrawn, from_checkpoint = rebuilt
        self._saved = self._facts() if from_checkpoint else None
        self._join = separator(settings).join
        limit = memory_limit(settings)
        self._room = learner_room(limit)
        self._full = NotTaken(limit_reached(limit))
        self._unchecked: list[Step] | None = None
        self._last: Phrase = ()
        # A log is watched for its new lines alone, and nobody asks whether they are well formed.
        self._measured = settings.tokens != "log"
        with state.journal() if state else nullcontext() as journal:
            self._readings = Overgeneralisation(history(journal) if journal else [], kind)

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
        take = learner.learn_many if self._unchecked is None else learner.add
        index, most = 0, len(items)
        while index < len(items):
            count, distinct = learner.count, learner.distinct
            offered = items[index : index + min(most, self._readings.distance(count))]
            lesson = take(offered, self._room)
            steps.append(self._step(lesson, count, distinct))
            for change in lesson.changes:
                if change.reason is not Reason.REVIEW:
                    verdicts[index + change.n - count - 1] = verdict(change.reason)
            index += len(lesson.numbers)
            if lesson.numbers:
                self._last = items[index - 1]
                if self._measured and self._unchecked is None:
                    steps.append(self._readings.passing(learner))
            if len(lesson.numbers) < len(offered):
                verdicts[index] = self._full
                # At the limit most calls stop at once, so they are not handed the whole rest.
                index, most = index + 1, 1
        if self._unchecked is None:
            return Step().then(*steps), verdicts
        self._unchecked += steps
        return Step(), verdicts

    def finish(self) -> Step:
        steps, self._unchecked = self._unchecked, None
        if steps is None or not self.learner.distinct:
            return Step()
        change = self.learner.fold()
        change = change._replace(sentence=self._last or change.sentence)
        return Step().then(*steps, Step(events=self._events([change])), self._measure())

    def forget(self, items: Sequence[Phrase]) -> Step:
        if not items or not self.state:
            raise InputError("name a sentence to withdraw")
        with self.state.journal() as journal:
            found = withdrawal.find(journal, self.withdrawn, items)
            for sentence in items:
                if sentence not in found:
                    raise InputError(
                        f"{self._join(sentence)!r} is not among the sentences that were fed, so"
                        " nothing was withdrawn; if it is accepted, `streamlearn why` says why"
                    )
            # The old learner goes first, as there may be no room for two.
            self.learner = learner = self.kind.new_learner()
            withdrawal.relearn(learner, journal, list(found.values()))
        self.withdrawn += found.values()
        event = Refolded(
            version=learner.version,
            n=learner.count,
            sentence=self._join(items[-1]),
            withdrawn=list(map(self._join, found)),
            unknown=(),
            merged=0,
            merges=[],
            folded=learner.folded,
        )
        notes = [(WITHDRAWN, (learner.version, number)) for number in found.values()]
        return Step(notes=notes, events=[event]).then(self._measure())

    def hypothesis(self) -> Hypothesis:
        return self.kind.view(self.kind, self.state, self.learner, self.withdrawn)

    def _measure(self) -> Step:
        return self._readings.read(self.learner) if self._measured else Step()

    def _step(self, lesson: Lesson, count: int, distinct: int) -> Step:
        """`count` and `distinct` are the learner's, before the lesson."""
        fresh, arrivals, index = range(distinct, distinct + len(lesson.fresh)), [], 0
        for number in fresh:
            index = lesson.numbers.index(number, index)
            arrivals.append(count + index + 1)
        repeats: dict[int, int] = {}
        if len(lesson.numbers) > len(fresh):
            repeats = {
                journal_position(self.withdrawn, number + 1) - 1 if self.withdrawn else number: more
                for number, times in Counter(lesson.numbers).items()
                if (more := times - (number >= distinct))
            }
        return Step(lesson.fresh, arrivals, repeats, events=self._events(lesson.changes))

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
            "distinct": learner.distinct,
            "pending": learner.distinct - learner.folded,
            "withdrawn": len(self.withdrawn),
            "near_misses": self._readings.status(),
            "learner_bytes": learner.memory,
            "owed_bytes": learner.fold_cost,
            "room_bytes": self._room,
        }

    def snapshot(self) -> Facts:
        return self.kind.snapshot(self.learner)

    def checkpoint(self) -> None:
        facts, state = self._facts(), self.state
        if state and self._unchecked is None and facts["items"] and facts != self._saved:
            checkpoint.write(state.checkpoint, {**facts, "state": state.id}, self.learner.dump())
            self._saved = facts

    def _facts(self) -> Facts:
        withdrawn = len(self.withdrawn)
        items = self.learner.distinct + withdrawn
        return {"version": self.version, "items": items, "withdrawn": withdrawn}
