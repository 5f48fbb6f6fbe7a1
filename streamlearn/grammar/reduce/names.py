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


def named(grammar: Grammar) -> Grammar:
    """One that stands for no class, and so has no examples, gets them from its bodies."""
    least: dict[int, Phrase] = {}
    known = all(nonterminal.examples for nonterminal in grammar.nonterminals)
    for head in () if known else grammar.lengths():  # the shorter first, so a body can be spelled
        nonterminal = grammar.nonterminals[head]
        phrases = [*nonterminal.examples] or [
            spell(body, least.__getitem__)
            for body in nonterminal.bodies
            if all(symbol in least for symbol in body if isinstance(symbol, int))
        ]
        least[head] = min(phrases, key=len)

    letters = all(len(token_of(terminal)) == 1 for terminal in grammar.terminals())
    taken: dict[str, int] = {}
    nonterminals = []
    for head, nonterminal in enumerate(grammar.nonterminals):
        examples = nonterminal.examples or _shortest(
            spell(body, least.__getitem__) for body in nonterminal.bodies
        )
        name = _name(examples[0], "" if letters else " ") if head else START
        taken[name] = taken.get(name, 0) + 1
        while taken[name] > 1 and (numbered := f"{name} #{taken[name]}") in taken:
            taken[name] += 1
        if taken[name] > 1:
            name, taken[numbered] = numbered, 1
        nonterminals.append(nonterminal._replace(name=name, examples=examples))
    return Grammar(tuple(nonterminals))


def _shortest(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
    return tuple(sorted(dict.fromkeys(phrases), key=len)[:EXAMPLES])


def _name(phrase: Phrase, separator: str) -> str:
    most = NAME_TOKENS if separator else 4 * NAME_TOKENS
    if len(phrase) > most:
        phrase = (*phrase[: most // 2], "…", *phrase[-most // 2 :])
    return separator.join([token.strip() or "␣" for token in phrase])
