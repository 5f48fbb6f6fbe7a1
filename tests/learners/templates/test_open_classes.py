import random
import re
from dataclasses import replace
from itertools import product

import pytest

from streamlearn.learners.registry import kind_of, open_hypothesis
from streamlearn.learners.substitution.learner import SubstitutionLearner
from streamlearn.learners.templates.learner import TemplateLearner
from streamlearn.learners.templates.templates import ANY, Templates
from streamlearn.settings import Settings
from streamlearn.text.tokens import tokenizer, word_pattern
from tests.analysis.states import learned

PLAIN = Settings(open_classes=3, mask=(r"\d",))
LOG = replace(PLAIN, learner="templates", tokens="log", k=3, l=3)


def new_learner(settings):
    return kind_of(settings).new_learner()


def taught(settings, *lines):
    learner, tokenize = new_learner(settings), tokenizer(settings)
    learner.learn_many(map(tokenize, lines))
    return lambda line: learner.accepts(tokenize(line))


def test_the_default_learner_has_no_open_classes():
    assert type(new_learner(Settings())) is SubstitutionLearner


@pytest.mark.parametrize("enough", [2, 3, 7, 40])
def test_a_slot_opens_at_exactly_enough_words(enough):
    lines = [f"call name{number} at home" for number in range(enough)]
    settings = Settings(open_classes=enough)
    assert not taught(settings, *lines[:-1], *lines[:-1])("call zed at home")
    accepts = taught(settings, *lines)
    assert accepts("call zed at home")
    for other in ("call at home", "call zed jr at home", "call , at home", "call zed at work"):
        assert not accepts(other)


def test_the_words_of_an_open_slot_open_other_slots_before_and_after():
    names = ["call ann at home", "call bob at home", "call cyd at home"]
    accepts = taught(PLAIN, "we like ann", *names, "bob has left", "it has rained")
    assert accepts("we like zed") and accepts("zed has left")
    assert not accepts("zed has rained")


def test_a_masked_slot_takes_words_and_lists():
    accepts = taught(LOG, "drop blocks [1, 2, 3] now")
    assert accepts("drop blocks [7] now") and accepts("drop blocks [all] now")
    assert accepts("drop blocks [1, 2, 3, 4 5:6] now")
    assert not accepts("drop blocks [] now") and not accepts("drop blocks [1,] now")


def test_matching_agrees_with_a_regular_expression():
    rng = random.Random(2)
    sentences = [s for size in range(1, 6) for s in product("am,(", repeat=size)]
    for _ in range(40):
        chosen = [tuple(rng.choices(["a", ",", "(", ANY, ANY], k=rng.randint(1, 4))) for _ in "123"]
        templates = Templates(word_pattern(LOG), ["m"])
        for template in chosen:
            templates.add(template)
        templates.publish()
        for some in (chosen, list(templates)):
            parts = [["(a|m(,?m)*)" if t == ANY else re.escape(t) for t in one] for one in some]
            reference = re.compile("|".join(map("".join, parts))).fullmatch
            for sentence in sentences:
                assert bool(templates.match(sentence)) == bool(reference("".join(sentence)))


def stream(rng, size):
    words = ["a", "b", "c", "d", "e", "f.g", "<*>", "<*>", ",", "="]
    return [tuple(rng.choices(words, k=rng.randint(1, 4))) for _ in range(size)]


@pytest.mark.parametrize("settings", [PLAIN, LOG, replace(PLAIN, caution=2)])
@pytest.mark.parametrize("seed", range(5))
def test_every_way_to_a_version_gives_one_language(settings, seed):
    rng = random.Random(seed)
    sentences, probes = stream(rng, 80), stream(rng, 200)
    learner, changes, before = new_learner(settings), [], [False] * len(probes)
    for sentence in sentences:
        accepted = learner.accepts(sentence)
        change = next(iter(learner.learn_many([sentence]).changes), None)
        now = [reason is None for reason in learner.check_many(probes)]
        assert accepted == (change is None or change.reason == "review")
        assert learner.accepts(sentence)
        assert settings.caution or all(
            was <= is_now for was, is_now in zip(before, now, strict=True)
        )
        assert change or now == before
        before = now
        if change:
            changes.append(change)
            rebuilt = new_learner(settings)
            rebuilt.add(map(learner.sentence, range(change.folded)))
            rebuilt.fold()
            assert rebuilt.check_many(probes) == learner.check_many(probes)

    first = new_learner(settings)
    made = first.learn_many(sentences[:40]).changes
    dump = first.dump()
    restarted = TemplateLearner.load(dump, type(first.inner).load)
    assert restarted.check_many(probes) == first.check_many(probes)
    assert made + restarted.learn_many(sentences[40:]).changes == changes
    assert restarted.check_many(probes) == learner.check_many(probes)


def test_templates_count_against_the_room():
    learner = new_learner(LOG)
    lines = [(f"a{n}", f"b{n}", f"c{n}", "<*>") for n in range(5000)]
    room = learner.memory + 3_000_000
    taken = len(learner.learn_many(lines, room).numbers)
    assert 0 < taken < 1000
    assert len(learner.learn_many(lines[:taken], room).numbers) == taken


def test_names_in_an_open_slot_cost_only_their_text():
    learner = new_learner(LOG)
    lines = [(*"a b c d e f g h".split(), f"name{n}", *"i j k l m".split()) for n in range(8000)]
    learner.learn_many([*lines[:4000], ("new", "kind")])
    before = learner.memory + learner.fold_cost
    assert len(learner.learn_many([*lines[4000:], ("another",)]).changes) == 1
    assert learner.memory + learner.fold_cost - before < 4000 * 400


def test_evidence_names_sentences_among_all(state):
    lines = ["<*> is done", "all is done", "we go home", "we go away"]
    stream = [tuple(line.split()) for line in lines]
    hypothesis = open_hypothesis(learned(state, stream, open_classes=3, mask=(r"\d",)))
    [link] = hypothesis.why_alike(("home",), ("away",))["chain"]
    assert link["inputs"] == [{"n": n, "sentence": lines[n - 1]} for n in (3, 4)]


def test_sentences_that_a_template_took_are_seen_and_counted_in_merges():
    learner = new_learner(PLAIN)
    lines = [f"call name{letter} at home" for letter in "abcdef"] + ["big dogs bark", "big bark"]
    learner.learn_many(map(str.split, lines))
    assert all(learner.seen(line.split()) for line in lines)
    assert not learner.seen("call zed at home".split())
    merges = kind_of(PLAIN).largest_merges(learner, 10)
    assert any("bark" in merge.right for merge, *_ in merges)
    for merge, left, right in merges:
        assert set(merge.left) <= set(left)
        assert set(merge.right) <= set(right)
