"""The traits of a word: those that lexicon.py lists, and those that its spelling shows."""

import re
from collections.abc import Iterable

import cython

from streamlearn.learners.logs import lexicon

TROUBLE = cython.declare(cython.int, lexicon.TROUBLE)
GRAVE = cython.declare(cython.int, lexicon.GRAVE)
LEVEL = cython.declare(cython.int, lexicon.LEVEL)
LABEL = cython.declare(cython.int, lexicon.LABEL)
DATE = cython.declare(cython.int, lexicon.DATE)
UNIT = cython.declare(cython.int, lexicon.UNIT)
BEFORE_STATE = cython.declare(cython.int, lexicon.BEFORE_STATE)
BEFORE_NAME = cython.declare(cython.int, lexicon.BEFORE_NAME)
BEFORE_CODE = cython.declare(cython.int, lexicon.BEFORE_CODE)
PREPOSITION = cython.declare(cython.int, lexicon.PREPOSITION)
IGNORED = cython.declare(cython.int, lexicon.IGNORED)
SOURCE = cython.declare(cython.int, lexicon.SOURCE)

CACHED_WORDS = 20_000
CACHED_LENGTH = 120
_parts = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])").findall


@cython.final
@cython.cclass
class Traits:
    listed: dict[str, int]
    cache: dict[str, int]
    numbers_matter: cython.bint  # whether the user has named a word with a digit

    def __init__(self, matters: Iterable[str], ignored: Iterable[str]) -> None:
        self.listed, self.cache, self.numbers_matter = lexicon.listed(), {}, False
        for word in matters:
            self.listed[word.lower()] = self.listed.get(word.lower(), 0) | GRAVE | TROUBLE
            self.numbers_matter = self.numbers_matter or not word.isalpha()
        for word in ignored:
            self.listed[word.lower()] = IGNORED

    @cython.cfunc
    def of(self, word: str) -> cython.int:
        known = self.cache.get(word)
        if known is not None:
            return known
        traits: cython.int = self.work_out(word)
        if len(word) <= CACHED_LENGTH:
            if len(self.cache) >= CACHED_WORDS:
                self.cache.clear()
            self.cache[word] = traits
        return traits

    @cython.cfunc
    def is_grave(self, word: str) -> cython.bint:
        traits: cython.int = self.listed.get(word.lower(), 0)
        return traits & GRAVE != 0

    @cython.cfunc
    def work_out(self, word: str) -> cython.int:
        lower: str = word.lower()
        traits: cython.int = self.listed.get(lower, 0)
        if traits & IGNORED:
            return traits
        if len(word) > 2 and word.isupper():
            traits |= LABEL
        if len(word) > 5 and lower.endswith(("ing", "ed")):
            traits |= LABEL
        if not (word.isalpha() and (word == lower or word.istitle())):
            for part in _parts(word):
                if self.is_grave(part):
                    traits |= GRAVE | TROUBLE
        return traits
