"""Lexical dependency grammars as Besombes and Marion write them.

    S -> X1 chases X1
    X1 -> X2 dog | X2 cat
    X2 -> the

A name that has rules is a nonterminal, and the first is the start symbol. Each right-hand side has
exactly one other symbol: the word that heads the rest. A quoted symbol is always a word.
"""

import re
from collections.abc import Container, Iterable

from streamlearn.errors import InputError
from streamlearn.text.tree_words import QUOTED, quoted, unquoted
from streamlearn.trees.ldg import USUAL_NAME, DependencyGrammar, Rule
from streamlearn.wording import abridged

ARROWS = ("->", "→")

_BARE = re.compile(r'(?!->)[^\s|"#→](?:(?!->)[^\s|→])*')
_PIECE = re.compile(rf'{QUOTED}|->|{_BARE.pattern}|[|"→]|#.*')


def parse(lines: Iterable[tuple[int, str]], source: str) -> DependencyGrammar:
    """The grammar in numbered lines. An error names `source` and the line."""
    bodies: list[tuple[int, str, list[str]]] = []
    number = 0
    try:
        for number, line in lines:
            pieces = [piece for piece in _PIECE.findall(line) if not piece.startswith("#")]
            if pieces:
                name, alternatives = _production(pieces, bodies[-1][1] if bodies else None)
                bodies += [(number, name, body) for body in alternatives]
        names = {name for _, name, _ in bodies}
        rules = []
        for number, name, body in bodies:  # noqa: B007 (the handler names the line)
            rules.append(_rule(name, body, names))
    except InputError as error:
        raise InputError(f"{source}:{number}: {error}") from None
    if not rules:
        raise InputError(f"{source} has no rules; one looks like `S -> X1 barks`")
    return DependencyGrammar(tuple(rules), rules[0].name)


def _production(pieces: list[str], last_name: str | None) -> tuple[str, list[list[str]]]:
    if pieces[0] == "|" and last_name:
        name, rest = last_name, pieces[1:]
    elif len(pieces) > 1 and pieces[1] in ARROWS and _BARE.fullmatch(pieces[0]):
        name, rest = pieces[0], pieces[2:]
    else:
        raise InputError("a rule is a name, an arrow and its symbols, as in `S -> X1 barks`")
    alternatives: list[list[str]] = [[]]
    for piece in rest:
        if piece == '"':
            raise InputError('a " is not closed; the word " is "\\""')
        if piece in ARROWS:
            raise InputError("there is a second arrow; each rule has a line of its own")
        if piece == "|":
            alternatives.append([])
        else:
            alternatives[-1].append(piece)
    return name, alternatives


def _rule(name: str, body: list[str], names: Container[str]) -> Rule:
    places = [place for place, symbol in enumerate(body) if symbol not in names]
    rule = abridged(" ".join([name, "->", *body]), 80)
    if not places:
        raise InputError(
            f"`{rule}` has no word to be its head; quote a word that is also a nonterminal's name"
        )
    if len(places) > 1:
        first, second = (abridged(body[place]) for place in places[:2])
        raise InputError(
            f"`{rule}` has more than one word, as neither {first} nor {second} has rules; "
            "one word is the head, and each dependent is a nonterminal"
        )
    (place,) = places
    word = body[place]
    if USUAL_NAME.fullmatch(word):  # most likely a name that has no rules
        raise InputError(f"{word} has no rules; if it is a word, quote it")
    word = unquoted(word) if word.startswith('"') else word
    return Rule(name, tuple(body[:place]), word, tuple(body[place + 1 :]))


def spell(grammar: DependencyGrammar) -> list[str]:
    """A line for each rule, which `parse` reads back. The start symbol's rules must be first."""
    names = {rule.name for rule in grammar.rules}

    def word(text: str) -> str:
        plain = _BARE.fullmatch(text) and text.isprintable() and not USUAL_NAME.fullmatch(text)
        return text if plain and text not in names else quoted(text)

    width = max(map(len, names), default=0)
    return [
        " ".join([rule.name.ljust(width), "->", *rule.left, word(rule.word), *rule.right])
        for rule in grammar.rules
    ] or ["# The empty language has no rules."]
