"""The roles learner, for a stream. Trees and answers go in; questions and versions come out.

A given tree is accepted at once, as an exception if need be. The learner sets to work on its trees
when it is told that the input is at rest.

Questions come in *rounds*, and no answer is looked at until its round is complete. So what is
learned depends on the trees, the answers and where the input rested, but not on who answered or in
what order. The work is a generator that pauses at each round. It is never saved: a restart begins
the present step again from the beliefs at its start, and finds that step's answers at hand.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from streamlearn.learners.dependency.core import Answer, Reason
from streamlearn.learners.dependency.roles import mend
from streamlearn.learners.dependency.roles.guess import guess
from streamlearn.learners.dependency.roles.publisher import Publisher
from streamlearn.learners.dependency.roles.steps import Purpose, Steps, take_up
from streamlearn.learners.dependency.roles.theory import (
    AGAIN,
    Beliefs,
    Question,
    Task,
    Theory,
)
from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.tree import Example, Tree, example_of

MOST_WAITING = 10_000  # trees, after which the work begins without a rest
FEW = 50  # so many new trees are taken up shortest first; more would give a narrow start
SLACK_WORDS, SLACK_FACTOR = 1000, 10  # how much longer than any given tree a question may be


class RolesLearner:
    """After each call, `questions` and `publisher.changes` may hold news."""

    def __init__(self, forest: Forest | None = None) -> None:
        self.forest = forest or Forest()
        self.publisher = Publisher(self.forest)
        self.questions: dict[Question, None] = {}  # what is still unanswered of this round
        self.answers: dict[Question, Answer] = {}
        self.round = 0
        self.count = 0  # of the trees given so far
        self.resting = self.full_audit = False
        self._given: dict[Node, bool] = {}  # the sentences
        self._new: list[Example] = []  # since the last rest
        self._late: list[Question] = []  # answered outside their round
        self._longest = 0
        self.orphans = 0  # subtrees of fragments that have no role
        self._begin(Beliefs())

    @property
    def auditing(self) -> bool:
        return self._steps.purpose != Purpose.EXPLAIN

    @property
    def pending(self) -> int:
        """How many given trees wait for rules."""
        return self.publisher.unexplained(self._given)

    @property
    def remaining(self) -> int:
        """About how many questions are still to come, if there are any."""
        expected = self._expected - len(self.answers)
        return max(expected, len(self.questions)) if self.questions else 0

    @property
    def audit_finished(self) -> bool:
        """Whether the dialogue has ended of itself, and not for lack of patience."""
        return self._steps.patient

    @property
    def audited(self) -> int:
        """How many questions have tested the rules, or looked for more."""
        spent = self.theory.beliefs.spent
        return sum(spent.values()) - spent.get(Purpose.EXPLAIN, 0)

    def tree(self, question: Question) -> Tree:
        return self.forest.tree(question % AGAIN)

    def question(self, tree: Tree) -> Question:
        """The first about this tree, unless that is answered and the tree is being asked again."""
        node = self.forest.add(tree)
        return next((q for q in (node + AGAIN, node + 2 * AGAIN) if q in self.questions), node)

    def verdict(self, question: Question) -> Answer:
        """What is known, by the sample or by an answer."""
        return question in self._given or self.answers.get(question)

    def add(self, example: Example) -> bool:
        """Give a projective tree. False if an oracle has refused it: that answer is now void."""
        node = self.forest.add(example.tree)
        self.count += 1
        self.resting = False
        self._new.append(example)
        self._longest = max(self._longest, self.forest.sizes[node])
        refused = not example.fragment and self.answers.get(node) is False
        if not example.fragment:
            self._given[node] = True
            self.publisher.admit(node, example.tree, self.count)
        if len(self._new) >= MOST_WAITING:
            self._take_new()
        elif node in self.questions and not example.fragment:
            del self.questions[node]
            self._wake()
        return not refused

    def rest(self, *, full_audit: bool = False) -> None:
        """No more trees are coming for now."""
        changed, self.resting, self.full_audit = full_audit != self.full_audit, True, full_audit
        if self._new or changed:
            self._take_new()

    def answer(self, question: Question, member: Answer) -> None:
        """Answer a question of any round, that has no yes or no yet."""
        self.answers[question] = member
        if question in self.questions:
            del self.questions[question]
        elif member is not None:
            self._late.append(question)
        if not self.questions:
            self._wake()

    def correct(self, question: Question, member: Answer) -> None:
        """Answer about a tree that was not given, in place of any earlier answer."""
        node = question % AGAIN
        self._break_off()
        self.answers[node] = member
        mend.correct(self.theory, node, member)
        self._carry_on(Reason.CORRECTION, node)

    def forget(self, examples: Sequence[Example]) -> None:
        """Withdraw trees that were given. This always publishes."""
        self._break_off()
        theory, beliefs = self.theory, self.theory.beliefs
        nodes = [self.forest.add(example.tree) for example in examples]
        gone = {example[:2] for example in examples}
        self._new = [example for example in self._new if example[:2] not in gone]
        for node, example in zip(nodes, examples, strict=True):
            taken = beliefs.fragments if example.fragment else beliefs.sentences
            if node in taken:
                del taken[node]
                theory.count_rows(node, -1)
            if not example.fragment:
                del self._given[node]
                beliefs.known.pop(node, None)
                if self.answers.get(node) is False:
                    beliefs.known[node] = False
        beliefs.waiting = [node for node in beliefs.waiting if node in self._given]
        mend.withdraw(theory, nodes)
        self._carry_on(Reason.WITHDRAWN, nodes[0])

    def conclude(self) -> None:
        """Publish the rules as they are in the middle of a step, with exceptions where need be."""
        reason, cause = self.theory.beliefs.unsettled or (Reason.AUDIT, None)
        verdicts = {q: self.answers[q] for q in (*self._round, *self._late) if q in self.answers}
        self._publish(reason, cause, verdicts)

    def to_data(self) -> dict[str, Any]:
        """Plain values, which stay valid only until the learner is next called."""
        fields = {name: getattr(self, name) for name in _SAVED}
        return {"forest": self.forest.to_data(), "beliefs": vars(self._saved), **fields}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> RolesLearner:
        """Each list may have become a tuple. `publisher.resume` must follow."""
        learner = cls(Forest(data["forest"]))
        for name in _SAVED:
            setattr(learner, name, type(getattr(learner, name))(data[name]))
        learner._new = list(map(example_of, learner._new))
        beliefs = Beliefs(**data["beliefs"])
        for name in ("contexts", "witnesses", "names", "waiting"):
            setattr(beliefs, name, list(getattr(beliefs, name)))
        learner._begin(beliefs, idle=data["_idle"])
        return learner

    def _take_new(self) -> None:
        self._break_off()
        theory, beliefs, new, self._new = self.theory, self.theory.beliefs, self._new, []
        waiting, labelled = [], []
        for example in new:
            node = self.forest.add(example.tree)
            if example.fragment:
                beliefs.fragments[node] = None
                theory.count_rows(node, 1)
                continue
            if node in beliefs.aside or not beliefs.known.get(node, True):
                mend.correct(theory, node, True)
                beliefs.unsettled = Reason.CORRECTION, node
            if example.relations:
                take_up(theory, node)
                labelled.append(example)
            else:
                waiting.append(node)
        if len(waiting) <= FEW:
            waiting.sort(key=self.forest.sizes.__getitem__)
        beliefs.waiting = [*beliefs.waiting, *waiting]
        # New trees earn the search for further rules their share of its budget back.
        spent = beliefs.spent.get(Purpose.WIDEN, 0)
        beliefs.spent[Purpose.WIDEN.value] = spent - spent * len(new) // max(self.count, 1)
        if labelled:
            edits = theory.edits
            guess(theory, labelled)
            beliefs.clean = max(0, beliefs.clean - 3 * (theory.edits - edits))
            self._carry_on(Reason.RELATIONS, self.forest.add(labelled[0].tree))
        else:
            self._restart()

    def _break_off(self) -> None:
        """Leave the present step, keeping its rules and answers."""
        self._absorb([question for question in self._round if question not in self.questions])
        self._absorb_late()

    def _carry_on(self, reason: Reason, cause: Node) -> None:
        self._publish(reason, cause)
        self.theory.beliefs.unsettled = reason.resumed, cause
        self._restart()

    def _begin(self, beliefs: Beliefs, idle: bool = True) -> None:
        self.theory = Theory(self.forest, beliefs)
        self._restart(idle, resumed=True)

    def _restart(self, idle: bool = False, resumed: bool = False) -> None:
        self.questions, self._round = {}, list[Question]()
        self._steps = Steps(self.theory, self.full_audit)
        self._saved, self._expected, self._idle = self.theory.beliefs, 0, idle
        self._work = self._run(resumed and not idle)
        self.round += 1
        self._wake()

    def _run(self, resumed: bool) -> Task[None]:
        beliefs, steps = self.theory.beliefs, self._steps
        while True:
            if not resumed:
                self._absorb_late()
            self._saved, resumed = beliefs.copied(), False
            if beliefs.fragments:
                self.orphans = sum(not self.theory.rules.roles(row) for row in beliefs.rows)
            self._expected = len(self.answers) + steps.remaining()
            self._idle = not (yield from steps.step()) and not self._late
            if steps.cause:
                self._publish(*steps.cause)
            if self._idle:
                self._saved = beliefs
                yield ()

    def _wake(self) -> None:
        sizes, longest = self.forest.sizes, SLACK_WORDS + SLACK_FACTOR * self._longest
        while not self.questions and (self._late or not self._idle):
            self._absorb(self._round)
            self._idle = False
            self._round = list(dict.fromkeys(next(self._work)))
            new = [
                question
                for question in self._round
                if question not in self.answers
                and question % AGAIN not in self._given
                and sizes[question % AGAIN] <= longest
            ]
            self.questions = dict.fromkeys(sorted(new, key=lambda each: sizes[each % AGAIN]))
            self.round += 1

    def _absorb(self, questions: list[Question]) -> None:
        beliefs, purpose = self.theory.beliefs, self._steps.purpose
        for question in questions:
            member = question % AGAIN in self._given or self.answers.get(question)
            beliefs.known[question] = member
            if not member:
                beliefs.claims.pop(question, None)
        beliefs.spent[purpose.value] = beliefs.spent.get(purpose, 0) + len(questions)
        self._round = []

    def _absorb_late(self) -> None:
        beliefs = self.theory.beliefs
        for question in self._late:
            if beliefs.known.get(question) is None and question % AGAIN not in self._given:
                beliefs.known[question] = self.answers[question]
                beliefs.unsettled = beliefs.unsettled or (Reason.ANSWER, question % AGAIN)
        self._late = []

    def _publish(
        self, reason: str, cause: Node | None, more: dict[Question, Answer] | None = None
    ) -> None:
        beliefs = self.theory.beliefs
        verdicts = {**(more or {}), **beliefs.known, **beliefs.aside, **self._given}
        self.publisher.publish(self.theory, verdicts, self.count, cause, Reason(reason))


_SAVED = (
    *("answers", "count", "resting", "full_audit", "orphans"),
    *("_given", "_new", "_late", "_longest", "_idle"),
)
