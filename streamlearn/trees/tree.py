"""A dependency tree as users and oracles see it: its words, and the head of each.

The value is flat, so comparing, hashing or storing a very deep tree needs no recursion.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from streamlearn.errors import InputError
from streamlearn.trees.walks import bottom_up, dependents

_REPAIR = "(--lift repairs this)"


class Tree(NamedTuple):
    """Words count from 1, as in CoNLL-U, and the root's head is 0."""

    words: tuple[str, ...]
    heads: tuple[int, ...]

    @property
    def sentence(self) -> str:
        return " ".join(self.words)


class Example(NamedTuple):
    """A tree of the sample. A fragment is a subtree of some sentence: the paper's partial data."""

    tree: Tree
    fragment: bool = False
    relations: tuple[str, ...] = ()  # of each word to its head, "" if unknown; or none at all


class Words(NamedTuple):
    """A plain sentence, cut at its spaces."""

    words: tuple[str, ...]


def example_of(stored: Sequence[Any]) -> Example:
    """From its fields as msgpack gives them back. Format 1 stored no relations."""
    return Example(Tree(*stored[0]), *stored[1:])


class Arc(NamedTuple):
    head: int
    dependent: int
    level: int  # from 1: above every arc that it spans, and the same for all arcs of one head


class NotATree(InputError):
    """Heads that make no projective tree. `word` is where it shows, counting from 1."""

    def __init__(self, cause: str, word: int) -> None:
        super().__init__(cause)
        self.word = word


def arcs(tree: Tree) -> list[Arc]:
    """The arcs of a projective tree, laid out so that none crosses another in a drawing."""
    below = dependents(tree.heads)
    levels = [0] * len(below)
    for word in bottom_up(below):
        levels[word] = 1 + max((levels[each] for each in below[word]), default=-1)
    return [Arc(head, word, levels[head]) for word, head in enumerate(tree.heads, 1) if head]


def checked(tree: Tree, *, lift: bool = False) -> Tree:
    """The tree if it is a projective one, or made so if `lift` allows. Otherwise NotATree."""
    heads = list(tree.heads)
    if lift and heads.count(0) > 1:
        first = heads.index(0) + 1
        heads = [head or (first if word != first else 0) for word, head in enumerate(heads, 1)]
    _check_heads(Tree(tree.words, tuple(heads)))
    while crossing := _crossing(heads):
        if not lift:
            word = crossing[0]
            raise NotATree(
                f"the tree is not projective: the arc from word {heads[word - 1]} to word {word} "
                f"spans a word that is not under its head {_REPAIR}",
                word,
            )
        # Shortest arc first, one step at a time: lifting one can make longer ones projective.
        word = min(crossing, key=lambda word: abs(word - heads[word - 1]))
        heads[word - 1] = heads[heads[word - 1] - 1]
    return Tree(tree.words, tuple(heads))


def _check_heads(tree: Tree) -> None:
    words, heads = tree
    if not words or len(words) != len(heads):
        raise NotATree("a tree needs at least one word, and one head for each", 1)
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(words):
            raise NotATree(f"the head of word {word} is {head}, and there is no such word", word)
    below = dependents(heads)
    if len(below[0]) > 1:
        first, second = below[0][:2]
        raise NotATree(f"there are two roots: words {first} and {second} {_REPAIR}", second)
    reached = set(bottom_up(below))
    if len(reached) < len(words):
        word = next(word for word in range(1, len(words) + 1) if word not in reached)
        for _ in words:  # far enough up to be on the cycle, not merely under it
            word = heads[word - 1]
        raise NotATree(f"the heads form a cycle through word {word}", word)


def _crossing(heads: Sequence[int]) -> list[int]:
    """The words whose arc spans some word that is not under their head."""
    below = dependents(heads)
    under = [0] * len(below)  # a bit for each word of the subtree
    crossing = []
    for head in bottom_up(below):
        under[head] = 1 << head
        for word in below[head]:
            under[head] |= under[word]
        for word in below[head]:
            spanned = abs((1 << head) - (1 << word))
            if spanned & ~under[head]:
                crossing.append(word)
    return sorted(crossing)
