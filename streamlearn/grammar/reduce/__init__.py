"""From the hypothesis's table of rules to a grammar that a person can read.

Section 5 of Clark and Eyraud asks for this. The steps are `primes`, `prune` and `factor`, and each
keeps the language exactly. Each has a share of a budget that is counted in steps, not in time, so
the result can be reproduced. Out of steps, they settle for a larger grammar.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal
from streamlearn.grammar.reduce.factor import factored
from streamlearn.grammar.reduce.names import EXAMPLES, START, named
from streamlearn.grammar.reduce.primes import Form, Primes
from streamlearn.grammar.reduce.prune import Pruner
from streamlearn.grammar.simplify import tidied, with_bodies, without_empty_rules
from streamlearn.grammar.table import MARKS, Phrase, RuleTable, unmarked

STEPS = 1_800_000_000
SMALL = 20_000  # a table with fewer rules is reduced in two ways
# If the primes' phrases would come to more tokens than this, only the short ones are looked up.
PHRASE_TOKENS = 3_000_000
SHORT_PHRASE = 12

# For each of some classes, up to so many of its phrases, the shortest first.
Phrases = Callable[[Iterable[int], int], Mapping[int, Sequence[Phrase]]]


def reduced(table: RuleTable, phrases: Phrases, steps: int = STEPS) -> Grammar:
    if table.start is None:
        return Grammar()
    # A class with a few forms, like `in the | on the`, reads best as a nonterminal. Spelled out,
    # it lets more rules be dropped, unless there are marks: then classes overlap, and multiply.
    ways = [1, 4] if len(table.heads) < SMALL else [1] if _has_marks(table) else [4]
    grammars = [_reduced(table, phrases, forms, steps // len(ways)) for forms in ways]
    return named(_in_reading_order(min(grammars, key=_size)))


def unreduced(table: RuleTable) -> Grammar:
    """The table's own rules. A nonterminal's name is the number of its class."""
    if table.start is None:
        return Grammar()
    classes = list(dict.fromkeys([table.start, *table.lexicon, *table.heads]))
    place = {symbol: number for number, symbol in enumerate(classes)}
    words = _words(table)
    bodies: list[list[Body]] = [[*words.get(symbol, ())] for symbol in classes]
    for head, left, right in zip(table.heads, table.lefts, table.rights, strict=True):
        bodies[place[head]].append((place[left], place[right]))
    nonterminals = [
        Nonterminal(START if symbol == table.start else str(symbol), tuple(own), (), symbol)
        for symbol, own in zip(classes, bodies, strict=True)
    ]
    return _marks_erased(Grammar(tuple(nonterminals)), table)


def _reduced(table: RuleTable, phrases: Phrases, label_forms: int, steps: int) -> Grammar:
    found, lengths = _primes(table, label_forms, steps * 6 // 10)
    everything = sum(lengths.values()) < PHRASE_TOKENS
    wanted = [symbol for symbol, length in lengths.items() if everything or length <= SHORT_PHRASE]
    examples = {**dict.fromkeys(found, ()), **phrases(wanted, EXAMPLES)}

    # Numbers of classes depend on when the folds came, and their phrases do not.
    def rank(symbol: int) -> tuple[bool, int, list[Phrase], int]:
        return symbol != table.start, lengths[symbol], [*examples[symbol][:1]], symbol

    primes = sorted(found, key=rank)
    place = {symbol: number for number, symbol in enumerate(primes)}.__getitem__
    words = _words(table)
    rules = {
        number: _by_length([tuple(map(place, form)) for form in found.pop(symbol)])
        for number, symbol in enumerate(primes)
    }
    rules = Pruner(rules, set(map(place, words)), steps * 2 // 10).run()
    nonterminals = [
        Nonterminal(
            "",
            (*words.get(symbol, ()), *_by_length(rules.get(number, []))),
            tuple(dict.fromkeys(filter(None, map(unmarked, examples[symbol])))),
            symbol,
        )
        for number, symbol in enumerate(primes)
    ]
    grammar = tidied(_marks_erased(Grammar(tuple(nonterminals)), table))
    smaller = factored(grammar, steps // 10)
    return grammar if smaller is grammar else tidied(smaller)


def _primes(
    table: RuleTable, label_forms: int, steps: int
) -> tuple[dict[int, set[Form]], dict[int, int]]:
    """The bodies of each prime, and the length of its shortest phrase."""
    primes = Primes(table, label_forms, steps)
    return primes.bodies, {symbol: primes.length(symbol) for symbol in primes.bodies}


def _has_marks(table: RuleTable) -> bool:
    return any(mark in table.tokens for mark in MARKS)


def _marks_erased(grammar: Grammar, table: RuleTable) -> Grammar:
    return without_empty_rules(grammar) if _has_marks(table) else grammar.reachable()


def _by_length(forms: list[Form]) -> list[Form]:
    return sorted(sorted(forms), key=len)


def _words(table: RuleTable) -> dict[int, list[Body]]:
    """The bodies that tokens give to their classes. That of a mark is empty."""
    words: dict[int, list[Body]] = {}
    for token, symbol in zip(table.tokens, table.lexicon, strict=True):
        words.setdefault(symbol, []).append(unmarked((token,)))
    return words


def _size(grammar: Grammar) -> int:
    return sum(1 + len(body) for _, body in grammar.rules())


def _in_reading_order(grammar: Grammar) -> Grammar:
    """Each nonterminal in the order of its first mention, with its short bodies first."""
    bodies = [sorted(nonterminal.bodies, key=len) for nonterminal in grammar.nonterminals]
    order, seen = [0], {0}
    for head in order:
        for symbol in chain.from_iterable(bodies[head]):
            if isinstance(symbol, int) and symbol not in seen:
                seen.add(symbol)
                order.append(symbol)
    return with_bodies(grammar, bodies).renumbered(order)
