"""Users' regular expressions, with a limit on the time that one line may take.

They mean what they do to `re`. But nothing can stop `re` once it backtracks without end, so they
are run by the `regex` package, spelled so that it has no say in their meaning.
"""

import re
from collections import deque
from collections.abc import Callable
from functools import cached_property
from math import inf
from time import monotonic
from typing import Any
from unicodedata import normalize
from warnings import catch_warnings

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import flag
from streamlearn.text.respelling import parsed, spelled

# In seconds. Releasing the GIL costs more than most matches do, so a first, short try keeps it.
FIRST_TRY = 0.005
LIMIT = 1.0
# A pattern that keeps running away would stall the stream, so then it gets the first try alone.
STRIKES, STRIKES_LAST = 3, 60.0
MOST_REPEATS = 100_000  # `regex` unrolls counted repeats, so they cost memory


# An escape, a class, or characters that NFC may join.
_LETTERS = r"[A-Za-z]?[^\x00-\x7f]+"
_PIECE = re.compile(rf"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|{_LETTERS}", re.DOTALL)


class Regex:
    """`rules` is the setting `token_rules`. With 1, `regex` says what is a letter or a space."""

    def __init__(
        self, setting: str, source: str, ignore_case: bool = False, rules: int = 2
    ) -> None:
        import regex

        self.name = f"{flag(setting)} '{source}'"
        self._source, self._flags = _composed(source), re.IGNORECASE if ignore_case else 0
        self._judge = regex if rules == 1 else re
        try:
            with catch_warnings(action="error"):  # it warns of `[[:digit:]]`
                compiled = re.compile(self._source, self._flags)
                self._tree = parsed(self._source, self._flags)
            if _repeats(self._tree) > MOST_REPEATS:
                raise self.error(f"repeats something more than {MOST_REPEATS} times")
            self._for_ascii = regex.compile(spelled(self._tree, self._judge, "ascii"), regex.V1)
        except (re.error, regex.error, Warning, OverflowError, RecursionError) as error:
            raise self.error(f"is not a regular expression of Python's: {error}") from None
        self.groups, self.named_groups = compiled.groups, compiled.groupindex

    @cached_property
    def _for_any(self) -> Any:
        import regex

        return regex.compile(spelled(self._tree, self._judge, "regex"), regex.V1)

    @cached_property
    def source(self) -> str:
        """For `re`, flags included, and fit to stand within another expression."""
        if self._judge is not re and re.search(r"\\[wdsbWDSB]", self._source):
            return f"(?:{spelled(self._tree, self._judge, 're')})"
        source, flags = self._source, "i" if self._flags else ""
        while given := re.match(r"\(\?([aimsux]+)\)", source):
            source, flags = source[given.end() :], flags + given[1]
        return f"(?{''.join(sorted(set(flags)))}:{source}" + ("\n)" if "x" in flags else ")")

    def error(self, fault: str) -> StreamlearnError:
        return StreamlearnError(f"{self.name} {fault}")

    def limited(self, method: str, *arguments: str) -> Callable[[str], Any]:
        """That method of the pattern, as a function of the text that raises InputError in time."""
        in_ascii = getattr(self._for_ascii, method)
        strikes = deque([-inf] * STRIKES, STRIKES)

        def call(text: str) -> Any:
            run = in_ascii if text.isascii() else getattr(self._for_any, method)
            try:
                return run(*arguments, text, timeout=FIRST_TRY, concurrent=False)
            except TimeoutError:
                pass
            if monotonic() - strikes[0] > STRIKES_LAST:
                try:
                    return run(*arguments, text, timeout=LIMIT, concurrent=True)
                except TimeoutError:
                    strikes.append(monotonic())
            raise InputError(
                f"{self.name} takes too long on this line; look for repeats that can match the"
                " same text, such as (a|aa)+ or .*.*"
            )

        return call


def _composed(source: str) -> str:
    """With its letters in NFC, as lines are."""

    def letters(found: re.Match[str]) -> str:
        # NFC takes a few letters apart, and a class can't hold those.
        return min(normalize("NFC", found[0]), found[0], key=len)

    def piece(found: re.Match[str]) -> str:
        if found[0][0] == "[":
            return re.sub(rf"(?<!\\){_LETTERS}", letters, found[0])
        if found[0][0] == "\\":
            return found[0]
        joined = letters(found)
        apart = [normalize("NFC", letter) for letter in joined]
        return "".join([one if len(one) == 1 else f"(?:{one})" for one in apart])

    return source if source.isascii() else _PIECE.sub(piece, source)


def _repeats(tree: Any) -> int:
    """The largest product of the least counts of repeats that lie within one another."""
    if isinstance(tree, tuple) and len(tree) == 2 and str(tree[0]).endswith("_REPEAT"):
        least, _, body = tree[1]
        return max(int(least), 1) * _repeats(body)
    parts = getattr(tree, "data", tree)
    return max(map(_repeats, parts), default=1) if isinstance(parts, list | tuple) else 1
