"""Lexical dependency grammars (section 2.2 of Besombes and Marion), as plain values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, product
from typing import NamedTuple

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal
from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, dependents, fold, folded, matching

START = "S"
USUAL_NAME = re.compile(r"X[0-9]+")


class Rule(NamedTuple):
    """The production `name -> left... word right...`, where the word heads the others."""

    name: str
    left: tuple[str, ...]
    word: str
    right: tuple[str, ...]

    @property
    def below(self) -> tuple[str, ...]:
        return self.left + self.right


def rule_of(name: str, shape: Shape) -> Rule:
    """From a shape over numbered nonterminals."""
    below = tuple(map(str, shape[2:]))
    return Rule(name, below[: shape[1]], shape[0], below[shape[1] :])


class DependencyGrammar(NamedTuple):
    rules: tuple[Rule, ...]
    start: str = START

    def trimmed(self) -> DependencyGrammar:
        """The rules that some sentence uses, grouped by name in order of first mention."""
        productive: set[str] = set()
        missing = [len(set(rule.below)) for rule in self.rules]
        users: dict[str, list[int]] = {}
        for number, rule in enumerate(self.rules):
            for name in set(rule.below):
                users.setdefault(name, []).append(number)
        found = [rule.name for rule in self.rules if not rule.below]
        for name in found:
            if name not in productive:
                productive.add(name)
                for number in users.get(name, ()):
                    missing[number] -= 1
                    if not missing[number]:
                        found.append(self.rules[number].name)

        by_name: dict[str, list[Rule]] = {}
        for rule in dict.fromkeys(self.rules):
            if productive.issuperset(rule.below):
                by_name.setdefault(rule.name, []).append(rule)
        kept = by_name.pop(self.start, [])
        for rule in kept:
            for name in rule.below:
                kept += by_name.pop(name, ())
        return DependencyGrammar(tuple(kept), self.start)

    def renamed(self, given: Mapping[str, str] = {}) -> DependencyGrammar:
        """The same grammar with the paper's names, S, X1, X2 and so on, where none is given."""
        names = {**given, self.start: START}
        taken = set(names.values())
        unused = (name for number in count(1) if (name := f"X{number}") not in taken)

        def rename(old: Iterable[str]) -> tuple[str, ...]:
            return tuple([names.get(name) or names.setdefault(name, next(unused)) for name in old])

        rules = [
            Rule(rename([rule.name])[0], rename(rule.left), rule.word, rename(rule.right))
            for rule in self.rules
        ]
        return DependencyGrammar(tuple(rules))

    def cfg(self) -> Grammar:
        """The grammar of the sentences' words, with the dependencies forgotten."""
        rules = self.trimmed().rules
        bodies: dict[str, dict[Body, None]] = {rule.name: {} for rule in rules}
        number = {name: place for place, name in enumerate(bodies)}.__getitem__
        for name, left, word, right in rules:
            bodies[name][(*map(number, left), word, *map(number, right))] = None
        return Grammar(tuple(Nonterminal(name, tuple(own)) for name, own in bodies.items()))


def read_off(treebank: Iterable[Example]) -> DependencyGrammar:
    """The grammar of trees that come with each word's relation, which serves as its nonterminal."""
    root = ""  # no relation is empty
    rules: dict[Rule, None] = {}
    for tree, fragment, relations in dict.fromkeys(treebank):
        below = dependents(tree.heads)
        for word, head in enumerate(tree.heads, 1):
            left = tuple(relations[each - 1] for each in below[word] if each < word)
            right = tuple(relations[each - 1] for each in below[word] if each > word)
            name = relations[word - 1] if head or fragment else root
            rules[Rule(name, left, tree.words[word - 1], right)] = None
    return DependencyGrammar(tuple(rules), root)


class Recogniser:
    """A grammar's deterministic bottom-up automaton, built as far as it is used.

    A state is the set of nonterminals that generate a subtree. State 0 is the empty set.
    """

    def __init__(self, grammar: DependencyGrammar) -> None:
        self.grammar = grammar
        self.states: list[frozenset[str]] = [frozenset()]
        self._numbers = {self.states[0]: 0}
        self._transitions: dict[Shape, int] = {}
        self._rules: dict[tuple[str, int, int], list[tuple[str, tuple[str, ...]]]] = {}
        self._applicable: dict[Shape, list[Rule]] = {}
        for rule in grammar.rules:
            key = (rule.word, len(rule.left), len(rule.below))
            self._rules.setdefault(key, []).append((rule.name, rule.below))

    def accepts(self, tree: Tree) -> bool:
        return self.grammar.start in self.names(tree)

    def names(self, tree: Tree) -> frozenset[str]:
        """The nonterminals that generate a tree."""
        return self.states[fold(tree.words, tree.heads, self._transitions, self.step)]

    def shapes(self, tree: Tree) -> list[Shape]:
        """For each word from 1, its shape over its dependents' states."""
        return folded(tree.words, tree.heads, self._transitions, self.step)

    def rules(self, shape: Shape) -> list[Rule]:
        """Those that apply to a shape over states."""
        if shape not in self._applicable:
            sets = [self.states[each] for each in shape[2:]]
            self._applicable[shape] = [
                Rule(name, below[: shape[1]], shape[0], below[shape[1] :])
                for name, below in self._rules.get((shape[0], shape[1], len(sets)), ())
                if all(map(frozenset.__contains__, sets, below))
            ]
        return self._applicable[shape]

    def step(self, shape: Shape) -> int:
        state = self._transitions.get(shape)
        if state is None:
            sets = [self.states[each] for each in shape[2:]]
            names = matching(self._rules.get((shape[0], shape[1], len(sets)), []), sets)
            state = self._transitions[shape] = self._numbers.setdefault(names, len(self.states))
            if state == len(self.states):
                self.states.append(names)
        return state

    def explore(self, forest: Forest) -> Iterator[tuple[Shape, int, Node]]:
        """Every transition to a state other than 0, with its target and a low tree that ends in it.

        There can be exponentially many, unless the grammar is deterministic or nearly so.
        """
        trees: dict[int, Node] = {}
        holders: dict[str, list[int]] = {}
        seen: set[Shape] = set()
        while fresh := [shape for shape in self._shapes(holders) if shape not in seen]:
            for shape in dict.fromkeys(fresh):
                seen.add(shape)
                state = self.step(shape)
                node = forest.node((shape[0], shape[1], *[trees[each] for each in shape[2:]]))
                if state not in trees:
                    trees[state] = node
                    for name in self.states[state]:
                        holders.setdefault(name, []).append(state)
                yield shape, state, node

    def _shapes(self, holders: dict[str, list[int]]) -> Iterator[Shape]:
        for rule in self.grammar.rules:
            for states in product(*[holders.get(name, ()) for name in rule.below]):
                yield (rule.word, len(rule.left), *states)


def difference(one: DependencyGrammar, other: DependencyGrammar) -> Tree | None:
    """A tree that just one of the grammars generates, or None if they are equivalent.

    The automaton of the two grammars side by side is the product of their automata.
    """
    rules = [
        Rule(
            side + rule.name,
            tuple(side + name for name in rule.left),
            rule.word,
            tuple(side + name for name in rule.right),
        )
        for side, grammar in (("1", one), ("2", other))
        for rule in grammar.rules
    ]
    both = Recogniser(DependencyGrammar(tuple(rules)))
    forest = Forest()
    for _, state, node in both.explore(forest):
        names = both.states[state]
        if ("1" + one.start in names) != ("2" + other.start in names):
            return forest.tree(node)
    return None
