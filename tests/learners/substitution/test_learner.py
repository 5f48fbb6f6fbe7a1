import doctest

import pytest

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.grammar.table import START_MARK
from streamlearn.learners import library as module
from streamlearn.learners.sentences.changes import Merge, Reason
from tests.learners.sentences.cores import Learner
from tests.learners.substitution.streams import edited_stream, probes, random_stream
from tests.reference import PlainGrammar, plain_sgl

MARKS = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 1), (0, 2)]


def failures(lesson):
    failed = {change.n for change in lesson.changes}
    return [n in failed for n in range(1, len(lesson.numbers) + 1)]


def accepted(learner, strings):
    return [reason is None for reason in learner.check_many(strings)]


def test_the_docstring_example_runs():
    assert doctest.testmod(module) == (0, 3)


@pytest.mark.parametrize(("k", "l"), MARKS)
def test_verdicts_equal_the_plain_algorithm_2(k, l):
    for seed in range(120):
        stream, learner = random_stream(seed), Learner(k, l)
        expected, grammar = plain_sgl(stream, k, l)
        assert failures(learner.learn_many(stream)) == expected, seed
        learner.check_invariants()
        strings = probes(stream, seed)
        assert accepted(learner, strings) == [grammar.accepts(s) for s in strings], seed


@pytest.mark.parametrize(("k", "l"), MARKS)
def test_batch_equals_the_plain_algorithm_1(k, l):
    for seed in range(1000, 1060):
        stream, learner = random_stream(seed), Learner(k, l)
        learner.add(stream)
        change = learner.fold()
        learner.check_invariants()
        assert (change.version, change.n, change.reason) == (1, len(stream), Reason.BATCH)
        grammar, strings = PlainGrammar(stream, k, l), probes(stream, seed)
        assert accepted(learner, strings) == [grammar.accepts(s) for s in strings], seed


@pytest.mark.parametrize(("k", "l"), MARKS)
def test_longer_sentences_that_differ_little_get_the_plain_verdicts_and_the_same_rules(k, l):
    for seed in range(25):
        stream, learner, batch = edited_stream(seed), Learner(k, l), Learner(k, l)
        for sentence in stream:
            learner.add([sentence])
            learner.fold()
            learner.check_invariants()
        batch.add(stream)
        batch.fold()
        assert len(batch.rules().heads) == len(learner.rules().heads), seed
        grammar, strings = PlainGrammar(stream, k, l), probes(stream, seed)[-60:]
        assert accepted(learner, strings) == [grammar.accepts(s) for s in strings], seed


@pytest.mark.parametrize("part", ["nodes", "members", "symbols", "pairs", "rules"])
def test_the_invariant_check_notices_damage(part):
    learner = Learner()
    learner.learn_many(["abc", "adc", "ab", "ebc"])
    parts = {name: memoryview(bytearray(view)) for name, view in learner.dump().items()}
    Learner.load(parts).check_invariants()
    half = len(parts[part]) // 2
    parts[part][-half:] = bytes(half)
    with pytest.raises(AssertionError):
        Learner.load(parts).check_invariants()


def test_accepted_sentences_count_at_the_next_failure_and_not_before():
    learner = Learner()
    learner.learn_many(["c", "acc", "a", "caa"])
    assert (learner.distinct, learner.folded) == (4, 3)
    assert learner.learn("cab") is not None
    assert learner.learn("b") is None


def test_a_change_says_why_and_what_merged():
    learner = Learner()
    learner.learn_many(["the dog ran".split()] * 2)
    change = learner.learn("the cat ran".split())
    assert change[:5] == (2, 3, ("the", "cat", "ran"), Reason.UNKNOWN_TOKEN, ("cat",))
    assert (change.merged, change.folded) == (4, 2)
    assert change.merges[0] == Merge(("dog",), ("cat",), 1, 1)
    change = learner.learn("ran the dog".split())
    assert (change.reason, change.unknown) == (Reason.NO_DERIVATION, ())


def test_a_lesson_numbers_the_distinct_sentences():
    learner = Learner(1, 1)
    lesson = learner.learn_many(["ab", "a", "ab", "abc", "a"])
    assert list(lesson.numbers) == [0, 1, 0, 2, 1]
    assert lesson.fresh == [learner.sentence(number) for number in range(3)]
    with pytest.raises(IndexError):
        learner.sentence(3)


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 0), (0, 1)])
def test_the_empty_sentence_is_in_no_language(k, l):
    learner = Learner(k, l)
    assert not learner.accepts([])
    learner.learn_many([["stop"], ["go"], ["go", "stop"], ["stop", "go"]])
    assert not learner.accepts([])


@pytest.mark.parametrize("bad", [[], ["a", START_MARK]])
def test_a_bad_sentence_leaves_the_learner_as_it_was(bad):
    learner = Learner()
    before = {name: bytes(part) for name, part in learner.dump().items()}
    with pytest.raises(InputError):
        learner.learn_many([["fine"], bad])
    assert {name: bytes(part) for name, part in learner.dump().items()} == before


def test_bad_settings_are_refused():
    with pytest.raises(StreamlearnError, match="k and l"):
        Learner(-1)
    with pytest.raises(StreamlearnError, match="no sentences"):
        Learner().fold()


def test_with_no_room_only_known_sentences_are_taken():
    learner = Learner()
    learner.learn("ab")
    lesson = learner.learn_many(["ab", "xy", "ab"], room=0)
    assert (list(lesson.numbers), learner.count) == ([0], 2)
    assert learner.learn("yx").unknown == ("y", "x")


def test_a_sentence_over_the_work_limit_is_learned_as_a_failure():
    learner = Learner(work_limit=1000)
    learner.learn_many(["a", "aa"])
    assert learner.accepts("a" * 5)
    assert learner.check_many(["a" * 200]) == [Reason.UNDECIDED]
    assert learner.learn("a" * 200).reason == Reason.UNDECIDED
    assert learner.accepts("a" * 200)


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 1)])
def test_a_loaded_dump_carries_on_as_if_never_stopped(k, l):
    for seed in range(40):
        stream, whole, first = random_stream(seed), Learner(k, l), Learner(k, l)
        cut = len(stream) // 2
        changes = first.learn_many(stream[:cut]).changes
        changes += Learner.load(first.dump()).learn_many(stream[cut:]).changes
        assert changes == whole.learn_many(stream).changes, seed


def test_a_held_dump_stops_learning_and_a_foreign_one_is_refused():
    learner = Learner()
    learner.learn("ab")
    parts = learner.dump()
    with pytest.raises(BufferError):
        learner.learn("ba")
    with pytest.raises(ValueError, match="layout"):
        Learner.load({name: part for name, part in parts.items() if name != "rules"})
    del parts
    assert learner.learn("ba").version == 2


@pytest.mark.parametrize("take", [Learner.learn_many, Learner.add])
def test_an_unknown_token_buys_no_room(take):
    learner = Learner()
    learner.learn_many(["c", "acb", "a" * 20 + "c" + "b" * 20])
    room = learner.memory + learner.fold_cost + learner.cost("x")
    assert not take(learner, ["x"], room - 1).numbers
    assert take(learner, ["x"], room + 100).numbers
