"""A hypothesis as the sentence learner holds it: binary rules in columns of integers."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import NamedTuple

Phrase = tuple[str, ...]

# With k,l-substitutability each sentence is padded with k start marks and l end marks. Input never
# holds NUL, so no token can be mistaken for one.
START_MARK = "\0<"
END_MARK = "\0>"
MARKS = (START_MARK, END_MARK)


def padded(sentence: Phrase, k: int, l: int) -> Phrase:
    return (START_MARK,) * k + sentence + (END_MARK,) * l


def unmarked(phrase: Iterable[str]) -> Phrase:
    return tuple([token for token in phrase if token not in MARKS])


class RuleTable(NamedTuple):
    """The useful rules of a substitution graph, in Chomsky normal form.

    Nonterminals are the classes, as integers below `size`; not every such integer is in use. The
    rules are `lexicon[t] -> tokens[t]` and `heads[r] -> lefts[r] rights[r]`, each once. The
    language is that of the padded sentences, so `tokens` may hold marks.
    """

    start: int | None  # None for the empty language
    size: int
    tokens: list[str]
    lexicon: array[int]
    heads: array[int]
    lefts: array[int]
    rights: array[int]
