import random
from zlib import crc32

import pytest

from streamlearn.learners.dependency.table.automaton import Automaton
from streamlearn.learners.dependency.table.changes import Reason
from streamlearn.learners.dependency.table.learner import TableLearner
from streamlearn.trees.ldg import Recogniser, difference
from streamlearn.trees.tree import Example
from tests.learners.dependency.paper import EXAMPLE_5, SAMPLE_5, chain, grammar, sample, tree
from tests.learners.dependency.targets import answer_all, large_case, small_case, teach


def chance(asked, salt):
    """From 0 to 1, and always the same for one tree."""
    return crc32(repr((salt, asked)).encode()) / 2**32


def fallible(target, *, unsure=0.0, wrong=0.0):
    accepts = Recogniser(target).accepts
    return lambda asked: (
        None if chance(asked, 1) < unsure else accepts(asked) != (chance(asked, 2) < wrong)
    )


def agrees_with_all_it_knows(learner, examples):
    """By the hypothesis itself, and by its grammar."""
    known = {learner.forest.tree(node): learner.verdict(node) for node in learner.answers}
    known |= {example.tree: True for example in examples if not example.fragment}
    judges = learner.hypothesis.accepts, Recogniser(learner.hypothesis.grammar()).accepts
    return all(judge(t) == m for t, m in known.items() if m is not None for judge in judges)


@pytest.mark.parametrize("full_audit", [True, False])
def test_a_representative_sample_gives_exactly_the_target(full_audit):
    for seed in range(20):  # scripts/score-trees does 200
        target, examples = small_case(seed)
        learner = teach(examples, Recogniser(target).accepts, full_audit=full_audit)
        assert difference(learner.hypothesis.grammar(), target) is None, seed
        if full_audit or learner.sample.cells <= 10_000:
            assert learner.audit_finished
            assert learner.audit.audited == learner.sample.cells


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_a_large_sample_takes_a_hundredth_of_the_table(seed):
    target, examples = large_case(seed)
    learner = teach(examples, Recogniser(target).accepts)
    assert difference(learner.hypothesis.grammar(), target) is None
    assert 100 * len(learner.answers) <= learner.sample.cells
    assert not learner.audit_finished


@pytest.mark.parametrize("flaws", [{}, {"unsure": 0.2}, {"unsure": 1}, {"wrong": 0.02}])
def test_every_hypothesis_agrees_with_its_trees_and_all_answers_so_far(flaws):
    checked = 0
    for seed in range(6 if "wrong" not in flaws else 3):
        target, examples = small_case(seed)
        examples, oracle = examples[: 3 if "wrong" in flaws else 12], fallible(target, **flaws)
        learner, copy = TableLearner(), Automaton()
        for example in examples:
            learner.add(example)
        learner.rest()
        while learner.questions and len(learner.answers) < 2000:
            node = next(iter(learner.questions))
            assert node not in learner.answers
            learner.answer(node, oracle(learner.forest.tree(node)))
            if changes := learner.publisher.changes:
                assert agrees_with_all_it_knows(learner, examples[: changes[-1].taken])
                for change in changes:
                    copy.revise(change.revision)
                assert copy == learner.hypothesis
                changes.clear()
                checked += 1
    assert checked


