"""A regular expression of `re`'s, written again so that nothing is left to interpretation.

The `regex` package reads the same text differently: its `\\w` takes combining marks, its `\\s` and
its cases differ, and `{s}` makes a match fuzzy. So `re` parses the text and is asked for the
members of each class, and all that is written back is lists of characters, groups and repeats.

Asking about every character of Unicode takes a tenth of a second, so there is also a spelling that
holds only for ASCII text.
"""

import re
import sys
from re import _constants as code  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from types import ModuleType
from typing import Any, Literal

from streamlearn.grammar.characters import ONE_CHARACTER, Characters, matched_by, ranges

Reader = Literal["ascii", "regex", "re"]  # `regex` on ASCII text or on any, or `re`

_WORD = [(code.CATEGORY, code.CATEGORY_WORD)]
_REPEATS = {code.MAX_REPEAT: "", code.MIN_REPEAT: "?", code.POSSESSIVE_REPEAT: "+"}
_RANGES_AT_ONCE = 24


def parsed(source: str, flags: int) -> Any:
    return _parser.parse(source, flags)


def spelled(tree: Any, judge: ModuleType, reader: Reader) -> str:
    """`judge` is the module that says which characters a class has."""
    return _Spelling(tree, judge, reader).series(tree, tree.state.flags)


class _Spelling:
    def __init__(self, tree: Any, judge: ModuleType, reader: Reader) -> None:
        self._judge, self._reader = judge, reader
        self._below = 0x80 if reader == "ascii" else sys.maxunicode + 1
        self._names = {number: name for name, number in tree.state.groupdict.items()}

    def series(self, items: Any, flags: int) -> str:
        return "".join([self._item(kind, value, flags) for kind, value in items])

    def _item(self, kind: Any, value: Any, flags: int) -> str:
        if kind in ONE_CHARACTER:
            return self._class(matched_by(kind, value, flags, self._below, self._judge))
        if kind in _REPEATS:
            least, most, part = value
            count = f"{{{least},{'' if most is code.MAXREPEAT else most}}}"
            return f"(?:{self.series(part, flags)}){count}{_REPEATS[kind]}"
        if kind is code.SUBPATTERN:
            number, on, off, part = value
            name = f"?P<{self._names[number]}>" if number in self._names else ""
            flags &= ~re.ASCII if on & re.UNICODE else -1
            return f"({name if number else '?:'}{self.series(part, (flags | on) & ~off)})"
        if kind is code.BRANCH:
            return f"(?:{'|'.join([self.series(part, flags) for part in value[1]])})"
        if kind is code.ATOMIC_GROUP:
            return f"(?>{self.series(value, flags)})"
        if kind in (code.ASSERT, code.ASSERT_NOT):
            sign = "<" * (value[0] < 0) + ("=" if kind is code.ASSERT else "!")
            return f"(?{sign}{self.series(value[1], flags)})"
        if kind is code.AT:
            return self._anchor(value, flags)
        if kind is code.GROUPREF:
            ignoring = "i" if self._reader == "re" else "i-f"
            return f"(?{ignoring if flags & re.IGNORECASE else ''}:\\{value})"
        if kind is code.GROUPREF_EXISTS:
            number, yes, no = value
            return f"(?({number}){self.series(yes, flags)}|{self.series(no or (), flags)})"
        assert kind is code.FAILURE
        return "(?!)"

    def _anchor(self, which: Any, flags: int) -> str:
        if which in (code.AT_BOUNDARY, code.AT_NON_BOUNDARY):
            if self._reader == "ascii":
                return r"\b" if which is code.AT_BOUNDARY else r"\B"
            word = self._item(code.IN, _WORD, flags)
            after, otherwise = "!=" if which is code.AT_BOUNDARY else "=!"
            return f"(?:(?<={word})(?{after}{word})|(?<!{word})(?{otherwise}{word}))"
        if which in (code.AT_BEGINNING, code.AT_END):
            sign = "^" if which is code.AT_BEGINNING else "$"
            return f"(?m:{sign})" if flags & re.MULTILINE else sign
        return r"\A" if which is code.AT_BEGINNING_STRING else r"\Z"

    def _class(self, members: Characters) -> str:
        runs = list(ranges(members))
        if not runs:
            return "(?:(?!).)"  # one character wide, as a look behind must be
        if len(runs) <= _RANGES_AT_ONCE or self._reader == "re":
            return _listed(runs)
        # `regex` tries ranges in turn, so each few of them stand behind one that covers them.
        parts = [runs[at : at + _RANGES_AT_ONCE] for at in range(0, len(runs), _RANGES_AT_ONCE)]
        covered = [f"[{_listed([(p[0][0], p[-1][1])])}&&{_listed(p)}]" for p in parts]
        return f"[{''.join(covered)}]"


def _listed(runs: list[tuple[str, str]]) -> str:
    return f"[{''.join(['-'.join(map(_escaped, dict.fromkeys(run))) for run in runs])}]"


def _escaped(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"
