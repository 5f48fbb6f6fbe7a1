"""The templates for Lark and llama.cpp, which take lines as they were logged.

The words of a template stand in their order, with values and punctuation between them, and a plain
word only where a slot has opened for one. `DIFFERENCES` is the rest, and heads each export.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from streamlearn.grammar.export.common import ExportError
from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.engine.matcher import Template
from streamlearn.learners.logs.learner import spelling_of
from streamlearn.learners.logs.spelling import (
    KEYED,
    LONG,
    MOST_IN_SLOT,
    SOURCE,
    Spelling,
    bits_of,
    is_slot,
    values_in,
)

DIFFERENCES = (
    "Unlike `check`, it accepts: a new level; a new value in a settled slot; a word of trouble or",
    "a state within a slot or a value; as a value, any text in brackets or quotes, any words with",
    "commas between, and any word with a dot or a digit; any text before a digit as a header; and",
    "any lines below the first. It rejects a new combination of optional parts, and a line that",
    "needs a mask, --field or --message to fit.",
)

# A class of characters is between « and » here. Lark puts slashes there, and GBNF nothing.
_LETTERS = "A-Za-zÀ-ÖØ-öø-\u1ffe\u3041-\ud7a3"
_RULES = {
    "anything": r"«[^\x00]»*",
    "gap": "value? (mark value?)*",
    "mark": f"«[^{_LETTERS}]»",
    "word": f'«[{_LETTERS}]»+ ("-" «[{_LETTERS}]»+)*',
    "value": "solid* telling solid* | «[A-Fa-f]» «[A-Fa-f]»+ | random | enclosed | listed | items",
    "telling": r'«[0-9@_<=$]» | "." solid | "/" | "\\"',
    "solid": r"«[^ \t]»",
    "random": "«[A-Za-z]»* («[a-z]» «[A-Z]» «[A-Za-z]»*) («[a-z]» «[A-Z]» «[A-Za-z]»*)",
    "enclosed": r"""(«['({]» | "[" | "\"") anything («[')}]» | "]" | "\"")""",
    "items": 'item ("," " "? item)+',
    "item": 'solid+ (" " enclosed)?',
    "header": 'anything («[0-9]» | "]") anything',
    "below": r'"\n" anything',
}


def exported(form: str, templates: Sequence[Template], version: int, lowercase: bool) -> list[str]:
    for template in templates:
        if KEYED in template.layout:
            raise ExportError(
                f"template {template.id} is JSON that is read by its keys, in any order, which"
                f" {form} cannot say; learn with --field to export the messages"
            )
    is_lark = form == "lark"
    comment, start, defines = ("//", "start", ":") if is_lark else ("#", "root", " ::=")
    delimiters = dict.fromkeys(map(ord, "«»"), "/" * is_lark)
    rules = {start: " | ".join([f"t{one.id}" for one in templates]) or r'"\x00"'}
    rules |= {f"t{one.id}": _body(spelling_of(one), lowercase) for one in templates}
    rules |= _RULES | {"listed": _listed(is_lark)}
    return [
        f"{comment} Learned by streamlearn. Version {version}: one rule for each template.",
        *(f"{comment} {line}" for line in DIFFERENCES),
        *(f"{name}{defines} {body.translate(delimiters)}" for name, body in rules.items()),
    ]


def _listed(is_lark: bool) -> str:
    """Levels, months and units, in any case. Lark is far faster with one pattern for them all."""
    kinds = lexicon.LEVEL | lexicon.DATE | lexicon.UNIT
    words = [*(word for word, traits in lexicon.listed().items() if traits & kinds), *"vdiwef"]
    if is_lark:
        return f"«({'|'.join(words)})(?![a-z])»i"
    return " | ".join([_word(word, True) for word in words])


def _body(spelling: Spelling, lowercase: bool) -> str:
    """Each word, or slot for words, with the gap before it."""
    parts = ["header?"]
    in_header = spelling.looks.lower().rfind(SOURCE)
    for index, word in enumerate(spelling.words):
        parts.append("anything" if index <= in_header else _gap(spelling, index, lowercase))
        if is_slot(word):
            parts += ["(word gap)?"] * (MOST_IN_SLOT if bits_of(word) & LONG else 1)
        else:
            parts.append(_word(word, lowercase))
    return " ".join([*parts, _gap(spelling, len(spelling.words), lowercase), "below?"])


def _gap(spelling: Spelling, index: int, lowercase: bool) -> str:
    """The last words may come again, as those of a list's items do; after `user`, any word."""
    before = [word for word in spelling.words[:index] if not is_slot(word)]
    if not before or not values_in("".join(spelling.gaps[max(index - 1, 0) : index + 1])):
        return "gap"
    if before[-1].lower() == "user":
        return "gap (word gap)?"
    again = [_word(word, lowercase) for word in dict.fromkeys(before[-MOST_IN_SLOT:])]
    return f"gap (({' | '.join(again)}) gap)*"


def _word(word: str, in_any_case: bool) -> str:
    return " ".join(_pieces(word, in_any_case))


def _pieces(word: str, in_any_case: bool) -> Iterator[str]:
    for is_cased, run in groupby(word, lambda c: in_any_case and len({c, c.upper()[0]}) > 1):
        if is_cased:
            yield from (f"«[{c}{c.upper()[0]}]»" for c in run)
        else:
            yield '"' + "".join(run) + '"'
