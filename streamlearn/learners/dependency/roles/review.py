"""Second thoughts about an answer, before the grammar changes on its word alone.

The question comes again in *another form*: one word is changed for one that the rules treat alike.
If that gets the same answer, the first stands. If not, or if there is no other form, the same tree
is asked again, and the best of three counts. An answer that is kept to, though several other
forms all get the opposite, is *set aside*: it holds for its own tree, and the rules go by the rest.
Early on there are few other forms, so a no that had none to back it is looked at again later.

An oracle whose answers keep standing is trusted, and is then spared nearly all of this.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from streamlearn.learners.dependency.roles import mend
from streamlearn.learners.dependency.roles.theory import AGAIN, Task, Theory
from streamlearn.trees.forest import Context, Node
from streamlearn.trees.walks import Shape

TRUST = 32  # answers in a row that must stand, and ten times as many after a slip
OUTVOTED = 4  # other forms that set an answer aside
LONGEST = 60  # words of a tree that are looked at for other forms


class Review:
    def __init__(self, theory: Theory) -> None:
        self.theory, self.beliefs = theory, theory.beliefs
        self._open: set[Node] = set()

    @property
    def trusted(self) -> bool:
        return self.beliefs.upheld >= TRUST * (10 if self.beliefs.slips else 1)

    def stands(self, tree: Node, always: bool = False) -> Task[bool]:
        """Whether the answer is one to build on. Unless `always`, a trusted oracle's is."""
        beliefs, said = self.beliefs, (yield from self.theory.answer(tree))
        while tree in self._open:
            yield ()
        needless = tree in beliefs.reviewed or tree in beliefs.sentences or said is None
        if not needless and (always or not self.trusted):
            self._open.add(tree)
            yield from self._review(tree, bool(said))
            self._open.remove(tree)
        return self.theory.known[tree] == said

    def look_back(self) -> Task[None]:
        """The rules have bent to these refusals, so any words that share a rule count as alike."""
        theory, beliefs = self.theory, self.beliefs
        for tree in [tree for tree, backed in beliefs.reviewed.items() if not backed]:
            forms = list(islice(self._forms(tree, False), OUTVOTED))
            if theory.known.get(tree) is not False or len(forms) < OUTVOTED:
                continue
            beliefs.reviewed[tree] = True
            for form in forms:
                if not (yield from theory.answer(form)):
                    break
            else:
                mend.correct(theory, tree, True)
                beliefs.aside[tree] = False

    def _review(self, tree: Node, said: bool) -> Task[None]:
        theory, beliefs = self.theory, self.beliefs
        against, backed = 0, False
        for form in islice(self._forms(tree, True), OUTVOTED):
            answer = yield from theory.answer(form)
            if backed := answer == said:
                break
            against += answer is not None
            if not self.trusted and (yield from self._overturned(tree, said, against)):
                return
        # A wrong yes is not undone later, as a wrong no is, so it is asked again even if backed.
        asks_again = against == OUTVOTED or (not self.trusted and (said or not backed))
        if asks_again and (yield from self._overturned(tree, said, against)):
            return
        beliefs.reviewed[tree] = backed or not asks_again or against == OUTVOTED
        beliefs.upheld += 1
        if backed:
            beliefs.reviewed[form] = True
        # Many such answers are no slips, but a distinction that the rules lack.
        if against == OUTVOTED and len(beliefs.aside) < 3 + len(theory.known) // 50:
            if (yield from theory.answer(tree + 2 * AGAIN)) != (not said):
                beliefs.aside[tree] = said
            theory.known[tree] = not said

    def _overturned(self, tree: Node, said: bool, against: int) -> Task[bool]:
        theory, beliefs = self.theory, self.beliefs
        if (yield from theory.answer(tree + AGAIN)) != (not said):
            return False
        beliefs.slips, beliefs.upheld = beliefs.slips + 1, 0
        if not against and (yield from theory.answer(tree + 2 * AGAIN)) == said:
            return False
        theory.known[tree], beliefs.reviewed[tree] = not said, True
        beliefs.apart.clear()
        return True

    def _forms(self, tree: Node, strict: bool) -> Iterator[Node]:
        """Each word gives its first before any gives its second. The deepest words come first."""
        splits = list(islice(self.theory.forest.splits(tree), LONGEST))
        changes = set[tuple[str, str]]()  # the same in another place would say nothing new
        words = deque(self._alike(*split, strict, changes) for split in reversed(splits))
        while words:
            if (form := next(words[0], None)) is None:
                words.popleft()
            else:
                words.rotate(-1)
                yield form

    def _alike(
        self, context: Context, subtree: Node, strict: bool, changes: set[tuple[str, str]]
    ) -> Iterator[Node]:
        """With other words at the top of the subtree. If `strict`, it must keep its very roles."""
        forest, rules = self.theory.forest, self.theory.rules
        shape, roles = forest.shapes[subtree], rules.roles(subtree)
        if not strict:
            found = rules.headed(shape)
        else:
            found = rules.matching(subtree, min(roles))[:1] if roles else []
        words = [word for role, like in found for word in self._words.get((role, like[1:]), ())]
        for word in islice(dict.fromkeys(words), 2 * OUTVOTED):
            other = forest.node((word, *shape[1:]))
            new = other != subtree and (shape[0], word) not in changes
            if new and (not strict or rules.roles(other) == roles):
                changes.add((shape[0], word))
                yield forest.plug(context, other)

    @cached_property
    def _words(self) -> dict[tuple[int, Shape], list[str]]:
        """The words of the rules that differ in nothing else."""
        words: dict[tuple[int, Shape], list[str]] = {}
        for role, shape in self.beliefs.proofs:
            words.setdefault((role, shape[1:]), []).append(shape[0])
        return words
