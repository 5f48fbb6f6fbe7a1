"""For `nltk.CFG.fromstring`. Its parsers take a list of tokens."""

from collections.abc import Iterator

from streamlearn.grammar.cfg import Grammar, Symbol, token_of
from streamlearn.grammar.export.common import ExportError, examples, identifiers, rows


def write(grammar: Grammar, separator: str = " ") -> Iterator[str]:
    if not grammar.nonterminals:
        yield "S -> S"  # NLTK refuses a grammar without rules
        return
    names = [name.upper() for name in identifiers(grammar, "s", "_")]
    spelled: dict[Symbol, str] = dict(enumerate(names))
    spelled |= {terminal: _quoted(token_of(terminal)) for terminal in grammar.terminals()}
    for name, nonterminal in zip(names, grammar.nonterminals, strict=True):
        yield from examples(nonterminal, separator, "#")
        alternatives = [" ".join([spelled[s] for s in body]) for body in nonterminal.bodies]
        for row in rows(alternatives, len(name) + 4):
            yield f"{name} -> {row}"


def _quoted(token: str) -> str:
    for quote in "'\"":
        if quote not in token and "\n" not in token:
            return quote + token + quote
    raise ExportError(
        f"NLTK's format has no escapes, so it can't hold the token {token!r},"
        " with both kinds of quote or a line break; the other formats can"
    )
