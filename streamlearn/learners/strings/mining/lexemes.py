"""What a rule is made of, apart from slots: literals, gaps of white space, and leaves."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple

from streamlearn.grammar.lexical import character_class, literal_regex

HEX = "[0-9A-Fa-f]"
ANY_LETTER, ANY_SIGN = "é", "€"
# A *unit* of a leaf is a character or an escape. These units each stand for many.
RANGES = {
    ANY_LETTER: "À-ÖØ-öø-ɏΑ-ΡΣ-ωЀ-ҁぁ-ゖァ-ヺ一-龥가-힣",
    ANY_SIGN: "\\xa0-\\ud7ff\\ue000-\\U0010ffff",
}
CODES = {
    "\\x7a": rf"\\x{HEX}{{2}}",
    "\\u007a": rf"\\u(?:[0-9A-CE-Fa-ce-f]{HEX}|[Dd][0-7]){HEX}{{2}}",
    "\\ud8aa": rf"\\u{HEX}{{4}}",  # with the surrogates
    "\\U0001f600": rf"\\U00(?:0[1-9A-Fa-f]|10){HEX}{{4}}",
    "%7a": f"%{HEX}{{2}}",
}
# Fresh words are made of the first of these that a leaf has. Few real words are.
PLAIN = ("qzxjkwvy", "QZXJKWVY", "12345678", "cdbefa", "CDBEFA", string.printable)


class Literal(NamedTuple):
    text: str
    any_case: bool = False

    @property
    def regex(self) -> str:
        return literal_regex(self.text, self.any_case)


@dataclass(eq=False)
class Gap:
    """White space. Unless it is required it may be empty, but not where tokens would fuse."""

    characters: str
    required: bool = False


@dataclass(eq=False)
class Leaf:
    """A unit of `alone`, or else `first middle* last` with `least` to `most` units.

    A leaf of *words* takes the longest match, as a lexer does. A leaf of *text*, such as the inside
    of a string, may end anywhere, since what follows it is often text too.
    """

    alone: list[str]
    first: list[str]
    middle: list[str]
    last: list[str]
    least: int = 2
    most: int | None = None
    is_text: bool = False
    refuted: list[str] = field(default_factory=list)  # units that a sample has taken from it
    reserved: list[Literal] = field(default_factory=list)

    def changed(self) -> None:
        for name in ("classes", "pattern", "regex", "_pools"):
            self.__dict__.pop(name, None)

    @cached_property
    def classes(self) -> list[str]:
        """For each of its places, a regular expression for one unit."""
        return list(map(units_regex, self.places))

    @cached_property
    def _pools(self) -> list[list[str]]:
        return [_plain(units or self.last) for units in self.places]

    @cached_property
    def regex(self) -> str:
        return self.regex_without(self.reserved)

    def regex_without(self, words: Iterable[Literal]) -> str:
        others = "|".join(
            one.regex for one in sorted(set(words)) if re.fullmatch(self.pattern, one.text)
        )
        more = self.classes[2 if self.middle else 3 if self.last else 0]
        return f"(?!(?:{others})(?!{more}))" * bool(others) + self.pattern

    @cached_property
    def pattern(self) -> str:
        """Its words, the reserved ones too."""
        alone, first, middle, last = self.classes
        if not self.first or not self.last:
            word = alone
        else:
            short = self.least == 2 and set(self.alone) == set(self.first)
            if middle == last == first:
                word = first + _count(self.least - short, self.most)
            elif middle == last:
                word = first + last + _count(self.least - 1 - short, self.most and self.most - 1)
            else:
                inside = _count(self.least - 2, self.most and self.most - 2)
                tail = (middle + inside) * bool(self.middle) + last
                word = first + (f"(?:{tail})?" if short else tail)
            if self.alone and not short:
                others = [unit for unit in self.alone if self.least > 2 or unit not in self.first]
                if others and self.least == 2 and middle == last and len(others) < len(self.alone):
                    rest = last + _count(0, self.most and self.most - 1)
                    all_alone = set(self.first) <= set(self.alone)
                    word, alone = (
                        (first + rest, units_regex(others)) if all_alone else (word, alone)
                    )
                word = f"(?:{word}|{alone})"
        return word

    @property
    def places(self) -> tuple[list[str], list[str], list[str], list[str]]:
        return self.alone, self.first, self.middle, self.last

    def matches(self, word: str) -> bool:
        return re.fullmatch(self.regex, word) is not None

    def includes(self, other: Leaf) -> bool:
        """Whether it has all the words of the other, leaving reserved words aside."""
        if not (other.alone or other.first) or not set(other.alone) <= set(self.alone):
            return False
        return not other.first or (
            all(set(a) <= set(b) for a, b in zip(other.places, self.places, strict=True))
            and self.least <= other.least
            and (self.most is None or (other.most is not None and other.most <= self.most))
        )

    def fresh(self, number: int) -> str:
        """A plain word, and another for another number, since names often have to differ."""
        alone, first, inside, pool = self._pools
        if not self.first or not self.last:
            return alone[number % len(alone)]
        word = first[0] + inside[0] * (self.least - 2)
        if number >= len(pool) and self.middle and self.most is None:
            word += inside[number // len(pool) % len(inside)]
        return word + pool[number % len(pool)]

    def hardest(self) -> str:
        """A word with every unit, which begins with the least usual one."""
        if not self.first or not self.last:
            return self.alone[-1]
        if self.most is not None:
            return self.first[-1] + (self.middle or self.last)[-1] * (self.most - 2) + self.last[-1]
        plain = _plain(self.last)[0]
        head = next((unit for unit in "0_Qq" if unit in self.first), self.first[0])
        words = [unit for unit in "0_Q9qc" if unit in self.middle]
        marks = [unit + plain for unit in self.middle if not (unit.isascii() and unit.isalnum())]
        marks.sort(key=lambda one: one[0] in ")]}>")  # a closer may end the word's context early
        return (head + "".join(words + marks) + plain).ljust(self.least, plain)

    def draw(self, rng: Random) -> list[str]:
        """The units of a random word. Odd ones are likelier than their number makes them."""
        exceptions = [unit for unit in self.alone if unit not in self.first]
        if exceptions and rng.random() < 0.2:  # as zero, which may be an exception elsewhere too
            return [rng.choice(exceptions)]
        if self.alone and (not self.first or not self.last or rng.random() < 0.2):
            return [rng.choice(self.alone)]
        length = min(self.least + rng.choice((1, 1, 2, 2, 3, 9)), self.most or 99)
        places = [self.first, *[self.middle] * (length - 2) * bool(self.middle), self.last]
        return [max(rng.choice(one), rng.choice(one), key=_oddness) for one in places]


def _oddness(unit: str) -> int:
    return (len(unit) == 1) + 2 * (not unit.isalpha())


def _plain(units: list[str]) -> list[str]:
    pools = ([unit for unit in pool if unit in units] for pool in PLAIN)
    return next(filter(None, pools), units)


def _count(least: int, most: int | None) -> str:
    count = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
    return {"{0,}": "*", "{1,}": "+", "{0,1}": "?", "{1}": ""}.get(count, count)


def units_regex(units: Iterable[str]) -> str:
    """One of these units."""
    units = set(units)
    units -= {"\\u007a"} if "\\ud8aa" in units else set()
    units -= {ANY_LETTER} if ANY_SIGN in units else set()
    characters = {unit for unit in units if len(unit) == 1} - RANGES.keys()
    escaped = {unit[1] for unit in units if len(unit) == 2 and unit[0] == "\\"}
    ranges = "".join(RANGES[unit] for unit in RANGES if unit in units)
    ways = [character_class(characters, ranges)] if characters or ranges else []
    ways += ["\\\\" + character_class(escaped)] if escaped else []
    longer = sorted(unit for unit in units if unit[2:] or (unit[1:] and unit[0] != "\\"))
    # The first that matches is taken, so a unit comes before the character that it begins with.
    for unit in longer:
        ways.insert(
            0 if unit[0] in characters else len(ways), CODES.get(unit) or literal_regex(unit)
        )
    return ways[0] if len(ways) == 1 and not escaped and not longer else f"(?:{'|'.join(ways)})"
