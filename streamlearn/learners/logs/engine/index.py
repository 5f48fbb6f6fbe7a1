"""The templates as a trie of their patterns, which is built only where lines walk it.

So the first line is matched at once, however many templates there are. Where several templates
take a line, a literal word goes before a slot and a narrow slot before a wide one, from the left.
"""

from typing import Any

import cython

from streamlearn.learners.logs import spelling

from .line import RANK, WORD, Line, key_of
from .template import Template
from .traits import LABEL, LEVEL, TROUBLE

FIRST_SLOT = cython.declare(cython.int, spelling.FIRST_SLOT)
WIDE = cython.declare(cython.int, spelling.WIDE)
LONG = cython.declare(cython.int, spelling.LONG)
MOST_IN_SLOT = cython.declare(cython.int, spelling.MOST_IN_SLOT)


@cython.final
@cython.cclass
class Node:
    offset: cython.Py_ssize_t  # the length of what the patterns below it share
    waiting: list[Template] | None  # all that are below it, until it is built
    children: dict[int, Any] | None  # by the keys of their words, but for the first
    first_key: cython.ulonglong
    first: Any
    slots: list[Any] | None  # the children by the bits of their slots
    template: Template | None  # the one that ends here

    def __init__(self, offset: cython.Py_ssize_t) -> None:
        self.offset, self.waiting = offset, []

    @cython.cfunc
    @cython.inline
    def child(self, key: cython.ulonglong) -> Any:
        if key == self.first_key:
            return self.first
        return None if self.children is None else self.children.get(key)

    @cython.cfunc
    def change(self, template: Template, adding: cython.bint) -> cython.int:
        """Add a template, or remove it."""
        if self.waiting is not None:
            if adding:
                self.waiting.append(template)
            else:
                self.waiting.remove(template)
        elif len(template.pattern) == self.offset:
            self.template = template if adding else None
        else:
            end: cython.Py_ssize_t = template.pattern.find(" ", self.offset)
            node: Node = self.made(template.pattern[self.offset : end], end + 1)
            node.change(template, adding)
        return 0

    @cython.cfunc
    def made(self, word: str, offset: cython.Py_ssize_t) -> Any:
        """The child for a word of a pattern, which is made if need be."""
        if word[0] < " ":
            bits: cython.int = ord(word[0]) - FIRST_SLOT
            self.slots = self.slots or [None] * 4
            self.slots[bits] = self.slots[bits] or Node(offset)
            return self.slots[bits]
        key = key_of(word)
        if self.first is None:
            self.first_key, self.first = key, Node(offset)
        elif self.child(key) is None:
            self.children = self.children or {}
            self.children[key] = Node(offset)
        return self.child(key)

    @cython.cfunc
    def find(self, line: Line, place: cython.int, tried: set[Any]) -> Template | None:
        """The template that takes the line's words from `place` on. It marks those in slots.

        `tried` has the walks after a slot that have failed, which keeps the search polynomial.
        """
        found: Template | None
        node: Node | None
        if self.waiting is not None:
            waiting, self.waiting = self.waiting, None
            for template in waiting:
                self.change(template, True)
        if place < line.word_count:
            node = self.child(line.word(place).key)
            if node is not None and (found := node.find(line, place + 1, tried)) is not None:
                return found
        elif self.template is not None and not is_crowded(line, self.template):
            return self.template
        if self.slots is None:
            return None
        for bits in range(4):
            node = self.slots[bits]
            if node is None:
                continue
            for stop in range(fill_slot(line, place, bits), place - 1, -1):
                if not (tried and (node, stop) in tried):
                    if (found := node.find(line, stop, tried)) is not None:
                        return found
                    tried.add((node, stop))
                if stop > place:
                    line.word(stop - 1).in_slot = False
        return None


@cython.cfunc
def fill_slot(line: Line, place: cython.int, bits: cython.int) -> cython.int:
    """Mark all the words from `place` on that a slot can take, and return where they end."""
    refused: cython.int = TROUBLE | LEVEL | (0 if bits & WIDE else LABEL)
    limit: cython.int = min(line.word_count, place + (MOST_IN_SLOT if bits & LONG else 1))
    while place < limit and not line.word(place).traits & refused:
        line.word(place).in_slot = True
        place += 1
    return place


@cython.cfunc
def is_crowded(line: Line, template: Template) -> cython.bint:
    """Whether a slot has taken a word beside the value that is its due.

    So `from <*>`, which has held names, does not take `from 192.0.2.1 reset`.
    """
    stretch: cython.Py_ssize_t = 0
    held: cython.int = 0
    has_word: cython.bint = False
    for index in range(line.count):
        token = line.token(index)
        if token.kind == WORD and not token.in_slot:
            stretch, held, has_word = stretch + 1, 0, False
        elif token.kind != RANK:
            held, has_word = held + 1, has_word or token.kind == WORD
            if has_word and held > ord(template.layout[stretch]) - ord("0"):
                return True
    return False
