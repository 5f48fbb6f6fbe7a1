"""The sentence learner as the pipeline sees it: its lessons become steps, its changes events."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import Any

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.learners.sentences.changes import Change, Lesson, Reason
from streamlearn.settings import Settings
from streamlearn.store import checkpoint, withdrawal
from streamlearn.store.events import Event
from streamlearn.store.gauge import Gauge, history
from streamlearn.store.memory import learner_room, limit_reached, memory_limit
from streamlearn.store.model import Step
from streamlearn.store.open_classes import snapshot_fields
from streamlearn.store.snapshots import column
from streamlearn.store.state import State
from streamlearn.store.versions import WITHDRAWN, Rebuilt, new_learner, rebuild
from streamlearn.text.log_text import log_text
from streamlearn.text.tokens import separator


class SentenceModel:
    def __init__(self, settings: Settings, state: State | None, version: int | None = None) -> None:
        self.settings, self.state = settings, state
        rebuilt = rebuild(state, version) if state else Rebuilt(new_learner(settings), [], False)
        self.learner, self.withdrawn, from_checkpoint = rebuilt
        self._saved = self._facts() if from_checkpoint else None
        self._join = separator(settings).join
        limit = memory_limit(settings)
        self._room = learner_room(limit)
        self._full = limit_reached(limit)
        self._unchecked: list[Step] | None = None
        self._last: Phrase = ()
        # A log is watched for its new lines alone, and nobody asks whether they are well formed.
        self._gauged = settings.tokens != "log"
        with state.journal() if state else nullcontext() as journal:
            self._gauge = Gauge(history(journal) if journal else [], settings)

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

    def learn(self, items: Sequence[Phrase]) -> Step:
        learner = self.learner
        take = learner.learn_many if self._unchecked is None else learner.add
        fresh: list[Phrase] = []
        arrivals: list[int] = []
        events: list[Iterable[Event]] = []
        notes: list[tuple[str, Any]] = []
        failures: dict[int, str] = {}
        refusals: dict[int, str] = {}
        index = 0
        while index < len(items):
            count, distinct = learner.count, learner.distinct
            # At the limit most calls stop at once, so they are not handed the whole rest.
            most = 1 if refusals else len(items)
            offered = items[index : index + min(most, self._gauge.distance(count))]
            lesson = take(offered, self._room)
            fresh += lesson.fresh
            arrivals += _arrivals(lesson, count, distinct)
            events.append(self.events(lesson.changes))
            failed = [change for change in lesson.changes if change.reason is not Reason.REVIEW]
            failures.update({index + c.n - count - 1: c.reason for c in failed})
            index += len(lesson.numbers)
            if lesson.numbers:
                self._last = items[index - 1]
                if self._gauged and self._unchecked is None:
                    measured = self._gauge.passing(learner)
                    notes += measured.notes
                    events.append(measured.events)
            if len(lesson.numbers) < len(offered):
                refusals[index] = self._full
                index += 1
        step = Step(fresh, arrivals, notes, chain(*events), failures, refusals)
        if self._unchecked is None:
            return step
        self._unchecked.append(step)
        return Step(refusals=refusals)

    def finish(self) -> Step:
        steps, self._unchecked = self._unchecked, None
        if steps is None or not self.learner.distinct:
            return Step()
        change = self.learner.fold()
        change = change._replace(sentence=self._last or change.sentence)
        measured = self._measure()
        return Step(
            [sentence for step in steps for sentence in step.items],
            [n for step in steps for n in step.arrivals],
            measured.notes,
            chain(self.events([change]), measured.events),
        )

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
            self.learner = learner = new_learner(self.settings)
            withdrawal.relearn(learner, journal, list(found.values()))
        self.withdrawn += found.values()
        last = Change(learner.version, learner.count, items[-1], Reason.BATCH, (), 0, (), 0)
        [event] = self.events([last._replace(folded=learner.folded)])
        event |= {"reason": withdrawal.REASON, "withdrawn": list(map(self._join, found))}
        notes = [(WITHDRAWN, (learner.version, number)) for number in found.values()]
        measured = self._measure()
        return Step(notes=[*notes, *measured.notes], events=[event, *measured.events])

    def _measure(self) -> Step:
        return self._gauge.read(self.learner) if self._gauged else Step()

    def check(self, items: Sequence[Phrase]) -> Sequence[str | None]:
        return self.learner.check_many(items)

    def events(self, changes: Iterable[Change]) -> Iterator[Event]:
        show = self._show if self.settings.k or self.settings.l else self._join
        for change in changes:
            event = {
                "event": "hypothesis",
                "version": change.version,
                "n": change.n,
                "sentence": self._join(change.sentence),
                "reason": change.reason,
                "unknown": change.unknown,
                "merged": change.merged,
                "merges": [
                    {"left": show(left), "right": show(right), "sizes": (left_size, right_size)}
                    for left, right, left_size, right_size in change.merges
                ],
                "folded": change.folded,
            }
            if self.settings.tokens == "log":
                event["text"] = log_text(change.sentence)
            yield event

    def _show(self, phrase: Phrase) -> str:
        return self._join(unmarked(phrase))

    def status(self) -> dict[str, Any]:
        if self._unchecked is not None:
            return self._status_before
        learner = self.learner
        return {
            "distinct": learner.distinct,
            "pending": learner.distinct - learner.folded,
            "withdrawn": len(self.withdrawn),
            "near_misses": self._gauge.status(),
            "learner_bytes": learner.memory,
            "owed_bytes": learner.fold_cost,
            "room_bytes": self._room,
        }

    def snapshot(self) -> dict[str, Any]:
        table = self.learner.rules()
        return {
            "start": table.start,
            "size": table.size,
            "tokens": table.tokens,
            "lexicon": column(table.lexicon),
            "heads": column(table.heads),
            "lefts": column(table.lefts),
            "rights": column(table.rights),
            **snapshot_fields(self.learner),
        }

    def checkpoint(self) -> None:
        facts, state = self._facts(), self.state
        if state and self._unchecked is None and facts["items"] and facts != self._saved:
            checkpoint.write(state.checkpoint, {**facts, "state": state.id}, self.learner.dump())
            self._saved = facts

    def _facts(self) -> dict[str, Any]:
        withdrawn = len(self.withdrawn)
        items = self.learner.distinct + withdrawn
        return {"version": self.version, "items": items, "withdrawn": withdrawn}


def _arrivals(lesson: Lesson, count: int, distinct: int) -> Iterator[int]:
    """The n of each fresh sentence, given the learner's counts before the lesson."""
    index = 0
    for number in range(distinct, distinct + len(lesson.fresh)):
        index = lesson.numbers.index(number, index)
        yield count + index + 1
