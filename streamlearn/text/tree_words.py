"""How a word is written in the notations for trees and for their grammars.

It stands bare where it can. Otherwise it is a JSON string, as in "10 000" or "[".
"""

import json
from unicodedata import normalize

from streamlearn.errors import InputError
from streamlearn.text.escape import escape_json

QUOTED = r'"(?:[^"\\]|\\.)*"'


def is_word(text: str) -> bool:
    """Whether a column of CoNLL-U could hold it."""
    return bool(text.strip()) and not any(character in text for character in "\0\t\n\r")


def lowered(word: str) -> str:
    return normalize("NFC", word.lower())


def quoted(word: str) -> str:
    return escape_json(json.dumps(word, ensure_ascii=False).encode()).decode()


def unquoted(text: str) -> str:
    """The word that a match of QUOTED stands for."""
    try:
        word: str = json.loads(text, strict=False)
        word.encode()
    except ValueError:
        raise InputError(f"{text} has a wrong escape; a backslash is written twice") from None
    if not is_word(word):
        raise InputError(f"{text} is no word: it is blank, or holds a tab, a line break or NUL")
    return normalize("NFC", word)
