"""Context-free grammars in NLTK's notation.

    S -> NP 'barks' | NP "doesn't" 'bark'
    NP -> 'the' 'dog'

Terminals are quoted, with no escapes; '' is no token at all, as people mean it. The start symbol
heads the first rule, unless `%start` names it. A backslash at the end of a line continues it. The
probabilities of a PCFG are passed over.
"""

import re
from collections.abc import Iterable, Iterator

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Body, Grammar, Nonterminal
from streamlearn.wording import abridged

_NAME = r"[\w/](?:(?!->)[\w/^<>-])*"
_PIECE = re.compile(
    rf"""\s*(?:(?P<name>{_NAME}) | (?P<terminal>'[^']*'|"[^"]*") | (?P<arrow>->|→) | (?P<bar>\|)
    | (?P<start>%\s*start\b) | (?P<more>\\\s*$) | (?P<ignored>\#.*|\[[\d.]+\]) | (?P<other>\S))""",
    re.VERBOSE,
)
_EXAMPLE = "a rule looks like `S -> NP 'barks' | 'hush'`"

Piece = tuple[str, str]  # its kind, and its text


def parse(lines: Iterable[tuple[int, str]], source: str) -> Grammar:
    """The grammar in numbered lines, as written: it may have empty bodies and useless rules."""
    rules: list[tuple[int, str, list[Piece]]] = []
    start: tuple[int, str] | None = None
    for number, pieces in _statements(lines, source):
        kinds = [kind for kind, _ in pieces]
        if kinds == ["start", "name"]:
            start = number, pieces[1][1]
        elif kinds[:2] == ["name", "arrow"] and {*kinds[2:]} <= {"name", "terminal", "bar"}:
            rules.append((number, pieces[0][1], []))
            for piece in pieces[2:]:
                if piece[0] == "bar":
                    rules.append((number, pieces[0][1], []))
                else:
                    rules[-1][2].append(piece)
        else:
            raise InputError(f"{source}:{number}: this is no rule; {_EXAMPLE}")
    if not rules:
        raise InputError(f"{source} has no rules; {_EXAMPLE}")

    heads = dict.fromkeys(head for _, head, _ in rules)
    if start and start[1] not in heads:
        raise InputError(f"{source}:{start[0]}: the start symbol {abridged(start[1])} has no rules")
    names = list(dict.fromkeys([start[1], *heads] if start else heads))
    places = {name: place for place, name in enumerate(names)}
    bodies: dict[str, dict[Body, None]] = {name: {} for name in names}
    for number, head, body in rules:
        for kind, text in body:
            if kind == "name" and text not in places:
                raise InputError(
                    f"{source}:{number}: {abridged(text)} has no rules; if it is a word, quote it"
                )
        symbols = [places[text] if kind == "name" else text[1:-1] for kind, text in body]
        bodies[head][tuple(symbol for symbol in symbols if symbol != "")] = None
    return Grammar(tuple(Nonterminal(name, tuple(own)) for name, own in bodies.items()))


def _statements(lines: Iterable[tuple[int, str]], source: str) -> Iterator[tuple[int, list[Piece]]]:
    pieces: list[Piece] = []
    first = 0
    for number, line in lines:
        first = first if pieces else number
        found = [(str(m.lastgroup), m[0].lstrip()) for m in _PIECE.finditer(line.rstrip())]
        for kind, text in found:
            if kind == "other":
                raise InputError(f"{source}:{number}: {_fault(text)}")
        pieces += [piece for piece in found if piece[0] not in ("ignored", "more")]
        if pieces and not (found and found[-1][0] == "more"):
            yield first, pieces
            pieces = []
    if pieces:
        yield first, pieces


def _fault(character: str) -> str:
    if character in "'\"":
        return f"a {character} is not closed"
    if character in "‘’“”":
        return f"{character} is a typographic quote; terminals take ' or \""
    return f"{character!r} is not in quotes; {_EXAMPLE}"
