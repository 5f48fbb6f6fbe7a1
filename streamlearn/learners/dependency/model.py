"""A tree learner in a journal: its calls become notes, and its publications events.

Besides its trees and the answers, the journal has these topics of notes:

    rest        (trees so far, whether the audit is to be full)
    forget      (trees so far, the numbers of those that go)
    withdrawn   (version, a tree's number)
    hypothesis  (version, *revision): how it differs from the version before

Answers, rests and forgettings are the calls that the learner got, in order. A restart reads the
checkpoint and makes the calls that came after it, which are none after a clean exit. The revisions
give any version without running the learner at all.
"""

from __future__ import annotations

import gc
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import msgpack

from streamlearn.errors import InputError
from streamlearn.learners.asking import AskingModel, Member, Remark, Round
from streamlearn.learners.base import NotTaken, Origin, Verdict, verdict
from streamlearn.learners.dependency.core import Core, Publication, Reason
from streamlearn.learners.dependency.given import HYPOTHESIS, Given, revisions
from streamlearn.store import checkpoint
from streamlearn.store.answers import ANSWERS
from streamlearn.store.events import NewVersion
from streamlearn.store.journal import Journal, Step
from streamlearn.store.memory import limit_reached, memory_limit, nearly_full
from streamlearn.store.state import State
from streamlearn.store.withdrawals import WITHDRAWN
from streamlearn.text import brackets
from streamlearn.trees.tree import Example, Tree
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.dependency.hypothesis import TreeHypothesis
    from streamlearn.learners.dependency.kind import TreeKind

REST, FORGET = "rest", "forget"

C = TypeVar("C", bound=Core)


@dataclass(kw_only=True)
class NewRules(NewVersion):
    tree: str
    member: bool
    states: int
    transitions: int


@dataclass(kw_only=True)
class FewerTrees(NewRules):
    withdrawn: Sequence[str]


