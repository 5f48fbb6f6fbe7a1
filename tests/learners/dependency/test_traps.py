"""The six ways in which Figure 4, as printed, goes wrong."""

from streamlearn.trees.ldg import Recogniser, difference
from streamlearn.trees.tree import Example
from tests.learners.dependency.paper import EXAMPLE_5, SAMPLE_5, chain, grammar, sample, tree
from tests.learners.dependency.targets import answer_all, teach


def learned(target, *texts):
    learner = teach(sample(*texts), Recogniser(target).accepts)
    assert learner.audit_finished
    assert not learner.hypothesis.exceptions
    return learner


def all_pairs_but(missing):
    """r or s over p, which has x or y and then u or v; r lacks one pair."""
    pairs = [f"p {a} {b}" for a in "XY" for b in "UV"]
    return grammar(
        f"""
        S -> s P | r Q
        P -> {" | ".join(pairs)}
        Q -> {" | ".join(pair for pair in pairs if pair != missing)}
        X -> x
        Y -> y
        U -> u
        V -> v
        """
    )


def test_a_new_column_keeps_the_separating_context_around_it():
    learner = learned(grammar(EXAMPLE_5), *SAMPLE_5)
    assert learner.hypothesis.state(tree("e")) != learner.hypothesis.state(tree("f"))
    assert difference(learner.hypothesis.grammar(), grammar(EXAMPLE_5)) is None


def test_dependents_are_swapped_one_at_a_time():
    hypothesis = learned(all_pairs_but("p Y V"), "r [p [x] [u]]", "s [p [y] [v]]").hypothesis
    assert not hypothesis.accepts(tree("r [p [y] [v]]"))
    assert hypothesis.accepts(tree("s [p [x] [u]]"))
    assert hypothesis.state(tree("p [x] [u]")) != hypothesis.state(tree("p [y] [v]"))


def test_a_yes_is_evidence():
    assert learned(grammar(EXAMPLE_5), *SAMPLE_5).hypothesis.accepts(chain("adf"))


def test_a_no_is_evidence():
    learner = learned(all_pairs_but("p Y U"), "r [p [x] [u]]", "s [p [y] [v]]")
    refused = tree("r [p [y] [u]]")
    assert learner.answers[learner.forest.add(refused)] is False
    assert not learner.hypothesis.accepts(refused)


def test_a_fragment_gets_the_contexts_of_the_first_sentence_around_it():
    target = grammar("S -> s A\nA -> x | y | f B\nB -> x")
    learner = learned(target, "s [x]", "s [y]", "fragment: f [x]")
    assert not learner.hypothesis.accepts(chain("sfy"))
    assert difference(learner.hypothesis.grammar(), target) is None


def test_accepted_trees_still_count():
    def oracle(asked):
        return asked == chain("a" * len(asked.words)) and len(asked.words) != 5

    learner = teach([Example(chain("a")), Example(chain("aa"))], oracle)
    assert learner.hypothesis.accepts(chain("a" * 7))
    assert learner.hypothesis.accepts(chain("a" * 5))
    learner.add(Example(chain("a" * 7)))
    learner.rest()
    answer_all(learner, oracle)
    assert [n for n in range(1, 30) if not learner.hypothesis.accepts(chain("a" * n))] == [5]
    assert not learner.hypothesis.exceptions


def test_sentences_need_not_share_a_state():
    target = grammar("S -> a | b | c A\nA -> a")
    hypothesis = learned(target, "a", "b", "c [a]").hypothesis
    assert len(hypothesis.accepting) == 2
    assert difference(hypothesis.grammar(), target) is None


def test_the_side_of_a_dependent_is_part_of_a_rule():
    hypothesis = learned(grammar("S -> A v\nA -> n"), "[n] v").hypothesis
    assert hypothesis.accepts(tree("[n] v"))
    assert not hypothesis.accepts(tree("v [n]"))
