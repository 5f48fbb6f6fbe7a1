"""What the sentence learner tells its caller."""

from __future__ import annotations

from array import array
from enum import StrEnum
from typing import NamedTuple

from streamlearn.grammar.table import Phrase


class Reason(StrEnum):
    """Why a sentence was not accepted, or a version was made. `Verdict` keeps this order."""

    UNKNOWN_TOKEN = "unknown token"
    NO_DERIVATION = "no derivation"
    UNDECIDED = "undecided"  # the check went over the work limit
    BATCH = "batch"  # Algorithm 1, with no check
    REVIEW = "review"  # the sentence was accepted, but the cautious learner has reached a stage


class Merge(NamedTuple):
    """Two phrases that shared a context, and the sizes of their classes just before.

    With k + l > 0 the phrases may hold marks.
    """

    left: Phrase
    right: Phrase
    left_size: int
    right_size: int


class Change(NamedTuple):
    """A new hypothesis."""

    version: int
    n: int  # the place of `sentence` in the stream, from 1
    sentence: Phrase
    reason: Reason
    unknown: Phrase  # the sentence's unknown tokens, each once
    merged: int  # how many times two classes merged
    merges: tuple[Merge, ...]  # the largest three, less any that only adds context to another
    folded: int  # how many distinct sentences, from the first, this hypothesis is made from


class Lesson(NamedTuple):
    """What came of some sentences."""

    numbers: array[int]  # for each one taken, its number among the distinct sentences, from 0
    fresh: list[Phrase]  # those never seen before
    changes: list[Change]
