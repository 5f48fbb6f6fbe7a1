import random
from itertools import pairwise

import pytest

from streamlearn.learners.dependency.diff import TreeWitnesses as Witnesses
from streamlearn.learners.registry import open_hypothesis
from streamlearn.trees.ldg import Recogniser
from streamlearn.trees.tree import Example
from streamlearn.trees.walks import dependents
from tests.analysis.states import taught
from tests.learners.dependency.paper import EXAMPLE_5, SAMPLE_5, grammar, sample, tree
from tests.learners.dependency.targets import random_trees, small_case


@pytest.mark.parametrize("audit", ["", "auto"])
@pytest.mark.parametrize("seed", range(5))
def test_rules_contexts_and_faults_hold_in_the_target(tmp_path, seed, audit):
    target, given = small_case(seed)
    subject = open_hypothesis(taught(tmp_path / "state", target, given, audit))
    accepts, rng = Recogniser(target).accepts, random.Random(seed)
    for one in random_trees(rng, subject.dependencies, 15):
        rules = {row["word"]: row for row in subject.why(Example(one))["rules"]}
        below = dependents(one.heads)
        assert len(rules) == len(one.words) and rules[below[0][0]]["name"] == "S"
        for word, row in rules.items():
            parts = sorted([word, *below[word]])
            body = [one.words[word - 1] if each == word else rules[each]["name"] for each in parts]
            assert row["rule"].split() == [row["name"], "->", *body]
            assert not row["from"] or accepts(tree(row["from"]["tree"]))
        at = rng.randrange(len(one.words))
        spoiled = one._replace(words=(*one.words[:at], "unheard", *one.words[at + 1 :]))
        facts = subject.why(Example(spoiled))
        assert (facts["accepted"], facts["word"], facts["has"]) == (False, at + 1, [])

    cfg = subject.grammar()
    subtrees = list(map(Witnesses(cfg).subtree, range(1, len(cfg.nonterminals))))
    for one, other in pairwise(subtrees):
        facts = subject.why_alike(Example(one), Example(other))
        [row] = facts["contexts"]
        assert not facts["same_class"]
        assert sorted(accepts(tree(each["tree"])) for each in row["trees"]) == [False, True]


def test_example_5(tmp_path):
    subject = open_hypothesis(taught(tmp_path / "state", grammar(EXAMPLE_5), sample(*SAMPLE_5)))
    [row] = subject.why_alike(Example(tree("e")), Example(tree("f")))["contexts"]
    assert row["context"] == "b [d [#]]"
    assert subject.why_alike(Example(tree("c")), Example(tree("d [e]")))["same_class"]
    assert subject.why(Example(tree("a [d [f]]")))["source"].keys() == {"answer", "member"}
    assert subject.why(Example(tree("b [d [f]]")))["word"] == 1
    assert subject.why(Example(tree("d [f]")))["reason"] == "only part of a sentence"
    assert subject.why(Example(tree("d [f]"), fragment=True))["accepted"]
