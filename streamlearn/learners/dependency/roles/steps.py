"""What the roles learner does next. Each step ends with rules that agree with the answers.

The sample is taken up in parts that double, with a short audit after each: a wrong role costs
little while few rules use it. Then come the audit, the search for further rules and simplifying,
in turn, until none of them changes anything.

A step is a function of the beliefs and the answers. So the beliefs at its start are all that has to
be saved, and it can be broken off at any question.
"""

from __future__ import annotations

from enum import StrEnum

from streamlearn.learners.dependency.core import Reason
from streamlearn.learners.dependency.roles import audit, widen
from streamlearn.learners.dependency.roles.blame import blame
from streamlearn.learners.dependency.roles.explain import Explainer
from streamlearn.learners.dependency.roles.redefine import challenge
from streamlearn.learners.dependency.roles.review import Review
from streamlearn.learners.dependency.roles.rules import SENTENCE
from streamlearn.learners.dependency.roles.simplify import prune, retire_unions, simplify
from streamlearn.learners.dependency.roles.theory import Task, Theory, together
from streamlearn.trees.forest import Node

UNAUDITED = 30  # sentences that are taken up before the first audit
# Answers that fit no grammar would keep the learner asking for ever.
PATIENCE, PATIENCE_A_ROW = 5000, 50
MANY = 100  # sentences still to come, for which strict witnesses are worth their questions
PASSES = 300  # over the answers, in one step
GROWTH = 3  # of the number of answers about a role that are explained in one pass
# For the estimate: questions a word, until so many are taken up, and how they grow with the words.
A_WORD, FEW_WORDS, NOVELTY = 3, 20, 0.6


class Purpose(StrEnum):
    EXPLAIN = "explain"  # these questions are needed, and the others are the audit's
    AUDIT = "audit"
    WIDEN = "widen"
    SIMPLIFY = "simplify"


