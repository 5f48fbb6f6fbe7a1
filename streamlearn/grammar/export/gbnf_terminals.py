"""Tokens and patterns in GBNF.

llguidance makes one lexeme of each rule that is not recursive, and its lexer never goes back: with
"a" "bc" | "ab" "d" it refuses `abc`. So a lexeme here is never more than a run of letters that ends
where a token can. Where a pattern does not allow that, as it looks around or may run on into
punctuation, every lexeme of the grammar is one character, and a pattern is a rule for each state of
its automaton. The recursive rule `cut`, which matches nothing, keeps lexemes apart.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from streamlearn.grammar.cfg import Pattern, Terminal
from streamlearn.grammar.characters import EVERY, Characters, listed
from streamlearn.grammar.export.automaton import automaton
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.export.expressions import (
    Choice,
    Expression,
    Look,
    Repeat,
    can_be_empty,
    in_any_case,
    in_words,
    mentioned,
    of_pattern,
    quantifier,
    within,
)
from streamlearn.grammar.export.spacing import Typing

NO_CHARACTER = "[^\\x00-\U0010ffff]"
MANY_WORDS = 100  # llguidance limits the alternatives of a rule, but not of a lexeme
MOST_TIMES = 1000  # llama.cpp refuses a repeat whose count times the rules within it reaches 2,000


class Lexicon:
    """Spells terminals. What is more than a literal gets a rule, in `rules`."""

    def __init__(self, terminals: Iterable[Terminal] = (), typing: Typing | None = None) -> None:
        self.rules: dict[str, str] = {}  # by name
        self._names: dict[str, str] = {}  # by definition
        self._classes: dict[Characters, str] = {}
        self._typing = typing = typing or Typing()
        terminals = list(terminals)
        self._patterns = {t: of_pattern(t, typing) for t in terminals if isinstance(t, Pattern)}
        self._by_character = not all(map(self._can_be_lexeme, self._patterns.values()))
        marks = "|".join(map(re.escape, [" ", *sorted(typing.punctuation.intersection(terminals))]))
        self._cuts = re.compile("(i\u0307|.)" if self._by_character else f"({marks})", re.DOTALL)

    def _can_be_lexeme(self, expression: Expression) -> bool:
        if mentioned(expression) & self._typing.marks or can_be_empty(expression):
            return False
        # llama.cpp takes a loop over what can be empty for left recursion.
        return not any(
            isinstance(one, Look) or (isinstance(one, Repeat) and can_be_empty(one.part))
            for one in within(expression)
        )

    def is_word(self, token: str) -> bool:
        """Whether it may be among `words`."""
        return self._by_character or len(self._pieces(token)) == 1

    def words(self, tokens: Sequence[str]) -> list[str]:
        """Alternatives for a rule that has many words and nothing else."""
        if not self._by_character or len(tokens) <= MANY_WORDS:
            return [self.spell(token) if token else "cut" for token in tokens]
        alternatives = []
        for start, same in groupby(sorted(tokens), lambda token: "".join(self._pieces(token)[:1])):
            rests = " | ".join(self.words([token[len(start) :] for token in same]))
            rest = self._named("rest", rests)
            alternatives.append(f"{self._piece(start)} {rest}" if start else rest)
        return alternatives

    def spell(self, terminal: Terminal) -> str:
        if not isinstance(terminal, Pattern):
            pieces = list(map(self._piece, self._pieces(terminal)))
            return " ".join(pieces) + " cut" * (len(pieces) > 1 or self._by_character)
        if not self._by_character:
            return self._named("pattern", self.expression(self._patterns[terminal]))
        try:
            states = automaton(self._patterns[terminal], in_words(self._typing), self._typing.marks)
        except ExportError as error:
            raise ExportError(f"the pattern {terminal.regex!r} has {error}") from None
        stem = f"pattern--{len(self.rules) + 1}"
        for number, (accepting, moves) in enumerate(states):
            ways = [f"{self._atom(members)} {stem}-{to}" for to, members in moves.items()]
            self.rules[f"{stem}-{number}"] = " | ".join(ways + ["cut"] * accepting) or NO_CHARACTER
        return f"{stem}-0"

    def expression(self, expression: Expression) -> str:
        """One that has no look, and repeats nothing that can be empty."""
        assert not isinstance(expression, Look)
        if isinstance(expression, int):
            return self._atom(expression)
        if isinstance(expression, Repeat):
            part, least, most = expression
            text = self.expression(part)
            symbol = text if isinstance(part, int) else self._named("part", text)
            return self._repeated(symbol, least, most)
        if isinstance(expression, Choice):
            return f"({' | '.join(map(self.expression, expression.parts))})"
        return " ".join(map(self.expression, expression.parts))

    def _repeated(self, symbol: str, least: int, most: int | None) -> str:
        """Large counts are made of blocks, in such a way that each count has one reading."""
        if max(least, most or 0) <= MOST_TIMES:
            return symbol + quantifier(least, most) if most != 0 else '""'
        block = self._named("block", f"{symbol}{{{MOST_TIMES}}}")
        blocks, rest = divmod(least or most or 0, MOST_TIMES)
        whole = self._repeated(block, blocks, blocks)
        if least:
            more = None if most is None else most - least
            return f"{whole} {self._repeated(symbol, rest, rest)} {self._repeated(symbol, 0, more)}"
        fewer = f"{self._repeated(block, 0, blocks - 1)} {symbol}{{0,{MOST_TIMES - 1}}}"
        return f"({fewer} | {whole} {self._repeated(symbol, 0, rest)})"

    def _pieces(self, token: str) -> list[str]:
        return list(filter(None, self._cuts.split(token)))

    def _piece(self, piece: str) -> str:
        if self._typing.lowercase and piece != piece.upper():
            stem = piece if re.fullmatch("[a-z]+", piece) else ""
            return self._named("word", self.expression(in_any_case(piece)), stem)
        return '"' + "".join([_escaped(character, '\\"') for character in piece]) + '"'

    def _atom(self, members: Characters) -> str:
        if members not in self._classes:
            text = character_class(members)
            self._classes[members] = text if len(text) < 20 else self._named("class", text)
        return self._classes[members]

    def _named(self, kind: str, definition: str, stem: str = "") -> str:
        name = self._names.setdefault(definition, f"{kind}--{stem or len(self.rules) + 1}")
        self.rules[name] = definition
        return name


def _escaped(character: str, special: str) -> str:
    if character in special:
        return f"\\x{ord(character):02x}" if character in "^-&~" else "\\" + character
    if character.isprintable():
        return character
    # llguidance misreads a \u that begins with 0, and any \U.
    if character < "\u0100":
        return f"\\x{ord(character):02x}"
    return f"\\u{ord(character):04x}" if "\u1000" <= character <= "\uffff" else character


def character_class(members: Characters) -> str:
    if not members:
        return NO_CHARACTER
    negated = members.bit_count() > EVERY.bit_count() // 2
    inside = listed(EVERY & ~members | 1 if negated else members, _in_class)
    return f"[{'^' * negated}{inside}]"


def _in_class(character: str) -> str:
    return _escaped(character, "\\[]^-&~")
