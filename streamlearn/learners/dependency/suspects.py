"""Answers that the other answers contradict, judged with no grammar at all.

Two words are *alike* if changing one for the other nearly always leaves a sentence a sentence. An
answer is suspect if several trees that differ from its own by one such change have the opposite
answer, and none has the same.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from itertools import combinations

from streamlearn.trees.tree import Tree

FEWEST_AGAINST = FEWEST_ALIKE = 2
ALIKE = 10  # pairs of sentences, for each pair with two verdicts other than the suspect's own
MOST_WORDS = 30  # that are compared in one place


def contradicted(verdicts: Mapping[Tree, bool]) -> dict[Tree, list[Tree]]:
    """Each suspect tree, with those that speak against it."""
    pairs = _neighbours(verdicts)
    agree = Counter(words for one, other, words in pairs if verdicts[one] and verdicts[other])
    differ = Counter(words for one, other, words in pairs if verdicts[one] != verdicts[other])
    against: dict[Tree, list[Tree]] = {}
    backed: set[Tree] = set()
    for one, other, words in pairs:
        if agree[words] >= max(FEWEST_ALIKE, ALIKE * (differ[words] - 1)):
            if verdicts[one] == verdicts[other]:
                backed.update((one, other))
            else:
                against.setdefault(one, []).append(other)
                against.setdefault(other, []).append(one)
    return {
        tree: others
        for tree, others in against.items()
        if len(others) >= FEWEST_AGAINST and tree not in backed
    }


def _neighbours(verdicts: Mapping[Tree, bool]) -> list[tuple[Tree, Tree, frozenset[str]]]:
    """The pairs of trees that differ in one word, with those two words."""
    by_heads: dict[tuple[int, ...], list[Tree]] = {}
    for tree in verdicts:
        by_heads.setdefault(tree.heads, []).append(tree)
    pairs = []
    for heads, trees in by_heads.items():
        for place in range(len(heads)) if len(trees) > 1 else ():
            frames: dict[tuple[str, ...], list[Tree]] = {}
            for tree in trees:
                frames.setdefault(tree.words[:place] + tree.words[place + 1 :], []).append(tree)
            pairs += [
                (one, other, frozenset((one.words[place], other.words[place])))
                for alike in frames.values()
                for one, other in combinations(alike[:MOST_WORDS], 2)
            ]
    return pairs
