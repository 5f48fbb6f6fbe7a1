"""The examples of Besombes and Marion, and short ways to write trees and grammars."""

from streamlearn.text import brackets, ldg
from streamlearn.trees.tree import Tree

EXAMPLE_1 = """
S  -> X2 a X3
X2 -> X1 b
X1 -> X2 b | b
X3 -> c X4 | c
X4 -> c X3
"""
SAMPLE_4 = ["[[b] b] a [c [c [c]]]"]

# The five chains that Figure 5 shows to be sentences.
EXAMPLE_5 = """
S  -> b X1 | a X2
X1 -> c | d X3
X2 -> c | d X4
X3 -> e
X4 -> e | f
"""
SAMPLE_5 = ["b [c]", "a [d [e]]", "fragment: d [f]"]


def grammar(text):
    return ldg.parse(enumerate(text.splitlines(), 1), "grammar")


def tree(text):
    return brackets.parse(text).tree


def sample(*texts):
    return [brackets.parse(text) for text in texts]


def chain(words):
    """Each word heads the next."""
    return Tree(tuple(words), tuple(range(len(words))))
