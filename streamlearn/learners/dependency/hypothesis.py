"""A version of any tree learner: a dependency grammar, as the commands show and compare it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis
from streamlearn.learners.dependency import telling
from streamlearn.store.answers import answers
from streamlearn.store.journal import Journal
from streamlearn.text import brackets, conllu, ldg
from streamlearn.text.escape import escape
from streamlearn.text.trees import tree_fields
from streamlearn.trees import postfix
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, Rule
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import bottom_up, dependents
from streamlearn.wording import Facts, counted

if TYPE_CHECKING:
    from streamlearn.analysis.diff import Side


def examples(journal: Journal, start: int = 0, stop: int | None = None) -> Iterator[Example]:
    """The distinct trees numbered from `start` up to `stop`."""
    for _, run in journal.items(start, stop):
        for tree, fragment in run:
            yield Example(Tree(*tree), fragment)


class TreeHypothesis(Hypothesis):
    @cached_property
    @abstractmethod
    def dependencies(self) -> DependencyGrammar: ...

    def accepts(self, tree: Tree) -> bool:
        return not self.check([Example(tree)])[0].reason

    def grammar(self, raw: bool = False) -> Grammar:
        return self.dependencies.cfg()

    def show(self, raw: bool = False) -> list[str]:
        """In the paper's notation, which `oracle --grammar` reads."""
        size = counted(len(self.dependencies.rules), "rule")
        heading = f"# version {self.version}: {size}; in each, the word is the head of the rest"
        return [heading, *ldg.spell(self.dependencies)]

    def describe(self, raw: bool = False) -> Facts:
        start, rules = self.dependencies.start, [one._asdict() for one in self.dependencies.rules]
        return {"event": "grammar", "version": self.version, "start": start, "rules": rules}

    def generator(self) -> Grammar:
        return postfix.encoded(self.dependencies)

    def given(self) -> Iterator[Phrase]:
        with self.state.journal() as journal:
            yield from (postfix.tokens(tree) for tree, part in examples(journal) if not part)

    def generated(self, phrase: Phrase) -> Facts:
        tree = postfix.decoded(phrase)
        return {**tree_fields(tree), **tree._asdict()}

    def generated_text(self, phrase: Phrase, number: int, terminal: bool) -> str:
        tree = postfix.decoded(phrase)
        if terminal:  # CoNLL-U has no escapes, so a file gets the words as they are
            tree = tree._replace(words=tuple(map(escape, tree.words)))
        return "".join([row + "\n" for row in conllu.spell(tree, str(number), self.settings.label)])

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        return telling.verdict(facts)

    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]:
        return telling.subtrees(facts)

    def side(self) -> Side:
        from streamlearn.learners.dependency.diff import TreeSide

        return TreeSide(self)

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self.dependencies)

    @cached_property
    def spelled(self) -> dict[Rule, str]:
        """Each rule as `show` writes it."""
        lines = (" ".join(line.split(None, 1)) for line in ldg.spell(self.dependencies))
        return dict(zip(self.dependencies.rules, lines, strict=False))

    @cached_property
    def known(self) -> dict[Tree, Facts]:
        """Where the verdict on a tree came from: its place `n` in the stream, or an `answer`."""
        with self.state.journal() as journal:
            given = zip(examples(journal), journal.arrivals(), strict=False)
            known = {tree: {"n": n, "member": True} for (tree, part), n in given if not part}
            for number, query, member, _ in answers(journal):
                if member is not None:
                    known.setdefault(Tree(*query), {"answer": number, "member": member})
        return known

    def cite(self, tree: Tree) -> Facts:
        return {"tree": brackets.spell(tree), **self.known.get(tree, {})}

    def names(self, tree: Tree) -> list[frozenset[str]]:
        """For each word from 1, the nonterminals that generate its subtree."""
        below = dependents(tree.heads)
        states = [0] * len(below)
        for word in bottom_up(below):
            left, own = sum(d < word for d in below[word]), map(states.__getitem__, below[word])
            states[word] = self.recogniser.step((tree.words[word - 1], left, *own))
        return [self.recogniser.states[state] for state in states]
