"""Hypothesis strategies for trees with awkward words."""

from unicodedata import normalize

from hypothesis import strategies as st

from streamlearn.text.tree_words import is_word
from streamlearn.trees.tree import Tree, checked

AWKWARD = ["#", "_", "[", '"', "\\", "|", "->", "→", "S", "X1", "fragment:", "1", "a b", "\x1b[2J"]

words = (
    (st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=4))
    .map(lambda word: normalize("NFC", word))
    .filter(is_word)
)


@st.composite
def trees(draw):
    said = draw(st.lists(words, min_size=1, max_size=8))
    order = draw(st.permutations(range(1, len(said) + 1)))
    heads = [0] * len(said)
    for count, word in enumerate(order[1:], 1):
        heads[word - 1] = draw(st.sampled_from(order[:count]))
    return checked(Tree(tuple(said), tuple(heads)), lift=True)
