"""For llama.cpp and llguidance. It takes lines as they are typed.

llama.cpp refuses left recursion. llguidance makes one lexeme of each rule that is not recursive,
and its lexer never goes back: with "a" "bc" | "ab" "d" it refuses `abc`. So a lexeme here is never
more than a run of letters that ends where a token can. White space is a recursive rule for that
reason, and where there is none, the recursive rule `cut`, which matches nothing, stands in.
"""

import re
from collections.abc import Iterator

from streamlearn.grammar.cfg import Body, Grammar, Pattern, Symbol, Terminal
from streamlearn.grammar.export.common import examples, identifiers, rows
from streamlearn.grammar.export.expressions import (
    EVERY,
    Characters,
    blanks,
    in_any_case,
    listed,
    of_pattern,
    written,
)
from streamlearn.grammar.export.left_corner import without_left_recursion
from streamlearn.grammar.export.spacing import GAP, MAYBE_GAP, Typing, spaced

NO_CHARACTER = "[^\\x00-\U0010ffff]"
MANY_WORDS = 100  # llguidance limits the alternatives of a rule, but not of a lexeme


def write(grammar: Grammar, typing: Typing) -> Iterator[str]:
    if not grammar.nonterminals:
        yield f"root ::= {NO_CHARACTER}"
        return
    grammar = without_left_recursion(spaced(grammar, typing))
    # A name with two hyphens in a row is none of these.
    names = identifiers(grammar, "sentence", "-", ["root", "start", "ws", "cut"])
    lexicon = _Lexicon(grammar, typing)
    spelled: dict[Symbol, str] = {**dict(enumerate(names)), GAP: "ws", MAYBE_GAP: "ws?"}
    spelled |= {one: lexicon.spell(one) for one in grammar.terminals() if one not in spelled}

    def text(body: Body) -> str:
        cut = typing.characters and len(body) > 1
        return " ".join([spelled[symbol] for symbol in body]) + " cut" * cut

    yield "root ::= ws? sentence ws?"
    uses_cut = False
    for name, nonterminal in zip(names, grammar.nonterminals, strict=True):
        words = [b for b in nonterminal.bodies if len(b) == 1 and lexicon.is_lexeme(b[0])]
        apart = set(words) if MANY_WORDS < len(words) < len(nonterminal.bodies) else set()
        alternatives = [text(body) or '""' for body in nonterminal.bodies if body not in apart]
        uses_cut = uses_cut or any(" cut" in one for one in alternatives)
        yield ""
        yield from examples(nonterminal, typing.separator, "#")
        yield from _rule(name, [f"{name}--word"] * bool(apart) + alternatives)
        if apart:
            yield from _rule(f"{name}--word", list(map(text, words)))
    yield ""
    for definition, name in lexicon.rules.items():
        yield f"{name} ::= {definition}"
    yield f"ws ::= {_class(blanks())} ws?"
    if uses_cut:
        yield f"cut ::= ({NO_CHARACTER} cut)?"


def _rule(name: str, alternatives: list[str]) -> Iterator[str]:
    # A line can't begin with a bar.
    indent = min(len(name) + 5, 24)
    text = f"{name} ::= " + (" |\n" + " " * indent).join(rows(alternatives, indent))
    yield from text.split("\n")


class _Lexicon:
    """Spells terminals. What is more than a literal gets a rule, and so is one lexeme."""

    def __init__(self, grammar: Grammar, typing: Typing) -> None:
        self.rules: dict[str, str] = {}
        self._typing = typing
        marks = sorted(typing.punctuation.intersection(grammar.terminals()))
        self._marks = re.compile(f"({'|'.join(map(re.escape, [' ', *marks]))})")

    def is_lexeme(self, symbol: Symbol) -> bool:
        return isinstance(symbol, str) and len(self._pieces(symbol)) == 1

    def spell(self, terminal: Terminal) -> str:
        if isinstance(terminal, Pattern):
            expression = of_pattern(terminal, self._typing)
            return self._named("pattern", written(expression, self._atom, "(", " "))
        pieces = list(map(self._piece, self._pieces(terminal)))
        return " ".join(pieces) + " cut" * (len(pieces) > 1)

    def _pieces(self, token: str) -> list[str]:
        return list(filter(None, self._marks.split(token)))

    def _piece(self, piece: str) -> str:
        if self._typing.lowercase and piece != piece.upper():
            stem = piece if re.fullmatch("[a-z]+", piece) else ""
            return self._named("word", written(in_any_case(piece), _class, "(", " "), stem)
        return '"' + "".join([_escaped(character, '\\"') for character in piece]) + '"'

    def _atom(self, members: Characters) -> str:
        text = _class(members)
        return text if len(text) < 20 else self._named("class", text)

    def _named(self, kind: str, definition: str, stem: str = "") -> str:
        return self.rules.setdefault(definition, f"{kind}--{stem or len(self.rules) + 1}")


def _escaped(character: str, special: str) -> str:
    if character in special:
        return f"\\x{ord(character):02x}" if character in "^-&~" else "\\" + character
    if character.isprintable():
        return character
    # llguidance misreads a \u that begins with 0, and any \U.
    if character < "\u0100":
        return f"\\x{ord(character):02x}"
    return f"\\u{ord(character):04x}" if "\u1000" <= character <= "\uffff" else character


def _class(members: Characters) -> str:
    if not members:
        return NO_CHARACTER
    negated = members.bit_count() > EVERY.bit_count() // 2
    inside = listed(EVERY & ~members | 1 if negated else members, _in_class)
    return f"[{'^' * negated}{inside}]"


def _in_class(character: str) -> str:
    return _escaped(character, "\\[]^-&~")
