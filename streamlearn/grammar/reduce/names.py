"""Names and examples for the nonterminals.

A nonterminal is named after its first example, as the paper writes a class as one of its phrases
in brackets. So a name lasts from version to version, until the class gains a shorter phrase.
"""

from collections.abc import Sequence
from itertools import chain

import cython

from streamlearn.grammar.bodies import least, once, reached, span, spell
from streamlearn.grammar.cfg import Bodies, Body, Grammar, Nonterminal
from streamlearn.grammar.table import MARKS, Phrase

START = "S"
EXAMPLES = 3
NAME_TOKENS = 4
LONGEST_EXAMPLE = 20  # of those that are made from bodies


def named(bodies: Bodies, phrases: Sequence[Sequence[Phrase]]) -> Grammar:
    """Each nonterminal in the order of its first mention, with its short bodies first.

    `phrases` has some phrases of their classes, with marks. One that has none gets examples from
    its bodies.
    """
    bodies = [sorted(own, key=len) if len(own) > 1 else own for own in bodies]
    order = reached(bodies)
    places = [0] * len(bodies)
    examples: list[tuple[Phrase, ...]] = [()] * len(bodies)
    for place, head in enumerate(order):
        places[head] = place
        if head < len(phrases):
            bare = [tuple([t for t in phrase if t not in MARKS]) for phrase in phrases[head]]
            examples[head] = once([phrase for phrase in bare if phrase])
    made = {} if all(examples[head] for head in order) else made_examples(bodies, examples)

    symbols = chain.from_iterable(chain.from_iterable(bodies))
    letters = all(len(one) == 1 for one in symbols if isinstance(one, str))
    taken: dict[str, int] = {}
    nonterminals = []
    for head in order:
        own = shown = examples[head]
        if not own:
            own = made[head]
            shown = tuple([one for one in own if len(one) <= LONGEST_EXAMPLE])
        name = unique(name_of(own[0], "" if letters else " ") if head else START, taken)
        renumbered = [
            tuple([places[s] if isinstance(s, int) else s for s in body]) for body in bodies[head]
        ]
        origin = phrases[head][0] if head < len(phrases) and phrases[head] else None
        nonterminals.append(Nonterminal(name, tuple(renumbered), shown, origin))
    return Grammar(tuple(nonterminals))


def made_examples(
    bodies: Bodies, examples: list[tuple[Phrase, ...]]
) -> dict[int, tuple[Phrase, ...]]:
    """For those that have none: the shortest that their bodies make, abridged if they are long."""
    shortest: dict[int, Phrase] = {}
    made, later, phrase_of = {}, [], shortest.__getitem__
    for head in least(bodies, span):  # the shorter first, so that some body can be spelled
        if examples[head]:
            shortest[head] = abridged(min(examples[head], key=len), LONGEST_EXAMPLE)
            continue
        ready = [body for body in bodies[head] if can_spell(body, shortest)]
        made[head] = few([spell(body, phrase_of) for body in ready])
        shortest[head] = made[head][0]
        if len(made[head]) < EXAMPLES and len(ready) < len(bodies[head]):
            later.append(head)
    for head in later:
        made[head] = few([spell(body, phrase_of) for body in bodies[head]])
    return made


@cython.cfunc
def can_spell(body: Body, known: dict[int, Phrase]) -> cython.bint:
    return not [symbol for symbol in body if isinstance(symbol, int) and symbol not in known]


@cython.cfunc
def few(phrases: list[Phrase]) -> tuple[Phrase, ...]:
    phrases.sort(key=len)
    return tuple([abridged(one, LONGEST_EXAMPLE) for one in once(phrases)[:EXAMPLES]])


@cython.cfunc
def abridged(phrase: Phrase, most: cython.int) -> Phrase:
    """If it is abridged, it is still one token longer than `most`."""
    if len(phrase) <= most:
        return phrase
    return (*phrase[: most // 2], "…", *phrase[len(phrase) - most // 2 :])


@cython.cfunc
def name_of(phrase: Phrase, separator: str) -> str:
    shown = abridged(phrase, NAME_TOKENS if separator else 4 * NAME_TOKENS)
    return separator.join([token.strip() or "␣" for token in shown])


@cython.cfunc
def unique(stem: str, taken: dict[str, int]) -> str:
    name = stem
    while name in taken:
        taken[stem] += 1
        name = f"{stem} #{taken[stem]}"
    taken[name] = 1
    return name
