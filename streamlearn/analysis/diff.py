"""What changed between two versions: classes, rules, and sentences whose verdict did.

The sentences are found by trying the shortest one through each changed rule, and then some that
the grammar generates. Each is checked against both versions, so each is a true example; but
finding none does not prove that there is none.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, islice
from random import Random
from typing import TYPE_CHECKING, NamedTuple, Self

from streamlearn.grammar.cfg import Body, Grammar, Symbol
from streamlearn.grammar.export import plain
from streamlearn.grammar.generate import at_random, shortest_first
from streamlearn.grammar.table import Phrase
from streamlearn.grammar.witnesses import Witnesses
from streamlearn.text.tokens import can_be_typed
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.base import Hypothesis

THROUGH_RULES = 1000  # the most sentences that are tried, of each sort
GENERATED = 150
LONGER = 10  # tokens that a generated sentence may have over the shortest
SAMPLES = 100  # the most that are given, even for no limit
BATCH = 25
EXAMPLES, PARTS = 3, 6  # that are shown of one class

Production = tuple[int, Body]


class Side:
    """One of the two versions, known by its grammar. A learner that knows more has a subclass."""

    def __init__(self, hypothesis: Hypothesis) -> None:
        self.hypothesis = hypothesis

    @cached_property
    def grammar(self) -> Grammar:
        return self.hypothesis.grammar()

    @cached_property
    def rules(self) -> Sequence[Production]:
        return list(self.grammar.rules())

    def spellings(self) -> Mapping[Symbol, str]:
        return plain.spellings(self.grammar)

    def successors(self, new: Self) -> dict[int, int]:
        """For those of its nonterminals that live on in `new`, which they are there."""
        by_name = {each.name: head for head, each in enumerate(new.grammar.nonterminals)}
        own = enumerate(self.grammar.nonterminals)
        return {head: by_name[each.name] for head, each in own if each.name in by_name}

    def joining(self, other: Self, most: int | None) -> Facts:
        """Its classes that are made of several of the other's."""
        return summary((), most)

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        """Its sentences that the other rejects; these rules of its own are likely to give some."""
        found = other.rejected(self.candidates(rules), most)
        return [{"sentence": self.hypothesis.text(sentence)} for sentence in found]

    def candidates(self, rules: Sequence[Production]) -> Iterator[Phrase]:
        grammar, witnesses = self.grammar, Witnesses(self.grammar)
        through = sorted((witnesses.sentence(*rule) for rule in spread(rules)), key=len)
        longest = grammar.lengths().get(0, 0) + LONGER
        shortest = islice(shortest_first(grammar, longest), GENERATED)
        random = islice(at_random(grammar, Random(0), longest), GENERATED)
        seen = set()
        for sentence in chain(through, shortest, random):
            if sentence not in seen and can_be_typed(sentence):
                seen.add(sentence)
                yield sentence

    def rejected(self, sentences: Iterator[Phrase], most: int) -> list[Phrase]:
        found: list[Phrase] = []
        while len(found) < most and (batch := list(islice(sentences, BATCH))):
            found += compress(batch, self.rejects(batch))
        return sorted(found, key=len)[:most]

    def rejects(self, sentences: Sequence[Phrase]) -> list[bool]:
        return [bool(verdict.reason) for verdict in self.hypothesis.check(sentences)]


class Changes(NamedTuple):
    added: dict[str, Production]  # by their text
    removed: dict[str, Production]
    renamed: list[tuple[str, str]]


def diff(old: Side, new: Side, most: int | None, *, classes_only: bool = False) -> Facts:
    """`most` bounds each list."""
    facts = {
        "versions": [old.hypothesis.version, new.hypothesis.version],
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


def _changes(old: Side, new: Side) -> Changes:
    """The old rules are written with the new names, so that a new name alone changes none."""
    successors = {gone: kept for kept, gone in _first_of_each(old.successors(new)).items()}
    shown, names = dict(old.spellings()), new.spellings()
    taken = set(names.values())
    renamed = []
    for symbol, name in list(shown.items()):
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


def spread(rules: Sequence[Production]) -> Sequence[Production]:
    return rules[:: len(rules) // THROUGH_RULES + 1]


def summary(groups: Iterable[list[list[str]]], most: int | None) -> Facts:
    """For classes that are given in full, each as its parts."""
    found = [sorted(parts, key=len, reverse=True) for parts in groups if len(parts) > 1]
    found.sort(key=lambda parts: -len(parts[1]))
    classes = [
        {
            "size": sum(map(len, parts)),
            "part_count": len(parts),
            "parts": [{"size": len(part), "examples": part[:EXAMPLES]} for part in parts[:PARTS]],
        }
        for parts in found[:most]
    ]
    return {"count": len(found), "classes": classes}
