"""All that the roles learner believes, as plain data, and the few ways in which that changes.

A *role* is named by one context, and stands for every subtree that the oracle accepts there. It
keeps a few *witnesses*: members that a slot must accept before the role is used in it. A rule keeps
its *proof*: dependents with which its word was accepted in its role's context.

Invariants:
- `rules` and `odds` follow from `Beliefs.proofs` alone, so saving the beliefs saves everything.
- Every mapping is in the order of the dialogue. Nothing is ordered by the number of a subtree,
  which depends on when it was first met.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TypeVar

from streamlearn.learners.dependency.core import Answer
from streamlearn.learners.dependency.roles.odds import Odds
from streamlearn.learners.dependency.roles.rules import SENTENCE, Role, Rule, Rules
from streamlearn.trees.forest import HOLE, Context, Forest, Node

T = TypeVar("T")
Question = int  # a tree's node, plus AGAIN for each time that it was asked before
Task = Generator[Sequence[Question], None, T]  # it pauses until what it yields is answered

AGAIN = 1 << 32


@dataclass
class Beliefs:
    # By role. One with no witness is out of use.
    contexts: list[Context] = field(default_factory=lambda: [HOLE])
    witnesses: list[tuple[Node, ...]] = field(default_factory=lambda: [()])  # the strictest first
    names: list[str] = field(default_factory=lambda: [""])  # a relation, or ""
    guessed: dict[str, Role] = field(default_factory=dict)  # the roles that relations suggested
    # For a witness of a role, the slots that it keeps that role out of.
    duties: dict[tuple[Role, Node], tuple[Context, ...]] = field(default_factory=dict)
    apart: dict[tuple[Role, Role], None] = field(default_factory=dict)  # a slot took only the first

    narrowed: dict[Role, int] = field(default_factory=dict)  # how often its context was replaced
    # A role is tried last until it has been needed so many more times.
    retired: dict[Role, int] = field(default_factory=dict)

    # By rule.
    proofs: dict[Rule, tuple[Node, ...]] = field(default_factory=dict)
    bans: dict[Rule, tuple[Node, ...]] = field(default_factory=dict)  # with refused dependents
    tests: dict[Rule, int] = field(default_factory=dict)  # how often the audit has tried it

    # The sample.
    waiting: list[Node] = field(default_factory=list)  # sentences that are not yet taken up
    sentences: dict[Node, None] = field(default_factory=dict)  # those that are
    fragments: dict[Node, None] = field(default_factory=dict)
    rows: dict[Node, int] = field(default_factory=dict)  # the subtrees of both, with their counts
    relations: dict[Node, str] = field(default_factory=dict)  # the first that a subtree had

    # The answers.
    known: dict[Question, Answer] = field(default_factory=dict)
    claims: dict[Node, tuple[Role, Node]] = field(default_factory=dict)  # what a yes was about
    reviewed: dict[Node, bool] = field(default_factory=dict)  # and whether that is the end of it
    aside: dict[Node, bool] = field(default_factory=dict)  # what was said; `known` has the opposite
    upheld: int = 0  # answers in a row that second thoughts have left as they were
    slips: int = 0

    # How far the work has got.
    steps: int = 0
    unsettled: tuple[str, Node] | None = None  # why the rules may disagree with the answers
    clean: int = 0  # of the audit's tests, those that count towards its end
    challenge: bool = False  # whether the witnesses are due to be challenged
    tidy: bool = True  # whether the rules are as they were last simplified
    spent: dict[str, int] = field(default_factory=dict)  # questions, by what they were for
    implied: dict[tuple[Role, Node], None] = field(default_factory=dict)  # found without asking
    finds: int = 0  # members that a role turned out to hold

    def copied(self) -> Beliefs:
        return Beliefs(**{name: copy(value) for name, value in vars(self).items()})


class Theory:
    def __init__(self, forest: Forest, beliefs: Beliefs) -> None:
        self.forest, self.beliefs = forest, beliefs
        self.known = beliefs.known
        self.rules = Rules(forest)
        self.odds = Odds()
        self.edits = 0  # of the rules
        self._useful: tuple[int, list[Rule]] = -1, []
        for rule in beliefs.proofs:
            self.rules.add(rule)
            self.odds.count(rule, 1)

    def found(self, context: Context, witness: Node, name: str) -> Role:
        beliefs = self.beliefs
        beliefs.contexts.append(context)
        beliefs.witnesses.append((witness,))
        beliefs.names.append(name)
        return len(beliefs.contexts) - 1

    def add(self, rule: Rule, proof: Iterable[Node]) -> None:
        if rule not in self.beliefs.proofs:
            self.beliefs.proofs[rule] = tuple(proof)
            self.rules.add(rule)
            self._edited(rule, 1)

    def drop(self, rule: Rule, refused: tuple[Node, ...] | None = None) -> None:
        """Take a rule away, and ban it if it was refused with these dependents."""
        if self.beliefs.proofs.pop(rule, None) is not None:
            self.rules.drop(rule)
            self._edited(rule, -1)
        if refused is not None:
            self.beliefs.bans[rule] = refused

    def drop_role(self, role: Role) -> None:
        """Take away its rules, and those that use it."""
        for rule in [r for r in self.beliefs.proofs if r[0] == role or role in r[1][2:]]:
            self.drop(rule)

    def banned(self, rule: Rule) -> bool:
        """A ban lapses with the answer behind it."""
        bans = self.beliefs.bans
        return rule in bans and self.known.get(self.trial(rule, bans[rule])) is False

    def count_rows(self, tree: Node, change: int) -> None:
        rows, todo = self.beliefs.rows, [tree]
        for row in todo:
            todo += self.forest.shapes[row][2:]
            rows[row] = rows.get(row, 0) + change
            if not rows[row]:
                del rows[row]

    def accepts(self, tree: Node) -> bool:
        return SENTENCE in self.rules.roles(tree)

    def width(self, rules_each: int) -> int:
        """How many things to ask about in one round, which is one for so many rules.

        Tasks side by side repeat some of each other's questions, the more so the less is known.
        """
        return 1 + len(self.beliefs.proofs) // rules_each

    def useful(self) -> list[Rule]:
        """The rules of the roles that a sentence can reach."""
        if self._useful[0] != self.edits:
            by_role: dict[Role, list[Rule]] = {}
            for rule in self.beliefs.proofs:
                by_role.setdefault(rule[0], []).append(rule)
            kept = by_role.pop(SENTENCE, [])
            for _, shape in kept:
                for role in shape[2:] if by_role else ():
                    if role in by_role:
                        kept += by_role.pop(role)
            self._useful = self.edits, kept
        return self._useful[1]

    def built(self, rule: Rule, dependents: Iterable[Node]) -> Node:
        """The rule's word over these subtrees."""
        return self.forest.node((rule[1][0], rule[1][1], *dependents))

    def users(self, role: Role) -> list[Rule]:
        return [rule for rule in self.beliefs.proofs if role in rule[1][2:]]

    def proof_with(self, rule: Rule, role: Role, member: Node) -> tuple[Node, ...]:
        """The rule's proof, with this member in each slot of the role."""
        pairs = zip(rule[1][2:], self.beliefs.proofs[rule], strict=True)
        return tuple([member if filler == role else old for filler, old in pairs])

    def other_witnesses(self, rule: Rule) -> list[tuple[Node, ...]]:
        """Rows of dependents that between them have every witness after each role's first."""
        witnesses = [self.beliefs.witnesses[role] for role in rule[1][2:]]
        turns = range(1, max(map(len, witnesses), default=0))
        return [tuple(some[turn % len(some)] for some in witnesses) for turn in turns]

    def question(self, role: Role, subtree: Node) -> Node:
        """The tree that says whether a role holds a subtree."""
        tree = self.forest.plug(self.beliefs.contexts[role], subtree)
        if role and tree not in self.known:
            self.beliefs.claims[tree] = role, subtree
        return tree

    def trial(self, rule: Rule, dependents: Iterable[Node]) -> Node:
        """The tree that says whether a rule is right for these dependents."""
        return self.question(rule[0], self.built(rule, dependents))

    def slot(self, rule: Rule, dependents: Sequence[Node], place: int) -> Context:
        """The context of one dependent in that tree."""
        outer = self.beliefs.contexts[rule[0]]
        return self.forest.inside(outer, (*rule[1][:2], *dependents), place)

    def answer(self, question: Question) -> Task[Answer]:
        if question not in self.known:
            yield (question,)
        return self.known[question]

    def answers(self, questions: Sequence[Question]) -> Task[list[Answer]]:
        known = self.known
        if new := [question for question in questions if question not in known]:
            yield new
        return [known[question] for question in questions]

    def turning_point(
        self, rule: Rule, accepted: Sequence[Node], refused: Sequence[Node], places: Iterable[int]
    ) -> Task[tuple[int, tuple[Node, ...]] | None]:
        """Put refused dependents in place of accepted ones, in this order, until the answer is no.
        Gives the last place and the dependents by then."""
        mixed = list(accepted)
        for place in places:
            mixed[place] = refused[place]
            if (yield from self.answer(self.trial(rule, mixed))) is False:
                return place, tuple(mixed)
        return None

    def _edited(self, rule: Rule, change: int) -> None:
        self.odds.count(rule, change)
        self.edits += 1
        self.beliefs.tidy = False


def together(tasks: list[Task[None]], width: int) -> Task[None]:
    """Run tasks side by side, `width` at a time, so that their questions share rounds.

    A task may append more tasks, and the last comes first: what is begun is finished soon. One that
    yields no question waits for a round.
    """
    running: list[Task[None]] = []
    while running or tasks:
        questions: list[Question] = []
        paused: list[Task[None]] = []
        running.reverse()
        while running or (tasks and len(paused) < width):
            task = (running or tasks).pop()
            if (wanted := next(task, None)) is not None:
                questions += wanted
                paused.append(task)
        running = paused
        if questions:
            yield questions
