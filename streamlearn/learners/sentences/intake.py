"""Taking an endless stream into a learner that has only so much memory.

Algorithm 2 keeps every sentence, but only failures are news. So accepted sentences may fill just a
share of the room, and the rest is kept for failures:

1. An accepted sentence goes to the learner while the estimate of folding it fits that share.
2. After that it *waits* here, as text. The estimate is on the high side, so the next failure folds
   in stages, each of which turns estimated bytes into real ones and makes room for more that wait.
3. One that can't wait, or that still does not fit then, is *set aside*: it is only in the journal.

Until one is set aside, all is exactly Algorithm 2. Afterwards the hypothesis is Algorithm 1's
grammar of a part of the stream, which is sound, and it still accepts those that were set aside.
Nothing in memory knows them, so one that comes again is taken as new. A learner whose
language could shrink is *settled* before the first fold that may leave one out.
"""

from __future__ import annotations

import sys
from array import array
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import compress, groupby, takewhile
from operator import not_
from typing import TYPE_CHECKING

from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.changes import Change, Lesson, Reason
from streamlearn.learners.sentences.places import Places
from streamlearn.store.journal import Journal

if TYPE_CHECKING:
    from streamlearn.learners.sentences.kind import Folding

ACCEPTED_SHARE, WAITING_SHARE = 3 / 4, 1 / 8  # of the room
BYTES_TO_WAIT = 120  # beside the text
STAGE = 4096  # sentences offered to the learner at a time

_text = "\0".join  # no token holds NUL


