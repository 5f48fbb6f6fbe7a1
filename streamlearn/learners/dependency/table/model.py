"""The table learner in a journal: its calls become notes, and its publications events.

Besides its trees and the answers, the journal has two topics of notes:

    rest        (trees so far, whether the audit is to be full)
    hypothesis  (version, transitions, accepting, exceptions): a Revision of the version before

Answers and rests are the calls that the learner got, in order, so replaying them reopens it. The
revisions give any version without running the learner at all.
"""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from streamlearn.learners.asking import AskingModel, Member, Remark, Round
from streamlearn.learners.base import Hypothesis, NotTaken, Origin, Verdict, verdict
from streamlearn.learners.dependency.hypothesis import examples
from streamlearn.learners.dependency.kind import TreeKind
from streamlearn.learners.dependency.table.automaton import Automaton, Revision
from streamlearn.learners.dependency.table.changes import Publication
from streamlearn.learners.dependency.table.hypothesis import TableHypothesis
from streamlearn.learners.dependency.table.learner import TreeLearner
from streamlearn.store.answers import ANSWERS
from streamlearn.store.events import NewVersion
from streamlearn.store.journal import Journal, Step
from streamlearn.store.memory import limit_reached, memory_limit, resident_memory
from streamlearn.store.state import State
from streamlearn.text.trees import tree_fields
from streamlearn.trees.tree import Example, Tree
from streamlearn.wording import Facts

REST, HYPOTHESIS = "rest", "hypothesis"
FULL = 0.8  # of the memory limit; the rest is for the repairs that are still owed


@dataclass(kw_only=True)
class NewAutomaton(NewVersion):
    tree: str
    member: bool
    states: int
    transitions: int


def revisions(state: State, version: int) -> Iterator[Revision]:
    with state.journal() as journal:
        for _, (number, *revision) in journal.notes(HYPOTHESIS):
            if number > version:
                return
            yield Revision(*revision)


def open_automaton(state: State, version: int) -> Automaton:
    automaton = Automaton()
    for revision in revisions(state, version):
        automaton.revise(revision)
    return automaton


