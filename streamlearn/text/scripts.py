"""The scripts that put no spaces between words: Chinese, Japanese, Thai, Lao, Khmer and Burmese."""

from functools import cache
from typing import Any

_FIRST = "\u0e00"  # none of their letters comes before Thai's


@cache
def _patterns() -> tuple[Any, Any, Any]:
    import regex

    syllables = r"\p{Script_Extensions=Han}\p{Script_Extensions=Hira}\p{Script_Extensions=Kana}"
    letters = r"\p{Line_Break=Complex_Context}"
    return (
        regex.compile(rf"(?=\p{{L}})[{syllables}]"),
        regex.compile(letters),
        regex.compile(f"[{syllables}{letters}，！？：；]+"),
    )


def is_unspaced(text: str) -> bool:
    """Whether all of it is in those scripts."""
    return min(text) >= _FIRST and bool(_patterns()[2].fullmatch(text))


def is_unsegmented(line: str) -> bool:
    """Whether what stands between its spaces is, on average, too long for their words."""
    if max(line) < _FIRST:
        return False
    syllables, letters, _ = _patterns()
    size, pieces = (
        len(syllables.findall(line)) + len(letters.findall(line)) / 2.5,
        len(line.split()),
    )
    return size >= (3 if pieces == 1 else 5 * pieces)
