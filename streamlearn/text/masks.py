"""Masks: a placeholder in place of each token that is a number, an id, a secret and so on.

Two kinds are tried, in this order. A `mask` is searched for in the line, and every token that a
match touches goes whole, so that no part of a value is kept. A `mask_token` must match a whole
token. Either is written `REGEX`, for the placeholder `<*>`, or `<name>=REGEX`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from streamlearn.grammar.table import Phrase
from streamlearn.settings import Settings
from streamlearn.text.regexes import Regex
from streamlearn.text.tokens import Split

PLACEHOLDER = "<*>"
_NAMED = re.compile(r"(<[A-Za-z_]+>)=(.*)", re.DOTALL)

# Lines of a log come out alike once their numbers are gone, so what follows a mask is remembered.
CACHE_SIZE = 4096
CACHED_LINE = 1000
CACHED_TOKEN = 100


class Mask(NamedTuple):
    placeholder: str
    regex: Regex


def read_masks(settings: Settings, name: str) -> list[Mask]:
    """The masks in the setting `name`, which is `mask` or `mask_token`."""
    masks = []
    for text in getattr(settings, name):
        named = _NAMED.fullmatch(text)
        placeholder, source = named.groups() if named else (PLACEHOLDER, text)
        regex = Regex(name, source, settings.lowercase, settings.token_rules)
        if regex.limited("match")(""):
            raise regex.error("matches the empty text; should a * be a +?")
        masks.append(Mask(placeholder.lower() if settings.lowercase else placeholder, regex))
    return masks


def placeholders(settings: Settings) -> list[str]:
    """Each placeholder once. A token that holds several becomes the first of them."""
    masks = read_masks(settings, "mask") + read_masks(settings, "mask_token")
    return list(dict.fromkeys(mask.placeholder for mask in masks))


def masking(split: Split, settings: Settings) -> Split:
    """`split`, with the masks of the settings applied. Masked text is left as it is."""
    names = placeholders(settings)
    whole = [
        (mask.placeholder, mask.regex.limited("fullmatch"))
        for mask in read_masks(settings, "mask_token")
    ]

    def mask_token(token: str) -> str:
        for placeholder in names:
            if placeholder in token:
                return placeholder
        for placeholder, matches in whole:
            if matches(token):
                return placeholder
        return token

    known = lru_cache(4 * CACHE_SIZE)(mask_token)

    def split_masked(line: str) -> Phrase:
        return tuple([known(t) if len(t) <= CACHED_TOKEN else mask_token(t) for t in split(line)])

    rest: Split = split_masked
    for mask in reversed(read_masks(settings, "mask")):
        rest = _stage(mask, rest)
    return rest


def _stage(mask: Mask, rest: Split) -> Split:
    substitute = mask.regex.limited("sub", mask.placeholder)
    cached = lru_cache(CACHE_SIZE)(rest)

    def stage(line: str) -> Sequence[str]:
        line = substitute(line)
        return cached(line) if len(line) <= CACHED_LINE else rest(line)

    return stage
