"""A dependency grammar as one side of a `diff`."""

from collections.abc import Sequence
from typing import Self

from streamlearn.analysis.diff import Production, Side, spread, summary
from streamlearn.grammar.cfg import Body, Symbol, token_of
from streamlearn.grammar.witnesses import Path, Witnesses
from streamlearn.learners.dependency.hypothesis import TreeHypothesis
from streamlearn.text import brackets, ldg
from streamlearn.text.trees import tree_fields
from streamlearn.trees.ldg import DependencyGrammar, Rule
from streamlearn.trees.tree import Tree
from streamlearn.wording import Facts


class TreeWitnesses(Witnesses):
    def tree(self, head: int, body: Body) -> Tree:
        """Each body has one word, which heads the rest."""
        return self._tree(self._path(head, body))

    def subtree(self, head: int) -> Tree:
        """The least of one nonterminal."""
        return self._tree([(self._least[head], -1)])

    def _tree(self, path: Path) -> Tree:
        words, owners, parents = self._derive(path)
        word_of = {0: 0} | {owner: word for word, owner in enumerate(owners, 1)}
        return Tree(words, tuple(word_of[parents[owner]] for owner in owners))


class TreeSide(Side):
    hypothesis: TreeHypothesis

    def __init__(self, hypothesis: TreeHypothesis) -> None:
        super().__init__(hypothesis)
        self.witnesses = TreeWitnesses(self.grammar)
        self.heads = {each.name: head for head, each in enumerate(self.grammar.nonterminals)}

    def spellings(self) -> dict[Symbol, str]:
        shown: dict[Symbol, str] = {head: name for name, head in self.heads.items()}
        words = [Rule("S", (), token_of(word), ()) for word in self.grammar.terminals()]
        for rule, line in zip(words, ldg.spell(DependencyGrammar(tuple(words))), strict=False):
            shown[rule.word] = line.removeprefix("S -> ")
        return shown

    def successors(self, new: Self) -> dict[int, int]:
        """That which generates its least subtree."""
        return {0: 0} | self._homes(new) if new.rules else {}

    def joining(self, other: Self, most: int | None) -> Facts:
        groups: dict[int, list[list[str]]] = {}
        for head, home in other._homes(self).items():
            groups.setdefault(home, []).append([brackets.spell(other.witnesses.subtree(head))])
        return summary(groups.values(), most)

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        known, accepts = self.hypothesis.known, other.hypothesis.accepts
        made = [self.witnesses.tree(*rule) for rule in (*spread(rules), *spread(self.rules))]
        found = [
            tree
            for tree in dict.fromkeys([*made, *known])
            if not accepts(tree) and self.hypothesis.accepts(tree)
        ]
        found.sort(key=lambda tree: ("n" in known.get(tree, ()), len(tree.words)))
        return [tree_fields(tree) | self.hypothesis.cite(tree) for tree in found[:most]]

    def _homes(self, new: Self) -> dict[int, int]:
        homes = {}
        for head in range(1, len(self.heads)):
            tree = self.witnesses.subtree(head)
            names = new.hypothesis.names(tree)[tree.heads.index(0) + 1]
            if names:
                homes[head] = max(map(new.heads.__getitem__, names))
        return homes
