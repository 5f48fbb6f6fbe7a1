"""The learner with open classes: templates, and the paper's hypothesis for what they leave.

Its language is the union of the two. Each new sentence is evidence for the templates, and goes on
to the substitution graph only if no template took it. So a million names in one slot cost no more
than their text, where the graph would hold every phrase around each.

Invariants: what becomes of a sentence depends on those before it alone, not on when the failures
came, so a version is rebuilt by `add` and `fold` like any other. The hypothesis changes only at a
fold: templates made since the last one are not yet published.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import msgpack

from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.changes import Change, Lesson, Reason
from streamlearn.learners.sentences.learner import SentenceLearner
from streamlearn.learners.templates.slots import Slots
from streamlearn.learners.templates.templates import Templates

if TYPE_CHECKING:
    from streamlearn.grammar.cfg import Grammar

PART = "templates"  # its name in a dump
BYTES_PER_SENTENCE = 200  # beside its text, for the memory limit

_text = "\0".join  # no token holds NUL


class Opening(NamedTuple):
    """How slots open."""

    word: str  # a regular expression for the tokens that are not punctuation
    placeholders: tuple[str, ...]
    enough: int  # different words


def _of_inner(name: str) -> Any:
    """An attribute that is the wrapped learner's."""
    return property(attrgetter(f"inner.{name}"), lambda self, new: setattr(self.inner, name, new))


