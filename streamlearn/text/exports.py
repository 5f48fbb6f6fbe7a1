"""A grammar of tokens in the formats of `export`, for lines that are read by some settings."""

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.export import dot, gbnf, lark, nltk, plain
from streamlearn.grammar.export.common import ExportError
from streamlearn.settings import Settings
from streamlearn.text.patterns import check_masks, typing, with_patterns
from streamlearn.text.tokens import separator


def heading(form: str, grammar: Grammar, title: str) -> str:
    comment = "//" if form in ("dot", "lark") else "#"
    return f"{comment} Learned by streamlearn. {title.capitalize()}: {plain.size(grammar)}."


def exported(
    form: str, grammar: Grammar, settings: Settings, title: str, masked: bool = False
) -> list[str]:
    first = heading(form, grammar, title)
    if form == "dot":
        return [first, *dot.write(grammar)]
    if form == "pcfg" and grammar.nonterminals and not grammar.weighted:
        raise ExportError("only a state made with --weighted has probabilities; try --format nltk")
    if form in ("nltk", "pcfg"):
        return [first, *nltk.write(grammar, separator(settings), weighted=form == "pcfg")]
    if form not in ("lark", "gbnf"):
        raise ExportError(f"this learner's grammar can't be written as {form}")
    if not masked:
        check_masks(settings)
        grammar = with_patterns(grammar, settings)
    return [first, *(lark if form == "lark" else gbnf).write(grammar, typing(settings))]
