"""The learner with open classes: templates, and the paper's hypothesis for what they leave.

Its language is the union of the two. Each new sentence is evidence for the templates, and goes on
to the substitution graph only if no template took it. So a million names in one slot cost no more
than their text, where the graph would hold every phrase around each. A `spare` learner also keeps
from the graph each sentence that is a template by its own masks: behind one header all the messages
of a log are substitutable, which makes a huge grammar and says nothing.

Invariants: what becomes of a sentence depends on those before it alone, not on when the failures
came, so a version is rebuilt by `add` and `fold` like any other. The hypothesis changes only at a
fold: templates made since the last one are not yet published.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Sequence
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

import msgpack

from streamlearn.grammar.table import Phrase
from streamlearn.learners.library import Learner
from streamlearn.learners.sentences.changes import Change, Lesson, Merge, Reason
from streamlearn.learners.substitution.evidence import Substitution
from streamlearn.learners.templates.slots import Slots

if TYPE_CHECKING:
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.learners.substitution.engine.native import GraphView

PART = "open classes 2"  # its name in a dump
BYTES_PER_SENTENCE = 200  # beside its text, for the memory limit

_text = "\0".join  # no token holds NUL


class OpenLearner(Learner):
    """Takes over `learner`, which is new or was loaded from `dump`. `slots` must be new.

    Through `super()` it is the learner of the graph, which knows only the graph's own sentences.
    """

    def __init__(
        self, learner: Learner, slots: Slots, spare: bool, dump: Mapping[str, memoryview] | None
    ) -> None:
        vars(self).update(vars(learner))
        self.templates, self._slots, self._spare = slots.templates, slots, spare
        self._own_turn = RLock()
        self._texts: list[str] = []
        self._in_graph: list[int] = []  # the number of each of the graph's sentences
        self._telling: list[int] = []  # those that taught the slots anything
        self._known: set[str] = set()  # the tokens of those that no template took
        self._folded = 0
        if dump is not None:
            if PART not in dump:
                raise ValueError("the dump has another layout")
            self._texts, self._in_graph, self._telling, self._folded = msgpack.unpackb(dump[PART])
        self._numbers = {text: number for number, text in enumerate(self._texts)}
        self._characters = sum(map(len, self._texts))
        for number in self._telling:
            sentence = self.sentence(number)
            self._observe(sentence, self.templates.first(sentence))
            if number < self._folded:
                self.templates.publish()

    @property
    def distinct(self) -> int:
        return len(self._texts)

    @property
    def folded(self) -> int:
        return self._folded

    @property
    def memory(self) -> int:
        return super().memory + self._own_memory()

    @property
    def graph(self) -> GraphView:
        return cast("GraphView", _Renumbered(super().graph, self._in_graph))

    def sentence(self, number: int) -> Phrase:
        return tuple(self._texts[number].split("\0"))

    def seen(self, sentence: Sequence[str]) -> bool:
        return _text(sentence) in self._numbers

    def template(self, sentence: Sequence[str]) -> Phrase | None:
        """A template that takes the sentence, with `templates.ANY` for each slot."""
        with self._own_turn:
            return self.templates.match(tuple(sentence))

    def check_many(self, sentences: Iterable[Sequence[str]]) -> list[Reason | None]:
        batch = list(map(tuple, sentences))
        with self._own_turn:
            rest = [one for one in dict.fromkeys(batch) if not self.templates.match(one)]
            reasons = dict(
                zip(rest, map(self._reason, rest, super().check_many(rest)), strict=True)
            )
        return list(map(reasons.get, batch))

    def fold(self) -> Change:
        with self._own_turn:
            if super().distinct or not self.distinct:
                return self._published(super().fold())
            self.version += 1
            return self._published(Change(self.version, self.count, (), Reason.BATCH, (), 0, (), 0))

    def grammar(self, *, raw: bool = False) -> Grammar:
        from streamlearn.learners.templates.rules import with_templates

        with self._own_turn:
            return with_templates(super().grammar(raw=raw), self.templates)

    def dump(self) -> dict[str, memoryview]:
        with self._own_turn:
            own = msgpack.packb([self._texts, self._in_graph, self._telling, self._folded])
            return {**super().dump(), PART: memoryview(own)}

    def _take(self, sentences: Iterable[Sequence[str]], checked: bool, room: int | None) -> Lesson:
        lesson = Lesson(array("i"), [], [])
        with self._own_turn:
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
        for_graph = template is None and not (self._spare and self._slots.opens_itself(sentence))
        reason, change = None, None
        if for_graph:
            left = None if room is None else max(room - self._own_memory(), 0)
            numbers, _, changes = super()._take([sentence], checked, left)
            if not numbers:
                return False
            self._in_graph.append(number)
            if changes:
                change, reason = changes[0], changes[0].reason
        elif room is not None and self.memory + self.fold_cost + len(text) > room:
            return False
        elif checked and (template is None or template >= self.templates.published):
            [reason] = super().check_many([sentence])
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


class _Renumbered:
    """The graph, with the sentences of its evidence numbered among all sentences."""

    def __init__(self, graph: GraphView, numbers: Sequence[int]) -> None:
        self._graph, self._numbers = graph, numbers

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)

    def evidence(self, one: Sequence[str], other: Sequence[str]) -> list[Substitution] | None:
        chain = self._graph.evidence(one, other)
        return chain and list(map(self._edge, chain))

    def neighbours(self, phrases: Iterable[Phrase]) -> dict[Phrase, Substitution]:
        return {key: self._edge(edge) for key, edge in self._graph.neighbours(phrases).items()}

    def sentences(self) -> Sequence[int]:
        return self._numbers[: len(self._graph.sentences())]

    def growth(self) -> dict[int, int]:
        return {self._numbers[number]: size for number, size in self._graph.growth().items()}

    def largest_merges(self, most: int) -> list[tuple[Merge, int, int]]:
        numbers = self._numbers
        return [(merge, numbers[i], numbers[j]) for merge, i, j in self._graph.largest_merges(most)]

    def _edge(self, edge: Substitution) -> Substitution:
        left, right, i, j = edge
        return Substitution(left, right, self._numbers[i], self._numbers[j])
