"""From a line to a sentence, and back to text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase
from streamlearn.settings import Settings

# What `--tokens words` peels off the edges of a word, one token each.
PUNCTUATION = (
    '.,;:!?"()'
    "¡¿…‼⁇⁈⁉‽·"  # Latin and Greek
    "“”„‟«»〝〞〟＂「」『』｢｣"  # double quotes, and the corner brackets that serve as them
    "。．｡，、､；：！？（）﹐﹑﹒﹔﹕﹖﹗﹙﹚"  # Chinese, Japanese and Korean
    "،؛؟۔﴾﴿"  # Arabic
    "।॥։՝።፣፤፥፧။၊។"  # Indic, Armenian, Ethiopic, Burmese and Khmer
)
_MARK = f"[{re.escape(PUNCTUATION)}]"
_EDGE = f"[^\\s{re.escape(PUNCTUATION)}]"
_find_mark = re.compile(_MARK).search
_find_words = re.compile(f"{_EDGE}(?:\\S*{_EDGE})?|{_MARK}").findall

# What `--tokens log` makes a token of wherever it stands, so that `uid=0` keeps its key.
LOG_PUNCTUATION = "=,;:|\"'()[]{}"
LOG_WORD = f"[^\\s{re.escape(LOG_PUNCTUATION)}]"  # one character of any other token


class Word(NamedTuple):
    """Regular expressions for a token that is not punctuation, and for its two ends."""

    whole: str
    start: str  # whatever may come before some part of it
    end: str


WORDS = {
    "words": Word(f"{_EDGE}(?:\\S*{_EDGE})?", f"(?:{_EDGE}\\S*)?", f"(?:\\S*{_EDGE})?"),
    "whitespace": Word(r"\S+", r"\S*", r"\S*"),
    "log": Word(f"{LOG_WORD}+", f"{LOG_WORD}*", f"{LOG_WORD}*"),
}


def _words(line: str) -> list[str]:
    return _find_words(line) if _find_mark(line) else line.split()


SPLITTERS: dict[str, Callable[[str], Sequence[str]]] = {
    "words": _words,
    "whitespace": str.split,
    "chars": str.strip,
    "log": re.compile(f"{LOG_WORD}+|\\S").findall,
}


def separator(settings: Settings) -> str:
    """What stands between tokens when a phrase is shown."""
    return "" if settings.tokens == "chars" else " "


def can_be_typed(sentence: Phrase) -> bool:
    """With --tokens chars, no line gives a sentence that begins or ends with a space."""
    return not (sentence[0].isspace() or sentence[-1].isspace())


def tokenizer(settings: Settings) -> Callable[[str], Phrase]:
    """A function from a clean line to its tokens: none for a line that is not a sentence."""
    split, lowercase, limit = SPLITTERS[settings.tokens], settings.lowercase, settings.max_tokens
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
