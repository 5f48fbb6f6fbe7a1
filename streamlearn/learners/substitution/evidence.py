"""Why the hypothesis holds what it does."""

from __future__ import annotations

from typing import NamedTuple

from streamlearn.grammar.table import Phrase


class Substitution(NamedTuple):
    """An edge of the substitution graph: two phrases that stand in one context."""

    left: Phrase
    right: Phrase
    left_sentence: int  # where each stands in it, as numbers for `Learner.sentence`
    right_sentence: int


class Derivation(NamedTuple):
    """A class derives a phrase: as a token, or by a rule from what two `children` derive.

    The rule was read off `witness`, a phrase of this class that was seen: `witness[:cut]` is in
    the first child's class and `witness[cut:]` in the second's.
    """

    symbol: int
    phrase: Phrase
    witness: Phrase
    cut: int
    children: tuple[Derivation, ...]
