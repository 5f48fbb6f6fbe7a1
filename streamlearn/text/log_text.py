"""Tokens of the kind `log`, put back together for people."""

from streamlearn.grammar.table import Phrase
from streamlearn.text.tokens import LOG_PUNCTUATION

_OPENERS, _CLOSERS = frozenset("([{=|"), frozenset(")]}=|,;:")


def log_text(tokens: Phrase) -> str:
    """The line, spaced as logs mostly are. It splits into the same tokens again."""
    parts: list[str] = []
    quote, tight = "", True
    for place, token in enumerate(tokens):
        before = tokens[place - 1] if place else ""
        after = "".join(tokens[place + 1 : place + 2])
        follows_word = before not in LOG_PUNCTUATION
        glued, next_tight = token in _CLOSERS, token in _OPENERS
        if token == quote:
            quote, glued = "", True
        elif token == "'" and follows_word and after in ("s", "t", "re", "ve", "ll"):
            glued = next_tight = True
        elif token in ("'", '"') and not quote:
            quote, next_tight = token, True
        elif token == ":":
            next_tight = (
                after == ":" or before in (":", "http", "https") or (before[:1] == after[:1] == "<")
            )
        elif token == "[":
            glued = follows_word and before[:1] != "<" and tokens[place + 2 : place + 3] == ("]",)
            glued = glued and after[:1] == "<"
        elif token == ".":
            glued = not follows_word
        elif before == after == "=":  # a key that follows an empty value
            tight = False
        parts.append(token if tight or glued else " " + token)
        tight = next_tight
    return "".join(parts)
