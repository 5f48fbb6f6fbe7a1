"""The templates as a trie of their patterns, which is built only where lines walk it.

So the first line is matched at once, however many templates there are. Where several templates
take a line, a literal word goes before a slot and a narrow slot before a wide one, from the left.
"""

from typing import Any

import cython

from streamlearn.learners.logs import spelling

from .reader import Reader
from .scanner import RANK, WORD, Token
from .template import Template
from .traits import LABEL, LEVEL, TROUBLE

WIDE = cython.declare(cython.int, spelling.WIDE)
LONG = cython.declare(cython.int, spelling.LONG)
MOST_IN_SLOT = cython.declare(cython.int, spelling.MOST_IN_SLOT)
SLOTS = cython.declare(list, [spelling.slot(bits) for bits in range(4)])


@cython.final
@cython.cclass
class Node:
    offset: cython.Py_ssize_t  # the length of what the patterns below it share
    is_built: cython.bint
    waiting: list[Template]  # all that are below it, until it is built
    children: dict[str, Any]
    has_slots: cython.bint
    template: Template | None  # the one that ends here

    def __init__(self, offset: int) -> None:
        self.offset, self.waiting, self.children, self.template = offset, [], {}, None
        self.is_built = self.has_slots = False

    @cython.cfunc
    def change(self, template: Template, adding: cython.bint) -> cython.int:
        """Add a template, or remove it."""
        if not self.is_built:
            if adding:
                self.waiting.append(template)
            else:
                self.waiting.remove(template)
        elif len(template.pattern) == self.offset:
            self.template = template if adding else None
        else:
            end: cython.Py_ssize_t = template.pattern.find(" ", self.offset)
            word: str = template.pattern[self.offset : end]
            if word not in self.children:
                self.children[word] = Node(end + 1)
                self.has_slots = self.has_slots or word[0] < " "
            child: Node = self.children[word]
            child.change(template, adding)
        return 0

    @cython.cfunc
    def find(self, line: Reader, place: cython.Py_ssize_t, tried: set[Any]) -> Template | None:
        """The template that takes the line's words from `place` on. It marks those in slots.

        `tried` has the walks after a slot that have failed, which keeps the search polynomial.
        """
        found: Template | None
        node: Node | None
        if not self.is_built:
            self.is_built = True
            while self.waiting:
                self.change(self.waiting.pop(), True)
        if place < len(line.words):
            token: Token = line.words[place]
            node = self.children.get(token.word)
            if node is not None and (found := node.find(line, place + 1, tried)) is not None:
                return found
        elif self.template is not None and not is_crowded(line, self.template):
            return self.template
        for bits in range(4 * self.has_slots):
            node = self.children.get(SLOTS[bits])
            if node is None:
                continue
            for stop in range(fill_slot(line.words, place, bits), place - 1, -1):
                if not (tried and (node, stop) in tried):
                    if (found := node.find(line, stop, tried)) is not None:
                        return found
                    tried.add((node, stop))
                if stop > place:
                    token = line.words[stop - 1]
                    token.in_slot = False
        return None


@cython.cfunc
def fill_slot(words: list[Token], place: cython.Py_ssize_t, bits: cython.int) -> cython.Py_ssize_t:
    """Mark all the words from `place` on that a slot can take, and return where they end."""
    refused: cython.int = TROUBLE | LEVEL | (0 if bits & WIDE else LABEL)
    limit: cython.Py_ssize_t = min(len(words), place + (MOST_IN_SLOT if bits & LONG else 1))
    while place < limit:
        token: Token = words[place]
        if token.traits & refused:
            break
        token.in_slot = True
        place += 1
    return place


@cython.cfunc
def is_crowded(line: Reader, template: Template) -> cython.bint:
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
