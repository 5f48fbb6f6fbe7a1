"""What a review arrives at, as plain data. It is stored, so no version needs a search again."""

from collections.abc import Sequence
from typing import NamedTuple

from streamlearn.grammar.table import Phrase

START = 256  # the start symbol. Smaller symbols are word classes, and larger are nonterminals.
MANY_RULES = 300  # so many that no small grammar is to be found, and searching is not worth much

Body = tuple[int, ...]
Rule = tuple[int, Body, int]  # its head, its body, and how often it is used
Word = tuple[int, str, int]  # its class, its text, and how often it is used


class Estimate(NamedTuple):
    rules: Sequence[Rule] = ()
    words: Sequence[Word] = ()
    slips: Sequence[tuple[Phrase, int]] = ()  # the sentences set aside, each with its weight
    long: Sequence[Phrase] = ()  # too long to be evidence, and not accepted by the rules
    lines: int = 0  # the weight of the sentences that the rules account for
    lone: int = 0  # how many of those need a rule that is used only once
    beaten: bool = False  # whether the rules cost more than a bigram of word classes does
    looseness: int = 0  # the percent of near misses that they accept


def without_unit_cycles(rules: Sequence[Rule]) -> list[Rule]:
    """The same language, with one nonterminal for any that derive each other, as in A -> B -> A."""
    below = {head: {head} for head, _, _ in rules}
    units = [(head, body[0]) for head, body, _ in rules if len(body) == 1 and body[0] >= START]
    while grown := [(head, child) for head, child in units if not below[child] <= below[head]]:
        for head, child in grown:
            below[head] |= below[child]
    names = {head: min(one for one in below[head] if head in below[one]) for head in below}
    counts: dict[tuple[int, Body], int] = {}
    for head, body, count in rules:
        rule = names[head], tuple([names.get(symbol, symbol) for symbol in body])
        counts[rule] = counts.get(rule, 0) + count
    return [(head, body, count) for (head, body), count in counts.items() if body != (head,)]
