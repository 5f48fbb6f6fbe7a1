"""Messages with optional parts: `key=value` fields, and remarks in round brackets.

With k such parts a message has up to 2^k templates. Once it has shown enough of them, a line that
only combines known parts in a new way is no news. No unseen word is ever passed over.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.spelling import FIXED, MESSAGE_KEYS, Spelling, Token

_BEFORE_OUTCOME = lexicon.BEFORE_CODE | lexicon.BEFORE_LEVEL | lexicon.GRAVE
Words = tuple[str, ...]


class Parts(NamedTuple):
    core: Words  # the message itself, and any part that tells of trouble
    optional: frozenset[Words]


@lru_cache(1024)
def parts_of(pattern: str, layout: str) -> Parts:
    spelling = Spelling.unpack(pattern, layout)
    core: list[str] = []
    optional: set[Words] = set()
    for start, stop, is_part in _groups(spelling):
        words = tuple(spelling.words[start:stop])
        if (
            is_part
            and words[0] not in MESSAGE_KEYS
            and FIXED not in spelling.looks[start:stop].lower()
        ):
            optional.add(words)
        else:
            core += words
    return Parts(tuple(core), frozenset(optional))


def only_recombines(line: Parts, variants: Sequence[Parts], enough: int) -> bool:
    """`variants` are those of the known templates that have the line's core."""
    known = frozenset().union(*(one.optional for one in variants))
    shared = known.intersection(*(one.optional for one in variants))
    return len(line.core) > 1 and len(variants) >= enough and shared <= line.optional <= known


def has_bad_outcome(text: str, tokens: Sequence[Token]) -> bool:
    """A new template has no history of its codes, so only a good one may come in silence."""
    return any(
        cue.traits & _BEFORE_OUTCOME and text[token.start : token.end] not in ("0", "200")
        for cue, token in pairwise(tokens)
        if not token.word
    )


def _groups(spelling: Spelling) -> Iterable[tuple[int, int, bool]]:
    """The ranges of words that belong together, and whether each is a field or a remark."""
    gaps, start = spelling.gaps, 0
    while start < len(spelling.words):
        stop, closing = start + 1, ""
        is_remark, is_field = gaps[start].endswith(" ("), gaps[stop].startswith("=")
        if is_remark:
            closing = ")" * (")" not in gaps[stop])
        elif gaps[stop].startswith('="') and gaps[stop].count('"') == 1:
            closing = '"'
        elif gaps[stop] == "=":
            stop += 1
        if closing:
            ends = (end for end in range(stop + 1, len(gaps)) if closing in gaps[end])
            stop = next(ends, len(spelling.words))
        yield start, stop, is_remark or is_field
        start = stop
