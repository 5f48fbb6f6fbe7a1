"""For Lark's Earley parser, which is its default. It takes lines as they are typed.

White space is spelled out, since `%ignore` would let "a" "b" match `ab`. Each rule is marked with
`!`, so that parse trees hold the tokens; they leave out the white space.
"""

from collections.abc import Iterator
from functools import cache

from streamlearn.grammar.cfg import Grammar, Pattern, Symbol, Terminal
from streamlearn.grammar.export.common import examples, identifiers, with_leading_bars
from streamlearn.grammar.export.expressions import (
    EVERY,
    Characters,
    Expression,
    blanks,
    characters,
    in_any_case,
    listed,
    matching,
    of_pattern,
    written,
)
from streamlearn.grammar.export.spacing import GAP, MAYBE_GAP, SPACING, Typing, spaced


def write(grammar: Grammar, typing: Typing) -> Iterator[str]:
    if not grammar.nonterminals:
        yield f"start: /{_class(0)}/"
        return
    grammar = spaced(grammar, typing)
    plain = identifiers(grammar, "sentence", "_", ["start"])
    names = [
        "_" * (nonterminal.name == SPACING) + name  # Lark makes no node for such a name
        for name, nonterminal in zip(plain, grammar.nonterminals, strict=True)
    ]
    spelled: dict[Symbol, str] = {**dict(enumerate(names)), GAP: "_s", MAYBE_GAP: "_o"}
    terminals = [terminal for terminal in grammar.terminals() if terminal not in spelled]
    declared: list[str] = []
    for terminal in terminals:
        spelled[terminal] = _terminal(terminal, typing)
        if isinstance(terminal, Pattern):
            name = f"PATTERN_{len(declared) + 1}"
            declared.append(f"{name}: {spelled[terminal]}")
            spelled[terminal] = name

    yield "?start: _o sentence _o _NEWLINE?"
    for name, nonterminal in zip(names, grammar.nonterminals, strict=True):
        yield ""
        yield from examples(nonterminal, typing.separator, "//")
        alternatives = [" ".join([spelled[s] for s in body]) for body in nonterminal.bodies]
        yield from with_leading_bars(f"!{name}:", alternatives)
    yield ""
    yield from declared
    yield "// White space, and optional white space."
    yield "_s: _BLANK+"
    yield "_o: _BLANK*"
    yield rf"_BLANK: /{_class(blanks())}/"
    yield r"_NEWLINE: /\r?\n/"


def _terminal(terminal: Terminal, typing: Typing) -> str:
    if isinstance(terminal, Pattern):
        # Lark tries only the first match of a pattern, so that has to be the whole token.
        marks = _class(characters(typing.punctuation))
        end = rf"{marks}*(?:\s|$)" if typing.inside_words else rf"{marks}|\s|$"
        end = end if typing.punctuation else r"\s|$"
        return f"/(?:{_regex(of_pattern(terminal, typing))})(?={end})/"
    if typing.lowercase and terminal != terminal.upper():
        return f"/{_regex(in_any_case(terminal))}/"
    return '"' + "".join([_escaped(character, '\\"') for character in terminal]) + '"'


def _regex(expression: Expression) -> str:
    return written(expression, _class, "(?:", "")


def _escaped(character: str, special: str) -> str:
    if character in special:
        return "\\" + character
    if character.isprintable():
        return character
    return f"\\u{ord(character):04x}" if character <= "\uffff" else f"\\U{ord(character):08x}"


def _in_regex(character: str) -> str:
    # Lark reads the escapes before Python does, and takes \\" for an escaped quote.
    return r"\x22" if character == '"' else _escaped(character, r"\/.^$*+?{}[]()|-&~")


@cache
def _class(members: Characters) -> str:
    if members.bit_count() == 1:
        return listed(members, _in_regex)
    if not members:
        return r"[^\s\S]"
    if members.bit_count() < 200:
        return f"[{listed(members, _in_regex)}]"
    outside = EVERY & ~members
    return min(f"[{_abridged(members)}]", f"[^{_abridged(outside)}]", key=len)


def _abridged(members: Characters) -> str:
    names = ""
    for name in (r"\w", r"\d", r"\s"):
        if not matching(name) & ~members:
            names, members = names + name, members & ~matching(name)
    return names + listed(members, _in_regex)
