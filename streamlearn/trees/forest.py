"""Subtrees and contexts (section 2.2 of Besombes and Marion), each stored once under a number.

A subtree is a word over smaller subtrees, so it has a larger number than any of them, and two
subtrees are equal when their numbers are. A context is one level around the hole inside a smaller
context. Putting a subtree in a context therefore costs the depth of the hole, not the size of the
tree, and nothing here recurses. This is compiled.

Numbers depend on when a tree was first met. Nothing that must be reproducible may order by them.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import cython

from streamlearn.trees.tree import Tree
from streamlearn.trees.walks import Shape, flatten, fold

Node = int
Context = int

# The context around one level, and that level's shape before and after the hole.
Frame = tuple[Context, Shape, tuple[Node, ...]]

HOLE: Context = 0  # the context that is only a hole: the paper's ♯
HOLE_WORD = "\0#"  # input never holds NUL


@cython.final
@cython.cclass
class Forest:
    shapes: list[Shape] = cython.declare(list, visibility="readonly")
    sizes: list[int] = cython.declare(list, visibility="readonly")  # in words
    _nodes: dict[Shape, Node]
    _frames: list[Frame]
    _contexts: dict[Frame, Context]

    def __init__(self, data: tuple[Any, ...] = ((), (), [(HOLE, (HOLE_WORD, 0), ())])) -> None:
        """Empty, or as `to_data` gave it."""
        self.shapes, self.sizes, self._frames = map(list, data)
        self._nodes = dict(zip(self.shapes, count()))
        self._contexts = dict(zip(self._frames[1:], count(1)))

    def to_data(self) -> tuple[Any, ...]:
        return self.shapes, self.sizes, self._frames

    @cython.ccall
    def node(self, shape: tuple[Any, ...]) -> Node:
        place: cython.Py_ssize_t
        node = self._nodes.get(shape)
        if node is None:
            size: cython.longlong = 1
            for place in range(2, len(shape)):
                size += cython.cast(cython.longlong, self.sizes[shape[place]])
            node = self._nodes[shape] = len(self.sizes)
            self.sizes.append(size)
            self.shapes.append(shape)
        return node

    def add(self, tree: Tree) -> Node:
        """The number of a projective tree."""
        return fold(tree.words, tree.heads, self._nodes, self.node)

    def tree(self, root: Node) -> Tree:
        return Tree(*flatten(root, self.shapes, self.sizes))

    def inside(self, outer: Context, shape: Shape, position: int) -> Context:
        """The context `outer[shape]`, with a hole for the dependent at `position`."""
        below = shape[2:]
        frame = (outer, (shape[0], shape[1], *below[:position]), below[position + 1 :])
        context = self._contexts.get(frame)
        if context is None:
            context = self._contexts[frame] = len(self._frames)
            self._frames.append(frame)
        return context

    def plug(self, context: Context, node: Node) -> Node:
        """The paper's c[d]."""
        before: tuple[Any, ...]
        after: tuple[Node, ...]
        while context != HOLE:
            context, before, after = self._frames[context]
            node = self.node(before + (node,) + after)  # noqa: RUF005 (it is quicker)
        return node

    def outline(self, context: Context) -> Tree:
        """A context as a tree, with HOLE_WORD for its hole."""
        return self.tree(self.plug(context, self.node((HOLE_WORD, 0))))

    def outer(self, context: Context) -> Context:
        """The context around the hole's head."""
        return self._frames[context][0]

    def level(self, context: Context) -> tuple[Shape, tuple[Node, ...]]:
        """The shape right around the hole, in two parts."""
        return self._frames[context][1:]

    def splits(self, root: Node) -> Iterator[tuple[Context, Node]]:
        """Every way to write the tree as c[d], from the top down."""
        todo = [(HOLE, root)]
        for context, node in todo:
            yield context, node
            shape = self.shapes[node]
            for position, dependent in enumerate(shape[2:]):
                todo.append((self.inside(context, shape, position), dependent))
