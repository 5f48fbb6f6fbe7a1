"""What changed between two versions: classes, rules, and sentences whose verdict did.

The sentences are found by trying the shortest one through each changed rule, and then some that
the grammar generates. Each is checked against both versions, so each is a true example; but
finding none does not prove that there is none.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from random import Random
from typing import NamedTuple, Protocol, Self

from streamlearn.analysis.regrouping import regrouped, summary
from streamlearn.analysis.subject import Facts, Subject
from streamlearn.analysis.why_trees import TreeSubject
from streamlearn.analysis.witnesses import Witnesses
from streamlearn.grammar.cfg import Body, Grammar, Symbol, token_of
from streamlearn.grammar.export.plain import spellings
from streamlearn.grammar.generate import at_random, shortest_first
from streamlearn.grammar.table import Phrase
from streamlearn.store.state import State
from streamlearn.text import brackets, ldg
from streamlearn.text.tokens import can_be_typed
from streamlearn.text.trees import tree_fields
from streamlearn.trees.ldg import DependencyGrammar, Rule

THROUGH_RULES = 1000  # the most sentences that are tried, of each sort
GENERATED = 150
LONGER = 10  # tokens that a generated sentence may have over the shortest
SAMPLES = 100  # the most that are given, even for no limit
BATCH = 25

Production = tuple[int, Body]


class Version(Protocol):
    """One side of a comparison."""

    @property
    def number(self) -> int: ...

    @property
    def shown(self) -> Mapping[Symbol, str]: ...

    @property
    def rules(self) -> Sequence[Production]: ...

    def successors(self, new: Self) -> dict[int, int]:
        """For those of its nonterminals that live on in `new`, which they are there."""

    def joining(self, other: Self, most: int | None) -> Facts:
        """Its classes that are made of several of the other's."""

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        """Its sentences that the other rejects; these rules of its own are likely to give some."""


class Changes(NamedTuple):
    added: dict[str, Production]  # by their text
    removed: dict[str, Production]
    renamed: list[tuple[str, str]]


def diff(
    state: State, first: int, second: int | None, most: int | None, *, classes_only: bool = False
) -> Facts:
    """`most` bounds each list."""
    kind: Callable[[State, int | None], Version] = _Trees if state.settings.trees else _Sentences
    new, old = kind(state, second), kind(state, first)
    facts = {
        "versions": [old.number, new.number],
        "merged": new.joining(old, most),
        "split": old.joining(new, most),
    }
    if classes_only:
        return facts
    added, removed, renamed = _changes(old, new)
    samples = SAMPLES if most is None else min(most, SAMPLES)
    return facts | {
        "rules": {
            "before": len(old.rules),
            "after": len(new.rules),
            "added_count": len(added),
            "removed_count": len(removed),
            "renamed_count": len(renamed),
            "added": list(added)[:most],
            "removed": list(removed)[:most],
            "renamed": renamed[:most],
        },
        "now_accepted": new.beyond(old, list(added.values()), samples),
        "now_rejected": old.beyond(new, list(removed.values()), samples),
    }


def _changes(old: Version, new: Version) -> Changes:
    """The old rules are written with the new names, so that a new name alone changes none."""
    successors = {gone: kept for kept, gone in _first_of_each(old.successors(new)).items()}
    shown, names = dict(old.shown), new.shown
    taken = set(names.values())
    renamed = []
    for symbol, name in old.shown.items():
        if isinstance(symbol, int):
            # One that is gone gets a prime, if its name has passed to another.
            kept = successors.get(symbol)
            shown[symbol] = name + "'" * (name in taken) if kept is None else names[kept]
            renamed += [(name, shown[symbol])] * (name != shown[symbol])
    before, after = _written(old.rules, shown), _written(new.rules, names)
    return Changes(
        {text: rule for text, rule in after.items() if text not in before},
        {text: rule for text, rule in before.items() if text not in after},
        renamed,
    )


def _first_of_each(successors: dict[int, int]) -> dict[int, int]:
    return {kept: gone for gone, kept in reversed(successors.items())}


def _written(rules: Sequence[Production], shown: Mapping[Symbol, str]) -> dict[str, Production]:
    spell = shown.__getitem__
    return {" ".join([spell(head), "->", *map(spell, body)]): (head, body) for head, body in rules}


