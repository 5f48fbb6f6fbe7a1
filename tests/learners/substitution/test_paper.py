"""Clark and Eyraud's own examples, with default settings."""

from itertools import product

import pytest

from tests.harness import run
from tests.learners.sentences.cores import Learner
from tests.learners.substitution.paper import TABLE_1, TABLE_2


def learned(sample):
    learner = Learner()
    learner.learn_many(sample)
    return learner


def language(learner, alphabet, longest):
    strings = ["".join(s) for n in range(1, longest + 1) for s in product(alphabet, repeat=n)]
    return {s for s, why in zip(strings, learner.check_many(strings), strict=True) if not why}


def nested(longest, centre="c"):
    return {"a" * n + centre + "b" * n for n in range(longest // 2 + 1)} - {""}


def test_example_3_has_one_nonterminal_and_two_rules():
    table = learned(["a", "aa"]).rules()
    assert (table.tokens, list(table.lexicon)) == (["a"], [table.start])
    assert list(zip(table.heads, table.lefts, table.rights, strict=True)) == [(table.start,) * 3]


def test_example_4_has_a_class_for_each_difference():
    learner = Learner()
    learner.add(sorted(nested(13)))
    learner.fold()
    sizes = learner.graph.classes()
    classes = learner.graph.phrases(sizes, 100).values()
    differences = [{u.count("b") - u.count("a") for u in members} for members in classes]
    assert sorted(map(tuple, differences)) == [(i,) for i in range(-5, 6)]
    assert all("c" in u for members in classes for u in members)
    assert language(learner, "abc", 9) == nested(9)


def test_example_5_the_characteristic_set_is_enough():
    learner = learned(["c", "acb"])
    assert language(learner, "abc", 9) == nested(9)
    assert learner.accepts("a" * 60 + "c" + "b" * 60)


@pytest.mark.parametrize(
    ("training", "good", "starred"),
    [
        (
            TABLE_1,
            "is the man who is hungry ordering dinner?",
            ["is the man who hungry is ordering dinner?"],
        ),
        (
            TABLE_2,
            "it may have been raining.",
            ["it may have been rained.", "it may been have rain.", "it may have been rain."],
        ),
    ],
)
def test_tables_1_and_2(state, training, good, starred):
    run("learn", "--state", state, input=training)
    checked = run("check", "--state", state, "--json", input=[*training, good, *starred], code=1)
    expected = [True] * (len(training) + 1) + [False] * len(starred)
    assert [line["accepted"] for line in checked.json] == expected


def test_section_6_1_substitutable_languages_are_identified():
    assert len(language(learned(["a", "b", "ab"]), "ab", 8)) == 2**9 - 2
    assert language(learned(["abab"] * 3), "ab", 8) == {"abab"}
    assert language(learned(["aaa", "a", "aa"]), "ab", 8) == {"a" * n for n in range(1, 9)}
    halves = ["".join(s) for n in range(5) for s in product("ab", repeat=n)]
    assert language(learned(["c", "aca", "bcb"]), "abc", 9) == {w + "c" + w[::-1] for w in halves}


def test_section_6_1_other_languages_are_over_generalised():
    assert language(learned(["a", "aa"]), "a", 12) == {"a" * n for n in range(1, 13)}
    # In a^n b^n, a and aab share a context, so aab comes to stand wherever a does.
    learner = learned(sorted(nested(8, centre=""), key=len))
    assert language(learner, "ab", 8) > nested(8, centre="")
    assert learner.accepts("aababb")
