"""What every learner of sentences offers, whatever its hypothesis."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from threading import Lock
from typing import TYPE_CHECKING, Self

import msgpack

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import Phrase, RuleTable
from streamlearn.learners.sentences.changes import Change, Lesson, Reason

if TYPE_CHECKING:
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.learners.sentences.compiled.batches import Batches

WORK_LIMIT = 1_000_000_000  # steps of the recogniser for one sentence


class SentenceLearner:
    """A sentence is a sequence of tokens, such as `"the dog ran".split()`.

    The long calls release the GIL. Calls from several threads take turns.
    """

    k = l = 0  # how many marks stand before and after a sentence, in the phrases that it shows

    def __init__(self, engine: Batches, settings: Mapping[str, int], work_limit: int) -> None:
        """`settings` are the arguments with which `load` makes the subclass again."""
        self._engine, self._settings, self._turn = engine, settings, Lock()
        self.work_limit = work_limit

    @property
    def version(self) -> int:
        """How many times the hypothesis has changed. Version 0 is the empty language."""
        return self._engine.version

    @version.setter
    def version(self, version: int) -> None:
        self._engine.version = version

    @property
    def count(self) -> int:
        """How many sentences have been taken, with repeats."""
        return self._engine.count

    @count.setter
    def count(self, count: int) -> None:
        self._engine.count = count

    @property
    def work_limit(self) -> int:
        """The steps after which a check is given up as undecided."""
        return self._work_limit

    @work_limit.setter
    def work_limit(self, steps: int) -> None:
        with self._turn:
            self._engine.limit_work(steps)
            self._work_limit = steps

    @property
    def distinct(self) -> int:
        return self._engine.sizes()[0]

    @property
    def folded(self) -> int:
        """How many of the distinct sentences the hypothesis is made from. The rest are pending."""
        return self._engine.sizes()[1]

    @property
    def memory(self) -> int:
        """The bytes held."""
        return self._engine.sizes()[2]

    @property
    def fold_cost(self) -> int:
        """A generous estimate of the bytes that folding the pending sentences will take."""
        return self._engine.sizes()[3]

    def cost(self, sentence: Sequence[str]) -> int:
        """The most that a new sentence would add to `fold_cost`."""
        with self._turn:
            return self._engine.cost(sentence)

    def learn(self, sentence: Sequence[str]) -> Change | None:
        """Take one sentence. Returns the change that it caused, or None if it was accepted."""
        return next(iter(self.learn_many([sentence]).changes), None)

    def learn_many(self, sentences: Iterable[Sequence[str]], room: int | None = None) -> Lesson:
        """Take sentences in order. Stop at a new one that would not fit `room` once folded."""
        return self._take(sentences, True, room)

    def add(self, sentences: Iterable[Sequence[str]], room: int | None = None) -> Lesson:
        """Like `learn_many`, but take each sentence as accepted, with no check."""
        return self._take(sentences, False, room)

    def fold(self) -> Change:
        """Algorithm 1: make the grammar of all sentences so far the next version."""
        if not self.distinct:
            raise StreamlearnError("there are no sentences to make a grammar from")
        with self._turn:
            return self._engine.fold()

    def settle(self) -> bool:
        """Have each later version accept all that this one does. False if that was so already."""
        with self._turn:
            return self._engine.settle()

    def accepts(self, sentence: Sequence[str]) -> bool:
        return self.check_many([sentence])[0] is None

    def check_many(self, sentences: Iterable[Sequence[str]]) -> list[Reason | None]:
        """For each sentence, why it is not accepted, or None if it is. Nothing is learned."""
        with self._turn:
            return self._engine.check(sentences)

    def seen(self, sentence: Sequence[str]) -> bool:
        """Whether this very sentence has been taken."""
        with self._turn:
            return self._engine.seen(sentence)

    def sentence(self, number: int) -> Phrase:
        """A distinct sentence, by its order of arrival from 0."""
        with self._turn:
            return self._engine.sentence(number)

    def rules(self) -> RuleTable:
        """The hypothesis as it is held."""
        with self._turn:
            return self._engine.rules(False)

    def grammar(self, *, raw: bool = False) -> Grammar:
        """The hypothesis in few rules, with exactly its language; with `raw`, in its own rules."""
        from streamlearn.grammar.reduce import reduced, unreduced

        with self._turn:
            table = self._engine.rules(needed_only=not raw)
            return unreduced(table) if raw else reduced(table, self._engine.phrases)

    def dump(self) -> dict[str, memoryview]:
        """Views of the learner's memory, for `load`. It can't learn until they are released."""
        settings = msgpack.packb([self._settings, self.work_limit])
        with self._turn:
            return {"settings": memoryview(settings), **self._engine.dump()}

    @classmethod
    def load(cls, parts: Mapping[str, memoryview], *, work_limit: int | None = None) -> Self:
        """Raises ValueError for the dump of another release. Its contents are trusted.

        Writable parts are used in place, and may be written to, until the learner next learns.
        """
        try:
            settings, saved_limit = msgpack.unpackb(parts["settings"])
            learner = cls(**settings, work_limit=work_limit or saved_limit)
            learner._engine.load(parts)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError("the dump has another layout") from error
        return learner

    def _take(self, sentences: Iterable[Sequence[str]], checked: bool, room: int | None) -> Lesson:
        batch = list(sentences)
        with self._turn:
            return self._engine.learn(batch, checked, sys.maxsize if room is None else room)
