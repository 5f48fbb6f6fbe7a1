"""The templates for Lark and llama.cpp, which take lines as they were logged.

No context-free grammar can say all that the matcher does, so this one errs on one side: a slot is
any text, and it accepts what `check` accepts and somewhat more.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from streamlearn.grammar.export.common import ExportError
from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.engine.matcher import Template
from streamlearn.learners.logs.learner import spelling_of
from streamlearn.learners.logs.spelling import KEYED, is_slot

# A class of characters is between « and » here. Lark puts slashes there, and GBNF nothing.
_RULES = {
    "anything": r"«[^\x00]»*",
    # Where a template shows no slot, a line may still have punctuation and values.
    "filler": "mark | value",
    "mark": "«[^A-Za-zÀ-ÖØ-öø-\u1ffe\u3041-\ud7a3]»",
    "value": "solid* telling solid* | «[A-Fa-f]» «[A-Fa-f]»+ | enclosed | listed",
    "telling": r'«[0-9@._<=,$]» | "/" | "\\"',
    "solid": r"«[^ \t]»",
    "enclosed": r"""(«['({]» | "[" | "\"") anything («[')}]» | "]" | "\"")""",
    "header": 'anything («[0-9]» | "]") anything',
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
    kinds = lexicon.LEVEL | lexicon.DATE | lexicon.UNIT
    listed = [word for word, traits in lexicon.listed().items() if traits & kinds]
    rules = {start: " | ".join([f"t{one.id}" for one in templates]) or r'"\x00"'}
    for template in templates:
        rules |= _rules(template, lowercase)
    rules |= _RULES | {"listed": " | ".join([_word(word, True) for word in [*listed, *"vdiwef"]])}
    return [
        f"{comment} Learned by streamlearn. Version {version}: one rule for each template.",
        *(f"{name}{defines} {body.translate(delimiters)}" for name, body in rules.items()),
    ]


def _rules(template: Template, lowercase: bool) -> dict[str, str]:
    spelling, name = spelling_of(template), f"t{template.id}"
    words = [_word(word, lowercase) for word in spelling.words if not is_slot(word)]
    # Its own words may come again, as the items of a list do.
    between = {f"{name}gap": f"({' | '.join(['filler', *dict.fromkeys(words)])})*"}
    gaps = ["anything" if slots else f"{name}gap" for slots in spelling.slots()]
    parts = [part for pair in zip(gaps, [*words, ""], strict=True) for part in pair]
    header = "header? " * (gaps[0] != "anything")
    return {name: header + " ".join(parts).rstrip(), **between}


def _word(word: str, in_any_case: bool) -> str:
    return " ".join(_pieces(word, in_any_case))


def _pieces(word: str, in_any_case: bool) -> Iterator[str]:
    for is_cased, run in groupby(word, lambda c: in_any_case and len({c, c.upper()[0]}) > 1):
        if is_cased:
            yield from (f"«[{c}{c.upper()[0]}]»" for c in run)
        else:
            yield '"' + "".join(run) + '"'
