from collections import Counter

import pytest

from streamlearn.analysis.near_misses import near_misses
from streamlearn.learners.sentences.overgeneralisation import measure
from tests.languages import orders, palindromes
from tests.learners.sentences.cores import Learner
from tests.learners.substitution.streams import random_stream


def test_each_is_one_edit_away_and_unseen():
    sentences = [tuple("abc"), tuple("bac")]
    misses = list(near_misses(sentences, 300, 0, sentences.__contains__))
    assert len(misses) == 300
    assert {miss for miss in misses if len(miss) == 3} == {tuple("acb"), tuple("bca")}
    for miss in misses:
        assert len(miss) == 3 or any(miss[:i] + miss[i + 1 :] in sentences for i in range(4))


def test_it_ends_when_all_have_been_seen():
    assert not list(near_misses([("a",)], 10, 0, lambda _: True))


def test_a_reading_tells_a_collapse_and_leaves_the_learner_alone():
    wide, right = Learner(), Learner()
    wide.learn_many(orders(400))
    right.learn_many(palindromes(400))
    before = wide.rules(), wide.work_limit, wide.count
    assert measure(wide, 0).percent > 10
    assert measure(right, 0).accepted == 0
    assert (wide.rules(), wide.work_limit, wide.count) == before


def test_long_sentences_are_measured_only_when_many_have_come():
    learner = Learner(caution=3)
    learner.learn_many([(*"x" * 40, *sentence) for sentence in orders(1600)])
    assert measure(learner, learner.distinct - 100) is None
    assert measure(learner, 0).tried >= 32


@pytest.mark.parametrize("seed", range(20))
def test_the_largest_merge_is_the_largest_that_any_change_told_of(seed):
    learner = Learner()
    changes = learner.learn_many(random_stream(seed)).changes
    told = [min(merge[2:]) for change in changes for merge in change.merges]
    largest = learner.graph.largest_merges(3)
    assert [min(merge[2:]) for merge, _, _ in largest[:1]] == sorted(told)[-1:]
    for merge, one, other in largest:
        contexts = Counter(
            (sentence[:i], sentence[i + len(phrase) :])
            for sentence, phrase in zip(map(learner.sentence, (one, other)), merge, strict=False)
            for i in range(len(sentence))
            if sentence[i : i + len(phrase)] == phrase
        )
        assert 2 in contexts.values()
