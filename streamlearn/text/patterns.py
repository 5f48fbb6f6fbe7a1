"""Placeholders as patterns, so that an exported grammar takes lines before they are masked.

A pattern is about one token. That is exact if each mask stays within a token, sees nothing outside
it, and leaves earlier placeholders alone: then a token becomes the placeholder of the first mask
that matches in it. `check_masks` refuses any other mask.
"""

import re
from itertools import groupby

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Pattern, Symbol, substitute
from streamlearn.grammar.characters import EVERY, Characters, characters, ranges
from streamlearn.grammar.export import expressions
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.export.expressions import Expression, first, mentioned, mirrored
from streamlearn.grammar.export.spacing import Typing
from streamlearn.settings import Settings
from streamlearn.text.masks import Mask, placeholders, read_masks
from streamlearn.text.tokens import punctuation, separator

_GROUP_NAME = re.compile(r"(?<!\\)\(\?P<\w+>")


def typing(settings: Settings) -> Typing:
    return Typing(
        frozenset(punctuation(settings)),
        inside_words=settings.tokens != "log",
        characters=not separator(settings),
        lowercase=settings.lowercase,
    )


def with_patterns(grammar: Grammar, settings: Settings) -> Grammar:
    """The grammar with each placeholder as a nonterminal, which has a pattern for each mask.

    They are not joined into one, as a lexer would try only the first of them that matches.
    """
    terminals = set(grammar.terminals())
    used = [placeholder for placeholder in placeholders(settings) if placeholder in terminals]
    if not used:
        return grammar
    old, bodies = grammar.nonterminals, _bodies(settings)
    symbols: dict[Symbol, Symbol] = {name: number for number, name in enumerate(used, len(old))}
    return Grammar(
        (
            *(one._replace(bodies=substitute(one.bodies, symbols)) for one in old),
            *(Nonterminal(name, tuple(dict.fromkeys(bodies[name])), ((name,),)) for name in used),
        )
    )


def _bodies(settings: Settings) -> dict[str, list[Body]]:
    """For each placeholder, the tokens that become it."""
    searched, whole = read_masks(settings, "mask"), read_masks(settings, "mask_token")
    bodies: dict[str, list[Body]] = {name: [] for name in placeholders(settings)}
    # In the order in which they win: a placeholder, its pattern, and a look ahead for the same.
    tried: list[tuple[str, str, str]] = []
    for name in bodies:
        typed = f"(?i:{re.escape(name)})" if settings.lowercase else re.escape(name)
        sources = [*(mask.regex.source for mask in searched if mask.placeholder == name), typed]
        tried += [(name, rf"\S*{source}\S*", rf"\S*{source}") for source in sources]
    tried += [(name, regex.source, regex.source + r"\Z") for name, regex in whole]
    for place, (name, source, _) in enumerate(tried):
        earlier = "|".join([ahead for other, _, ahead in tried[:place] if other != name])
        unless = f"(?!{_GROUP_NAME.sub('(', earlier)})" if earlier else ""
        bodies[name].append((Pattern(name, unless + source),))
    matchers = [(name, regex.limited("fullmatch")) for name, regex in whole]
    for mark in punctuation(settings):
        if name := next((name for name, matches in matchers if matches(mark)), ""):
            bodies[name].append((mark,))
    return bodies


def check_masks(settings: Settings) -> None:
    """Raises ExportError unless `with_patterns` takes just the lines that masking would let in."""
    searched, earlier = read_masks(settings, "mask"), list[str]()
    for mask in read_masks(settings, "mask_token"):
        _expression(mask, settings)
    for name, masks in groupby(searched, lambda mask: mask.placeholder):
        for mask in masks:
            if name in earlier:
                raise _refusal(
                    mask, f"comes after a mask of {earlier[-1]}, unlike another of {name}"
                )
            expression = _expression(mask, settings)
            if fault := _beyond_token(expression, typing(settings)):
                raise _refusal(mask, fault)
            search = mask.regex.limited("search")
            for other in earlier:
                if mentioned(expression) & characters("<>") or search(other):
                    raise _refusal(mask, f"can match in the {other} that an earlier mask leaves")
        earlier.append(name)


def _expression(mask: Mask, settings: Settings) -> Expression:
    if settings.lowercase and re.search(r"\(\?[a-z]*-[a-z]*i", mask.regex.source):
        raise _refusal(mask, "minds case, in a line that --lowercase has changed")
    try:
        return expressions.of_regex(mask.regex.source)
    except ExportError as error:
        raise _refusal(mask, f"has {error}") from None


def _beyond_token(expression: Expression, how: Typing) -> str | None:
    between = EVERY & ~expressions.in_words(how)
    for part, behind, _ in expressions.looks(expression):
        far_end = first(part if behind else mirrored(part))
        if mentioned(part) & between or far_end & how.marks:
            return "looks at what stands around a token"
    if expressions.can_be_empty(expression):
        return "can match an empty text, also between tokens"
    if found := mentioned(expression) & between:
        return f"can match {_one_of(found)}, and so join tokens"
    if found := (first(expression) | first(mirrored(expression))) & how.marks:
        return f"can begin or end with {_one_of(found)}, and so join that to a word"
    return None


def _one_of(members: Characters) -> str:
    return repr(" " if members & characters(" ") else next(ranges(members))[0])


def _refusal(mask: Mask, fault: str) -> ExportError:
    return ExportError(
        f"{mask.regex.name} {fault}, so the export would not accept the lines that `check` does;"
        " with --masked it takes lines whose placeholders are in place"
    )
