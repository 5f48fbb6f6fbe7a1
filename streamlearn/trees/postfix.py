"""Trees as strings of one token a word, so that whatever generates sentences can generate trees.

A word comes after all its dependents, and its token says how many of them stand on each side.
"""

from __future__ import annotations

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase
from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.ldg import DependencyGrammar, Rule
from streamlearn.trees.tree import Tree
from streamlearn.trees.walks import Shape, fold


def encoded(grammar: DependencyGrammar) -> Grammar:
    """A grammar with one string for each tree."""
    rules = [
        Rule(rule.name, rule.below, _token(rule.word, len(rule.left), len(rule.below)), ())
        for rule in grammar.rules
    ]
    return grammar._replace(rules=tuple(rules)).cfg()


def tokens(tree: Tree) -> Phrase:
    said: list[str] = []

    def say(shape: Shape) -> int:
        said.append(_token(shape[0], shape[1], len(shape[2:])))
        return 0

    fold(tree.words, tree.heads, {}, say)
    return tuple(said)


def _token(word: str, left: int, count: int) -> str:
    return f"{left} {count} {word}"


def decoded(said: Phrase) -> Tree:
    forest = Forest()
    stack: list[Node] = []
    for token in said:
        left, count, word = token.split(" ", 2)
        first = len(stack) - int(count)
        stack[first:] = [forest.node((word, int(left), *stack[first:]))]
    return forest.tree(stack[0])