@pytest.mark.parametrize("seed", range(8))
def test_neither_the_order_of_answers_nor_the_pace_of_the_trees_matters(seed):
    target, examples = small_case(seed)
    oracle, rng = Recogniser(target).accepts, random.Random(seed)
    hurried = TableLearner()
    for example in examples:
        hurried.add(example)
        for node in rng.sample(list(hurried.questions), len(hurried.questions) // 2):
            hurried.answer(node, oracle(hurried.forest.tree(node)))
        if rng.random() < 0.5:
            answer_all(hurried, oracle, rng)
    hurried.rest()
    answer_all(hurried, oracle, rng)
    assert hurried.publisher.changes == teach(examples, oracle).publisher.changes


def test_needed_questions_come_before_the_audit_and_interrupt_it():
    oracle = Recogniser(grammar(EXAMPLE_5)).accepts
    learner = TableLearner()
    for example in sample(*SAMPLE_5[:2]):
        learner.add(example)
    answer_all(learner, oracle)
    assert learner.hypothesis.accepts(chain("ade"))
    learner.rest()
    assert learner.auditing and learner.questions
    learner.add(Example(chain("adf")))
    assert learner.questions and not learner.auditing


def test_dont_know_is_never_taken_as_no():
    examples = sample("s [x]", "s [y]", "t [x]")
    learner = teach(examples, lambda asked: None if asked == chain("ty") else len(asked.words) == 2
                    and asked.words[0] in "st" and asked.words[1] in "xy")  # fmt: skip
    assert learner.answers[learner.forest.add(chain("ty"))] is None
    assert learner.hypothesis.accepts(chain("ty"))


def test_answers_that_come_after_dont_know_put_the_hypothesis_right():
    for seed in range(12):
        target, examples = small_case(seed)
        examples = [example for example in examples if not example.fragment]
        oracle = Recogniser(target).accepts
        learner = teach(examples, fallible(target, unsure=0.3))
        for node in [node for node, member in learner.answers.items() if member is None]:
            learner.answer(node, oracle(learner.forest.tree(node)))
        answer_all(learner, oracle)
        assert not learner.hypothesis.exceptions
        assert agrees_with_all_it_knows(learner, examples)


def test_a_correction_holds_at_once_and_leads_to_the_target():
    corrected = 0
    for seed in range(12):
        target, examples = small_case(seed)
        oracle, right = Recogniser(target).accepts, teach(examples, Recogniser(target).accepts)
        if not right.answers:
            continue
        slip = right.forest.tree(random.Random(seed).choice(list(right.answers)[:20]))
        learner = teach(examples, lambda asked: oracle(asked) != (asked == slip))  # noqa: B023
        assert learner.correct(learner.forest.add(slip), oracle(slip))
        assert learner.publisher.changes[-1].reason in (Reason.CORRECTION, Reason.AUDIT)
        assert learner.hypothesis.accepts(slip) == oracle(slip)
        answer_all(learner, oracle)
        assert difference(learner.hypothesis.grammar(), target) is None
        corrected += 1
    assert corrected > 8


def test_a_correction_holds_at_once_while_questions_are_open():
    oracle = Recogniser(grammar(EXAMPLE_5)).accepts
    learner = teach(sample(*SAMPLE_5), oracle)
    learner.add(Example(chain("gh")))
    for words, member in [("xyz", True), ("adf", False), ("be", True), ("xyz", False)]:
        assert learner.questions
        learner.correct(learner.forest.add(chain(words)), member)
        assert learner.hypothesis.accepts(chain(words)) == member
        assert agrees_with_all_it_knows(learner, sample(*SAMPLE_5))
    answer_all(learner, oracle)
    assert not learner.hypothesis.exceptions
    assert agrees_with_all_it_knows(learner, [Example(chain("gh"))])


def test_a_given_tree_overrules_an_answer_and_no_answer_overrules_it():
    learner = teach(sample(*SAMPLE_5), Recogniser(grammar(EXAMPLE_5)).accepts)
    refused = learner.forest.add(chain("bdf"))
    assert learner.answers[refused] is False
    assert not learner.add(Example(chain("bdf")))
    assert learner.hypothesis.accepts(chain("bdf"))
    assert not learner.answer(refused, False)
    assert not learner.correct(refused, False)
    assert learner.hypothesis.accepts(chain("bdf"))


@pytest.mark.parametrize(
    "oracle",
    [
        lambda asked: chance(asked, 0) < 0.5,
        lambda asked: asked.words.count("a") == asked.words.count("b"),
    ],
    ids=["random", "not regular"],
)
def test_the_dialogue_ends_though_the_answers_fit_no_grammar(oracle):
    examples = sample("a [b]", "a [a [b [b]]]", "[a] b [[b] a]")
    assert agrees_with_all_it_knows(teach(examples, oracle, full_audit=True), examples)


def test_a_tree_of_a_thousand_levels():
    learner = teach([Example(chain("a" * 1000))], lambda asked: len(asked.words) % 2 == 0)
    assert difference(learner.hypothesis.grammar(), grammar("S -> a O\nO -> a | a S")) is None
    assert not learner.hypothesis.accepts(tree("[a] a"))
