"""The tree learner as the pipeline sees it: its calls become notes, and its changes events."""

import gc
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.learners.dependency.table.changes import Change
from streamlearn.learners.dependency.table.learner import TreeLearner
from streamlearn.settings import Settings
from streamlearn.store.dialogue import ANSWERS, HYPOTHESIS, REST, examples, open_hypothesis
from streamlearn.store.events import Event
from streamlearn.store.journal import Journal
from streamlearn.store.memory import limit_reached, memory_limit, resident_memory
from streamlearn.store.model import Step
from streamlearn.store.state import State
from streamlearn.text import brackets
from streamlearn.text.trees import tree_fields
from streamlearn.trees.forest import Node
from streamlearn.trees.tree import Example, Tree

FULL = 0.8  # of the memory limit; the rest is for the repairs that are still owed


class Reply(NamedTuple):
    node: Node
    tree: Tree
    member: bool | None


class Round(NamedTuple):
    """What the learner wants to know now."""

    questions: list[Node]
    needed: bool  # or the audit's
    resting: bool
    trees: int  # distinct, so far


class TreeModel:
    def __init__(self, settings: Settings, state: State | None, version: int | None = None) -> None:
        self.settings = settings
        self.learner = TreeLearner()
        self.version = self.count = 0
        self.doubts: dict[Node, set[str]] = {}  # the oracles that did not know, while nobody does
        self.listener: Callable[[Round], None] = lambda _: None  # called on the learner's thread
        self._seen: set[Example] = set()
        self._arrivals: list[int] = []
        self._announced = -1  # the round
        self._limit = memory_limit(settings)
        self._full = False
        if state:
            with state.journal() as journal:
                head = journal.head()
                self.version = head.chosen(version)
                self.count = head.sentences
                if version is None:
                    self._replay(journal)
            self.learner.publisher.resume(open_hypothesis(state, self.version))

    def learn(self, items: Sequence[Example]) -> Step:
        fresh, failures, refusals, overruled = [], {}, {}, []
        known = len(self._arrivals)
        self._look_at_memory()
        for index, example in enumerate(items):
            if self._full and example not in self._seen:
                refusals[index] = limit_reached(self._limit)
                continue
            self.count += 1
            if objection := self.learner.hypothesis.objection(example):
                failures[index] = objection
            if example not in self._seen:
                fresh.append(example)
                self._arrivals.append(self.count)
                if not self._add(example):
                    overruled.append(example.tree)
        step = self._step([], overruled, announce=bool(fresh))
        arrivals = self._arrivals[known:]
        return step._replace(items=fresh, arrivals=arrivals, failures=failures, refusals=refusals)

    def answer(self, oracle: str, replies: Iterable[Reply]) -> Step:
        """The first yes or no about a tree stands, and a given tree stands above any."""
        learner, rows, overruled = self.learner, [], []
        for node, tree, member in replies:
            known = learner.verdict(node)
            if known is None:
                rows.append((*tree, member))
                self._note_doubt(node, oracle, member)
                learner.answer(node, member)
            elif member is not None and member != known:
                overruled.append(tree)
        note = (ANSWERS, (learner.count, oracle, False, rows))
        return self._step([note] if rows else [], overruled)

    def correct(self, oracle: str, tree: Tree, member: bool | None) -> Step:
        node = self.learner.forest.add(tree)
        if not self.learner.correct(node, member):
            raise InputError(
                f"{brackets.spell(tree)} was given as a sentence, and no answer overrules that"
            )
        self._note_doubt(node, oracle, member)
        return self._step([(ANSWERS, (self.learner.count, oracle, True, [(*tree, member)]))])

    def finish(self) -> Step:
        """Let the audit begin, or go on with another budget."""
        learner, full = self.learner, self.settings.audit == "full"
        if learner.resting and learner.full_audit == full:
            return self._step([])
        learner.rest(full_audit=full)
        return self._step([(REST, (learner.count, full))], announce=True)

    def round(self) -> Round:
        learner = self.learner
        self._announced = learner.round
        questions = [] if self._full and learner.auditing else list(learner.questions)
        return Round(questions, not learner.auditing, learner.resting, learner.count)

    def check(self, items: Sequence[Example]) -> Sequence[str | None]:
        return list(map(self.learner.hypothesis.objection, items))

    def start_batch(self) -> None:
        raise StreamlearnError("--batch is for sentences; trees are learned by asking an oracle")

    def forget(self, items: Sequence[Any]) -> Step:
        raise InputError(
            "a tree cannot be withdrawn; `streamlearn correct` changes an answer about one"
        )

    def status(self) -> dict[str, Any]:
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

    def snapshot(self) -> dict[str, Any]:
        hypothesis = self.learner.hypothesis
        return {
            "transitions": list(hypothesis.transitions.items()),
            "accepting": sorted(hypothesis.accepting),
            "exceptions": list(hypothesis.exceptions.items()),
        }

    def checkpoint(self) -> None:
        """There is none: a restart replays the dialogue, which asks nothing."""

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

    def _note_doubt(self, node: Node, oracle: str, member: bool | None) -> None:
        if member is None:
            self.doubts.setdefault(node, set()).add(oracle)
        else:
            self.doubts.pop(node, None)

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
                give = learner.correct if correction else learner.answer
                for words, heads, member in rows:
                    node = learner.forest.add(Tree(words, heads))
                    self._note_doubt(node, oracle, member)
                    give(node, member)
            learner.publisher.changes.clear()
        add_up_to(journal.head().items)
        self._arrivals = journal.arrivals(learner.count)

    def _step(
        self, notes: list[tuple[str, Any]], overruled: Iterable[Tree] = (), announce: bool = False
    ) -> Step:
        events = []
        changes = self.learner.publisher.changes
        for change in changes:
            self.version += 1
            notes.append((HYPOTHESIS, (self.version, *change.revision)))
            events.append(self._event(change))
        changes.clear()
        events += map(self._contradiction, overruled)
        if announce or self.learner.round != self._announced or not self.learner.questions:
            if self.learner.auditing:
                self._look_at_memory()
            self.listener(self.round())
        return Step(notes=notes, events=events)

    def _event(self, change: Change) -> Event:
        return {
            "event": "hypothesis",
            "version": self.version,
            "n": self._arrivals[change.taken - 1] if change.taken else 0,
            **tree_fields(change.tree),
            "member": change.member,
            "reason": change.reason,
            "states": change.states,
            "transitions": change.rules,
        }

    def _contradiction(self, tree: Tree) -> Event:
        fields = tree_fields(tree)
        if Example(tree) in self._seen:
            message = f"an oracle refused {fields['tree']}, which is a given tree; the tree stands"
        else:
            message = f"two oracles disagree about {fields['tree']}; the first answer stands"
        return {"event": "contradiction", "version": self.version, **fields, "message": message}
