"""Users' regular expressions: Python's syntax, with a limit on the time that one line may take.

They are run by the `regex` package, as nothing can stop `re` once it backtracks without end.
"""

import re
from collections import deque
from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Any
from warnings import catch_warnings

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import flag

# In seconds. Releasing the GIL costs more than most matches do, so a first, short try keeps it.
FIRST_TRY = 0.005
LIMIT = 1.0
# A pattern that keeps running away would stall the stream, so then it gets the first try alone.
STRIKES, STRIKES_LAST = 3, 60.0
MOST_REPEATS = 100_000  # `regex` unrolls counted repeats, so they cost memory


class Regex:
    def __init__(self, setting: str, source: str, ignore_case: bool = False) -> None:
        import regex

        self.source = source
        self._name = f"{flag(setting)} '{source}'"
        try:
            # `re` is the stricter, and its syntax is that of exports. It warns of `[[:digit:]]`.
            with catch_warnings(action="error"):
                re.compile(source)
            if _repeats(re._parser.parse(source)) > MOST_REPEATS:  # type: ignore[attr-defined]
                raise self.error(f"repeats something more than {MOST_REPEATS} times")
            self.compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
        except (re.error, regex.error, Warning, OverflowError, RecursionError) as error:
            raise self.error(f"is not a regular expression of Python's: {error}") from None

    def error(self, fault: str) -> StreamlearnError:
        return StreamlearnError(f"{self._name} {fault}")

    def limited(self, method: str, *arguments: str) -> Callable[[str], Any]:
        """That method of the pattern, as a function of the text that raises InputError in time."""
        run = getattr(self.compiled, method)
        strikes = deque([-inf] * STRIKES, STRIKES)

        def call(text: str) -> Any:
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
                f"{self._name} takes too long on this line; look for repeats that can match the"
                " same text, such as (a|aa)+ or .*.*"
            )

        return call


def _repeats(tree: Any) -> int:
    """The largest product of the least counts of repeats that lie within one another."""
    if isinstance(tree, tuple) and len(tree) == 2 and str(tree[0]).endswith("_REPEAT"):
        least, _, body = tree[1]
        return max(int(least), 1) * _repeats(body)
    parts = getattr(tree, "data", tree)
    return max(map(_repeats, parts), default=1) if isinstance(parts, list | tuple) else 1
