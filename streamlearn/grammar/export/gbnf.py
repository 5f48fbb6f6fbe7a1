"""For llama.cpp and llguidance. It takes lines as they are typed.

llama.cpp refuses left recursion. White space is a recursive rule so that llguidance ends a lexeme
there; gbnf_terminals.py says why that matters.
"""

from collections.abc import Iterator

from streamlearn.grammar.cfg import Body, Grammar, Symbol
from streamlearn.grammar.export.common import examples, identifiers, rows
from streamlearn.grammar.export.expressions import blanks
from streamlearn.grammar.export.gbnf_terminals import (
    MANY_WORDS,
    NO_CHARACTER,
    Lexicon,
    character_class,
)
from streamlearn.grammar.export.left_corner import without_left_recursion
from streamlearn.grammar.export.spacing import GAP, MAYBE_GAP, Typing, spaced


def write(grammar: Grammar, typing: Typing) -> Iterator[str]:
    if not grammar.nonterminals:
        yield f"root ::= {NO_CHARACTER}"
        return
    terminals = grammar.terminals()
    lexicon = Lexicon(terminals, typing)
    grammar = without_left_recursion(spaced(grammar, typing))
    # A name with two hyphens in a row is none of these.
    names = identifiers(grammar, "sentence", "-", ["root", "start", "ws", "cut"])
    spelled: dict[Symbol, str] = {**dict(enumerate(names)), GAP: "ws", MAYBE_GAP: "ws?"}
    spelled |= {terminal: lexicon.spell(terminal) for terminal in terminals}

    def text(body: Body) -> str:
        cut = typing.characters and len(body) > 1
        return " ".join([spelled[symbol] for symbol in body]) + " cut" * cut

    yield "root ::= ws? sentence ws?"
    uses_cut = False
    for name, nonterminal in zip(names, grammar.nonterminals, strict=True):
        alone = [body[0] for body in nonterminal.bodies if len(body) == 1]
        words = [one for one in alone if isinstance(one, str) and lexicon.is_word(one)]
        apart = {(word,) for word in words} if len(words) > MANY_WORDS else set()
        alternatives = [text(body) or '""' for body in nonterminal.bodies if body not in apart]
        uses_cut = uses_cut or any(" cut" in one for one in alternatives)
        yield ""
        yield from examples(nonterminal, typing.separator, "#")
        if apart and alternatives:
            yield from _rule(name, [f"{name}--word", *alternatives])
            name = f"{name}--word"
        yield from _rule(name, lexicon.words(words) if apart else alternatives)
    yield ""
    for name, definition in lexicon.rules.items():
        yield f"{name} ::= {definition}"
    yield f"ws ::= {character_class(blanks())} ws?"
    if uses_cut or any("cut" in definition.split() for definition in lexicon.rules.values()):
        yield f"cut ::= ({NO_CHARACTER} cut)?"


def _rule(name: str, alternatives: list[str]) -> Iterator[str]:
    # A line can't begin with a bar.
    indent = min(len(name) + 5, 24)
    text = f"{name} ::= " + (" |\n" + " " * indent).join(rows(alternatives, indent))
    yield from text.split("\n")
