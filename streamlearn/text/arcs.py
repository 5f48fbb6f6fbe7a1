"""A tree with its arcs drawn, for a terminal.

     ┌────┬──────┐          ┌─► the
 ┌───┤    │   ┌──┤        ┌─┴─► dog
 ▼   ▼    │   ▼  ▼        ├──── chases
the dog chases a cat      ...

The same picture is turned on its side when the words do not fit on one line.
"""

from collections import defaultdict

from streamlearn.text.columns import columns, is_reversible
from streamlearn.text.escape import escape
from streamlearn.trees.tree import Tree, arcs

# The ways in which a line leaves a cell: towards earlier words, later words, the word, and away.
BACK, ON, DOWN, UP = 1, 2, 4, 8
_ACROSS = " ───│┐┌┬│┘└┴│┤├┼"
_SIDEWAYS = " │││─└┌├─┘┐┤─┴┬┼"


def draw(tree: Tree, width: int) -> list[str]:
    words = list(map(escape, tree.words))
    widths = list(map(columns, words))
    if sum(widths) + len(words) > width or is_reversible(tree.sentence):
        return _sideways(tree, words)
    places, place = [], 0
    for size in widths:
        places.append(place + (size - 1) // 2)
        place += size + 1
    cells, height = _grid(tree, places)
    lines = [
        "".join([_ACROSS[cells[level, x]] for x in range(place)]) for level in range(height, 0, -1)
    ]
    tips = {x: "▼" if head else "│" for x, head in zip(places, tree.heads, strict=True)}
    lines += ["".join([tips.get(x, " ") for x in range(place)])] * bool(height)
    return [*map(str.rstrip, lines), " ".join(words)]


def _sideways(tree: Tree, words: list[str]) -> list[str]:
    cells, height = _grid(tree, list(range(len(words))))
    return [
        "".join(
            _SIDEWAYS[cells[level, x]] + ("─" if cells[level, x] & DOWN else " ")
            for level in range(height, 0, -1)
        )
        + ("► " if head else "─ ")
        + word
        for x, (word, head) in enumerate(zip(words, tree.heads, strict=True))
    ]


def _grid(tree: Tree, places: list[int]) -> tuple[dict[tuple[int, int], int], int]:
    """The lines through each cell, by level and place, and the number of levels."""
    cells: dict[tuple[int, int], int] = defaultdict(int)
    height = 0
    for head, dependent, level in arcs(tree):
        height = max(height, level)
        first, last = sorted((places[head - 1], places[dependent - 1]))
        for x in range(first, last):
            cells[level, x] |= ON
            cells[level, x + 1] |= BACK
        for x in (first, last):
            cells[level, x] |= DOWN
            for lower in range(1, level):
                cells[lower, x] |= UP | DOWN
    return cells, height
