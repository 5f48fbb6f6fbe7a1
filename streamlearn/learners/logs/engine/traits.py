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
BEFORE_LEVEL = cython.declare(cython.int, lexicon.BEFORE_LEVEL)
PREPOSITION = cython.declare(cython.int, lexicon.PREPOSITION)
COMPOUND = cython.declare(cython.int, lexicon.COMPOUND)
HOST = cython.declare(cython.int, lexicon.HOST)
IGNORED = cython.declare(cython.int, lexicon.IGNORED)
SOURCE = cython.declare(cython.int, lexicon.SOURCE)

_DOMAINS = (".com", ".org", ".net", ".edu", ".gov", ".io", ".local", ".internal")
_parts = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])").findall
_is_negated = re.compile(r"(?:Not?|Bad)[A-Z][a-z]|[Uu]n[a-z]{2,}[ai]ble$").match


@cython.final
@cython.cclass
class Traits:
    listed: dict[str, int]
    numbers_matter: cython.bint  # whether the user has named a word with a digit

    def __init__(self, matters: Iterable[str], ignored: Iterable[str]) -> None:
        self.listed, self.numbers_matter = lexicon.listed(), False
        for word in matters:
            self.listed[word.lower()] = self.listed.get(word.lower(), 0) | GRAVE | TROUBLE
            self.numbers_matter = self.numbers_matter or not word.isalpha()
        for word in ignored:
            self.listed[word.lower()] = IGNORED

    @cython.cfunc
    def of(self, word: str) -> cython.int:
        lower: str = word.lower()
        traits: cython.int = self.listed.get(lower, 0)
        if traits & IGNORED:
            return traits
        if len(word) > 2 and word.isupper():
            traits |= LABEL
        if len(word) > 5 and lower.endswith(("ing", "ed")):
            traits |= LABEL
        if _is_negated(word):
            traits |= TROUBLE
        if word.isalpha() and (word == lower or word.istitle()):
            return traits
        if lower.endswith(_DOMAINS):
            traits |= HOST
        for part in _parts(word) if not traits & GRAVE else ():
            if self.listed.get(part.lower(), 0) & GRAVE:
                traits |= GRAVE | TROUBLE | COMPOUND
        return traits
