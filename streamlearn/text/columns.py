"""Text in the columns of a terminal."""

from collections.abc import Iterable
from unicodedata import bidirectional

from streamlearn.text.escape import escape


def columns(text: str) -> int:
    """How wide a text is on a terminal."""
    if text.isascii():  # which spares most runs a slow import
        return len(text) or 1
    from wcwidth import wcswidth

    return max(wcswidth(text), 1)


def is_reversible(text: str) -> bool:
    """A terminal may reverse a line of right-to-left words, and what is drawn would not follow."""
    return not text.isascii() and any(bidirectional(letter) in ("R", "AL") for letter in text)


def table(rows: Iterable[list[str]]) -> list[str]:
    cells = [list(map(escape, row)) for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - columns(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]
