from itertools import islice
from random import Random

import pytest

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.generate import at_random, shortest_first
from tests.grammar.languages import language, learned
from tests.learners.substitution.streams import random_stream


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 0), (1, 1)])
def test_each_sentence_comes_once(k, l):
    for seed in range(25):
        grammar = learned(random_stream(seed), k, l).grammar()
        expected = sorted(language(grammar, 4))
        listed = list(shortest_first(grammar, 4))
        assert sorted(listed) == expected
        assert listed == sorted(listed, key=len)
        assert sorted(at_random(grammar, Random(seed), 4)) == expected


def test_a_seed_decides_the_sentences():
    grammar = learned(["c", "aca", "bcb"]).grammar()
    one, again, other = (list(islice(at_random(grammar, Random(s), 21), 20)) for s in (1, 1, 2))
    assert one == again != other
    assert max(map(len, one)) > 7


def test_only_what_is_asked_for_is_made():
    words = [(f"w{n}",) for n in range(1000)]
    grammar = learned([*(word * 30 for word in words[:1]), *words, words[0] * 2]).grammar()
    assert [len(one) for one in islice(shortest_first(grammar, 50), 999, 1001)] == [1, 2]


def test_derivations_deeper_than_the_stack():
    grammar = learned(["c", "acb"]).grammar()
    *_, last = shortest_first(grammar, 1201)
    assert "".join(last) == "a" * 600 + "c" + "b" * 600


def test_no_sentence():
    for grammar in Grammar(), learned(["abc"]).grammar():
        assert [*shortest_first(grammar, 2), *at_random(grammar, Random(0), 2)] == []
