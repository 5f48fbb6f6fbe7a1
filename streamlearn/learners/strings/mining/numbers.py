"""Numbers with a limit, as in dates and addresses. No class of characters says `0` to `255`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from random import Random

from streamlearn.grammar.lexical import character_class
from streamlearn.learners.strings.mining.lexemes import Leaf
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher

MOST_DIGITS = 5


class Range(Leaf):
    def __init__(self, words: list[str]) -> None:
        """The words are in rising order."""
        super().__init__([], [], list("0123456789"), [])
        self.words = words

    @cached_property
    def pattern(self) -> str:
        return _regex(frozenset(self.words))

    def includes(self, other: Leaf) -> bool:
        return isinstance(other, Range) and set(other.words) <= set(self.words)

    def fresh(self, number: int) -> str:
        # Two digits with no zero before them suit most other ranges too.
        start = next((at for at, word in enumerate(self.words) if int(word) > 9), 0)
        return self.words[min(start + number % 3, len(self.words) - 1)]

    def hardest(self) -> str:
        return self.words[-1]

    def draw(self, rng: Random) -> list[str]:
        return list(rng.choice([self.words[0], rng.choice(self.words)]))


def find_range(teacher: Teacher, text: Callable[[str], str], word: str) -> Dialogue[Range | None]:
    """The numbers around an accepted one, by bisection. None if they have no limit nearby."""

    def limit(good: int, bad: int, width: int) -> Dialogue[int]:
        while abs(good - bad) > 1:
            middle = (good + bad) // 2
            if (yield from teacher.accepts(text(str(middle).zfill(width)))):
                good = middle
            else:
                bad = middle
        return good

    beyond = 10**MOST_DIGITS
    if len(word) > MOST_DIGITS or (yield from teacher.accepts(text(str(beyond)))):
        return None
    high = yield from limit(int(word), beyond, len(word))
    width = len(str(high))
    small = str(min(int(word), 5))
    widths = yield from teacher.each(range(1, width + 1), lambda one: text(small.zfill(one)))
    low = yield from limit(int(word), -1, min(widths, default=width))
    numbers = (str(n).zfill(one) for n in range(low, high + 1) for one in widths or [width])
    words = list(dict.fromkeys(numbers))
    return Range(words) if len(words) > 2 else None


def _regex(words: frozenset[str]) -> str:
    """Digits that have the same continuations share a class."""
    rests: dict[str, set[str]] = {}
    for word in filter(None, words):
        rests.setdefault(word[0], set()).add(word[1:])
    digits: dict[frozenset[str], list[str]] = {}
    for digit in sorted(rests):
        digits.setdefault(frozenset(rests[digit]), []).append(digit)
    ways = [character_class(some) + _regex(rest) for rest, some in digits.items()]
    if "" in words and ways:
        return f"(?:{'|'.join(ways)})?"
    return f"(?:{'|'.join(ways)})" if ways[1:] else "".join(ways)
