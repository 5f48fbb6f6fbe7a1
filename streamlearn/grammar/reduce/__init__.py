"""From the hypothesis's table of rules to a grammar that a person can read.

Section 5 of Clark and Eyraud asks for this. The steps are `primes`, `prune` and `factor`, and each
keeps the language exactly. Each has a share of a budget that is counted in steps, not in time, so
the result can be reproduced. Out of steps, they settle for a larger grammar. If searching for
primes does not pay, they are found with no search, and that is all that is done.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from streamlearn import progress
from streamlearn.grammar.cfg import Bodies, Body, Grammar, Nonterminal
from streamlearn.grammar.reduce.native import (
    EXAMPLES,
    START,
    Primes,
    Pruner,
    factored,
    named,
)
from streamlearn.grammar.simplify import tidy, without_empty
from streamlearn.grammar.table import MARKS, Phrase, RuleTable, unmarked

BASE_STEPS, RULE_STEPS = 100_000_000, 1300
LATER_STEPS = 60_000_000  # the most for `prune`, and for `factor`
SMALL = 20_000  # a table with fewer rules is reduced in two ways
# If the primes' phrases would come to more tokens than this, only the short ones are looked up.
PHRASE_TOKENS = 1_000_000
SHORT_PHRASE = 6

# For each of some classes, up to so many of its phrases, the shortest first.
Phrases = Callable[[Iterable[int], int], Mapping[int, Sequence[Phrase]]]


def reduced(table: RuleTable, phrases: Phrases, steps: int | None = None) -> Grammar:
    """By default there are steps for about as long as it took to learn the rules."""
    if table.start is None:
        return Grammar()
    rules = len(table.heads)
    if steps is None:
        steps = BASE_STEPS + RULE_STEPS * rules
    # A class with a few forms, like `in the | on the`, reads best as a nonterminal. Spelled out,
    # it lets more rules be dropped, unless there are marks: then classes overlap, and multiply.
    ways = [1, 4] if rules < SMALL else [1] if _has_marks(table) else [4]
    found = [_reduced(table, phrases, forms, steps // len(ways)) for forms in ways]
    progress.tell("naming nonterminals", 0.85)
    grammar = named(*(min(found, key=lambda one: _size(one[0])) if found[1:] else found[0]))
    progress.tell("done", 1)
    return grammar


def unreduced(table: RuleTable) -> Grammar:
    """The table's own rules. A nonterminal's name is the number of its class."""
    if table.start is None:
        return Grammar()
    classes = list(dict.fromkeys([table.start, *table.lexicon, *table.heads]))
    place = {symbol: number for number, symbol in enumerate(classes)}
    words = _words(table)
    lists: list[list[Body]] = [[*words.get(symbol, ())] for symbol in classes]
    for head, left, right in zip(table.heads, table.lefts, table.rights, strict=True):
        lists[place[head]].append((place[left], place[right]))
    bodies: Bodies = [*lists]
    if _has_marks(table):
        bodies = without_empty(bodies)
    nonterminals = [
        Nonterminal(START if symbol == table.start else str(symbol), tuple(own))
        for symbol, own in zip(classes, bodies, strict=True)
    ]
    return Grammar(tuple(nonterminals)).reachable()


def _reduced(
    table: RuleTable, phrases: Phrases, label_forms: int, steps: int
) -> tuple[Bodies, list[Sequence[Phrase]]]:
    """The bodies of the nonterminals, and some phrases of those that are classes."""
    primes = Primes(table, label_forms, steps // 2)
    if not primes.run():
        del primes  # there may be no room for two
        primes, steps = Primes(table, label_forms, 0), 0
        primes.run()
    steps = min(max(steps - primes.spent(), 0) // 2, LATER_STEPS)
    progress.tell("finding examples", 0.5)
    examples = _in_order(table, primes, phrases)
    order, words = list(examples), _words(table)
    rules, searched = primes.bodies(order), primes.searching
    del primes
    if searched:  # or else too much is hidden in primes that nobody has looked into
        progress.tell("dropping rules", 0.6)
        lexical = {number for number, symbol in enumerate(order) if symbol in words}
        rules = Pruner(rules, lexical, steps).run()
    bodies: Bodies = [
        (*words.get(symbol, ()), *rules.pop(number)) if number in rules else ()
        for number, symbol in enumerate(order)
    ]
    progress.tell("tidying", 0.75)
    bodies = tidy(without_empty(bodies) if _has_marks(table) else bodies)
    for share in (steps, steps // 4) if steps else ():  # tidying may bring more together
        if (smaller := factored(bodies, share)) is bodies:
            break
        bodies = tidy(smaller)
    return bodies, [own or words.get(symbol, [])[:EXAMPLES] for symbol, own in examples.items()]


def _in_order(table: RuleTable, primes: Primes, phrases: Phrases) -> dict[int, Sequence[Phrase]]:
    """The useful primes with some of their phrases: the start class, and then the shorter first."""
    lengths = {symbol: primes.length(symbol) for symbol in primes.useful()}
    everything = sum(lengths.values()) < PHRASE_TOKENS
    wanted = [symbol for symbol, length in lengths.items() if everything or length <= SHORT_PHRASE]
    examples = phrases(wanted, EXAMPLES)

    # Numbers of classes depend on when the folds came, and their phrases do not.
    def rank(symbol: int) -> tuple[bool, int, Sequence[Phrase]]:
        return symbol != table.start, lengths[symbol], examples.get(symbol, ())[:1]

    return {symbol: examples.get(symbol, ()) for symbol in sorted(lengths, key=rank)}


def _has_marks(table: RuleTable) -> bool:
    return any(mark in table.tokens for mark in MARKS)


def _words(table: RuleTable) -> dict[int, list[Phrase]]:
    """The bodies that tokens give to their classes. That of a mark is empty."""
    words: dict[int, list[Phrase]] = {}
    for token, symbol in zip(table.tokens, table.lexicon, strict=True):
        words.setdefault(symbol, []).append(unmarked((token,)))
    return words


def _size(bodies: Bodies) -> int:
    return sum(1 + len(body) for own in bodies for body in own)
