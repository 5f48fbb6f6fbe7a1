"""Regular expressions for the terminals of a scannerless grammar, written for people to read."""

import re
from collections.abc import Iterable
from itertools import groupby

WORD = "w"  # in a seam, any character of a word
WORD_CLASS = "[0-9A-Z_a-z]"
Seam = tuple[str, str]  # two characters that white space has to keep apart

_NAMED = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f"}


def _escaped(character: str, special: str) -> str:
    if character in special:
        return "\\" + character
    if character.isprintable():
        return character
    return _NAMED.get(character) or character.encode("unicode_escape").decode()


def literal_regex(text: str, any_case: bool = False) -> str:
    regex = "".join([_escaped(character, r"\.^$*+?{}[]()|") for character in text])
    return f"(?ai:{regex})" if any_case else regex


def character_class(characters: Iterable[str], ranges: str = "") -> str:
    """One of the characters, or of `ranges`, which is already written as in a class."""
    points = sorted(map(ord, set(characters)))
    if len(points) == 1 and not ranges:
        return literal_regex(chr(points[0]))
    inside = ""
    for _, run in groupby(enumerate(points), lambda pair: pair[1] - pair[0]):
        members = [_escaped(chr(point), r"\[]^-") for _, point in run]
        inside += f"{members[0]}-{members[-1]}" if len(members) > 3 else "".join(members)
    return f"[{inside}{ranges}]"


def side(character: str) -> str:
    """How a seam names a character."""
    return WORD if re.match(WORD_CLASS, character) else character


def side_regex(one: str) -> str:
    return WORD_CLASS if one == WORD else literal_regex(one)


def touching_regex(seams: Iterable[Seam]) -> str:
    """Nothing, at any place but a seam."""
    return "".join(f"(?!(?<={side_regex(left)}){side_regex(right)})" for left, right in seams)