class Intake:
    """Its lessons are the learner's, but with each sentence's number in the journal."""

    def __init__(self, learner: Folding, places: Places, room: int) -> None:
        self.learner, self.places, self._room = learner, places, room
        self.stored = places.end(learner.distinct)  # sentences in the journal
        self.waiting: dict[str, int] = {}  # each with its number in the journal
        self._waiting_bytes = 0
        self.settled_at = 0  # how many were folded, if the learner was settled here
        self._share = int(room * ACCEPTED_SHARE)
        self._stages: list[Change] = []  # folds that are part of the next version
        self._offer = STAGE

    def learn(self, sentences: Sequence[Phrase], refuse: bool = True) -> Lesson:
        """Take some, from the first. It takes none only if that is a failure with no room."""
        offered = sentences[: self._offer]
        lesson = self._placed(self.learner.learn_many(() if self.waiting else offered, self._share))
        if not lesson.numbers:
            reasons = self.learner.check_many(offered)
            if reasons[0]:
                lesson = self._learn_failure(offered[0], reasons[0], refuse)
            else:
                lesson = self._hold(offered[: len(list(takewhile(not_, reasons)))])
        # What is offered and not taken is work in vain.
        taken = len(lesson.numbers)
        self._offer = max(2 * taken + 1, self._offer if taken == len(offered) else 0)
        return lesson

    def add(self, sentences: Sequence[Phrase]) -> Lesson:
        """Like `learn`, with no checks and no version until `fold`."""
        self._fold_waiting(self._share)
        return self._placed(self._add_in_stages(sentences[:STAGE], self._room))

    def fold(self) -> Change:
        self._fold_waiting(self._share)
        return self._with_stages(self.learner.fold())

    def resume(self, journal: Journal, withdrawn: Collection[int]) -> None:
        """Take the rest of the journal, all of which the hypothesis accepts."""
        for run in self._unread(journal, withdrawn):
            added = self._placed(self.learner.add(() if self.waiting else run, self._share))
            self._hold(run[len(added.numbers) :])
            if not self._can_wait():
                break
        self.stored = journal.head().items

    def relearn(self, journal: Journal, withdrawn: Collection[int]) -> None:
        """Learn the rest of the journal again. What is stored can't be refused."""
        for run in self._unread(journal, withdrawn):
            while run:
                run = run[len(self.learn(run, refuse=False).numbers) :]
        self.stored = journal.head().items

    def _unread(self, journal: Journal, withdrawn: Collection[int]) -> Iterator[list[Phrase]]:
        """Runs of new sentences. `stored` is moved to the start of each, past all the others."""
        gone, seen = set(withdrawn), self.learner.seen
        for first, row in journal.items(self.stored):
            new = {
                sentence: number
                for number, sentence in reversed(list(enumerate(row, first)))
                if not (number in gone or seen(sentence) or _text(sentence) in self.waiting)
            }
            for _, group in groupby(enumerate(sorted(new.values())), lambda x: x[1] - x[0]):
                numbers = [number for _, number in group]
                self.stored = numbers[0]
                yield [row[number - first] for number in numbers]

    def _placed(self, lesson: Lesson) -> Lesson:
        if fresh := len(lesson.fresh):
            self.places.put(self.learner.distinct - fresh, self.stored)
            self.stored += fresh
        if not self.places:
            return lesson
        return lesson._replace(numbers=array("q", map(self.places.__getitem__, lesson.numbers)))

    def _can_wait(self) -> bool:
        return self._waiting_bytes <= self._room * WAITING_SHARE

    def _hold(self, accepted: Sequence[Phrase]) -> Lesson:
        """Let the new ones wait, or set them aside."""
        learner, lesson = self.learner, Lesson(array("q"), [], [])
        seen = list(map(learner.seen, accepted))
        repeats = iter(self._placed(learner.add(compress(accepted, seen))).numbers)
        learner.count += seen.count(False)
        for sentence, is_seen in zip(accepted, seen, strict=True):
            number = next(repeats) if is_seen else self.waiting.get(text := _text(sentence))
            if number is None:
                number, self.stored = self.stored, self.stored + 1
                lesson.fresh.append(sentence)
                if self._can_wait():
                    self.waiting[text] = number
                    self._waiting_bytes += sys.getsizeof(text) + BYTES_TO_WAIT
            lesson.numbers.append(number)
        return lesson

    def _learn_failure(self, sentence: Phrase, reason: Reason, refuse: bool) -> Lesson:
        learner = self.learner
        room = self._room - learner.cost(sentence)
        if refuse and learner.memory + learner.fold_cost > room:
            return Lesson(array("q"), [], [])
        self._fold_waiting(min(room, self._share))
        lesson = self._placed(learner.learn_many([sentence]))
        # It may be accepted by now, but it was a failure of the last version.
        change = lesson.changes[0] if lesson.changes else learner.fold()
        return lesson._replace(changes=[self._with_stages(change._replace(reason=reason))])

    def _fold_waiting(self, room: int) -> None:
        learner, count, done = self.learner, self.learner.count, 0
        if self.waiting and learner.settle():
            self.settled_at = learner.folded
        texts, numbers = list(self.waiting), list(self.waiting.values())
        self.waiting, self._waiting_bytes, size = {}, 0, STAGE
        while stage := [tuple(text.split("\0")) for text in texts[done : done + size]]:
            taken = len(self._add_in_stages(stage, room).numbers)
            for number in range(learner.distinct - taken, learner.distinct):
                self.places.put(number, numbers[done])
                done += 1
            size = min(2 * taken, STAGE)
        learner.count = count

    def _add_in_stages(self, sentences: Sequence[Phrase], room: int) -> Lesson:
        learner = self.learner
        lesson = learner.add(sentences, room)
        if not lesson.numbers and learner.folded < learner.distinct:
            self._stages.append(learner.fold())
            learner.version -= 1
            lesson = learner.add(sentences, room)
        return lesson

    def _with_stages(self, change: Change) -> Change:
        stages, self._stages = [*self._stages, change], []
        merges = (merge for stage in stages for merge in stage.merges)
        largest = nlargest(3, merges, key=lambda merge: min(merge.left_size, merge.right_size))
        return change._replace(merged=sum(stage.merged for stage in stages), merges=tuple(largest))
