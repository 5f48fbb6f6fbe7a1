"""The logs learner as the pipeline sees it: each line that is news makes a version and an alert."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from streamlearn.errors import InputError
from streamlearn.learners.base import ACCEPTED, Model, NotTaken, Origin, Verdict, verdict
from streamlearn.learners.logs.hypothesis import LogHypothesis
from streamlearn.learners.logs.learner import News
from streamlearn.learners.logs.spelling import SLOT, tokens_of
from streamlearn.learners.logs.stored import FIRST_OWN, Changes, load
from streamlearn.learners.logs.watch import Watch
from streamlearn.settings import Settings
from streamlearn.store.events import Event, NewVersion, Notice, Withdrawal
from streamlearn.store.journal import Head, Step
from streamlearn.store.memory import learner_room, limit_reached, memory_limit
from streamlearn.store.state import State
from streamlearn.wording import Facts

BYTES_PER_TEMPLATE = 6000  # with its histories, its part of the indexes, and of a snapshot


@dataclass(kw_only=True)
class Alert(NewVersion):
    text: str  # the template, with the value that is news if one is
    template_id: int | None
    template: str
    slot: int | None
    unknown: Sequence[str]
    merged: int
    merged_ids: Sequence[int]
    merges: Sequence[Facts]


@dataclass(kw_only=True)
class KeptAlert(Alert):
    logged: str
    source: str
    line: int


@dataclass(kw_only=True)
class Forgotten(Withdrawal):
    template_id: int
    template: str
    withdrawn_ids: Sequence[int]


@dataclass(kw_only=True)
class Adjusted(NewVersion):
    reason: str = "adjusted"
    merged_into: Sequence[tuple[int, int]]  # each id that is gone, with the one that has its lines


class LogModel(Model):
    def __init__(self, watch: Watch, state: State | None, version: int) -> None:
        self._watch, self._state, self._version = watch, state, version
        self._settings, self._learner = watch.settings, watch.learner
        self._changes = Changes(self._learner)
        self._limit, self._said_full = memory_limit(watch.settings), False
        self._learner.room = learner_room(self._limit) // BYTES_PER_TEMPLATE
        self._before_batch: int | None = None

    @property
    def version(self) -> int:
        return self._version

    @property
    def count(self) -> int:
        return self._learner.count if self._before_batch is None else self._before_batch

    def learn(self, items: Sequence[Any], origin: Origin) -> tuple[Step, Sequence[Verdict]]:
        verdicts = [ACCEPTED] * len(items)
        texts, indexes = self._judged(items, verdicts)
        events: list[Event] = []
        for at, news in self._learner.learn(texts, int(datetime.now().timestamp())):
            if self._before_batch is not None:
                continue
            if reason := news.reading.reason:
                self._version += 1
                verdicts[indexes[at]] = verdict(reason)
                events.append(self._alert(news, items[indexes[at]], origin, indexes[at]))
            if news.template is None and not self._said_full:
                self._said_full = True
                message = f"{limit_reached(self._limit)}, so a new kind of line alerts every time"
                events.append(Notice(version=self._version, message=message))
            self._changes.note_shapes(self._version)
        step = Step(events=events, **self._changes.take()) if self._before_batch is None else Step()
        return step, verdicts

    def start_batch(self) -> None:
        self._before_batch = self._learner.count

    def finish(self) -> Step:
        before, self._before_batch = self._before_batch, None
        if before in (None, self._learner.count):
            return Step()
        summary = _summary(self._watch)
        return self._step(NewVersion(**self._next(), sentence=summary, reason="batch"))

    def forget(self, items: Sequence[Any]) -> Step:
        if not items:
            raise InputError("there is nothing to withdraw")
        gone = self._learner.forget(self._watch.messages.judged_all(items))
        texts = [template.text for template in gone]
        which: Facts = {"template_id": gone[0].id, "withdrawn_ids": [one.id for one in gone]}
        return self._step(
            Forgotten(
                **self._next(), **which, sentence=texts[0], template=texts[0], withdrawn=texts
            )
        )

    def adjust(self, matters: Sequence[str], ignore: Sequence[str], masks: Sequence[str]) -> Step:
        merged = self._watch.adjust(matters, ignore, masks)
        said = [f"{one} matters" for one in matters] + [f"{one} is ignored" for one in ignore]
        said += [f"{len(masks)} more mask{'s' * (len(masks) > 1)}"] * bool(masks)
        said += [f"template {gone} is merged into {kept}" for gone, kept in merged.items()]
        event = Adjusted(**self._next(), sentence="; ".join(said), merged_into=[*merged.items()])
        self._changes.note_advice(self._version)
        return self._step(event)

    def hypothesis(self) -> LogHypothesis:
        return LogHypothesis(self._watch, self._state, self._version)

    def snapshot(self) -> Facts:
        templates = sorted(self._learner.templates.items())
        listed = [_with_nils(one.text) for _, one in templates]
        return {"templates": listed, "template_ids": [id for id, _ in templates]}

    def status(self) -> Facts:
        return status(self._watch)

    def _judged(self, items: Sequence[str], verdicts: list[Verdict]) -> tuple[Any, Sequence[int]]:
        """The texts, and the index of each. A pattern that runs away costs only its own line."""
        messages = self._watch.messages
        try:
            return messages.judged_all(items), range(len(items))
        except InputError:
            texts = {}
        for index, item in enumerate(items):
            try:
                texts[index] = messages.judged(item)
            except InputError as error:
                verdicts[index] = NotTaken(str(error))
        return list(texts.values()), list(texts)

    def _alert(self, news: News, record: str, origin: Origin, index: int) -> Alert:
        reading, template = news.reading, news.template
        text = shape = template.text if template else reading.spelling().text([reading.level or ""])
        if slot := reading.slot():
            start, end = reading.spans[slot - 1]
            text = _filled(shape, slot, reading.text[start:end][:100])
        alert = Alert(
            version=self._version,
            n=news.n,
            sentence=" ".join(tokens_of(text)),
            reason=reading.reason or "",
            text=text,
            template_id=template.id if template else None,
            template=shape,
            slot=slot,
            unknown=news.unknown,
            merged=len(news.merged),
            merged_ids=[one.id for one in news.merged],
            merges=[{"left": one.text, "right": shape} for one in news.merged],
        )
        quote = origin.quote(index, self._watch.messages.shown(record))
        if self._settings.keep_lines:
            return KeptAlert(**vars(alert), **quote._asdict())
        alert._quote = quote
        return alert

    def _next(self) -> dict[str, Any]:
        self._version += 1
        return {"version": self._version, "n": self._learner.count}

    def _step(self, event: Event) -> Step:
        self._changes.note_shapes(self._version)
        return Step(events=[event], **self._changes.take())


def upgrade(settings: Settings, state: State) -> Step:
    """One version that has templates for all the lines that a state of release 0.1.0 stored."""
    with state.journal() as journal:
        head = journal.head()
    if not head.items:
        return Step()
    watch, version = load(settings, state, head.version), head.version + 1
    changes = Changes(watch.learner)
    changes.note_shapes(version)
    step = Step(**changes.take())
    event = NewVersion(
        version=version, n=head.sentences, sentence=_summary(watch), reason="upgrade"
    )
    return step._replace(
        entries={**step.entries, (FIRST_OWN, ""): version},
        events=[event],
        head=Head(version, head.sentences, head.items, status(watch)),
    )


def status(watch: Watch) -> Facts:
    said = {name: one for name, one in watch.learner.advice._asdict().items() if one}
    return {"templates": len(watch.learner.templates), **({"adjusted": said} if said else {})}


@lru_cache(4096)
def _with_nils(text: str) -> list[str | None]:
    return [None if token == SLOT else token for token in tokens_of(text)]


def _summary(watch: Watch) -> str:
    count = len(watch.learner.templates)
    return f"{count:,} template{'s' * (count != 1)}"


def _filled(template: str, slot: int, value: str) -> str:
    parts = template.split(SLOT)
    return SLOT.join(parts[:slot]) + value + SLOT.join(parts[slot:]) if parts[slot:] else template
