"""Names and examples for the nonterminals.

A nonterminal is named after its first example, as the paper writes a class as one of its phrases
in brackets. So a name lasts from version to version, until the class gains a shorter phrase.
"""

from collections.abc import Iterable

from streamlearn.grammar.cfg import Grammar, spell, token_of
from streamlearn.grammar.table import Phrase

START = "S"
EXAMPLES = 3
NAME_TOKENS = 4
LONGEST_EXAMPLE = 20  # of those that are made from bodies


def named(grammar: Grammar) -> Grammar:
    """One that stands for no class, and so has no examples, gets them from its bodies."""
    least: dict[int, Phrase] = {}
    known = all(nonterminal.examples for nonterminal in grammar.nonterminals)
    for head in () if known else grammar.lengths():  # the shorter first, so a body can be spelled
        nonterminal = grammar.nonterminals[head]
        options = [*nonterminal.examples] or [
            spell(body, least.__getitem__)
            for body in nonterminal.bodies
            if all(symbol in least for symbol in body if isinstance(symbol, int))
        ]
        least[head] = _abridged(min(options, key=len), LONGEST_EXAMPLE)

    letters = all(len(token_of(terminal)) == 1 for terminal in grammar.terminals())
    taken: dict[str, int] = {}
    nonterminals = []
    for head, nonterminal in enumerate(grammar.nonterminals):
        phrases = examples = nonterminal.examples
        if not examples:
            phrases = _shortest(spell(body, least.__getitem__) for body in nonterminal.bodies)
            examples = tuple([one for one in phrases if len(one) <= LONGEST_EXAMPLE])
        name = _name(phrases[0], "" if letters else " ") if head else START
        taken[name] = taken.get(name, 0) + 1
        while taken[name] > 1 and (numbered := f"{name} #{taken[name]}") in taken:
            taken[name] += 1
        if taken[name] > 1:
            name, taken[numbered] = numbered, 1
        nonterminals.append(nonterminal._replace(name=name, examples=examples))
    return Grammar(tuple(nonterminals))


def _shortest(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
    return tuple(sorted(dict.fromkeys(phrases), key=len)[:EXAMPLES])


def _abridged(phrase: Phrase, most: int) -> Phrase:
    """If it is abridged, it is still one token longer than `most`."""
    return phrase if len(phrase) <= most else (*phrase[: most // 2], "…", *phrase[-most // 2 :])


def _name(phrase: Phrase, separator: str) -> str:
    shown = _abridged(phrase, NAME_TOKENS if separator else 4 * NAME_TOKENS)
    return separator.join([token.strip() or "␣" for token in shown])
