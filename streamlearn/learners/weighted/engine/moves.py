"""The moves: ways to rewrite a grammar, each turned into an edit.

A move has two phrases, a and b. X is a new nonterminal, and A is a where that is a nonterminal.

    PAIR     X -> a | b, and X takes the place of both
    JOIN     A -> b, and A takes the place of b
    NEST     X -> a | u X v, where b is u a v
    CHUNK    X -> b
    MERGE    the nonterminal b becomes A
    INLINE   A gives way to its bodies, if it has only one or is mentioned only once
    FACTOR   A's rules that begin or end as b does, or both, become one, and X has what differs
    PEEL     the same with A in the place of X, so that A -> u A v

The first four replace phrases, and the others restructure the rules of a nonterminal.

Invariant: the counts after a move are still those of some parses of the same corpus. So no move
loses a sentence, and none needs the corpus.
"""

from typing import Any

import cython

from streamlearn.compiled.vector import Done, Vector

from .rules import Phrase, Rules
from .runs import bit, position

PAIR = cython.declare(cython.int, 0)
JOIN = cython.declare(cython.int, 1)
NEST = cython.declare(cython.int, 2)
CHUNK = cython.declare(cython.int, 3)
MERGE = cython.declare(cython.int, 4)
INLINE = cython.declare(cython.int, 5)
FACTOR = cython.declare(cython.int, 6)
PEEL = cython.declare(cython.int, 7)

# Where a phrase is replaced. For NEST, FACTOR and PEEL, LEFT and RIGHT say which end of b is meant.
EVERYWHERE = cython.declare(cython.int, 0)
ATTESTED = cython.declare(cython.int, 1)  # where another rule has the other phrase in its place
LEFT = cython.declare(cython.int, 2)  # after any symbol that an attested place comes after
RIGHT = cython.declare(cython.int, 3)
BOTH = cython.declare(cython.int, 4)  # ends
RARE = cython.declare(cython.int, 5)  # in rules that are used once or twice

Move: Any = cython.struct(kind=cython.int, where=cython.int, a=Phrase, b=Phrase)


@cython.final
@cython.cclass
class Holders:
    """The rules whose bodies hold a phrase, in falling order.

    Moves in a row often ask about the same phrase, so it is remembered until `forget`.
    """

    phrase: Phrase
    found: Vector

    def __init__(self) -> None:
        self.found = Vector(cython.sizeof(cython.int), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> Done:
        self.phrase.length = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def seek(self, rules: Rules, phrase: Phrase) -> cython.int:
        """Returns the work that it took."""
        if phrase.at == self.phrase.at and phrase.length == self.phrase.length:
            return 0
        self.phrase, self.found.count = phrase, 0
        part = rules.read(phrase)
        rarest = rules.usage(part[0])
        mask: cython.ulonglong = 0
        for index in range(phrase.length):
            mask |= bit(part[index])
            if rules.usage(part[index]).mentions < rarest.mentions:
                rarest = rules.usage(part[index])
        link = rarest.last_mention
        while link:
            rule = rules.rule(rules.link(link).item)
            if (
                rule.count
                and rule.mask & mask == mask
                and position(part, phrase.length, rules.read(rule.body), rule.body.length, 0) >= 0
            ):
                self.found.append(rules.link(link).item)
            link = rules.link(link).earlier
        return 1 + rarest.mentions // 4
