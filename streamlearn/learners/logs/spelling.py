"""A template taken apart: its words, how each looks, and the gaps between them.

Only a new line and `parse` need this. A template keeps it packed in its `pattern` and `layout`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from streamlearn.learners.logs import lexicon
from streamlearn.text.tokens import LOG_WORD

SLOT = "<*>"  # how every slot is shown

# In a gap: where a number has stood, and where something like a name has.
NUMERIC, NAMED = "\x0e", "\x0f"
RANK = "\x10"  # and where the level has
KEYED = "\x12"  # where JSON begins, in a line that is laid out by its keys
MASKED = "\x11"  # before a placeholder that the user has named, which is shown by that name

# Among the words, a slot is the character FIRST_SLOT plus these bits. It may hold a value instead.
FIRST_SLOT = 1
WIDE = 1  # it takes labels too
LONG = 2  # it takes up to MOST_IN_SLOT words, not one
MOST_IN_SLOT = 6

# See engine/template.py.
STRETCH = 64
MOST_SHOWN, ROOMY = 2000, 0x1000

# The look of a word says how readily it becomes a slot. It is in capitals if only a WIDE slot
# takes the word.
FIXED = "x"  # a word of trouble or a level, which no slot takes
LABEL = "l"  # the first word, a key, a verb, a state, a word in capitals
WORD = "w"
NAME = "n"  # as after `user`
SOURCE = "s"
OPEN = "*"

MESSAGE_KEYS = ("msg", "message", "event", "log", "MESSAGE")

# Cuts as `--tokens log` does, for the fields and the states that have lists of tokens.
tokens_of = re.compile(rf"{LOG_WORD}+|\S").findall

_PART = "\x1f"
_BLANKS = re.compile(r"(?!\t\Z)[\s\x00-\x11\x13-\x1f]+")  # a tab alone divides columns
_VALUES = re.compile(f"[{NUMERIC}{NAMED}]")
_LONG_RUN = re.compile(f"([{NUMERIC}{NAMED}])(?:[^{NUMERIC}{NAMED}]*[{NUMERIC}{NAMED}]){{12,}}")
_PLACEHOLDER = re.compile(r"<\w+>").match
_NAME_LIKE = re.compile(r"[^\W\d]|\d+(\.\d+){3}").match
_JOINED_CAPITALS = re.compile(r"[A-Z][a-z]+[A-Z]").match  # as in `for CloudFront`


class Token(NamedTuple):
    start: int
    end: int
    word: str  # empty for a value, and for the level
    traits: int
    is_literal: bool  # the level, or a word that no slot took


def is_slot(word: str) -> bool:
    return word < " "


def slot(bits: int) -> str:
    return chr(FIRST_SLOT + bits)


def bits_of(word: str) -> int:
    return ord(word) - FIRST_SLOT


def values_in(gap: str) -> int:
    return gap.count(NUMERIC) + gap.count(NAMED) + gap.count(MASKED)


class Spelling(NamedTuple):
    words: Sequence[str]
    looks: str  # one for each word
    gaps: Sequence[str]  # before each word, and after the last

    @classmethod
    def of_line(cls, text: str, tokens: Sequence[Token]) -> Spelling:
        words, gaps, end = [], [""], 0
        for token in tokens:
            gaps[-1] += _BLANKS.sub(" ", text[end : token.start])
            end = token.end
            if token.word:
                words.append(token.word)
                gaps.append("")
            elif token.is_literal:
                gaps[-1] += RANK
            elif name := _PLACEHOLDER(text, token.start, token.end):
                gaps[-1] += MASKED + name[0]
            else:
                gaps[-1] += NAMED if _NAME_LIKE(text, token.start) else NUMERIC
        gaps[-1] = (gaps[-1] + _BLANKS.sub(" ", text[end:])).rstrip(" ")
        gaps[0] = gaps[0].lstrip(" ")
        gaps = [gap if len(gap) < 24 else _LONG_RUN.sub(r"\1", gap)[:200] for gap in gaps]
        return cls(words, _looks(text, tokens), gaps)

    @classmethod
    def unpack(cls, pattern: str, layout: str) -> Spelling:
        _, looks, *gaps = layout.split(_PART)
        return cls(pattern.split(" ")[:-1], looks, gaps)

    @property
    def pattern(self) -> str:
        return "".join([word + " " for word in self.words])

    @property
    def layout(self) -> str:
        shown, stretch = [chr(ord("0") + min(slots, MOST_SHOWN)) for slots in self.slots()], 0
        for word in self.words:
            if not is_slot(word):
                stretch += 1
            elif bits_of(word) & LONG:
                shown[stretch] = chr(ord(shown[stretch]) | ROOMY)
        return _PART.join(["".join(shown), self.looks, *self.gaps])

    def text(self, levels: Sequence[str]) -> str:
        words = [NAMED if is_slot(word) else word for word in self.words]
        text = "".join([gap + word for gap, word in zip(self.gaps, [*words, ""], strict=True)])
        text = _VALUES.sub(SLOT, text).replace(MASKED, "").replace(KEYED, "")
        return text.replace(RANK, "|".join(levels))

    def slots(self) -> list[int]:
        """How many slots each stretch shows."""
        counts = [values_in(self.gaps[0])]
        for word, gap in zip(self.words, self.gaps[1:], strict=True):
            if is_slot(word):
                counts[-1] += 1 + values_in(gap)
            else:
                counts.append(values_in(gap))
        return counts

    def opened(self, start: int, stop: int, bits: int) -> Spelling:
        """With one slot in place of these words."""
        return Spelling(
            [*self.words[:start], slot(bits), *self.words[stop:]],
            self.looks[:start] + OPEN + self.looks[stop:],
            [*self.gaps[: start + 1], *self.gaps[stop:]],
        )

    def places(self) -> list[int]:
        """The place of each slot that it shows."""
        counts = enumerate(self.slots())
        return [stretch * STRETCH + rank for stretch, count in counts for rank in range(count)]

    def showing(self, line: Spelling, literal: Sequence[bool]) -> Spelling:
        """With the gaps of a line that it takes, where only that has a value or a level.

        `literal` says of each word of the line whether it is one of the template's own.
        """
        theirs = [line.gaps[0]]
        for is_literal, gap in zip(literal, line.gaps[1:], strict=True):
            theirs += [gap] * is_literal
        starts = [0, *(index + 1 for index, word in enumerate(self.words) if not is_slot(word))]
        gaps, has_level = list(self.gaps), RANK in "".join(self.gaps)
        for start, slots, gap in zip(starts, self.slots(), theirs, strict=True):
            if not slots and values_in(gap):
                gaps[start] = (
                    gap.replace(RANK, "") if has_level and RANK not in gaps[start] else gap
                )
        if not has_level and RANK in "".join(line.gaps) and RANK not in "".join(gaps):
            gaps[0] = f"{RANK} {gaps[0]}"
        return self._replace(gaps=gaps)

    def without(self, gone: Sequence[bool]) -> Spelling:
        """With a value in place of each of the words that are marked."""
        kept = Spelling(words := list[str](), "", gaps := [self.gaps[0]])
        for word, is_gone, gap in zip(self.words, gone, self.gaps[1:], strict=True):
            if is_gone:
                gaps[-1] += NAMED + gap
            else:
                words.append(word)
                gaps.append(gap)
        looks = [look for look, is_gone in zip(self.looks, gone, strict=True) if not is_gone]
        return kept._replace(looks="".join(looks))


def _looks(text: str, tokens: Sequence[Token]) -> str:
    looks, is_first, before = [], True, 0
    for token in tokens:
        if token.word:
            look = _look(text, token, before, is_first)
            is_first = is_first and look == SOURCE
            looks.append(look.upper() if token.traits & lexicon.LABEL else look)
        before = token.traits
    return "".join(looks)


def _look(text: str, token: Token, before: int, is_first: bool) -> str:
    traits, after = token.traits, text[token.end : token.end + 2]
    if traits & (lexicon.TROUBLE | lexicon.LEVEL):
        return FIXED
    if traits & lexicon.SOURCE and not (traits & lexicon.LABEL and token.word.islower()):
        return SOURCE
    if before & lexicon.BEFORE_STATE or after.startswith(("=", '":', "':")):
        return LABEL
    if before & lexicon.BEFORE_NAME and (
        not traits & (lexicon.LABEL | lexicon.PREPOSITION) or token.word.isupper()
    ):
        return NAME
    if traits & (lexicon.LABEL | lexicon.PREPOSITION) or is_first:
        return LABEL
    if before & lexicon.PREPOSITION and _JOINED_CAPITALS(token.word):
        return NAME
    is_compound = not token.word.replace("-", "", 1).isalpha()
    if after[:1] == ":" and after[1:].isalpha():  # a name with its tag, as in `zsh:amd64`
        return NAME
    return NAME if is_compound or text[token.start - 1] in "\"'" else WORD
