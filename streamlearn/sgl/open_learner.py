"""The learner with open classes: the paper's hypothesis, and templates beside it.

Its language is the union of the two. Both are made from the folded sentences and nothing else, so
both change only at a failure, and a version is rebuilt by `add` and `fold` like any other.
"""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterable, Sequence
from threading import RLock

from streamlearn.grammar.table import Phrase
from streamlearn.sgl.changes import Lesson, Reason
from streamlearn.sgl.learner import Learner
from streamlearn.sgl.slots import Slots
from streamlearn.sgl.templates import Templates

# Accepted sentences are remembered up to this many tokens and characters, to spare a second walk.
REMEMBERED = 2_000_000


class OpenLearner(Learner):
    """Takes over `learner`, which must not be used afterwards. `slots` must be new.

    `saved` is the part `templates` of the dump that the learner was loaded from. With it, no
    sentence is observed again before the next failure.
    """

    def __init__(self, learner: Learner, slots: Slots, saved: memoryview | None = None) -> None:
        vars(self).update(vars(learner))
        self._slots = slots
        self._observed = 0
        self._accepted: set[Phrase] = set()
        self._accepted_size = 0
        self._own_turn = RLock()
        self._templates, self._made_from = slots.templates, 0
        if saved is not None:
            self._templates, self._made_from = slots.templates.emptied(), self.folded
            for template in json.loads(bytes(saved)):
                self._templates.add(tuple(template))

    @property
    def templates(self) -> Templates:
        with self._own_turn:
            if self._made_from < (folded := self.folded):
                for number in range(self._observed, folded):
                    self._slots.observe(self.sentence(number))
                self._templates = self._slots.templates
                self._observed = self._made_from = folded
            return self._templates

    @property
    def memory(self) -> int:
        return super().memory + self._slots.memory

    def template(self, sentence: Sequence[str]) -> Phrase | None:
        """A template that takes the sentence, with `templates.ANY` for each slot."""
        with self._own_turn:
            return self.templates.match(tuple(sentence))

    def learn_many(self, sentences: Iterable[Sequence[str]], room: int | None = None) -> Lesson:
        batch = list(map(tuple, sentences))
        whole = Lesson(array("i"), [], [])
        with self._own_turn:
            while (start := len(whole.numbers)) < len(batch):
                stop = self._end_of_accepted(batch, start)
                take = super().add if stop > start else super().learn_many
                run = batch[start : max(stop, start + 1)]
                lesson = take(run, None if room is None else max(room - self._slots.memory, 0))
                whole.numbers.extend(lesson.numbers)
                whole.fresh.extend(lesson.fresh)
                whole.changes.extend(lesson.changes)
                if len(lesson.numbers) < len(run):
                    break
                self._remember(run[-1])
        return whole

    def check_many(self, sentences: Iterable[Sequence[str]]) -> list[Reason | None]:
        batch = list(map(tuple, sentences))
        with self._own_turn:
            match = self.templates.match
            rest = [sentence for sentence in dict.fromkeys(batch) if not match(sentence)]
            reasons = dict(zip(rest, super().check_many(rest), strict=True))
        return list(map(reasons.get, batch))

    def dump(self) -> dict[str, memoryview]:
        with self._own_turn:
            templates = json.dumps(list(self.templates)).encode()
            return {**super().dump(), "templates": memoryview(templates)}

    def _end_of_accepted(self, batch: list[Phrase], start: int) -> int:
        """Where the sentences from `start` on stop being accepted without asking the graph."""
        match = self.templates.match
        for place in range(start, len(batch)):
            if batch[place] not in self._accepted:
                if not match(batch[place]):
                    return place
                self._remember(batch[place])
        return len(batch)

    def _remember(self, sentence: Phrase) -> None:
        if sentence not in self._accepted:
            self._accepted_size += len(sentence) + sum(map(len, sentence))
            if self._accepted_size > REMEMBERED:
                self._accepted, self._accepted_size = set(), 0
            self._accepted.add(sentence)
