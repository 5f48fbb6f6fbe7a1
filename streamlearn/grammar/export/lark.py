"""For Lark's Earley parser, which is its default. It takes lines as they are typed.

White space is spelled out, since `%ignore` would let "a" "b" match `ab`. Each rule is marked with
`!`, so that parse trees hold the tokens; they leave out the white space.
"""

from collections.abc import Iterator
from functools import cache

from streamlearn.grammar.cfg import Grammar, Pattern, Symbol, Terminal
from streamlearn.grammar.characters import EVERY, Characters, listed, matching
from streamlearn.grammar.export.common import ExportError, examples, identifiers, with_leading_bars
from streamlearn.grammar.export.expressions import (
    Expression,
    Look,
    Repeat,
    Series,
    blanks,
    first,
    in_any_case,
    in_words,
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
        return f"/{_whole_token(terminal, typing)}/"
    if typing.lowercase and terminal != terminal.upper():
        return f"/{_regex(in_any_case(terminal))}/"
    return '"' + "".join([_escaped(character, '\\"') for character in terminal]) + '"'


def _whole_token(pattern: Pattern, typing: Typing) -> str:
    """Lark tries only the first match of a pattern, so that has to be the whole token."""
    expression, marks = of_pattern(pattern, typing), _class(typing.marks)
    if not typing.punctuation or not typing.inside_words:
        inside = _class(in_words(typing))
        return f"(?={inside})(?:{_regex(expression)})(?!{inside})"
    text = _regex(_looking_within(expression, typing, pattern))
    return rf"(?!{marks}|\s|$)(?:{text})(?<!{marks})(?={marks}*(?:\s|$))"


def _looking_within(
    expression: Expression, typing: Typing, pattern: Pattern, ahead: bool = False
) -> Expression:
    """Lark's looks see the whole line, where the marks around a token are not set off from it."""
    if isinstance(expression, int):
        more = Series((Repeat(typing.marks, 0, None), in_words(typing) & ~typing.marks))
        return (
            Series((Look(more), expression)) if ahead and expression & typing.marks else expression
        )
    if isinstance(expression, Look) and expression.behind:
        if first(expression.part) & typing.marks:
            raise ExportError(
                f"the pattern {pattern.regex!r} looks behind for punctuation, and Lark could not"
                " tell whether that is part of the token"
            )
        return expression
    if isinstance(expression, Look | Repeat):
        ahead = ahead or isinstance(expression, Look)
        return expression._replace(part=_looking_within(expression.part, typing, pattern, ahead))
    parts = [_looking_within(part, typing, pattern, ahead) for part in expression.parts]
    return expression._replace(parts=tuple(parts))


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
        if not matching(name) & ~members & EVERY:
            names, members = names + name, members & ~matching(name)
    return names + listed(members, _in_regex)
