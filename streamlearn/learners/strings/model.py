"""The string learner in a journal.

Besides its examples and the answers, the journal has these notes and entries:

    rest        note: the examples so far, where the input paused
    withdrawn   note: (version, an example's number)
    syntax      entry for each version: its whole grammar, so reading one runs no learner
    progress    one entry: how much of the input the last version stands for
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from streamlearn.errors import InputError
from streamlearn.learners.asking import AskingModel, Member, Remark, Round
from streamlearn.learners.base import NotTaken, Origin, Verdict
from streamlearn.learners.strings.ebnf import literal
from streamlearn.learners.strings.hypothesis import SYNTAX, StringHypothesis, stored_syntax
from streamlearn.learners.strings.learner import REST, Learner, Progress, Publication
from streamlearn.learners.strings.syntax import Syntax
from streamlearn.store.answers import ANSWERS
from streamlearn.store.events import Event, NewVersion, Notice
from streamlearn.store.journal import Step
from streamlearn.store.memory import limit_reached, memory_limit, nearly_full
from streamlearn.store.state import State
from streamlearn.store.withdrawals import WITHDRAWN
from streamlearn.text.exact import Text
from streamlearn.wording import Facts, abridged, counted

if TYPE_CHECKING:
    from streamlearn.learners.strings.kind import StringKind

RESTED, PROGRESS = "rest", ("progress", 0)
TRIED = 3  # examples that an oracle is tried on
# No language that is worth learning has all of these.
NONSENSE = (")(]['\"@~ <", "}{ ,, \\ ` |*? (", "\x01\x7f")


@dataclass(kw_only=True)
class NewSyntax(NewVersion):
    alternatives: int


@dataclass(kw_only=True)
class FewerExamples(NewSyntax):
    withdrawn: Sequence[str]


class StringModel(AskingModel[Text]):
    version = count = 0

    def __init__(self, kind: StringKind, state: State | None, version: int | None = None) -> None:
        """With a `version`, it is the learner as it was then, and must not be stored."""
        super().__init__(kind.queries())
        self._settings, self._state, self.learner = kind.settings, state, Learner()
        self._limit = memory_limit(kind.settings)
        self._arrivals: list[int] = []  # of each example that the journal has
        self._given: dict[str, int] = {}  # those not withdrawn, with their numbers
        self._texts: list[str] = []  # of the queries, by number
        self._numbers: dict[str, int] = {}
        self._announced: object = None
        self._is_resting = False
        self._hypothesis: StringHypothesis | None = None
        if state:
            self._open(state, version)
        self._stored = self.learner.progress

    @property
    def distinct(self) -> int:
        return len(self._arrivals)

    def learn(self, items: Sequence[Text], origin: Origin) -> tuple[Step, list[Verdict]]:
        verdicts = self.hypothesis().check(items)
        is_full = nearly_full(self._limit)
        new, overruled, repeats, known = [], [], Counter[int](), self.distinct
        for at, item in enumerate(items):
            if item.text in self._given:
                repeats[self._given[item.text]] += 1
            elif is_full:
                verdicts[at] = NotTaken(limit_reached(self._limit))
                continue
            else:
                self._given[item.text] = self.distinct
                self._arrivals.append(self.count + 1)
                self.learner.add(item.text, not verdicts[at].reason)
                new.append(item)
                self._is_resting = False
                overruled += [item] * (self.learner.answers.get(item.text) is False)
            self.count += 1
        step = Step(new, self._arrivals[known:], repeats)
        return step.then(self.changes(), self.contradictions(overruled)), verdicts

    def finish(self) -> Step:
        self._announced, self._is_resting = None, True
        return Step(notes=[(RESTED, self.distinct)] * self.learner.rest()).then(self.changes())

    def forget(self, items: Sequence[Text]) -> Step:
        texts = list(dict.fromkeys(item.text for item in items))
        if not texts:
            raise InputError("there is no example to withdraw")
        for text in texts:
            if text not in self._given:
                raise InputError(
                    f"{literal(abridged(text, 60))} is not among the examples, so nothing was"
                    " withdrawn; `streamlearn correct` changes an answer"
                )
        notes = [(WITHDRAWN, (self.version + 1, self._given.pop(text))) for text in texts]
        self.learner.forget(texts)
        return Step(notes=[*notes, (RESTED, self.distinct)]).then(self.changes(texts))

    def conclude(self) -> Step:
        self.learner.conclude()
        return self.changes()

    def round(self) -> Round:
        learner = self.learner
        self._announced = learner.round, self.distinct
        questions = [self.number(Text(text)) for text in learner.questions]
        return Round(questions, not learner.is_auditing, self._is_resting, self.distinct)

    def query(self, number: int) -> Text:
        return Text(self._texts[number])

    def number(self, query: Text) -> int:
        if query.text not in self._numbers:
            self._numbers[query.text] = len(self._texts)
            self._texts.append(query.text)
        return self._numbers[query.text]

    def known(self, number: int) -> Member:
        text = self._texts[number]
        if text in self.learner.questions:  # it may also be an example that waits for its turn
            return None
        return True if text in self._given else self.learner.answers.get(text)

    def is_given(self, query: Text) -> bool:
        return query.text in self._given

    def take(self, number: int, member: Member, correction: bool) -> None:
        (self.learner.correct if correction else self.learner.answer)(self._texts[number], member)

    def trial(self) -> tuple[list[Text], list[Text]]:
        if self.learner.answers or not self.learner.questions:
            return [], []
        examples = [Text(one) for one in self.learner.script[:TRIED] if one is not REST]
        return examples, [Text(text) for text in NONSENSE if text not in self._given]

    def changes(self, withdrawn: Sequence[str] = ()) -> Step:
        learner, entries, events = self.learner, dict[tuple[str, Any], Any](), list[Event]()
        learner.work()
        for publication in learner.publications:
            self.version += 1
            entries[SYNTAX, self.version] = publication.syntax.to_data()
            events += self._events(publication, withdrawn)
        learner.publications.clear()
        if learner.progress != self._stored:
            entries[PROGRESS] = self._stored = learner.progress
        if (learner.round, self.distinct) != self._announced or not learner.questions:
            self.listener(self.round())
        return Step(entries=entries, events=events)

    def _events(self, new: Publication, withdrawn: Sequence[str]) -> list[Event]:
        number = self._given.get(new.example) if new.reason == "failure" else None
        fields: Facts = {
            "version": self.version,
            "n": self.count if number is None else self._arrivals[number],
            "sentence": new.example,
            "reason": new.reason,
            "alternatives": new.syntax.alternatives,
        }
        if new.reason == "withdrawn":
            return [FewerExamples(**fields, withdrawn=withdrawn)]
        events: list[Event] = [NewSyntax(**fields)]
        if new.reason == "failure" and new.example in new.syntax.listed:
            message = f"no rule was found for example {fields['n']}; it is accepted as itself"
            events.append(Notice(version=self.version, message=message))
        if self.learner.corrected.get(new.example) is False and new.syntax.accepts(new.example):
            message = (
                f"the grammar still accepts {literal(abridged(new.example, 60))}, as the rules that"
                " derive it also derive texts that were accepted"
            )
            events.append(Notice(version=self.version, message=message))
        return events

    def hypothesis(self) -> StringHypothesis:
        if not self._hypothesis or self._hypothesis.version != self.version:
            syntax = self.learner.syntax
            self._hypothesis = StringHypothesis(self._settings, self._state, self.version, syntax)
        return self._hypothesis

    def snapshot(self) -> Facts:
        return {"syntax": self.learner.syntax.to_data()}

    def status(self) -> Facts:
        learner, waiting = self.learner, len(self.learner.questions)
        accepted, judged = learner.progress.samples
        return {
            "distinct": len(self._given),
            "withdrawn": self.distinct - len(self._given),
            "pending": learner.pending,
            "alternatives": learner.syntax.alternatives,
            "unexplained": len(learner.syntax.listed),
            "samples": {"recent": judged, "accepted_share": accepted / judged if judged else None},
            "queries": {
                "answered": len(learner.answers) - len(self.doubts),
                "not_known": len(self.doubts),
                "needed": 0 if learner.is_auditing else waiting,
                "audit": waiting if learner.is_auditing else 0,
            },
        }

    def sum_up(self) -> list[Remark]:
        [done], listed = super().sum_up(), self.learner.syntax.listed
        accepted, judged = self.learner.progress.samples
        samples = f"; the oracle accepted {accepted} of the last {judged} samples" * bool(judged)
        unexplained = (
            f"no rule was found for {counted(len(listed), 'example')}, which the grammar lists one"
            " by one; `show` has them under `start`"
        )
        return [Remark(done.message + samples), *[Remark(unexplained, True)] * bool(listed)]

    def to_data(self) -> Facts:
        """All of it, for a model that has no journal."""
        learner = self.learner
        return {
            "counts": (self.version, self.count, self._arrivals, self._given),
            "work": (learner.script, learner.answers, learner.corrected, learner.progress),
            "syntax": learner.syntax.to_data(),
        }

    def restore(self, data: Facts) -> None:
        """Undo `to_data`, in a new model."""
        learner = self.learner
        self.version, self.count, arrivals, given = data["counts"]
        self._arrivals, self._given = list(arrivals), dict(given)
        script, answers, corrected, (done, is_audited, samples) = data["work"]
        learner.script, learner.corrected = list(script), dict(corrected)
        learner.progress = Progress(done, is_audited, tuple(samples))
        learner.syntax = Syntax.from_data(data["syntax"])
        for text, member in answers.items():
            self._recall(text, member, "")
        learner.work()

    def _recall(self, text: str, member: Member, oracle: str) -> None:
        self.learner.answers[text] = member
        if member is None or self.doubts:
            self.note_doubt(self.number(Text(text)), oracle, member)

    def _open(self, state: State, version: int | None) -> None:
        learner, rests, gone = self.learner, set[int](), set[int]()
        with state.journal() as journal:
            self.version, self.count, *_ = journal.head()
            if version is not None:
                self.version = version
                self.count = journal.hypothesis(version)["n"] if version else 0
            self._arrivals = [n for n in journal.arrivals() if n <= self.count]
            texts = [text for _, run in journal.items(0, self.distinct) for (text,) in run]
            learner.syntax = stored_syntax(journal, self.version)
            for topic, note in journal.notes():
                if topic == RESTED:
                    rests.add(note)
                elif topic == WITHDRAWN and note[0] <= self.version:
                    gone.add(note[1])
                elif topic == ANSWERS:
                    stop, oracle, is_correction, rows = note
                    for text, member in rows:
                        self._recall(text, member, oracle)
                        if is_correction and text not in texts[:stop]:
                            rests.add(stop)
                            learner.corrected.pop(text, None)
                            learner.corrected |= {} if member is None else {text: member}
            stored = dict(journal.entries(PROGRESS[0])).get(PROGRESS[1])
        for number, text in enumerate(texts):
            if number not in gone:
                self._given[text] = number
                learner.script.append(text)
            if number + 1 in rests and learner.script[-1:] not in ([], [REST]):
                learner.script.append(REST)
        if version is not None:
            learner.progress = Progress(len(learner.script), False)
        elif stored:
            learner.progress = Progress(stored[0], stored[1], tuple(stored[2]))
        learner.work()
