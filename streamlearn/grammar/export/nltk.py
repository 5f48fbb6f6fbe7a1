"""For `nltk.CFG.fromstring`. Its parsers take a list of tokens.

The format has no escapes, so a token that it can't hold is respelled, and a comment says how.
"""

from collections.abc import Iterator
from decimal import Decimal

from streamlearn.grammar.cfg import Grammar, Symbol, token_of
from streamlearn.grammar.export.common import examples, identifiers, printable, rows


def write(grammar: Grammar, separator: str = " ", weighted: bool = False) -> Iterator[str]:
    """If `weighted`, it is for `nltk.PCFG.fromstring`, and the grammar must have counts."""
    if not grammar.nonterminals:
        yield "S -> S" + " [1.0]" * weighted  # NLTK refuses a grammar without rules
        return
    names = [name.upper() for name in identifiers(grammar, "s", "_")]
    spelled, notes = spelled_terminals(grammar)
    spelled |= dict(enumerate(names))
    yield from notes
    # NLTK reads no exponent.
    ends = (f" [{Decimal(f'{one:.12g}'):f}]" for one in grammar.probabilities())
    for name, nonterminal in zip(names, grammar.nonterminals, strict=True):
        yield from examples(nonterminal, separator, "#")
        alternatives = [" ".join([spelled[s] for s in body]) for body in nonterminal.bodies]
        if weighted:
            alternatives = [alternative + next(ends) for alternative in alternatives]
        for row in rows(alternatives, len(name) + 4):
            yield f"{name} -> {row}"


def respelled(grammar: Grammar) -> dict[str, str]:
    """What stands for each token that has both kinds of quote, or a line break."""
    taken = dict.fromkeys(map(token_of, grammar.terminals()))
    changes = {}
    for token in list(taken):
        # Two apostrophes for a double quote are the Penn Treebank's habit, and `word_tokenize`'s.
        spelling = token.replace('"', "''") if "'" in token else token
        spelling = spelling.replace("\n", "\\n").replace("\r", "\\r")
        if spelling != token:
            while spelling in taken:
                spelling += "_"
            taken[spelling], changes[token] = None, spelling
    return changes


def spelled_terminals(grammar: Grammar) -> tuple[dict[Symbol, str], list[str]]:
    """Each terminal in quotes, and a comment for each that had to be respelled."""
    changes = respelled(grammar)
    spelled: dict[Symbol, str] = {}
    for terminal in grammar.terminals():
        token = changes.get(token_of(terminal), token_of(terminal))
        spelled[terminal] = f'"{token}"' if "'" in token else f"'{token}'"
    notes = [printable(f"# The token {old} is written {new}") for old, new in changes.items()]
    return spelled, notes