def _spread(rules: Sequence[Production]) -> Sequence[Production]:
    return rules[:: len(rules) // THROUGH_RULES + 1]


class _Sentences:
    def __init__(self, state: State, version: int | None) -> None:
        self.subject = Subject(state, version)
        self.number = self.subject.version

    @cached_property
    def grammar(self) -> Grammar:
        return self.subject.learner.grammar()

    @property
    def shown(self) -> Mapping[Symbol, str]:
        return spellings(self.grammar)

    @property
    def rules(self) -> Sequence[Production]:
        return list(self.grammar.rules())

    def successors(self, new: Self) -> dict[int, int]:
        """That of the same name, or else that of the class which has its shortest phrase."""
        own, theirs = self.grammar.nonterminals, new.grammar.nonterminals
        by_name = {each.name: head for head, each in enumerate(theirs)}
        found = {head: by_name[each.name] for head, each in enumerate(own) if each.name in by_name}
        by_class = {each.origin: head for head, each in enumerate(theirs) if each.origin}
        rest = {each.origin: head for head, each in enumerate(own) if each.origin}
        for origin, phrases in self.subject.learner.graph.phrases(rest, 1).items():
            symbol = new.subject.learner.graph.class_of(phrases[0]) if phrases else None
            if symbol in by_class:
                found.setdefault(rest[origin], by_class[symbol])
        return found

    def joining(self, other: Self, most: int | None) -> Facts:
        return regrouped(other.subject, self.subject, most)

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        """Those that were never fed come first: they show what the learner made of the rest."""
        subject, learner = self.subject, self.subject.learner
        same_sample = subject.withdrawn == other.subject.withdrawn
        if same_sample and self.number <= other.number and not learner.caution:
            return []  # then the language only grows
        fed = subject.fed
        unseen = (one for one in self._candidates(rules) if one not in fed)
        missing = set(subject.sentences()).difference(other.subject.sentences())
        found = self._refused(other, unseen, most)
        found += self._refused(other, filter(missing.__contains__, fed), most - len(found))
        return [
            {"sentence": subject.text(one)} | ({"n": fed[one]} if one in fed else {})
            for one in found
        ]

    def _candidates(self, rules: Sequence[Production]) -> Iterator[Phrase]:
        grammar, witnesses = self.grammar, Witnesses(self.grammar)
        through = sorted((witnesses.sentence(*rule) for rule in _spread(rules)), key=len)
        longest = grammar.lengths().get(0, 0) + LONGER
        shortest = islice(shortest_first(grammar, longest), GENERATED)
        random = islice(at_random(grammar, Random(0), longest), GENERATED)
        seen = set()
        for sentence in chain(through, shortest, random):
            if sentence not in seen and can_be_typed(sentence):
                seen.add(sentence)
                yield sentence

    def _refused(self, other: Self, sentences: Iterator[Phrase], most: int) -> list[Phrase]:
        found: list[Phrase] = []
        while len(found) < most and (batch := list(islice(sentences, BATCH))):
            verdicts = zip(batch, other.subject.quick_verdicts(batch), strict=True)
            found += [sentence for sentence, verdict in verdicts if verdict is False]
        return sorted(found, key=len)[:most]


class _Trees:
    def __init__(self, state: State, version: int | None) -> None:
        self.subject = TreeSubject(state, version)
        self.number, grammar = self.subject.version, self.subject.grammar.cfg()
        self.rules, self.witnesses = list(grammar.rules()), Witnesses(grammar)
        self.heads = {each.name: head for head, each in enumerate(grammar.nonterminals)}
        self.shown: dict[Symbol, str] = {head: name for name, head in self.heads.items()}
        words = [Rule("S", (), token_of(word), ()) for word in grammar.terminals()]
        for rule, line in zip(words, ldg.spell(DependencyGrammar(tuple(words))), strict=False):
            self.shown[rule.word] = line.removeprefix("S -> ")

    def successors(self, new: Self) -> dict[int, int]:
        """That which generates its least subtree."""
        return {0: 0} | self._homes(new) if new.rules else {}

    def joining(self, other: Self, most: int | None) -> Facts:
        groups: dict[int, list[list[str]]] = {}
        for head, home in other._homes(self).items():
            groups.setdefault(home, []).append([brackets.spell(other.witnesses.subtree(head))])
        return summary(groups.values(), most)

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        known, accepts = self.subject.known, other.subject.hypothesis.accepts
        made = [self.witnesses.tree(*rule) for rule in (*_spread(rules), *_spread(self.rules))]
        found = [
            tree
            for tree in dict.fromkeys([*made, *known])
            if not accepts(tree) and self.subject.hypothesis.accepts(tree)
        ]
        found.sort(key=lambda tree: ("n" in known.get(tree, ()), len(tree.words)))
        return [tree_fields(tree) | self.subject.cite(tree) for tree in found[:most]]

    def _homes(self, new: Self) -> dict[int, int]:
        homes = {}
        for head in range(1, len(self.heads)):
            tree = self.witnesses.subtree(head)
            names = new.subject.names(tree)[tree.heads.index(0) + 1]
            if names:
                homes[head] = max(map(new.heads.__getitem__, names))
        return homes
