"""Besombes and Marion's learner, "Learning Dependency Languages from a Teacher", for a stream.

Trees and answers go in; questions and changes of hypothesis come out. The learner takes in one
tree at a time. If the automaton rejects it, it asks what is *needed* to repair that (repair.py),
and goes on repairing until it agrees with every answer too. Only then does it publish. When it is
told that the input is at rest it *audits* the remainder of the table (audit.py), and the next tree
interrupts that.

Questions come in *rounds*, and no answer is looked at until its round is complete. So what is
learned depends on the trees, the answers and where the input rested, but not on who answered or in
what order. Giving the same calls to a new learner reproduces it.

The work is one generator, which pauses whenever it waits. To correct an answer or withdraw a tree
it is started afresh: it finds its old answers at hand, and publishes again once it has caught up.
A restart keeps the table, and begins only the present repair or round of the audit again.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

from streamlearn.learners.dependency.core import Answer, Reason
from streamlearn.learners.dependency.table.audit import LONG_QUESTION, SMALL_TABLE, Audit, Cell
from streamlearn.learners.dependency.table.automaton import Automaton
from streamlearn.learners.dependency.table.changes import Publisher
from streamlearn.learners.dependency.table.classes import Classes, Dialogue
from streamlearn.learners.dependency.table.evidence import Evidence
from streamlearn.learners.dependency.table.repair import Repairs
from streamlearn.learners.dependency.table.sample import TableAxes
from streamlearn.trees.forest import HOLE, Forest, Node
from streamlearn.trees.tree import Example, Tree

SMALLEST_ROUND, LARGEST_ROUND = 16, 4096  # of the audit
FRAGMENT_TRIES = 256  # contexts that a new fragment is tried in before it is left to the audit
# Answers that fit no grammar would keep the repairs going for ever, on ever longer trees. So they
# may look at this many cells, and a question may be this much longer than the longest given tree.
PATIENCE, PATIENCE_A_ROW = 10_000, 200
SLACK_WORDS, SLACK_FACTOR = 1000, 10

_PARTS = ("sample", "evidence", "classes", "audit")
_SAVED = (
    *("answers", "resting", "full_audit", "taken", "audit_finished", "_examples", "_gaps"),
    *("_published", "_spent", "_owed", "_round", "_late", "_asked", "_patience", "_longest"),
    *("_cost", "_round_size"),
)


class TableLearner:
    """Call `add`, `rest`, `answer` and `correct`.

    After each, `questions` and `publisher.changes` may hold news. A question is a node of `forest`.
    """

    def __init__(self, forest: Forest | None = None) -> None:
        self.forest = forest or Forest()
        self.publisher = Publisher(self.forest)
        self.questions: dict[Node, None] = {}  # what is still unanswered of this round
        self.answers: dict[Node, Answer] = {}
        self.round = 0
        self.auditing = False  # whether this round is the audit's, or needed
        self.resting = False
        self.full_audit = False
        self._examples: list[tuple[Node, bool] | None] = []  # None once withdrawn
        self._given: set[Node] = set()
        self._owed: tuple[Node, Reason] | None = None  # the publication that is being worked on
        self._gaps = 0  # how many are withdrawn
        self._published = 0  # trees that the last hypothesis had taken in
        self._spent = 0  # of the audit's budget
        self._start(None)

    @property
    def hypothesis(self) -> Automaton:
        """The last that was published. It is revised in place."""
        return self.publisher.hypothesis

    @property
    def count(self) -> int:
        """Trees given so far. The first `taken` have been dealt with."""
        return len(self._examples)

    @property
    def audited(self) -> int:
        """Cells of the table that are checked, counting the answers of an unfinished round."""
        answered = self._posed - len(self.questions) if self.auditing else 0
        return min(self.audit.audited + answered, self.sample.cells)

    @property
    def pending(self) -> int:
        return (
            sum(map(bool, self._examples[self.taken :])) if self._gaps else self.count - self.taken
        )

    def tree(self, question: Node) -> Tree:
        return self.forest.tree(question)

    def question(self, tree: Tree) -> Node:
        return self.forest.add(tree)

    def add(self, example: Example) -> bool:
        """Give a projective tree. False if an oracle has refused it: that answer is now void."""
        node = self.forest.add(example.tree)
        self._examples.append((node, example.fragment))
        self.resting = False
        refused = not example.fragment and self.verdict(node) is False
        if not example.fragment:
            self._given.add(node)
            self.questions.pop(node, None)
            if self.answers.get(node, True) is None:
                self._late.append(node)  # repairs may be stuck on a "don't know" about it
        if refused and node in self.evidence:
            self._start((node, Reason.CORRECTION))
        self._wake()
        return not refused

    def rest(self, *, full_audit: bool = False) -> None:
        """No more trees are coming for now, so the audit may begin."""
        self.resting, self.full_audit = True, full_audit
        self._wake()

    def answer(self, node: Node, member: Answer) -> bool:
        """Answer a question of any round. False if what is known contradicts it: that stands."""
        known = self.verdict(node)
        if known is not None:
            return member is None or member == known
        self.answers[node] = member
        if node in self.questions:
            del self.questions[node]
        elif member is not None:
            self._late.append(node)
        self._wake()
        return True

    def correct(self, node: Node, member: Answer) -> bool:
        """Answer, replacing any earlier answer. False if a given tree contradicts it."""
        if node in self._given:
            return member is not False
        if node not in self.evidence:
            self.answers.pop(node, None)
            self.answer(node, member)
        elif self.answers[node] != member:
            self.answers[node] = member
            self._start((node, Reason.CORRECTION))
            self._wake()
        if member is not None and self.hypothesis.accepts(self.forest.tree(node)) != member:
            # The learner waits for an oracle, and the correction is to hold at once.
            self.publisher.patch(self._verdicts(), self._published, node, Reason.CORRECTION)
        return True

    def forget(self, examples: Sequence[Example]) -> None:
        """The answers about trees with a word that no other given tree has go too."""
        gone = [(self.forest.add(example.tree), example.fragment) for example in examples]
        self._examples = [None if each in gone else each for each in self._examples]
        self._gaps += len(gone)
        self._given.difference_update(node for node, fragment in gone if not fragment)
        kept = {w for node, _ in filter(None, self._examples) for w in self.tree(node).words}
        lost = {word for example in examples for word in example.tree.words} - kept
        for node in [n for n in self.answers if lost and not lost.isdisjoint(self.tree(n).words)]:
            del self.answers[node]
        self._start((gone[0][0], Reason.WITHDRAWN))
        self._wake()
        if self._owed and self._owed[1] is Reason.WITHDRAWN:  # it waits for an oracle
            self.publisher.patch(self._verdicts(), self._published, gone[0][0], self._owed[1], lost)
            self._owed = self._owed[0], Reason.ANSWER

    def to_data(self) -> dict[str, Any]:
        parts = {name: getattr(self, name).to_data() for name in ("forest", *_PARTS)}
        fields = {name: getattr(self, name) for name in _SAVED}
        return {**parts, **fields, "stuck": list(self._repairs.stuck), "given": list(self._given)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> TableLearner:
        """Each list may have become a tuple. `publisher.resume` must follow."""
        learner = cls(Forest(data["forest"]))
        for name in _SAVED:
            setattr(learner, name, data[name])
        for name in _PARTS:
            getattr(learner, name).restore(data[name])
        learner._examples, learner._late = list(data["_examples"]), list(data["_late"])
        learner._given, learner._repairs.stuck = set(data["given"]), set(data["stuck"])
        if learner._owed:
            learner._owed = learner._owed[0], Reason(learner._owed[1])
        learner._wake()
        # The round need not be the one that was broken off, whose answers must still count.
        left = set(learner._round)
        learner._late += [n for n in data["_round"] if n not in left and n in learner.answers]
        return learner

    def verdict(self, node: Node) -> Answer:
        """What is known of a tree, by the sample or by an answer."""
        return node in self._given or self.answers.get(node)

    def _verdicts(self) -> dict[Node, Answer]:
        taken = filter(None, self._examples[: self._published])
        given = [tree for tree, fragment in taken if not fragment]
        return {tree: self.verdict(tree) for tree in [*self.answers, *given]}

    def _start(self, owed: tuple[Node, Reason] | None) -> None:
        self._owed = owed
        self._round: list[Node] = []
        self.taken = 0
        self.questions = {}
        self.auditing = False
        self.round += 1
        self.audit_finished = False
        self.sample = TableAxes(self.forest)
        self.evidence = Evidence(self.forest)
        self.classes = Classes(self.evidence, self._ask)
        self.audit = Audit(self.sample, self.classes)
        self._repairs = Repairs(self.classes, self._ask)
        self._late = list(self.answers)  # answers that came outside the present round
        self._asked = 0  # what the repairs have looked at, and how far they may go
        self._patience = PATIENCE
        self._longest = 0  # of the trees taken in
        self._cost = 0  # of the questions that really went out
        self._round_size = SMALLEST_ROUND
        self._posed = 0  # questions in this round
        self._work = self._run()

    def _wake(self) -> None:
        if not self.questions or (self.auditing and not self.resting):
            next(self._work)

    def _run(self) -> Dialogue[None]:
        while True:
            if self._owed:
                while self.taken < self._published:
                    yield from self._take_next()
                yield from self._repair()
                yield from self._publish(*self._owed)
            elif self.taken < len(self._examples):
                example = self._examples[self.taken]
                yield from self._take_next()
                if example:
                    reason = Reason.FRAGMENT if example[1] else Reason.FAILURE
                    yield from self._publish(example[0], reason)
            elif self._late:
                yield from self._publish(self._late[0], Reason.ANSWER)
            elif self.resting and (cells := self._audit_round()):
                yield from self._check(cells)
            else:
                yield

    def _take_next(self) -> Dialogue[None]:
        if not (example := self._examples[self.taken]):
            self.taken += 1
            return
        node, fragment = example
        self._longest = max(self._longest, self.forest.sizes[node])
        rows = len(self.sample.rows)
        if fragment:
            self.sample.add_fragment(node)
            if node in self.sample.orphans:
                yield from self._house(node)
        else:
            self.sample.add_sentence(node)
            self.evidence.hold(node, True)
        self._patience += PATIENCE_A_ROW * (len(self.sample.rows) - rows)
        self.audit.replan()
        self.audit_finished = False
        yield from self._repair()
        self.taken += 1

    def _house(self, fragment: Node) -> Dialogue[None]:
        """Look for a sentence around a fragment, first where the automaton expects one."""
        slots = self.audit.slots()
        contexts = slots.pop(self.evidence.state(fragment), [])
        contexts += [context for others in slots.values() for context in others] or [HOLE]
        untried = iter(contexts[:FRAGMENT_TRIES])
        size = 1
        while fragment in self.sample.orphans and (some := list(islice(untried, size))):
            trees = [self.forest.plug(context, fragment) for context in some]
            for tree, answer in zip(trees, (yield from self._ask(trees)), strict=True):
                self._adopt(fragment, tree, answer)
            size *= 2

    def _adopt(self, row: Node, tree: Node, answer: Answer) -> None:
        """A fragment brings no contexts, so the first sentence found around it joins the sample."""
        if answer and row in self.sample.orphans:
            self.sample.add_sentence(tree)
            self.audit.replan()

    def _repair(self) -> Dialogue[None]:
        while self._asked < self._patience and (trees := self._repairs.pending()):
            yield from self._repairs.step(trees)
            self.audit.replan()

    def _publish(self, cause: Node, reason: Reason) -> Dialogue[None]:
        self._owed = cause, reason
        while self._late:
            late, self._late = self._late, []
            self._hold(late)
            if reason is Reason.ANSWER:
                cause = next((node for node in late if node in self.evidence.wrong), cause)
            self._repairs.stuck.clear()  # they may have been waiting for one of these
            yield from self._repair()
        self._published = self.taken
        reason, self._owed = self._owed[1], None  # `forget` may have published in the meantime
        self.publisher.publish(self.evidence, self.taken, cause, reason)

    def _audit_round(self) -> dict[Cell, Node]:
        room = self._round_size
        if self._budgeted():
            room = min(room, self.audit.budget - self._spent)
        cells: dict[Cell, Node] = {}
        while room > 0:
            cell = self.audit.next_cell()
            if cell is None:
                self.audit_finished = not cells
                break
            cells[cell] = tree = self.forest.plug(*cell)
            if tree not in self.evidence:
                room -= self._price(tree)
        return cells

    def _budgeted(self) -> bool:
        return not self.full_audit and self.sample.cells > SMALL_TABLE

    def _price(self, tree: Node) -> int:
        return 1 + self.forest.sizes[tree] // LONG_QUESTION

    def _check(self, cells: dict[Cell, Node]) -> Dialogue[None]:
        """One round of the audit, and the repairs that its surprises call for."""
        trees = list(cells.values())
        budgeted, cost, wrong = self._budgeted(), self._cost, set(self.evidence.wrong)
        self._pose(trees, auditing=True)
        while self.questions and self.resting:
            yield
        self.auditing = False
        if self.questions:  # a tree has come: it goes first, and these cells wait for another round
            self.questions = {}
            self.round += 1
            self._late += [tree for tree in trees if tree in self.answers]
            self.audit.replan()
            return
        audited = self.audit.audited
        self.audit.finish(cells)
        if self.full_audit:
            self._patience += self.audit.audited - audited
        for (_, row), tree, answer in zip(cells, trees, self._hold(trees), strict=True):
            self._adopt(row, tree, answer)
        if surprises := self.evidence.wrong - wrong:
            cause = min(surprises, key=self.evidence.simplicity)
            # Planning again takes a pass over the sample, so a large one keeps its rounds large.
            least = max(SMALLEST_ROUND, len(self.sample.columns) // 16)
            self._round_size = min(max(least, self._round_size // 2), LARGEST_ROUND)
            self._owed = cause, Reason.AUDIT
            yield from self._repair()
            yield from self._publish(cause, Reason.AUDIT)
        else:
            self._round_size = min(2 * self._round_size, LARGEST_ROUND)
        if budgeted:
            self._spent += self._cost - cost

    def _ask(self, trees: Sequence[Node]) -> Dialogue[list[Answer]]:
        """One round of needed questions."""
        self._asked += sum(map(self._price, trees))
        self._pose(trees, auditing=False)
        while self.questions:
            yield
        return self._hold(trees)

    def _pose(self, trees: Sequence[Node], *, auditing: bool) -> None:
        longest, sizes = SLACK_WORDS + SLACK_FACTOR * self._longest, self.forest.sizes
        self.questions = {
            tree: None
            for tree in trees
            if tree not in self.answers and tree not in self._given and sizes[tree] <= longest
        }
        # Whether a later tree is already given is a matter of timing, which must not count.
        self._cost += sum(self._price(tree) for tree in trees if tree not in self.evidence)
        self.auditing, self._posed, self._round = (
            auditing,
            len(self.questions),
            list(self.questions),
        )
        self.round += 1

    def _hold(self, trees: Sequence[Node]) -> list[Answer]:
        answers = [self.verdict(tree) for tree in trees]
        for tree, answer in zip(trees, answers, strict=True):
            if answer is not None:
                self.evidence.hold(tree, answer)
        return answers