class TemplateLearner:
    """Wraps a new learner, which gets only the sentences that no template takes."""

    version: int = _of_inner("version")
    count: int = _of_inner("count")
    work_limit: int = _of_inner("work_limit")
    fold_cost: int = _of_inner("fold_cost")

    def __init__(self, inner: SentenceLearner, opening: Opening) -> None:
        self.inner, self.k, self.l, self._opening = inner, inner.k, inner.l, opening
        self.templates = Templates(opening.word, opening.placeholders)
        self._slots = Slots(self.templates, opening.enough)
        self.passed_on: list[int] = []  # the number of each of the inner learner's sentences
        self._texts: list[str] = []
        self._numbers: dict[str, int] = {}
        self._telling: list[int] = []  # those that taught the slots anything
        self._known: set[str] = set()  # the tokens of those that no template took
        self._folded = self._characters = 0

    @classmethod
    def load(
        cls,
        parts: Mapping[str, memoryview],
        load_inner: Callable[[Mapping[str, memoryview]], SentenceLearner],
    ) -> TemplateLearner:
        if PART not in parts:
            raise ValueError("the dump has another layout")
        opening, *saved = msgpack.unpackb(parts[PART])
        self = cls(load_inner(parts), Opening(*opening))
        self._texts, self.passed_on, self._telling, self._folded = saved
        self._numbers = {text: number for number, text in enumerate(self._texts)}
        self._characters = sum(map(len, self._texts))
        for number in self._telling:
            sentence = self.sentence(number)
            self._observe(sentence, self.templates.first(sentence))
            if number < self._folded:
                self.templates.publish()
        return self

    @property
    def distinct(self) -> int:
        return len(self._texts)

    @property
    def folded(self) -> int:
        return self._folded

    @property
    def memory(self) -> int:
        return self.inner.memory + self._own_memory()

    def cost(self, sentence: Phrase) -> int:
        return self.inner.cost(sentence) + 2 * len(_text(sentence)) + BYTES_PER_SENTENCE

    def sentence(self, number: int) -> Phrase:
        return tuple(self._texts[number].split("\0"))

    def seen(self, sentence: Sequence[str]) -> bool:
        return _text(sentence) in self._numbers

    def template(self, sentence: Sequence[str]) -> Phrase | None:
        """A template that takes the sentence, with `templates.ANY` for each slot."""
        return self.templates.match(tuple(sentence))

    def learn_many(self, sentences: Iterable[Sequence[str]], room: int | None = None) -> Lesson:
        return self._take(sentences, True, room)

    def add(self, sentences: Iterable[Sequence[str]], room: int | None = None) -> Lesson:
        return self._take(sentences, False, room)

    def accepts(self, sentence: Sequence[str]) -> bool:
        return self.check_many([sentence]) == [None]

    def check_many(self, sentences: Iterable[Sequence[str]]) -> list[Reason | None]:
        batch = list(map(tuple, sentences))
        rest = [one for one in dict.fromkeys(batch) if not self.templates.match(one)]
        reasons = dict(zip(rest, map(self._reason, rest, self.inner.check_many(rest)), strict=True))
        return list(map(reasons.get, batch))

    def fold(self) -> Change:
        if self.inner.distinct or not self.distinct:
            return self._published(self.inner.fold())
        self.version += 1
        return self._published(Change(self.version, self.count, (), Reason.BATCH, (), 0, (), 0))

    def settle(self) -> bool:
        return self.inner.settle()

    def grammar(self, *, raw: bool = False) -> Grammar:
        from streamlearn.learners.templates.rules import with_templates

        return with_templates(self.inner.grammar(raw=raw), self.templates)

    def dump(self) -> dict[str, memoryview]:
        own = msgpack.packb(
            [self._opening, self._texts, self.passed_on, self._telling, self._folded]
        )
        return {**self.inner.dump(), PART: memoryview(own)}

    def _take(self, sentences: Iterable[Sequence[str]], checked: bool, room: int | None) -> Lesson:
        lesson = Lesson(array("i"), [], [])
        count, known = self.count, self._numbers.get
        for sentence in sentences:
            number = known(_text(sentence))
            if number is None:
                number, self.count = self.distinct, count + len(lesson.numbers)
                if not self._take_fresh(tuple(sentence), checked, room, lesson):
                    break
            lesson.numbers.append(number)
        self.count = count + len(lesson.numbers)
        return lesson

    def _take_fresh(self, sentence: Phrase, checked: bool, room: int | None, to: Lesson) -> bool:
        """Take a sentence never seen before, if there is room."""
        number, text, template = self.distinct, _text(sentence), self.templates.first(sentence)
        reason, change = None, None
        if template is None:
            left = None if room is None else max(room - self._own_memory(), 0)
            take = self.inner.learn_many if checked else self.inner.add
            numbers, _, changes = take([sentence], left)
            if not numbers:
                return False
            self.passed_on.append(number)
            if changes:
                change, reason = changes[0], changes[0].reason
        elif room is not None and self.memory + self.fold_cost + len(text) > room:
            return False
        elif checked and template >= self.templates.published:
            [reason] = self.inner.check_many([sentence])
        unknown = self._unknown(sentence) if reason else ()
        reason = self._reason(sentence, reason)
        self._texts.append(text)
        self._numbers[text] = number
        self._characters += len(text)
        if self._observe(sentence, template):
            self._telling.append(number)
        to.fresh.append(sentence)
        if reason:
            change = self._published(change) if change else self.fold()._replace(n=self.count + 1)
            to.changes.append(change._replace(reason=reason, unknown=unknown))
        return True

    def _observe(self, sentence: Phrase, template: int | None) -> bool:
        if template is None:
            self._known.update(sentence)
        return self._slots.observe(sentence, template) or template is None

    def _unknown(self, sentence: Phrase) -> Phrase:
        return tuple(token for token in dict.fromkeys(sentence) if token not in self._known)

    def _reason(self, sentence: Phrase, reason: Reason | None) -> Reason | None:
        """The graph's reason, put right where it is the templates that know the tokens."""
        if reason is Reason.UNKNOWN_TOKEN and self._known.issuperset(sentence):
            return Reason.NO_DERIVATION
        return reason

    def _published(self, change: Change) -> Change:
        self._folded = self.distinct
        self.templates.publish()
        return change._replace(sentence=self.sentence(self._folded - 1), folded=self._folded)

    def _own_memory(self) -> int:
        # The text is held once more while it is dumped.
        return self._slots.memory + 2 * self._characters + BYTES_PER_SENTENCE * self.distinct
