"""How much a token of a log looks like a value, and so how many different ones open its slot.

A quoted word is nearly always a value. A key, a level or a verb nearly always tells one kind of
line from another. The rules are about how logs are written; none names a message of any system.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto

from streamlearn.grammar.table import Phrase

QUOTES = ("'", '"')
_COMPOUND = re.compile(r"[a-z][._@/-]+[a-z]").search
_HOST = re.compile(r".+\.(?:com|org|net|edu|gov|io|local|internal)(?:\.[a-z]{2})?").fullmatch
_TELLING = re.compile(
    r"trace|debug|info|notice|warn|error|fatal|true|false|on|off|up|down|in|out|no|not|ok"
    r"|.*(?:[^e]ed|ing|exception|error)\.*",
    re.IGNORECASE,
).fullmatch
_TELLING_KEY = re.compile(
    r"""(?:msg|message|event|error|level|status|state|action|result)["']?[=:]["']?$""",
    re.IGNORECASE,
).search


class Look(Enum):
    VALUE = auto()  # quoted, or compound like `db.conf`
    SETTING = auto()  # after `key=`
    WORD = auto()
    LABEL = auto()  # the first word, a key, a level, a verb, capitals, what `msg=` gives

    def need(self, enough: int) -> int:
        """How many different words open such a slot, if `enough` open that of a plain word."""
        match self:
            case Look.VALUE:
                return max(enough - 2, 1)
            case Look.SETTING:
                return max(enough - 1, 2)
            case Look.WORD:
                return enough
        return 3 * enough


def plain_looks(sentence: Phrase, places: Sequence[int]) -> dict[int, Look]:
    return dict.fromkeys(places, Look.WORD)


def log_looks(line: Phrase, places: Sequence[int]) -> dict[int, Look]:
    """The look of the word in each of these places."""
    looks = {place: _look(line, place) for place in places}
    if sum(look in (Look.WORD, Look.LABEL) for look in looks.values()) >= 2:
        return looks
    # With so few plain words, what looks like a value may be all that the line has to say.
    return {place: Look.WORD if look is Look.VALUE else look for place, look in looks.items()}


def _look(line: Phrase, place: int) -> Look:
    word = line[place]
    before, after = "".join(line[max(place - 4, 0) : place]), "".join(line[place + 1 : place + 3])
    if _HOST(word):
        return Look.VALUE
    is_key = word[-1].isalnum() and after.startswith(("=", '":', "':"))
    is_first = place == 0 or before.endswith("]:")  # as after `sshd[41]:`
    if is_first or is_key or _TELLING(word) or _TELLING_KEY(before):
        return Look.LABEL
    if before.endswith(QUOTES) and after.startswith(before[-1]):
        return Look.VALUE
    if word.rpartition(".")[2].isupper():
        return Look.LABEL
    if _COMPOUND(word):
        return Look.VALUE
    return Look.SETTING if before.endswith("=") else Look.WORD
