"""Made-up examples, for what the given ones happen not to show.

No sample can reveal that a grammar lacks something. But notations have much in common: where `<`
is an operator `<=` may be one, and what stands in brackets can often be repeated. A guess that the
oracle accepts is learned as an example is.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from streamlearn.learners.strings.mining.kinship import Likeness
from streamlearn.learners.strings.mining.lexemes import Gap, Literal
from streamlearn.learners.strings.mining.table import Phrase, Rule, Slot, Symbol, Table, phrase_of
from streamlearn.learners.strings.mining.tokens import CLOSERS, QUOTES

# Where one of a family stands, the others are tried.
FAMILIES = [
    family.split()
    for family in (
        "+ - * / % ^ & | ** // << >> && || .. == != ~= <> < <= > >= and or",
        "= += -= *= /=",
        "true false null nil",
    )
]
PREFIXES = ["-", "+", "!", "~", "*", "not "]
NUMBERS = ["-1", "1.5", ".5", "1e5", "1.5e-5", "0x1f"]
STRING_PREFIXES = "bfr"
SEPARATORS = ["", ","]


def first_atoms(table: Table) -> Iterator[Phrase]:
    """A number and a bracket where the first name stands. Slots for names alone refuse them, so
    they are the hard fillers that keep the first rules honest."""
    for rule in [one for one in table.leaves if not one.is_text][:1]:
        yield rule.context.around("1")
        yield rule.context.around("(", *rule.witness, ")")


def twins(table: Table) -> Iterator[tuple[Rule, Rule]]:
    """Each rule with one operator or keyword, and the same with another of its family."""
    like, seen = Likeness(table).of, set[object]()
    any_case = any(one.any_case for one in table.keywords.values())
    for rule in table.rules[:]:
        low, high = _literal_part(rule)
        literals = [one for one in rule.body[low:high] if isinstance(one, Literal)]
        word = "".join(one.text for one in literals)
        if rule.home not in like or len(literals) < high - low:
            continue
        for family in FAMILIES if word.isalpha() or len(rule.ends) == 2 else ():
            for other in family if word.lower() in family else ():
                if (key := (like[rule.home], other)) not in seen:
                    seen.add(key)
                    other = other.upper() if word.isupper() else other
                    other = other.title() if word.istitle() else other
                    new = [Literal(other, any_case)] if other.isalpha() else map(Literal, other)
                    body = [*rule.body[:low], *new, *rule.body[high:]]
                    yield rule, Rule(map(_copy, body), rule.home)


def _literal_part(rule: Rule) -> tuple[int, int]:
    """From its first literal that is no blank to its last."""
    places = [
        at for at, one in enumerate(rule.body) if isinstance(one, Literal) and one.text.strip()
    ]
    return (places[0], places[-1] + 1) if places else (0, 0)


def _copy(symbol: Symbol) -> Symbol:
    if isinstance(symbol, Slot):
        return Slot(symbol.default)
    return replace(symbol) if isinstance(symbol, Gap) else symbol


def guesses(table: Table) -> Iterator[Phrase]:
    """Each is made once for a class of slots."""
    like, seen = Likeness(table).of, set[object]()
    for rule in table.rules:
        for phrase, key in _of_rule(rule):
            if rule.home in like and (like[rule.home], key) not in seen:
                seen.add((like[rule.home], key))
                yield rule.context.around(*phrase)
    for slot, owner in table.owners().items():
        fillers = [one for one in slot.row if one.body and not one.is_text]
        if (
            fillers
            and not slot.takes_text
            and like[slot] not in seen
            and (slot not in owner.ends or owner is table.top)
        ):
            seen.add(like[slot])
            yield from (slot.context.around(*phrase) for phrase in _of_slot(slot, fillers))


def _of_rule(rule: Rule) -> Iterator[tuple[Phrase, object]]:
    body = rule.body
    if rule.leaf and not rule.is_text and rule.leaf.fresh(0).isdigit():
        yield from (((number,), number) for number in NUMBERS)
    low, high = _literal_part(rule)
    before, middle = phrase_of(body[:low]), phrase_of(body[low:high])
    if not middle:
        return
    if len(rule.ends) == 2 and middle != (".",):
        yield (*before, *middle), rule  # a list may end with its separator
    if not rule.ends and CLOSERS.get(str(middle[0])) == middle[-1]:
        yield (middle[0], middle[-1]), middle[0]
    if not rule.ends and middle[0] in tuple(QUOTES) and rule.slots:
        for quote in "\"'":
            yield from (((f"{one}{quote}q{quote}",), one + quote) for one in ["", *STRING_PREFIXES])


def _of_slot(slot: Slot, fillers: list[Rule]) -> Iterator[Phrase]:
    phrase = min(fillers, key=lambda rule: rule.size).witness
    for separator in SEPARATORS:
        if separator or len(phrase) > 1 or not re.match(r"\w", str(phrase[0])):
            yield (*phrase, separator, None, *phrase)
    if sum(len(rule.ends) == 2 for rule in fillers) > 3:  # it holds expressions
        yield from ((prefix, *phrase) for prefix in PREFIXES)
