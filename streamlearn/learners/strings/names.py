"""Names for rules and patterns, taken from their keywords and marks."""

import re
import unicodedata
from collections import Counter

from streamlearn.grammar.cfg import Body, Grammar, Pattern, Symbol
from streamlearn.learners.strings.syntax import GAP

UNNAMED = "?"
MARKS = {
    ",": "list",
    ";": "sequence",
    "\n": "lines",
    ":": "pair",
    "=": "assignment",
    ".": "dotted",
    "-": "signed",
    "+": "sum",
    "(": "parenthesis",
    "[": "bracket",
    "{": "brace",
    "<": "angle",
    " ": "row",
}
MANY = 4  # alternatives, from which a rule is not named for one of them


def named(grammar: Grammar) -> Grammar:
    taken = Counter[str](["start"])

    def unique(stem: str) -> str:
        taken[stem] += 1
        return stem if taken[stem] == 1 else f"{stem}_{taken[stem]}"

    blanks = [
        one.regex
        for one in grammar.terminals()
        if isinstance(one, Pattern) and one.token[:1] == GAP
    ]
    numbers = {regex: str(at + 1) * bool(at) for at, regex in enumerate(dict.fromkeys(blanks))}
    patterns: dict[Symbol, Symbol] = {
        one: one._replace(
            token=one.token + numbers[one.regex] if one.token[:1] == GAP else unique(_stem(one))
        )
        for one in grammar.terminals()
        if isinstance(one, Pattern)
    }
    return Grammar(
        tuple(
            one._replace(
                name=one.name and (unique(_rule_stem(grammar, head)) if head else "start"),
                bodies=tuple(tuple(map(patterns.get, body, body)) for body in one.bodies),
            )
            for head, one in enumerate(grammar.nonterminals)
        )
    )


def _stem(pattern: Pattern) -> str:
    if word := re.search("[A-Za-z][A-Za-z0-9]*", pattern.token):
        return word[0].upper()
    has_letters = any(re.fullmatch(pattern.regex, word) for word in ("qz", "QZ", "q", "Q", "c"))
    has_digits = any(re.fullmatch(pattern.regex, "1" * size) for size in range(1, 5))
    return "WORD" if has_letters == has_digits else "NAME" if has_letters else "NUMBER"


def _rule_stem(grammar: Grammar, head: int) -> str:
    rule = grammar.nonterminals[head]
    if rule.name != UNNAMED:
        return rule.name
    recursive = [body for body in rule.bodies if head in (body[0], body[-1])]
    if len(rule.bodies) >= MANY and not recursive:
        return "item"
    if len(recursive) >= MANY - 1:
        return "expression"
    for body in (*recursive, *sorted(rule.bodies, key=len, reverse=True)):
        if stem := _body_stem(grammar, body):
            return stem
    return "sequence" if recursive else "item"


def _body_stem(grammar: Grammar, body: Body) -> str:
    texts = []
    for symbol in body:
        if isinstance(symbol, int) and not (group := grammar.nonterminals[symbol]).name:
            symbol = group.bodies[0][0]
            if isinstance(symbol, str) and not symbol.strip().isalpha() and group.bodies[-1]:
                return "expression"
        if isinstance(symbol, str):
            texts.append(symbol)
        elif isinstance(symbol, Pattern) and symbol.regex.startswith("(?ai:"):
            texts.append(symbol.token)
    if word := re.search("[A-Za-z]{2,}", " ".join(texts)):
        return word[0].lower() + "_phrase"
    if not texts:
        return ""
    if texts[0][0].isalnum():
        return "token"
    mark = (texts[0].strip(" ") or " ")[0]
    return MARKS.get(mark) or "_".join(
        re.findall("[a-z]+", unicodedata.name(mark, "mark").lower())[:2]
    )
