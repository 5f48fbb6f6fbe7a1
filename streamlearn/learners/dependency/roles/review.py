"""Second thoughts about an answer, before the grammar changes on its word alone.

The question comes again in *another form*: one word is changed for one that the rules treat alike.
If that gets the same answer, the first stands. If not, or if there is no other form, the same tree
is asked again, and the best of three counts. An answer that is given twice, though several other
forms all get the opposite, is *set aside*: it holds for its own tree and teaches nothing.

An oracle whose answers keep standing is trusted, and is then spared nearly all of this.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice, zip_longest

from streamlearn.learners.dependency.roles.theory import AGAIN, Task, Theory
from streamlearn.trees.forest import Node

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
            beliefs.reviewed[tree] = None
        return self.theory.known[tree] == said and tree not in beliefs.aside

    def _review(self, tree: Node, said: bool) -> Task[None]:
        theory, beliefs = self.theory, self.beliefs
        forms = list(islice(self._forms(tree), OUTVOTED))
        against = 0
        for form in forms:
            answer = yield from theory.answer(form)
            if answer == said:
                beliefs.reviewed[form] = None
                beliefs.upheld += 1
                return
            against += answer is not None
            if not self.trusted and (yield from self._overturned(tree, said, against)):
                return
        asks_again = against == OUTVOTED or not self.trusted
        if asks_again and (yield from self._overturned(tree, said, against)):
            return
        beliefs.upheld += 1
        # Many such answers are no slips, but a distinction that the rules lack.
        if against == OUTVOTED and len(beliefs.aside) < 3 + len(theory.known) // 50:
            beliefs.aside[tree] = None

    def _overturned(self, tree: Node, said: bool, against: int) -> Task[bool]:
        theory, beliefs = self.theory, self.beliefs
        if (yield from theory.answer(tree + AGAIN)) != (not said):
            return False
        beliefs.slips, beliefs.upheld = beliefs.slips + 1, 0
        if not against and (yield from theory.answer(tree + 2 * AGAIN)) == said:
            return False
        theory.known[tree] = not said
        beliefs.apart.clear()
        return True

    def _forms(self, tree: Node) -> Iterator[Node]:
        """Each word gives its first before any gives its second."""
        splits = list(islice(self.theory.forest.splits(tree), LONGEST))
        forms = [self._alike(*split) for split in reversed(splits)]
        return (form for form in chain.from_iterable(zip_longest(*forms)) if form is not None)

    def _alike(self, context: int, subtree: Node) -> Iterator[Node]:
        forest, rules = self.theory.forest, self.theory.rules
        shape, roles = forest.shapes[subtree], rules.roles(subtree)
        for role, like in rules.matching(subtree, min(roles))[:1] if roles else ():
            for word in self._words.get((role, like[1:]), ())[: 2 * OUTVOTED]:
                other = forest.node((word, *shape[1:]))
                if other != subtree and rules.roles(other) == roles:
                    yield forest.plug(context, other)

    @cached_property
    def _words(self) -> dict[object, list[str]]:
        """The words of the rules that differ in nothing else."""
        words: dict[object, list[str]] = {}
        for role, shape in self.beliefs.proofs:
            words.setdefault((role, shape[1:]), []).append(shape[0])
        return words
