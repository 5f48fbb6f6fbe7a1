"""A dependency tree on one line: the words in order, with each dependent in square brackets.

    [[the] dog] chases [[a] cat]

The one word that stands bare at a level is the head of that level. `fragment:` in front makes it a
subtree of some sentence.
"""

import re

from streamlearn.errors import InputError
from streamlearn.text.tree_words import QUOTED, quoted, unquoted
from streamlearn.trees.forest import HOLE_WORD
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import bottom_up, dependents
from streamlearn.wording import abridged

FRAGMENT = "fragment:"
EXAMPLE = "[[the] dog] barks"

_BARE = re.compile(r'[^\s\[\]"][^\s\[\]]*')
_PIECE = re.compile(rf'{QUOTED}|{_BARE.pattern}|[\[\]"]')
_ONE_WORD = re.compile(rf"{QUOTED}|\w+")


def parse(line: str) -> Example:
    line = line.strip()
    fragment = line.startswith(FRAGMENT)
    words: list[str] = []
    heads: list[int] = []
    # For each open level: its head once that has come, and its finished dependents.
    levels: list[tuple[list[int], list[int]]] = [([], [])]
    for match in _PIECE.finditer(line, len(FRAGMENT) if fragment else 0):
        piece, (head, below) = match[0], levels[-1]
        if piece == "[":
            levels.append(([], []))
        elif piece == "]":
            if len(levels) == 1:
                raise InputError(f"the ] in column {match.end()} closes nothing")
            levels.pop()
            if not head:
                raise InputError(f"the brackets that close in column {match.end()} have no head")
            levels[-1][1].append(_attach(below, head[0], heads))
        elif piece == '"':
            raise InputError(f'the " in column {match.end()} is not closed; the word " is "\\""')
        elif head:
            raise InputError(_two_heads(line, words[head[0] - 1], piece))
        else:
            words.append(unquoted(piece) if piece[0] == '"' else piece)
            heads.append(0)
            head.append(len(words))
    if len(levels) > 1:
        raise InputError(f"a [ is not closed: {len(levels) - 1} more ] must follow")
    ((head, below),) = levels
    if head:
        _attach(below, head[0], heads)
    elif len(below) != 1:  # one pair of brackets around the whole tree does no harm
        raise InputError(f"the tree has no root: one word stands in no brackets, as in {EXAMPLE}")
    return Example(Tree(tuple(words), tuple(heads)), fragment)


def plain_words(line: str) -> tuple[str, ...]:
    """What stands between the spaces of a plain sentence. Nothing if the line is meant as a tree:
    if it has a [ that is not in quotes, or is a fragment or a single word."""
    pieces = _PIECE.findall(line)
    meant = "[" in pieces or line.lstrip().startswith(FRAGMENT) or _ONE_WORD.fullmatch(line.strip())
    return () if meant else tuple(line.split())


def _attach(below: list[int], head: int, heads: list[int]) -> int:
    for word in below:
        heads[word - 1] = head
    return head


def _two_heads(line: str, first: str, second: str) -> str:
    if "[" not in line:
        return (
            "this looks like a plain sentence, and this learner takes trees: give CoNLL-U, or put "
            f"each dependent in square brackets, as in {EXAMPLE} (or learn without --trees)"
        )
    return (
        f"{abridged(first)!r} and {abridged(second)!r} are both the head of one level; "
        f"each dependent has its own brackets, as in {EXAMPLE}"
    )


def spell(tree: Tree, fragment: bool = False) -> str:
    """What `parse` reads back. The hole of a context is written #."""
    pieces = ["", *map(_word, tree.words)]
    first, last = list(range(len(pieces))), list(range(len(pieces)))
    for word in bottom_up(dependents(tree.heads)):
        if head := tree.heads[word - 1]:
            pieces[first[word]] = "[" + pieces[first[word]]
            pieces[last[word]] += "]"
            first[head], last[head] = min(first[head], first[word]), max(last[head], last[word])
    return " ".join([FRAGMENT] * fragment + pieces[1:])


def _word(word: str) -> str:
    if word == HOLE_WORD:
        return "#"
    plain = _BARE.fullmatch(word) and word.isprintable() and not word.startswith(("#", FRAGMENT))
    return word if plain else quoted(word)