class TreeModel(AskingModel[Tree], Generic[C]):
    core: ClassVar[Any]  # the class of the learner
    version = count = 0

    def __init__(self, kind: TreeKind, state: State | None, version: int | None = None) -> None:
        """With a `version`, it is the learner as it was about then, and must not be stored."""
        super().__init__(kind.queries())
        self._kind, self._state = kind, state
        self.learner: C = self.core()
        self.given = Given()
        self._announced = -1  # the round
        self._limit, self._full = memory_limit(kind.settings), False
        self._hypothesis: TreeHypothesis | None = None
        self._saved = -1  # how many notes and trees the checkpoint has
        if state:
            self._open(state, version)

    @abstractmethod
    def _counts(self) -> Facts:
        """The fields of `status` that are its own."""

    @property
    def distinct(self) -> int:
        return self.learner.count

    def learn(self, items: Sequence[Example], origin: Origin) -> tuple[Step, list[Verdict]]:
        given, verdicts, overruled = self.given, list[Verdict](), []
        known, repeats = len(given.examples), Counter[int]()
        self._look_at_memory()
        for example in items:
            number = given.number(example)
            if number is None and self._full:
                verdicts.append(NotTaken(limit_reached(self._limit)))
                continue
            self.count += 1
            verdicts.append(verdict(self.learner.publisher.hypothesis.objection(example)))
            if number is not None:
                repeats[number] += 1
                continue
            given.add(example, self.count)
            self._announced = -1
            if not self._add(example):
                overruled.append(example.tree)
        given.repeats.update(repeats)
        self._hypothesis = None  # it counts the trees
        step = Step(given.examples[known:], given.arrivals[known:], repeats)
        return step.then(self.changes(), self.contradictions(overruled)), verdicts

    def finish(self) -> Step:
        """Let the audit begin, or go on with another budget."""
        learner, full = self.learner, self._kind.settings.audit == "full"
        if learner.resting and learner.full_audit == full:
            return self.changes()
        learner.rest(full_audit=full)
        self._announced = -1
        return Step(notes=[(REST, (learner.count, full))]).then(self.changes())

    def forget(self, items: Sequence[Example]) -> Step:
        if not items:
            raise InputError("there is no tree to withdraw")
        found = {item[:2]: self.given.number(item) for item in items}
        texts = [brackets.spell(*item) for item in found]
        for text, number in zip(texts, found.values(), strict=True):
            if number is None:
                raise InputError(
                    f"{text} is not among the given trees, so nothing was withdrawn;"
                    " `streamlearn correct` changes an answer"
                )
        numbers = [number for number in found.values() if number is not None]
        for number in numbers:
            self.given.withdraw(number)
        self._forget(numbers)
        self._announced = -1
        notes = [(WITHDRAWN, (self.version + 1, number)) for number in numbers]
        return Step(notes=[(FORGET, (self.distinct, numbers)), *notes]).then(self.changes(texts))

    def round(self) -> Round:
        learner = self.learner
        self._announced = learner.round
        questions = [] if self._full and learner.auditing else list(learner.questions)
        return Round(questions, not learner.auditing, learner.resting, learner.count)

    def query(self, number: int) -> Tree:
        return self.learner.tree(number)  # safe from any thread, as a forest only grows

    def number(self, query: Tree) -> int:
        return self.learner.question(query)

    def known(self, number: int) -> Member:
        return self.learner.verdict(number)

    def is_given(self, query: Tree) -> bool:
        return self.given.number(Example(query)) is not None

    def take(self, number: int, member: Member, correction: bool) -> None:
        (self.learner.correct if correction else self.learner.answer)(number, member)

    def changes(self, withdrawn: Sequence[str] = ()) -> Step:
        notes, events = [], []
        changes = self.learner.publisher.changes
        for change in changes:
            self.version, self._hypothesis = self.version + 1, None
            notes.append((HYPOTHESIS, (self.version, *change.revision)))
            events.append(self._event(change, withdrawn))
        changes.clear()
        if self.learner.round != self._announced or not self.learner.questions:
            if self.learner.auditing:
                self._look_at_memory()
            self.listener(self.round())
        return Step(notes=notes, events=events)

    def hypothesis(self) -> TreeHypothesis:
        if not self._hypothesis:
            language = self.learner.publisher.hypothesis
            self._hypothesis = self._kind.of_language(language, self._state, self.version)
            self._hypothesis.sample = self.given
        return self._hypothesis

    def status(self) -> Facts:
        learner, waiting = self.learner, len(self.learner.questions)
        counts = self._counts()
        queries = {
            "answered": len(learner.answers) - len(self.doubts),
            "not_known": len(self.doubts),
            "needed": 0 if learner.auditing else waiting,
            "audit": waiting if learner.auditing else 0,
        }
        return {
            "distinct": len(self.given),
            "withdrawn": len(self.given.examples) - len(self.given),
            "states": learner.publisher.states,
            "exceptions": len(learner.publisher.hypothesis.exceptions),
            **counts,
            "queries": queries | counts.get("queries", {}),
            "audit": {"progress": self._audit_progress(), **counts["audit"]},
        }

    def progress(self, status: Facts) -> Facts:
        return {name: status["audit"][name] for name in ("audited", "cells")}

    def sum_up(self) -> list[Remark]:
        [done], exceptions = super().sum_up(), self._unruly()
        listed = (
            f"the grammar lists some trees one by one ({exceptions:,}), as no rule was found for"
            " them: the oracle did not know enough, or its answers fit no grammar"
        )
        done = Remark(f"{done.message}; audit {self._audit_progress()}")
        return [done] + [Remark(listed, warning=True)] * bool(exceptions)

    def checkpoint(self) -> None:
        if self._state:
            with self._state.journal() as journal:
                notes = journal.last_note()
            if self._saved != notes + self.distinct:
                working = memoryview(msgpack.packb(self._working()))
                checkpoint.write(self._state.checkpoint, {"notes": notes}, {"working": working})
                self._saved = notes + self.distinct

    def to_data(self) -> Facts:
        """All of it, for a model that has no journal."""
        return {"given": self.given.to_data(), "count": self.count, **self._working()}

    def restore(self, data: Facts) -> None:
        """Undo `to_data`, in a new model."""
        self.given, self.count = Given.from_data(data["given"]), data["count"]
        self._resume(data)

    def _working(self) -> Facts:
        return {
            "version": self.version,
            "hypothesis": self.learner.publisher.hypothesis.whole(),
            "learner": self.learner.to_data(),
            "doubts": {number: sorted(names) for number, names in self.doubts.items()},
        }

    def _resume(self, working: Facts) -> None:
        language = self._kind.language([working["hypothesis"]])
        self.version, self.learner = working["version"], self.core.from_data(working["learner"])
        self.learner.publisher.resume(language)
        self.doubts = {number: set(names) for number, names in working["doubts"].items()}

    def _open(self, state: State, version: int | None) -> None:
        gc.set_threshold(300_000)  # learning makes millions of tuples, and few are garbage
        saved, after = checkpoint.read(state.checkpoint) if version is None else None, 0
        with state.journal() as journal:
            last, self.count, *_ = journal.head()
            if saved:
                options = {"use_list": False, "strict_map_key": False}
                self._resume(msgpack.unpackb(saved.parts["working"], **options))
                after = saved.facts["notes"]
                self._saved = after + self.distinct
            if version is None:
                self.given = Given.read(journal)
            else:
                self.count = journal.hypothesis(version)["n"] if version else 0
                self.given = Given.read(journal, version).until(self.count)
            level = saved and self._saved == journal.last_note() + len(self.given.examples)
            if not level:
                self._replay(journal, after, last if version is None else version)
        if not level:
            self.version = last if version is None else version
            self.learner.publisher.resume(self._kind.language(revisions(state, self.version)))

    def _replay(self, journal: Journal, after: int, version: int) -> None:
        learner, examples = self.learner, self.given.examples

        def add_up_to(stop: int) -> None:
            for example in examples[learner.count : stop]:
                self._add(example)

        for topic, note in journal.notes(after=after):
            if note[0] > (version if topic in (HYPOTHESIS, WITHDRAWN) else len(examples)):
                break
            if topic == REST:
                add_up_to(note[0])
                learner.rest(full_audit=note[1])
            elif topic == FORGET:
                add_up_to(note[0])
                if all(self.given.number(examples[each]) != each for each in note[1]):
                    self._forget(note[1])
            elif topic == ANSWERS:
                stop, oracle, correction, rows = note
                add_up_to(stop)
                for words, heads, member in rows:
                    number = self.number(Tree(words, heads))
                    self.note_doubt(number, oracle, member)
                    self.take(number, member, correction)
            learner.publisher.changes.clear()
        add_up_to(len(examples))

    def _add(self, example: Example) -> bool:
        if self.doubts and not example.fragment:
            self.doubts.pop(self.number(example.tree), None)
        return self.learner.add(example)

    def _forget(self, numbers: Sequence[int]) -> None:
        self.learner.forget([self.given.examples[number] for number in numbers])
        self.doubts = {n: names for n, names in self.doubts.items() if n in self.learner.answers}

    def _unruly(self) -> int:
        """How many trees have no rule though no question is left."""
        return len(self.learner.publisher.hypothesis.exceptions)

    def _audit_progress(self) -> str:
        learner = self.learner
        if learner.questions and learner.auditing:
            return "stopped by the memory limit" if self._full else "running"
        if learner.questions or not learner.resting:
            return "waiting"
        return "finished" if learner.audit_finished else "budget spent"

    def _look_at_memory(self) -> None:
        self._full = nearly_full(self._limit)

    def _event(self, change: Publication, withdrawn: Sequence[str]) -> NewRules:
        fields: Facts = {
            "version": self.version,
            "n": self.given.arrivals[change.taken - 1] if change.taken else 0,
            "sentence": change.tree.sentence,
            "tree": brackets.spell(change.tree),
            "member": change.member,
            "reason": change.reason,
            "states": change.states,
            "transitions": change.rules,
        }
        if change.reason is Reason.WITHDRAWN:
            return FewerTrees(**fields, withdrawn=withdrawn)
        return NewRules(**fields)
