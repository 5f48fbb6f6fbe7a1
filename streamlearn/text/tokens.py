"""From a line to a sentence, and back to text."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from unicodedata import normalize

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase
from streamlearn.settings import Settings
from streamlearn.text.punctuation import FIRST_PUNCTUATION, PUNCTUATION

Split = Callable[[str], Sequence[str]]

# What `--tokens log` makes a token of wherever it stands, so that `uid=0` keeps its key.
LOG_PUNCTUATION = "=,;:|\"'()[]{}"
LOG_WORD = f"[^\\s{re.escape(LOG_PUNCTUATION)}]"  # one character of any other token


def punctuation(settings: Settings) -> str:
    """The characters that are tokens with no white space around them."""
    if settings.tokens == "words":
        return FIRST_PUNCTUATION if settings.token_rules == 1 else PUNCTUATION
    return LOG_PUNCTUATION if settings.tokens == "log" else ""


def word_pattern(settings: Settings) -> str:
    """A regular expression for any token that is not punctuation."""
    marks = punctuation(settings)
    return _word(marks) if settings.tokens == "words" else f"[^\\s{re.escape(marks)}]+"


def _word(marks: str) -> str:
    edge = f"[^\\s{re.escape(marks)}]"
    return f"{edge}(?:\\S*{edge})?"


def splitter(settings: Settings) -> Split:
    """From a line to its tokens, with no masks or limits."""
    if settings.tokens == "words":
        return _peeling(punctuation(settings))
    if settings.tokens == "log":
        return re.compile(f"{LOG_WORD}+|\\S").findall
    return str.split if settings.tokens == "whitespace" else str.strip


@cache
def _peeling(marks: str) -> Split:
    # A class of hundreds of marks is slow to compile and to match, and most lines need nine.
    in_ascii = "".join(filter(str.isascii, marks))
    find_mark, find_ascii = re.compile(f"[{re.escape(in_ascii)}]").search, _finder(in_ascii)
    beyond = frozenset(marks) - frozenset(in_ascii)

    def split(line: str) -> Sequence[str]:
        if line.isascii() or beyond.isdisjoint(line):
            return find_ascii(line) if find_mark(line) else line.split()
        return _finder(marks)(line)

    return split


@cache
def _finder(marks: str) -> Split:
    return re.compile(f"{_word(marks)}|\\S").findall


def separator(settings: Settings) -> str:
    """What stands between tokens when a phrase is shown."""
    return "" if settings.tokens == "chars" else " "


def can_be_typed(sentence: Phrase) -> bool:
    """With --tokens chars, no line gives a sentence that begins or ends with a space."""
    return not (sentence[0].isspace() or sentence[-1].isspace())


def tokenizer(settings: Settings) -> Callable[[str], Phrase]:
    """A function from a clean line to its tokens: none for a line that is not a sentence."""
    split, lowercase, limit = splitter(settings), settings.lowercase, settings.max_tokens
    if settings.mask or settings.mask_token:
        from streamlearn.text.masks import masking

        split = masking(split, settings)

    def tokenize(line: str) -> Phrase:
        if lowercase:
            line = normalize("NFC", line.lower())
        tokens = split(line)
        if len(tokens) > limit:
            raise InputError(
                f"the line has {len(tokens)} tokens, over the limit of {limit} (see --max-tokens)"
            )
        return tuple(tokens)

    return tokenize
