"""The loops that visit every word of every query, compiled.

A tree has two forms: flat, as words and heads, and nested, as a *shape* over smaller things. `fold`
goes from the first to the second and `flatten` goes back. Neither recurses, so depth is no limit.
"""

from collections.abc import Callable, Sequence
from typing import Any

import cython

# A word, how many of its dependents stand to its left, and then all the dependents. They are
# subtrees in a forest, and states in an automaton.
Shape = tuple[Any, ...]


def dependents(heads: Sequence[int]) -> list[list[int]]:
    """The dependents of each word, left to right. Words count from 1; entry 0 holds the root."""
    below: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        below[head].append(word)
    return below


def bottom_up(below: list[list[int]]) -> list[int]:
    """The words under the root, each after its dependents."""
    order = list(below[0])
    for word in order:
        order.extend(below[word])
    order.reverse()
    return order


def fold(
    words: Sequence[str],
    heads: Sequence[int],
    known: dict[Shape, int],
    otherwise: Callable[[Shape], int],
) -> int:
    """The value of a projective tree: each word's is that of its shape over its dependents' values.

    Going from left to right, a word's dependents are finished in order and with nothing between
    them, so once it has them all they are the top of one stack.
    """
    count: cython.Py_ssize_t = len(words)
    word: cython.Py_ssize_t
    place: cython.Py_ssize_t
    size: cython.Py_ssize_t
    above: list[int] = [0, *heads]
    wanted: list[int] = [0] * (count + 1)
    found: list[int] = [0] * (count + 1)
    left: list[int] = [0] * (count + 1)
    for word in heads:
        wanted[word] += 1
    values: list[Any] = []
    for place in range(1, count + 1):
        left[place] = found[place]
        word = place
        while 0 < word <= place and found[word] == wanted[word]:
            shape: tuple[Any, ...] = (words[word - 1], left[word])
            size = wanted[word]
            if size:
                shape += tuple(values[-size:])
                del values[-size:]
            value = known.get(shape)
            values.append(otherwise(shape) if value is None else value)
            word = above[word]
            found[word] += 1
    return int(values[0])


def folded(
    words: Sequence[str],
    heads: Sequence[int],
    known: dict[Shape, int],
    otherwise: Callable[[Shape], int],
) -> list[Shape]:
    """For each word from 1, the shape whose value `fold` would take."""
    word: cython.Py_ssize_t
    each: cython.Py_ssize_t
    below = dependents(heads)
    shapes: list[Shape] = [()] * len(below)
    values: list[Any] = [0] * len(below)
    for word in bottom_up(below):
        left: cython.Py_ssize_t = 0
        for each in below[word]:
            left += each < word
        shape = shapes[word] = (words[word - 1], left, *[values[each] for each in below[word]])
        value = known.get(shape)
        values[word] = otherwise(shape) if value is None else value
    return shapes


def over(shape: tuple[Any, ...], values: list[int]) -> Shape:
    """The same shape with each dependent's value in its place."""
    parts = list(shape)
    place: cython.Py_ssize_t
    for place in range(2, len(parts)):
        parts[place] = values[parts[place]]
    return tuple(parts)


def flatten(
    root: int, shapes: list[Shape], sizes: list[int]
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The words and heads of a subtree, given the shape and the size of every subtree."""
    words: list[str] = [""] * sizes[root]
    heads: list[int] = [0] * sizes[root]
    todo: list[int] = [root, 0, 0]  # in threes: a subtree, the words before it, and its head
    start: cython.Py_ssize_t
    place: cython.Py_ssize_t
    index: cython.Py_ssize_t
    size: cython.Py_ssize_t
    while todo:
        head = todo.pop()
        start = todo.pop()
        shape: tuple[Any, ...] = shapes[todo.pop()]
        place = start
        left: cython.Py_ssize_t = shape[1]
        for index in range(2, 2 + left):
            size = sizes[shape[index]]
            place += size
        words[place] = shape[0]
        heads[place] = head
        for index in range(2, len(shape)):
            start += start == place
            todo.append(shape[index])
            todo.append(start)
            todo.append(place + 1)
            size = sizes[shape[index]]
            start += size
    return tuple(words), tuple(heads)


def matching(rules: list[tuple[str, tuple[str, ...]]], sets: list[Any]) -> frozenset[str]:
    """The names of the rules that have each of their dependents in the set at its place."""
    place: cython.Py_ssize_t
    below: tuple[str, ...]
    names: frozenset[str]
    found = []
    for name, below in rules:
        for place in range(len(below)):
            names = sets[place]
            if below[place] not in names:
                break
        else:
            found.append(name)
    return frozenset(found)
