"""Sets of characters, and those that Python finds in a part of a regular expression."""

import re
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from operator import or_
from re import _constants as code  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from types import ModuleType
from typing import Any

Characters = int  # a set, with a bit for each code point

# NUL is in no input, and a surrogate in no valid text.
EVERY: Characters = (1 << sys.maxunicode + 1) - 2 - ((1 << 0xE000) - (1 << 0xD800))
ONE_CHARACTER = (code.LITERAL, code.NOT_LITERAL, code.IN, code.ANY)  # kinds in `re`'s parse trees

_CATEGORIES = {
    members[0][1]: source
    for source, (kind, members) in _parser.CATEGORIES.items()
    if kind is code.IN
}


def characters(text: Iterable[str]) -> Characters:
    return reduce(or_, (1 << ord(character) for character in text), 0)


def ranges(members: Characters) -> Iterator[tuple[str, str]]:
    """The first and last character of each run."""
    for run in re.finditer("1+", f"{members:b}"[::-1]):
        yield chr(run.start()), chr(run.end() - 1)


def listed(members: Characters, spell: Callable[[str], str]) -> str:
    """The inside of a character class."""
    return "".join(
        spell(first) + "-" * (ord(last) - ord(first) > 1) + spell(last) * (first != last)
        for first, last in ranges(members)
    )


@cache
def _first_characters(count: int) -> str:
    return array("I", range(count)).tobytes().decode(f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


@cache
def matching(
    source: str, flags: int = 0, below: int = sys.maxunicode + 1, judge: ModuleType = re
) -> Characters:
    """The characters that `judge` finds in a class, among those `below` a code point."""
    prefix = "(?i)" * bool(flags & re.IGNORECASE) + "(?a)" * bool(flags & re.ASCII)
    runs = judge.finditer(prefix + source + "+", _first_characters(below))
    return sum((1 << run.end()) - (1 << run.start()) for run in runs)


def matched_by(
    kind: Any, value: Any, flags: int, below: int = sys.maxunicode + 1, judge: ModuleType = re
) -> Characters:
    """The same for a node of `re`'s parse tree that matches one character."""
    every = (1 << below) - 1
    if kind is code.ANY:
        return every if flags & re.DOTALL else every & ~characters("\n")
    members = value if kind is code.IN else [(code.LITERAL, value)]
    negated = kind is code.NOT_LITERAL or members[0][0] is code.NEGATE
    runs = [(one, one) for what, one in members if what is code.LITERAL]
    runs += [ends for what, ends in members if what is code.RANGE]
    found = reduce(or_, [(2 << last) - (1 << first) for first, last in runs], 0)
    if runs and flags & re.IGNORECASE:
        inside = "".join([f"\\U{first:08x}-\\U{last:08x}" for first, last in runs])
        found |= matching(f"[{inside}]", flags, min(below, 0x20000), judge)  # no case beyond
    for what, category in members:
        if what is code.CATEGORY:
            found |= matching(_CATEGORIES[category], flags & re.ASCII, below, judge)
    return every & (~found if negated else found)
