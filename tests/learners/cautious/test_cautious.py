import random
from collections import defaultdict

import pytest

from streamlearn.analysis.near_misses import near_misses
from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import END_MARK, START_MARK
from streamlearn.learners.cautious.word_classes import Grade
from streamlearn.learners.sentences.changes import Reason
from tests.languages import orders, requests
from tests.learners.cautious.reference import PlainCautious, plain_cautious
from tests.learners.sentences.cores import Learner
from tests.learners.substitution.streams import probes, random_stream


def noisy(seed, count=70):
    """Enough sentences for every grade to occur, with a few stray ones."""
    stream = requests(count, seed, names=4) if seed % 2 else orders(count, seed)
    stream += near_misses(stream, count // 12, seed, stream.__contains__)
    random.Random(seed).shuffle(stream)
    return stream


def trials(stream, seed):
    return [*probes(stream, seed), *near_misses(stream, 100, seed, stream.__contains__)]


def folded(sentences, caution=3):
    learner = Learner(caution=caution)
    learner.add(sentences)
    learner.fold()
    return learner


def verdicts(learner, sentences):
    return [reason is None for reason in learner.check_many(sentences)]


def partition(class_of):
    classes = defaultdict(set)
    for token, kind in class_of.items():
        if kind > 1:
            classes[kind].add(token)
    return classes


def derives(table, sentence):
    """For a right-linear table."""
    kind = dict(zip(table.tokens, table.lexicon, strict=True))
    rests = {kind[END_MARK]}
    for token in reversed((START_MARK, *sentence)):
        rules = zip(table.heads, table.lefts, table.rights, strict=True)
        rests = {head for head, left, right in rules if right in rests and left == kind[token]}
    return table.start in rests


@pytest.mark.parametrize("seed", range(60))
def test_every_version_is_that_of_the_plain_learner(seed):
    stream, caution = noisy(seed, 40) if seed < 6 else random_stream(seed), seed % 5 + 1
    changed, plain = plain_cautious(stream, caution)
    learner = Learner(caution=caution)
    assert [learner.learn(sentence) is not None for sentence in stream] == changed
    assert partition(learner.word_classes().class_of) == partition(plain.kind)
    strings = trials(stream, seed)
    assert verdicts(learner, strings) == list(map(plain.accepts, strings))


def test_grades_and_rules_agree_with_the_plain_learner():
    grades, misfits = set(), 0
    for seed in range(10):
        sample, caution = list(dict.fromkeys(noisy(seed, 150))), seed % 5 + 1
        learner, plain = folded(sample, caution), PlainCautious(sample, caution)
        table, classes = learner.rules(), learner.word_classes()
        strings = [*sample, *trials(sample, seed)]
        expected = list(map(plain.accepts, strings))
        assert verdicts(learner, strings) == expected
        assert [derives(table, string) for string in strings] == expected
        for string in filter(plain.accepts, strings):
            found = {joint.grade for joint in classes.joints(string)}
            grades |= found
            misfits += Grade.BARRED in found
    assert grades == set(Grade) and misfits


def test_rare_tokens_that_come_in_pairs_are_told_apart():
    sample = [(f"a{n}", f"b{n}", f"c{m}") for n in range(200) for m in range(80)]
    learner = folded(random.Random(0).sample(sample, len(sample)))
    for members in learner.word_classes().members().values():
        assert len({token[0] for token in members}) == 1


@pytest.mark.parametrize("seed", range(6))
def test_folds_and_restarts_make_no_difference(seed):
    rng, sample = random.Random(seed), list(dict.fromkeys(requests(900, seed, names=400)))
    learner, done = Learner(caution=3), 0
    while done < len(sample):
        step = rng.randint(1, 60)
        rng.choice([learner.add, learner.learn_many])(sample[done : done + step])
        done += step
        if rng.random() < 0.3:
            learner = Learner.load(learner.dump())
    learner.fold()
    assert learner.rules() == folded(sample).rules()


def test_one_shared_neighbour_merges_nothing():
    sample = [("stop", "it"), ("stop", "here", "now")]
    assert sorted(folded(sample).word_classes().members().values()) == [
        ["here"], ["it"], ["now"], ["stop"],
    ]  # fmt: skip


def test_a_stray_line_does_not_spread():
    sample, wrong = requests(800), ("move1", "the", "box2", "box3", "to", "the", "box1")
    stray = ("move2", "the", "box1", "box1")
    paper = Learner(1, 0)
    paper.add([*sample, stray])
    paper.fold()
    assert paper.accepts(wrong)
    assert verdicts(folded([*sample, stray]), [stray, wrong]) == [True, False]


def test_it_generalises_without_collapsing():
    sample, learner = requests(1500), Learner(caution=3)
    learner.learn_many(sample)
    known = {token for sentence in sample for token in sentence}
    good = [s for s in requests(400, seed=1) if known.issuperset(s) and not learner.seen(s)]
    bad = list(near_misses(good, 400, 0, learner.seen))
    assert sum(verdicts(learner, good)) > 0.95 * len(good)
    assert sum(verdicts(learner, bad)) < 0.05 * len(bad)


def test_a_stage_makes_a_version_with_no_failure():
    changes = Learner(caution=3).learn_many(orders(2000)).changes
    assert [change.reason for change in changes[-3:]] == [Reason.REVIEW] * 3


def test_the_empty_language_and_the_empty_sentence():
    assert Learner(caution=1).rules().start is None
    assert Learner(caution=1).check_many([("a",)]) == [Reason.UNKNOWN_TOKEN]
    assert not folded(orders(300), caution=1).accepts(())


@pytest.mark.parametrize("settings", [{"caution": 6}, {"caution": -1}])
def test_wrong_settings(settings):
    with pytest.raises(StreamlearnError, match="caution"):
        Learner(**settings)
