"""What the weighted learner learns, in a batch and from a stream."""

from collections import Counter
from itertools import islice, product
from math import exp, log
from random import Random

import pytest

from streamlearn import WeightedLearner
from streamlearn.grammar.generate import shortest_first
from streamlearn.learners.weighted.sample import AS_COUNTS, AS_EVIDENCE
from tests.learners.weighted.targets import (
    AGREEMENT,
    BREAKS,
    CLASSICS,
    SLIPS,
    Target,
    corrupted,
    random_target,
    written,
)


def fitted(sentences):
    learner = WeightedLearner(tokens="whitespace")
    learner.fit(sentences)
    return learner


def shortest(grammar):
    """Every sentence, up to the last length that 3,000 of them complete."""
    found = list(islice(shortest_first(grammar, 40), 3000))
    return {one for one in found if len(found) < 3000 or len(one) < len(found[-1])}


def error(learner, good, bad):
    refused = sum(not learner.accepts(one) for one in good) / len(good)
    return 100 * (refused + sum(map(learner.accepts, bad)) / len(bad))


def phrase_rules(learner):
    return int(str(learner.grammar()).split(": ")[1].split()[0])


@pytest.mark.parametrize("name", CLASSICS)
def test_a_textbook_language_is_learned_exactly_from_200_sentences(name):
    target = CLASSICS[name]
    learner = fitted(target.sample(200, Random(7)))
    assert shortest(learner.grammar()) == shortest(target.grammar)
    assert phrase_rules(learner) <= target.size + 2


def test_agreement_across_a_phrase():
    learner = fitted(AGREEMENT.sample(400, Random(0)))
    assert shortest(learner.grammar()) == shortest(AGREEMENT.grammar)


def test_tags_that_must_match():
    tags = {f"<{tag}> Inside </{tag}>": 1 for tag in ("a", "b", "c", "d", "e")}
    target = written(S=tags, Inside={"S": 2, "S S": 1, "one": 2, "two": 2})
    learner = fitted(target.sample(400, Random(0)))
    assert learner.accepts("<a> <b> <c> one </c> <e> two </e> </b> </a>")
    assert not learner.accepts("<a> <b> one </a> </b>")


@pytest.mark.parametrize(("seed", "kinds"), [(2, SLIPS), (4, SLIPS), (1, BREAKS), (2, BREAKS)])
def test_damaged_lines_are_set_aside_and_still_accepted(seed, kinds):
    target = random_target(seed)
    train, good, bad = target.task(2000, seed, tests=200)
    fed = corrupted(train, kinds, seed)
    learner = fitted(fed)
    assert error(learner, good, bad) <= 1 and all(map(learner.accepts, fed))
    assert len(learner.slips()) >= 10 and not any(map(target.accepts, learner.slips()))


def test_slips_as_common_as_one_line_in_ten():
    train, good, bad = random_target(3).task(2000, 1, tests=200)
    assert error(fitted(corrupted(train, SLIPS, 1, percent=10)), good, bad) <= 1


def test_a_slip_never_stands_inside_another_sentence():
    learner = fitted([*CLASSICS["anbn"].sample(300, Random(0)), ("a", "b", "a", "b", "b")])
    assert learner.slips() == [("a", "b", "a", "b", "b")]
    assert not learner.accepts("a a b a b b b")
    assert {len(one) % 2 for one in shortest(learner.grammar()) if len(one) != 5} == {0}


def test_a_batch_does_not_depend_on_its_order():
    fed = corrupted(AGREEMENT.sample(300, Random(1)), SLIPS, 1)
    assert str(fitted(fed).grammar()) == str(fitted(Random(2).sample(fed, len(fed))).grammar())


def test_every_version_accepts_all_that_was_fed():
    fed = corrupted(CLASSICS["arithmetic"].sample(150, Random(3)), SLIPS + BREAKS, 3, percent=4)
    fed[20:20] = [("x", *("+", "y") * 60), ("(",) * 101]
    learner, reviews = WeightedLearner(), 0
    for count, sentence in enumerate(fed, 1):
        was_accepted, change = learner.accepts(sentence), learner.learn(sentence)
        assert was_accepted == (change is None or change.reason == "review")
        if change:
            reviews += change.reviewed
            assert all(map(learner.accepts, fed[:count]))
    assert 10 < reviews < 30 and not learner.accepts(("(",) * 100)


