"""A parse tree, for a terminal.

           S                S
     ┌─────┼──────┐         ├─ the
     │   [dog]  [ran]       ├─ [dog] ─ cat
     │     │      │         └─ [ran] ─ slept
    the   cat   slept

It is turned on its side when the words do not fit on one line.
"""

from typing import NamedTuple

from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.text.columns import columns, is_reversible
from streamlearn.text.escape import escape

GAP = 2
DEEPEST = 30  # levels of an upright tree, and of indentation


class _Block(NamedTuple):
    lines: list[str]  # the words are the last
    width: int
    stem: int  # the column that leads up


def draw(tree: ParseTree, width: int) -> list[str]:
    tokens, depth, deepest = tree.tokens(), 0, 0
    for one in tree.walk():
        depth += isinstance(one, ParseTree) - (one is None)
        deepest = max(deepest, depth)
    if deepest <= DEEPEST and len(tokens) < width and not is_reversible("".join(tokens)):
        block = _upright(tree)
        if block.width <= width:
            return [line.rstrip() for line in block.lines]
    return _sideways(tree)


def _shown(one: ParseTree | str) -> str:
    if isinstance(one, ParseTree):
        return escape(one.label)
    return escape(one if one == one.strip() else f'"{one}"')


def _upright(tree: ParseTree | str) -> _Block:
    label = _shown(tree)
    size = columns(label)
    if isinstance(tree, str):
        return _Block([label], size, (size - 1) // 2)
    blocks = list(map(_upright, tree.children or ["ε"]))
    height, place = max(len(block.lines) for block in blocks), 0
    stems, stretched = [], []
    for lines, width, stem in blocks:
        stems.append(place + stem)
        place += width + GAP
        line = (" " * stem + "│").ljust(width)
        # A word hangs down to the last row, and a phrase from the first has its words do so.
        down = "".join(["│" if mark in "│┌┬┼┐├┤" else " " for mark in lines[-2:][0]])
        stretched.append(lines[:-1] + [down if lines[1:] else line] * (height - len(lines)))
        stretched[-1].append(lines[-1])
    below, width = [(" " * GAP).join(row) for row in zip(*stretched, strict=True)], place - GAP
    middle = (stems[0] + stems[-1]) // 2
    middle = next((stem for stem in stems[1:-1] if abs(stem - middle) <= 1), middle)
    start = middle - (size - 1) // 2
    shift = max(-start, 0)
    total = max(width, start + size) + shift
    rows = [_branches(stems, middle).ljust(width), *below]
    lines = [" " * (start + shift) + label + " " * (total - start - shift - size)]
    lines += [" " * shift + row + " " * (total - shift - width) for row in rows]
    return _Block(lines, total, middle + shift)


def _branches(stems: list[int], middle: int) -> str:
    marks = dict.fromkeys(range(stems[0], stems[-1]), "─") | dict.fromkeys(stems, "┬")
    marks |= {stems[0]: "┌", stems[-1]: "┐"} if stems[1:] else {}
    marks[middle] = "│" if not stems[1:] else "┼" if middle in stems else "┴"
    return "".join([marks.get(place, " ") for place in range(stems[-1] + 1)])


def _sideways(tree: ParseTree) -> list[str]:
    lines = []
    due: list[tuple[ParseTree | str, tuple[str, ...], str, int]] = [(tree, (), "", 0)]
    while due:
        one, margin, branch, depth = due.pop()
        text = _shown(one)
        while isinstance(one, ParseTree) and len(one.children) == 1:
            one = one.children[0]
            text += " ─ " + _shown(one)
        # Without a limit the lines of a long list would hold little but margin.
        level = f"{depth}: " * (depth > DEEPEST)
        lines.append("".join(margin) + level + branch + text)
        if isinstance(one, ParseTree):
            margin = (*margin, {"├─ ": "│  ", "└─ ": "   "}.get(branch, ""))[-DEEPEST:]
            for at, child in enumerate(reversed(one.children)):
                due.append((child, margin, "├─ " if at else "└─ ", depth + 1))
    return lines
