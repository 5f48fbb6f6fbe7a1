"""Sentences with open slots, such as `user <any> left`, and a set of them that matches quickly.

A slot takes one word, or a *run*: masked tokens side by side, with at most one `,` or `:` between
each two. So a list of numbers or a time of day fills one slot, whatever its length.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from streamlearn.grammar.table import Phrase

ANY = "\0*"  # an open slot; input never holds NUL
BYTES_PER_NODE = 300
JOINERS = (",", ":")
LONGEST_RUN = 8  # more masked tokens than this are a list


class Node:
    """A trie node: the templates that start with the tokens on the way to it."""

    __slots__ = ("children", "number")

    def __init__(self) -> None:
        self.children: dict[str, Node] = {}
        self.number: int | None = None  # of the template that ends here


class Templates:
    """`word` is a regular expression for the tokens that are not punctuation."""

    def __init__(self, word: str, placeholders: Iterable[str]) -> None:
        self.word = word
        self.is_word = lru_cache(4096)(re.compile(word).fullmatch)
        self.placeholders = dict.fromkeys(placeholders)
        self._root = Node()
        self._added: list[Phrase] = []
        self.published = 0  # how many of them, from the first, are part of the hypothesis
        self.memory = 0

    def __iter__(self) -> Iterator[Phrase]:
        """The published templates, less those that a wider one has overtaken."""
        for number, template in enumerate(self._added[: self.published]):
            if all(n == number or n >= self.published for n in self._matches(template)):
                yield template

    def __getitem__(self, number: int) -> Phrase:
        return self._added[number]

    def add(self, template: Phrase) -> None:
        node = self._root
        for token in template:
            if token not in node.children:
                node.children[token] = Node()
                self.memory += BYTES_PER_NODE
            node = node.children[token]
        if node.number is None:
            node.number = len(self._added)
            self._added.append(template)
            self.memory += 8 * len(template)

    def publish(self) -> None:
        self.published = len(self._added)

    def first(self, sentence: Phrase) -> int | None:
        """The number of the oldest template that takes the sentence, published or not."""
        return min(self._matches(sentence), default=None)

    def match(self, sentence: Phrase) -> Phrase | None:
        """A published template that takes the sentence, if there is one."""
        number = self.first(sentence)
        return self[number] if number is not None and number < self.published else None

    def taking(self, sentence: Phrase) -> list[Phrase]:
        """All the templates that take the sentence, the oldest first."""
        return [self[number] for number in sorted(self._matches(sentence))]

    def following(self, start: Phrase) -> set[str] | None:
        """What may come next in the templates that begin like this; None if none does."""
        nodes = self._reached(start)
        return {token for node in nodes for token in node.children} if nodes else None

    def with_runs_open(self, sentence: Phrase) -> Phrase:
        """The sentence with slots in place of its masked tokens."""
        runs: list[list[str]] = []
        for token, continues in zip(sentence, self._continuations(sentence), strict=True):
            if not continues:
                runs.append([])
            runs[-1].append(ANY if token in self.placeholders else token)
        return tuple(token for run in runs for token in _shortened(run))

    def _continuations(self, sentence: Phrase) -> list[bool]:
        """For each token, whether it carries on a run that began before it."""
        masked = [token in self.placeholders for token in sentence]
        inner = [False] * len(sentence)
        for place in range(1, len(sentence)):
            if masked[place] and masked[place - 1]:
                inner[place] = True
            elif masked[place] and place > 1 and masked[place - 2]:
                inner[place - 1] = inner[place] = sentence[place - 1] in JOINERS
        return inner

    def _matches(self, sentence: Phrase) -> list[int]:
        return [node.number for node in self._reached(sentence) if node.number is not None]

    def _reached(self, sentence: Phrase) -> set[Node]:
        """Walk the trie along every reading at once."""
        is_word, placeholders = self.is_word, self.placeholders
        nodes = {self._root}
        in_run: set[Node] = set()  # the slots that the current run may still be filling
        for token, continues in zip(sentence, self._continuations(sentence), strict=True):
            if in_run and not continues:
                in_run = set()
            masked, word, reached = token in placeholders, is_word(token), set()
            for node in nodes:
                if child := node.children.get(token):
                    reached.add(child)
                if word and (slot := node.children.get(ANY)):
                    (in_run if masked else reached).add(slot)
            nodes = reached | in_run if masked else reached
            if not nodes and not in_run:
                break
        return nodes


def _shortened(run: list[str]) -> list[str]:
    """A run without what looks like a list, as the next such list may be shorter."""
    if run.count(ANY) > LONGEST_RUN:
        return [ANY]
    kept: list[str] = []
    for before, token in zip(["", *run], run, strict=False):
        if len(run) == 1 or ("," not in (before, token) and [*kept[-3:], token] != [ANY] * 4):
            kept.append(token)
    return kept
