"""Placeholders as patterns, so that an exported grammar takes lines as they were logged."""

import re

from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern, Symbol, substitute
from streamlearn.settings import Settings
from streamlearn.text.masks import Mask, placeholders, read_masks
from streamlearn.text.tokens import WORDS

_FLAGS = re.compile(r"\(\?([aimsux]+)\)")


def with_patterns(grammar: Grammar, settings: Settings) -> Grammar:
    """The grammar with each placeholder as a nonterminal, which has a pattern for each mask.

    They are not joined into one, as a lexer would try only the first of them that matches.
    """
    terminals = set(grammar.terminals())
    used = [placeholder for placeholder in placeholders(settings) if placeholder in terminals]
    if not used:
        return grammar
    old = grammar.nonterminals
    symbols: dict[Symbol, Symbol] = {name: number for number, name in enumerate(used, len(old))}
    return Grammar(
        (
            *(one._replace(bodies=substitute(one.bodies, symbols)) for one in old),
            *(_nonterminal(placeholder, settings) for placeholder in used),
        )
    )


def _nonterminal(placeholder: str, settings: Settings) -> Nonterminal:
    def sources(name: str) -> list[str]:
        masks = read_masks(settings, name)
        return [_source(mask, settings) for mask in masks if mask.placeholder == placeholder]

    word = WORDS[settings.tokens]
    regexes = [word.start + part + word.end for part in [*sources("mask"), re.escape(placeholder)]]
    regexes += sources("mask_token")
    bodies = tuple((Pattern(placeholder, regex),) for regex in dict.fromkeys(regexes))
    return Nonterminal(placeholder, bodies, ((placeholder,),))


def _source(mask: Mask, settings: Settings) -> str:
    """The mask's regular expression, fit to stand within another."""
    source, flags = mask.regex.source, "i" if settings.lowercase else ""
    while given := _FLAGS.match(source):
        source, flags = source[given.end() :], flags + given[1]
    return f"(?{''.join(sorted(set(flags)))}:{source})"
