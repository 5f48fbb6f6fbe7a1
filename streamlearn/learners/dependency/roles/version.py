"""What the roles learner publishes: rules over numbered roles, and any exceptions to them.

An exception is a tree whose verdict is known but which the rules get wrong. Most only wait for the
answers that will give them rules. A *suspect* is an answer that the others contradict.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from streamlearn.trees import ldg
from streamlearn.trees.exceptions import with_exceptions
from streamlearn.trees.ldg import START, DependencyGrammar, Recogniser
from streamlearn.trees.tree import Example, Tree

Rule = tuple[int, tuple[Any, ...]]  # as in rules.py; role 0 is the sentence

_UNFIT = re.compile(r"[^\w:.]+")


class Revision(NamedTuple):
    """How one version differs from the last."""

    added: Sequence[Rule] = ()
    dropped: Sequence[Rule] = ()
    relations: Sequence[tuple[int, str]] = ()  # that name the roles which are new
    exceptions: Sequence[tuple[Tree, bool | None, bool]] = ()  # the verdict or None, and if suspect


@dataclass
class Version:
    """A new one is the empty language."""

    rules: dict[Rule, None] = field(default_factory=dict)
    relations: dict[int, str] = field(default_factory=dict)
    exceptions: dict[Tree, bool] = field(default_factory=dict)
    suspects: dict[Tree, None] = field(default_factory=dict)
    _recogniser: Recogniser | None = field(default=None, compare=False)

    def revise(self, revision: Revision) -> None:
        for rule in revision.dropped:
            del self.rules[rule]
        self.rules.update(dict.fromkeys(revision.added))
        self.relations.update(revision.relations)
        if revision.added or revision.dropped:
            self._recogniser = None
        for fields, member, suspect in revision.exceptions:
            tree = Tree(*fields)
            self.exceptions.pop(tree, None)
            self.suspects.pop(tree, None)
            if member is not None:
                self.exceptions[tree] = member
                self.suspects.update([(tree, None)] * suspect)

    def whole(self) -> Revision:
        """Itself as a revision of the empty language."""
        exceptions = [(t, member, t in self.suspects) for t, member in self.exceptions.items()]
        return Revision(list(self.rules), (), list(self.relations.items()), exceptions)

    @property
    def recogniser(self) -> Recogniser:
        """Of the rules alone."""
        self._recogniser = self._recogniser or Recogniser(self._named())
        return self._recogniser

    def accepts(self, tree: Tree) -> bool:
        member = self.exceptions.get(tree)
        return self.recogniser.accepts(tree) if member is None else member

    def objection(self, example: Example) -> str | None:
        """Why this is not a sentence, or for a fragment has no role. None if all is well."""
        if self.accepts(example.tree):
            return None
        derived = self.recogniser.names(example.tree)
        if example.fragment and derived:
            return None
        if example.tree in self.exceptions:
            return "refused by an oracle"
        return "only part of a sentence" if derived else "no derivation"

    def grammar(self, suspects: bool = True) -> DependencyGrammar:
        """With exactly this language, unless the suspects are left out."""
        kept = {t: m for t, m in self.exceptions.items() if suspects or t not in self.suspects}
        return with_exceptions(self.recogniser.grammar, kept)

    def _named(self) -> DependencyGrammar:
        rules = tuple(ldg.rule_of(str(role), shape) for role, shape in sorted(self.rules))
        grammar = DependencyGrammar(rules, "0").trimmed()
        names: dict[str, str] = {}
        taken = {START}
        for role in sorted({int(rule.name) for rule in grammar.rules} & self.relations.keys()):
            stem = name = _UNFIT.sub("_", self.relations[role])
            copies = 1
            while name in taken or ldg.USUAL_NAME.fullmatch(name):
                copies += 1
                name = f"{stem}_{copies}"
            taken.add(name)
            names[str(role)] = name
        return grammar.renamed(names)