def test_a_stream_is_steady_and_ends_as_good_as_a_batch():
    train, good, bad = random_target(0).task(2000, 0, tests=200)
    learner, had = WeightedLearner(), []
    for count, sentence in enumerate(corrupted(train, SLIPS, 0), 1):
        if (change := learner.learn(sentence)) and change.reviewed and count >= 800:
            assert sum(not learner.accepts(one) for one in had) <= len(had) // 100
            had = list(filter(learner.accepts, good))
    assert had and error(learner, good, bad) <= 1


def test_a_line_sent_very_often_hides_nothing():
    fed = AGREEMENT.sample(400, Random(0))
    learner = WeightedLearner()
    learner.learn_many([fed[0]] * 100_000 + fed)
    assert shortest(learner.grammar()) == shortest(AGREEMENT.grammar)
    assert exp(learner.log_probability(fed[0])) < 0.8


def test_counts_that_fall_off_smoothly_are_not_cut():
    assert AS_EVIDENCE.weights([1, 1, 3, 20, 60, 200]) == [1, 1, 3, 20, 60, 200]
    assert AS_EVIDENCE.weights([1, 2, 10**6, 10**6]) == [1, 2, 32, 32]
    assert AS_COUNTS.weights([900, 100]) == [900, 100]
    assert sum(AS_COUNTS.weights([3**n for n in range(30)])) < 201_000


def test_repeats_are_evidence_for_word_classes():
    lines = {"start web": 60, "start db": 60, "stop web": 60, "stop db": 60, "show web": 70}
    lines |= {"show db": 70, "show disk": 70, "show load": 70, "show users": 70}
    learner = fitted(Counter(lines).elements())
    assert not learner.accepts("stop users") and not learner.accepts("start load")


def test_probabilities_follow_the_counts_and_add_up_to_one():
    sentences = list(product(["the", "a"], ["dog", "cat", "hen"], ["ran", "slept"]))
    learner = fitted([one for one in sentences for _ in range(90 if one[0] == "the" else 10)])
    assert learner.log_probability("the dog ran") == pytest.approx(log(0.9 / 6))
    learner.learn("dog the ran")
    everything = [*sentences, "dog the ran"]
    assert sum(exp(learner.log_probability(one)) for one in everything) == pytest.approx(1)


def test_a_few_sentences_are_not_stretched():
    learner = fitted(["the man died .", "the man ordered dinner .", "the dog died ."])
    assert len(shortest(learner.grammar())) <= 4


def test_forgetting_a_reviewed_sentence_gives_the_batch_without_it():
    fed = AGREEMENT.sample(100, Random(0))
    learner = WeightedLearner(tokens="whitespace")
    learner.learn_many([("the", "secret", "sleeps"), *fed])
    learner.forget("the secret sleeps")
    assert learner.grammar() == fitted(fed).grammar()


def test_forgetting_everything_gives_the_empty_language():
    learner = fitted(["a b"])
    learner.forget("a b")
    assert not learner.accepts("a b") and not learner.grammar().nonterminals
    assert learner.learn("a c") and learner.accepts("a c")


def test_a_stream_outgrows_the_word_classes_of_its_first_lines():
    """Number is at first too weak to see, and the marks are told apart only by a split."""
    subjects = {"the One P does Verb .": 1, "the Many P do Verb .": 1}
    questions = {"does the One P Verb ?": 1, "do the Many P Verb ?": 1}
    words = {name: AGREEMENT.rules[name] for name in ("P", "N", "Near", "One", "Many")}
    verbs = {"Verb": {("sleep",): 1, ("wait",): 1, ("swim",): 1}}
    target = Target(written(S=subjects | questions).rules | words | verbs)
    learner = WeightedLearner()
    learner.learn_many(corrupted(target.sample(1200, Random(0)), SLIPS, 0))
    assert learner.accepts("do the cats near the dog wait ?")
    assert not learner.accepts("does the cats near the dog wait ?")
    assert not learner.accepts("do the cats near the dog wait .")
