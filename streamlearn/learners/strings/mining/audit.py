"""Step 5: have samples of the table judged, until a run of them is accepted.

A long sample tests many entries with one query. There are a few after each change, so that the
next one is not built on a fault, and many when the input rests.
"""

import re
from collections import Counter, deque
from collections.abc import Callable

from streamlearn.learners.strings.mining.fill import Filler
from streamlearn.learners.strings.mining.repair import Repairer
from streamlearn.learners.strings.mining.samples import Sampler, Tree, derivation
from streamlearn.learners.strings.mining.table import Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher

SIZES = (3, 8, 16, 24)  # of samples, in rules
BRIEF, ROUND = 4, 16  # samples at a time
LEAST_RUN, RUN_A_RULE = 96, 2  # accepted samples in a row that end a thorough audit
RUN_A_FAULT = 8
MOST_BRIEF_REPAIRS, MOST_REPAIRS = 8, 300
RECENT = 200
SHORT = 60  # characters of an old refusal that is worth parsing again
MOST_WORDS = 5000


class Auditor:
    def __init__(
        self, table: Table, teacher: Teacher, filler: Filler, needed: Callable[[], list[str]]
    ) -> None:
        self._table, self._teacher, self._filler = table, teacher, filler
        self._sampler, self._repairer = Sampler(table), Repairer(table, teacher, filler, needed)
        self.recent: deque[bool] = deque(maxlen=RECENT)
        self._words: Counter[str] = Counter()
        self._faults = 0  # that thorough audits have found
        self._run = 0  # samples in a row that were accepted
        self._reviewed = 0  # of the teacher's refusals
        self._corrected: list[str] = []

    def note_words(self, example: str) -> None:
        """A word that several examples have may be a keyword that has passed for a name."""
        if len(self._words) < MOST_WORDS:
            self._words.update(dict.fromkeys(re.findall(r"[^\W\d]\w+", example), 1))

    def note_refusal(self, text: str) -> None:
        self._corrected.append(text)

    def audit(self, *, thorough: bool) -> Dialogue[None]:
        table, teacher, sampler = self._table, self._teacher, self._sampler
        sampler.words = [word for word, count in self._words.items() if count > 1]
        most = MOST_REPAIRS if thorough else MOST_BRIEF_REPAIRS
        run, repairs = self._run // 2 if thorough else 0, 0
        while run < self._wanted(thorough) and repairs < most and table.start.row:
            teacher.step, untried = "audit", sampler.untried()
            count = ROUND if thorough else min(BRIEF, 1 + len(untried) // BRIEF)
            trees = [sampler.draw(SIZES[n % len(SIZES)], untried) for n in range(count)]
            answers = yield from teacher.ask(table.spell(tree.sentence()) for tree in trees)
            self.recent.extend(answer for answer in answers if answer is not None)
            refused = [tree for tree, answer in zip(trees, answers, strict=True) if answer is False]
            teacher.step, before = "repair", repairs
            for tree in refused + self._old_refusals():
                if self._stands(tree):
                    repairs += yield from self._repairer.repair(tree)
            run += count
            if repairs > before:
                run //= 2  # most of what was accepted still counts
                self._faults += (repairs - before) * thorough
                yield from self._filler.fill()
        self._run = run if thorough else self._run

    def _wanted(self, thorough: bool) -> int:
        """How many samples in a row have to be accepted. Each fault is a sign of more."""
        run = max(LEAST_RUN, RUN_A_RULE * len(self._table.rules))
        return run + min(RUN_A_FAULT * self._faults, 2 * run) if thorough else 1

    def _stands(self, tree: Tree) -> bool:
        """Whether the table still has all that the sample was made of."""
        table, live = self._table, set(self._table.slots)
        return all(
            len(node.children) == len(node.rule.body)
            and (node.rule is table.top or (node.slot in live and node.rule in node.slot.row))
            for _, node in tree.nodes()
        ) and table.derives(table.spell(tree.sentence()))

    def _old_refusals(self) -> list[Tree]:
        """A text that was refused and is derived is a counterexample that costs nothing."""
        table, new = self._table, self._teacher.refused[self._reviewed :]
        self._reviewed += len(new)
        texts = [*self._corrected, *(text for text in new if len(text) < SHORT)]
        return [tree for text in texts if table.derives(text) and (tree := derivation(table, text))]
