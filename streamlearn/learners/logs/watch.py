"""A learner together with the way in which its records are read, and what the user may say of both.

This is all of the logs learner that needs no state: the model and the Python class are round it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from streamlearn.errors import InputError
from streamlearn.learners.logs.engine.matcher import Template
from streamlearn.learners.logs.learner import Advice, Miner, Reading, spelling_of
from streamlearn.learners.logs.messages import Messages
from streamlearn.learners.logs.spelling import FIXED, Spelling, is_slot
from streamlearn.settings import Settings

_SLOT = re.compile(r"(\d{1,18}):(\d{1,9})").fullmatch
_WORD = re.compile(r"[\w.$+-]*\w").fullmatch


def check_words(words: Iterable[str]) -> None:
    for word in words:
        if not _WORD(word):
            raise InputError(
                f"{word!r} is not one word or number; only `adjust` also takes a slot, as 7:2"
            )


class Watch:
    def __init__(
        self, settings: Settings, rows: Iterable[tuple[int, Any]] = (), advice: Any = None
    ) -> None:
        self.settings = settings
        advice = Advice(*advice) if advice else Advice(settings.matters, settings.ignore)
        check_words(advice.matters + advice.ignore)
        self.messages = Messages(settings, advice.mask, advice.matters)
        self.learner = Miner(rows, settings.open_classes, advice, self.messages.placeholders)
        if any(one.inherited for one in self.learner.templates.values()):
            self.honour_inherited()

    def honour_inherited(self) -> None:
        from streamlearn.learners.logs.first_release import inherited_by

        self.learner.inherits = lambda reading: inherited_by(self, reading)

    def read(self, record: str) -> Reading:
        return self.learner.read(self.messages.judged(record))

    def adjust(
        self, matters: Sequence[str], ignore: Sequence[str], masks: Sequence[str]
    ) -> dict[int, int]:
        """Take the user's word, or raise and change nothing. Returns the merges, as ids."""
        if both := {word.lower() for word in matters} & {word.lower() for word in ignore}:
            raise InputError(f"{min(both)!r} cannot both matter and be ignored")
        slots = [(self._slot(one), one in matters) for one in (*matters, *ignore) if _SLOT(one)]
        matters, ignore = ([one for one in said if not _SLOT(one)] for said in (matters, ignore))
        check_words([*matters, *ignore])
        old = self.learner.advice
        advice = Advice(
            _amended(old.matters, matters, ignore),
            _amended(old.ignore, ignore, matters),
            _amended(old.mask, masks, ()),
        )
        messages = Messages(self.settings, advice.mask, advice.matters)
        mattering, ignored = set(map(str.lower, matters)), set(map(str.lower, ignore))
        respelled = {}
        for template in self.learner.templates.values():
            spelling = spelling_of(template)
            masked = messages.masked(template.text) if masks else template.text
            if (new := _respelled(spelling, masked, mattering, ignored)) != spelling:
                respelled[template.id] = new
        for (template, place), watched in slots:
            template.history(place).watch(watched)
            self.learner.counted.add(template)
        self.messages = messages
        self.learner.heed(advice, messages.placeholders)
        return self._replace(respelled)

    def _slot(self, name: str) -> tuple[Template, int]:
        id, number = map(int, name.split(":"))
        if id not in self.learner.templates:
            raise InputError(f"there is no template {id}; `streamlearn templates` lists them")
        template = self.learner.templates[id]
        places = spelling_of(template).places()
        if not 1 <= number <= len(places):
            raise InputError(
                f"template {id} has {len(places)} slots, counted from 1: {template.text}"
            )
        return template, places[number - 1]

    def _replace(self, spellings: dict[int, Spelling]) -> dict[int, int]:
        learner, merged = self.learner, dict[int, int]()
        for id, spelling in spellings.items():
            if id in learner.templates:
                twin = learner.having(spelling.pattern)
                ids = sorted({id, twin.id if twin else id})
                learner.add(ids[0], spelling, [learner.templates[one] for one in ids])
                merged.update(dict.fromkeys(ids[1:], ids[0]))
        return merged


def _amended(old: Sequence[str], more: Sequence[str], less: Sequence[str]) -> tuple[str, ...]:
    gone = set(map(str.lower, less))
    return tuple(dict.fromkeys([*(one for one in old if one.lower() not in gone), *more]))


def _respelled(spelling: Spelling, masked: str, matters: set[str], ignore: set[str]) -> Spelling:
    """`masked` is the template's text as the masks leave it."""
    gone, looks, place = [], "", 0
    for word, look in zip(spelling.words, spelling.looks, strict=True):
        found = place if is_slot(word) else masked.find(word, place)
        gone.append(found < 0 or word.lower() in ignore)
        place = max(found, place)
        looks += FIXED if word.lower() in matters else look
    return spelling._replace(looks=looks).without(gone)
