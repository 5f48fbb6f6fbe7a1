import pytest

from streamlearn.text.arcs import draw
from streamlearn.trees.tree import Tree


@pytest.mark.parametrize("word", ["กิน", "मुझे", "日", "e\u0301e"])
def test_arcs_follow_the_columns_that_a_word_takes(word):
    assert draw(Tree((word, "ran"), (2, 0)), 80)[:-1] == draw(Tree(("we", "ran"), (2, 0)), 80)[:-1]