class TableModel(AskingModel[Tree]):
    version = count = 0

    def __init__(self, kind: TreeKind, state: State | None) -> None:
        super().__init__(kind.queries())
        self._kind, self._state = kind, state
        self.learner = TreeLearner()
        self._seen: set[Example] = set()
        self._arrivals: list[int] = []
        self._announced = -1  # the round
        self._limit = memory_limit(kind.settings)
        self._full = False
        if state:
            with state.journal() as journal:
                self.version, self.count, *_ = journal.head()
                self._replay(journal)
            self.learner.publisher.resume(open_automaton(state, self.version))

    @property
    def distinct(self) -> int:
        return self.learner.count

    def learn(self, items: Sequence[Example], origin: Origin) -> tuple[Step, list[Verdict]]:
        fresh, verdicts, overruled = [], list[Verdict](), []
        known = len(self._arrivals)
        self._look_at_memory()
        for example in items:
            if self._full and example not in self._seen:
                verdicts.append(NotTaken(limit_reached(self._limit)))
                continue
            self.count += 1
            verdicts.append(verdict(self.learner.hypothesis.objection(example)))
            if example not in self._seen:
                fresh.append(example)
                self._arrivals.append(self.count)
                self._announced = -1
                if not self._add(example):
                    overruled.append(example.tree)
        step = Step(fresh, self._arrivals[known:])
        return step.then(self.changes(), self.contradictions(overruled)), verdicts

    def finish(self) -> Step:
        """Let the audit begin, or go on with another budget."""
        learner, full = self.learner, self._kind.settings.audit == "full"
        if learner.resting and learner.full_audit == full:
            return self.changes()
        learner.rest(full_audit=full)
        self._announced = -1
        return Step(notes=[(REST, (learner.count, full))]).then(self.changes())

    def round(self) -> Round:
        learner = self.learner
        self._announced = learner.round
        questions = [] if self._full and learner.auditing else list(learner.questions)
        return Round(questions, not learner.auditing, learner.resting, learner.count)

    def query(self, number: int) -> Tree:
        return self.learner.forest.tree(number)  # safe from any thread, as a forest only grows

    def number(self, query: Tree) -> int:
        return self.learner.forest.add(query)

    def known(self, number: int) -> Member:
        return self.learner.verdict(number)

    def is_given(self, query: Tree) -> bool:
        return Example(query) in self._seen

    def take(self, number: int, member: Member, correction: bool) -> None:
        (self.learner.correct if correction else self.learner.answer)(number, member)

    def changes(self) -> Step:
        notes, events = [], []
        changes = self.learner.publisher.changes
        for change in changes:
            self.version += 1
            notes.append((HYPOTHESIS, (self.version, *change.revision)))
            events.append(self._event(change))
        changes.clear()
        if self.learner.round != self._announced or not self.learner.questions:
            if self.learner.auditing:
                self._look_at_memory()
            self.listener(self.round())
        return Step(notes=notes, events=events)

    def hypothesis(self) -> Hypothesis:
        return TableHypothesis(self._kind, self._state, self.version, self.learner.hypothesis)

    def status(self) -> Facts:
        learner, hypothesis = self.learner, self.learner.hypothesis
        waiting = len(learner.questions)
        return {
            "distinct": learner.count,
            "pending": learner.count - learner.taken,
            "states": learner.publisher.states,
            "transitions": len(hypothesis.transitions),
            "exceptions": len(hypothesis.exceptions),
            "subtrees_in_no_sentence": len(learner.sample.orphans),
            "queries": {
                "answered": len(learner.answers) - len(self.doubts),
                "not_known": len(self.doubts),
                "needed": 0 if learner.auditing else waiting,
                "audit": waiting if learner.auditing else 0,
            },
            "audit": {
                "progress": self._audit_progress(),
                "audited": learner.audited,
                "cells": learner.sample.cells,
            },
        }

    def snapshot(self) -> Facts:
        hypothesis = self.learner.hypothesis
        return {
            "transitions": list(hypothesis.transitions.items()),
            "accepting": sorted(hypothesis.accepting),
            "exceptions": list(hypothesis.exceptions.items()),
        }

    def progress(self, status: Facts) -> Facts:
        return {name: status["audit"][name] for name in ("audited", "cells")}

    def sum_up(self) -> list[Remark]:
        [done], audit = super().sum_up(), self.status()["audit"]
        cells = "; audit {progress}, {audited:,} of {cells:,} cells".format(**audit)
        exceptions = len(self.learner.hypothesis.exceptions)
        listed = (
            f"the grammar lists some trees one by one ({exceptions:,}), as no rule was found for"
            " them: the oracle did not know enough, or its answers fit no grammar"
        )
        return [Remark(done.message + cells)] + [Remark(listed, warning=True)] * bool(exceptions)

    def _audit_progress(self) -> str:
        learner = self.learner
        if learner.questions and learner.auditing:
            return "stopped by the memory limit" if self._full else "running"
        if learner.questions or not learner.resting:
            return "waiting"
        return "finished" if learner.audit_finished else "budget spent"

    def _add(self, example: Example) -> bool:
        self._seen.add(example)
        if self.doubts and not example.fragment:
            self.doubts.pop(self.learner.forest.add(example.tree), None)
        return self.learner.add(example)

    def _look_at_memory(self) -> None:
        self._full = resident_memory() > FULL * self._limit

    def _replay(self, journal: Journal) -> None:
        learner = self.learner
        gc.set_threshold(50_000)  # this makes millions of tuples, and none of them is garbage

        def add_up_to(stop: int) -> None:
            for example in examples(journal, learner.count, stop):
                self._add(example)

        for topic, note in journal.notes():
            if topic == REST:
                add_up_to(note[0])
                learner.rest(full_audit=note[1])
            elif topic == ANSWERS:
                stop, oracle, correction, rows = note
                add_up_to(stop)
                for words, heads, member in rows:
                    node = learner.forest.add(Tree(words, heads))
                    self.note_doubt(node, oracle, member)
                    self.take(node, member, correction)
            learner.publisher.changes.clear()
        add_up_to(journal.head().items)
        self._arrivals = journal.arrivals(learner.count)

    def _event(self, change: Publication) -> NewAutomaton:
        fields = tree_fields(change.tree)
        return NewAutomaton(
            version=self.version,
            n=self._arrivals[change.taken - 1] if change.taken else 0,
            sentence=fields["sentence"],
            tree=fields["tree"],
            member=change.member,
            reason=change.reason,
            states=change.states,
            transitions=change.rules,
        )