class Steps:
    def __init__(self, theory: Theory, thorough: bool) -> None:
        self.theory, self.beliefs, self.thorough = theory, theory.beliefs, thorough
        self.purpose = Purpose.EXPLAIN
        self.cause: tuple[str, Node] | None = None  # of what the step has changed

    @property
    def patient(self) -> bool:
        beliefs = self.beliefs
        most = PATIENCE + PATIENCE_A_ROW * len(beliefs.rows)
        return len(beliefs.known) < most * (10 if self.thorough else 1)

    def step(self) -> Task[bool]:
        """Do the next thing. False if there is none."""
        theory, beliefs = self.theory, self.beliefs
        beliefs.steps += 1
        self.purpose, self.cause, edits = Purpose.EXPLAIN, None, theory.edits
        early = beliefs.waiting and len(beliefs.sentences) < UNAUDITED
        if beliefs.unsettled:
            pass  # a call has changed the sample or an answer, and settling that comes first
        elif beliefs.challenge:
            beliefs.challenge = False
            if (refused := (yield from challenge(theory))) is not None:
                beliefs.unsettled = Reason.AUDIT, refused
        elif self.patient and not early and audit.due(theory, self.thorough):
            self.purpose = Purpose.EXPLAIN if beliefs.waiting else Purpose.AUDIT
            if (refused := (yield from audit.Audit(theory).run(self.thorough))) is not None:
                beliefs.unsettled = Reason.AUDIT, refused
        elif beliefs.waiting:
            if len(beliefs.proofs) >= widen.SMALL:
                retire_unions(theory)
            self._take()
        elif not self.patient:
            return False
        elif not (yield from self._widen()):
            if beliefs.tidy:
                return False
            yield from self._simplify()
        if beliefs.unsettled:
            self.purpose = Purpose.EXPLAIN
            yield from self._settle()
            self.cause, beliefs.unsettled = beliefs.unsettled, None
            if self.cause[0] == Reason.EXPLAINED and theory.edits != edits:
                beliefs.clean = 0
        return True

    def remaining(self) -> int:
        """About how many questions are still to come."""
        theory, beliefs = self.theory, self.beliefs
        taken, rules = sum(beliefs.rows.values()), len(beliefs.proofs)
        words = taken + sum(map(theory.forest.sizes.__getitem__, beliefs.waiting))
        spent, auditing = beliefs.spent.get(Purpose.EXPLAIN, 0), audit.due(theory, self.thorough)
        explaining = 0.0
        if beliefs.waiting or not rules:
            if rules and taken > FEW_WORDS:
                growth = (words / taken) ** NOVELTY
                explaining, rules = spent * (growth - 1), int(rules * growth)
            else:
                explaining, rules = max(0, A_WORD * words - spent), max(rules, words * 2 // 3)
            auditing = min(audit.TESTS_A_SLOT * rules, audit.MOST_TESTS)
        roles = max(len(theory.odds.uses), int(rules**0.6))
        widening = min(rules * roles - beliefs.spent.get(Purpose.WIDEN, 0), widen.room(theory))
        return int(explaining) + auditing + max(0, widening)

    def _take(self) -> None:
        theory, beliefs = self.theory, self.beliefs
        count = max(1, len(beliefs.sentences))
        part, beliefs.waiting = beliefs.waiting[:count], beliefs.waiting[count:]
        for tree in part:
            take_up(theory, tree)
        beliefs.challenge = len(beliefs.waiting) > MANY
        # Even trees that the rules derive bring new members to test them with.
        beliefs.clean = max(0, beliefs.clean - len(part))
        failed = [tree for tree in part if not theory.accepts(tree)]
        if failed or not beliefs.waiting or not beliefs.tidy:
            beliefs.unsettled = Reason.EXPLAINED, (failed or part)[0]

    def _widen(self) -> Task[bool]:
        """Until some role holds more. False if there is nothing left that is worth asking."""
        theory, beliefs = self.theory, self.beliefs
        self.purpose = Purpose.WIDEN
        asked = len(beliefs.known)
        if not (found := (yield from widen.search(theory, self.thorough))):
            return len(beliefs.known) > asked
        self.purpose, explainer = Purpose.EXPLAIN, Explainer(theory, Review(theory))
        # The rest are answers that the rules get wrong, and are explained as such.
        explainer.tasks += [explainer.member(*cell) for cell in found if cell in beliefs.implied]
        beliefs.unsettled = Reason.AUDIT, theory.question(*found[0])
        beliefs.clean = int(beliefs.clean * 0.7)
        yield from together(explainer.tasks, 1)
        return True

    def _simplify(self) -> Task[None]:
        theory, beliefs = self.theory, self.beliefs
        self.purpose, before = Purpose.SIMPLIFY, set(beliefs.proofs)
        review, aside = Review(theory), len(beliefs.aside)
        if len(beliefs.proofs) < widen.SMALL:
            yield from review.look_back()
        if len(beliefs.aside) > aside:
            beliefs.unsettled = Reason.CORRECTION, next(reversed(beliefs.aside))
            return
        yield from simplify(theory, review)
        wider = [rule for rule in beliefs.proofs if rule not in before]
        if wider:
            beliefs.clean = max(0, beliefs.clean - audit.TESTS_A_SLOT * len(wider))
        elif not (self.thorough or beliefs.guessed or len(beliefs.proofs) < widen.SMALL):
            prune(theory)
        beliefs.tidy = not wider
        cause = theory.trial(wider[0], beliefs.proofs[wider[0]]) if wider else None
        if beliefs.rows:
            sample = beliefs.sentences or beliefs.rows
            beliefs.unsettled = Reason.SIMPLER, next(iter(sample)) if cause is None else cause

    def _settle(self) -> Task[None]:
        """Take wrong rules away and add missing ones, until the answers find no fault."""
        theory, beliefs, known = self.theory, self.beliefs, self.theory.known
        stuck, share = set[Node](), 1
        for _ in range(PASSES):
            wrong = sorted(theory.rules.errors(known), key=theory.forest.sizes.__getitem__)
            review, before = Review(theory), (theory.edits, len(known), len(beliefs.reviewed))
            if not self.patient:
                return
            if trees := [tree for tree in wrong if not known[tree] and tree not in stuck]:
                tasks = [blame(theory, review, tree) for tree in reversed(trees)]
                yield from together(tasks, theory.width(20))
                share = 1
            else:
                trees = self._to_explain([t for t in wrong if known[t] and t not in stuck], share)
                explainer = Explainer(theory, review)
                explainer.tasks += map(explainer.sentence, reversed(trees))
                yield from together(explainer.tasks, theory.width(3))
                share *= GROWTH
            if not trees:
                return
            if (theory.edits, len(known), len(beliefs.reviewed)) == before:
                stuck.update(trees)

    def _to_explain(self, wrong: list[Node], share: int) -> list[Node]:
        """The sample comes first, and the witnesses, of which most questions are made.

        The other answers wait for the whole sample, which brings most of the rules that they need.
        Those about one role often lack the same rule, so at first only a few of them are taken.
        """
        theory, beliefs = self.theory, self.beliefs
        roles = [role for role in theory.odds.uses if not beliefs.retired.get(role)]
        first = {theory.question(role, w) for role in roles for w in beliefs.witnesses[role]}
        urgent = [tree for tree in wrong if tree in beliefs.sentences or tree in first]
        if beliefs.waiting or urgent:
            return urgent
        by_role: dict[int, list[Node]] = {}
        for tree in wrong:
            by_role.setdefault(beliefs.claims.get(tree, (SENTENCE,))[0], []).append(tree)
        return [tree for trees in by_role.values() for tree in trees[:share]]


def take_up(theory: Theory, sentence: Node) -> None:
    beliefs = theory.beliefs
    beliefs.sentences[sentence], beliefs.known[sentence] = None, True
    beliefs.claims.pop(sentence, None)
    beliefs.aside.pop(sentence, None)
    theory.count_rows(sentence, 1)
    if not beliefs.witnesses[SENTENCE]:
        beliefs.witnesses[SENTENCE] = (sentence,)
