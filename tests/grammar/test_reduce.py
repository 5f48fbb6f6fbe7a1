import random
from itertools import islice

import pytest

from streamlearn.grammar.export import plain
from streamlearn.grammar.generate import at_random
from streamlearn.grammar.parser import Parser
from streamlearn.grammar.reduce import reduced
from streamlearn.grammar.table import MARKS
from streamlearn.settings import Settings
from streamlearn.text.tokens import tokenizer
from tests.grammar.languages import (
    accepted,
    alphabet_of,
    language,
    learned,
    nested,
    palindromes,
    strings,
)
from tests.learners.sentences.cores import Learner
from tests.learners.substitution.paper import TABLE_1
from tests.learners.substitution.streams import random_stream

WIDTHS = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (2, 1)]
LONGEST = {1: 9, 2: 9, 3: 6, 4: 5, 5: 4, 6: 4}  # by the size of the alphabet


def assert_same_language(grammar, learner, stream, longest=None):
    alphabet = alphabet_of(stream)
    longest = longest or LONGEST[len(alphabet)]
    assert language(grammar, longest) == accepted(learner, strings(alphabet, longest)), stream


@pytest.mark.parametrize(("k", "l"), WIDTHS)
def test_the_language_is_that_of_the_hypothesis(k, l):
    for seed in range(60):
        stream = random_stream(seed)
        learner = learned(stream, k, l)
        grammar = learner.grammar()
        assert_same_language(grammar, learner, stream)
        assert grammar.trimmed() == grammar
        assert all(body for _, body in grammar.rules())
        assert not set(MARKS) & set(grammar.terminals())
        assert len({one.name for one in grammar.nonterminals}) == len(grammar.nonterminals)


@pytest.mark.parametrize(("k", "l"), WIDTHS[:4])
def test_the_raw_grammar_has_the_language_too(k, l):
    for seed in range(10):
        stream = random_stream(seed)
        learner = learned(stream, k, l)
        assert_same_language(learner.grammar(raw=True), learner, stream, 4)


def test_running_out_of_steps_costs_only_size():
    larger = 0
    for seed in range(60):
        stream = random_stream(seed)
        learner = learned(stream, *WIDTHS[seed % 4])
        steps = int(10 ** random.Random(seed).uniform(3, 6.5))
        grammar = reduced(learner.rules(), learner.graph.phrases, steps)
        assert_same_language(grammar, learner, stream)
        larger += grammar.rule_count > learner.grammar().rule_count
    assert larger > 10


@pytest.mark.parametrize("seed", [207, 215, 321, *range(400, 430)])
def test_the_search_may_stop_at_any_step(seed):
    """In the first three, a class is made prime as it stops, and gains a body afterwards."""
    learner = learned(random_stream(seed), *WIDTHS[seed % 4])
    table, whole = learner.graph.rules(needed_only=True), language(learner.grammar(), 6)
    for steps in (1000 << doublings for doublings in range(6)):
        assert language(reduced(table, learner.graph.phrases, steps), 6) == whole


def test_the_cautious_learner_has_a_grammar():
    for seed in range(15):
        stream = random_stream(seed)
        learner = learned(stream, caution=1 + seed % 5)
        assert_same_language(learner.grammar(), learner, stream)


def bodies_of_start(learner):
    (start,) = learner.grammar().nonterminals
    return set(start.bodies)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("batch", [False, True])
def test_the_papers_languages_get_their_own_rules(seed, batch):
    for stream, bodies in (
        (nested(seed), {("c",), ("a", 0, "b")}),
        (palindromes(seed, longest=6 + seed), {("c",), ("a", 0, "a"), ("b", 0, "b")}),
    ):
        learner = learned(stream)
        if batch:
            learner.fold()
        assert bodies_of_start(learner) == bodies


def test_table_1():
    grammar = learned(map(tokenizer(Settings()), TABLE_1)).grammar()
    assert [line for line in plain.write(grammar) if "#" not in line] == [
        "S -> the [man] [died] . | is the [man] [hungry] ?",
        "[man] -> man | [man] who [died]",
        "[died] -> died | is [hungry] | [ordered] dinner | who [died] [died]",
        "[hungry] -> hungry | ordering dinner",
        "[ordered] -> ordered | is ordering",
    ]
    assert grammar.nonterminals[1].examples == (("man",), ("man", "who", "is", "hungry"))


def test_names_last_as_the_language_grows():
    learner = learned(line.split() for line in ["the man ran", "the dog ran", "the man sat"])
    before = [one.name for one in learner.grammar().nonterminals]
    learner.learn_many(line.split() for line in ["the ant ran", "the big cat sat"])
    assert [one.name for one in learner.grammar().nonterminals] == before == ["S", "man", "ran"]


@pytest.mark.parametrize(("k", "l"), WIDTHS[:4])
def test_a_version_has_one_grammar_however_it_was_reached(k, l):
    def text(learner):
        return list(plain.write(learner.grammar()))

    for seed in range(40):
        streamed, rebuilt = learned(random_stream(seed), k, l), Learner(k, l)
        rebuilt.add(map(streamed.sentence, range(streamed.folded)))
        rebuilt.fold()
        assert text(streamed) == text(rebuilt)


def test_marks_alone_are_no_sentence():
    stream = [("stop",), ("go",), ("go", "stop")]
    for k, l in (1, 0), (0, 1):
        learner = learned(stream, k, l)
        assert_same_language(learner.grammar(), learner, stream)


def test_alternatives_that_recur_are_named_once():
    stream = [(verb, "to", place) for verb in ("go", "run", "walk") for place in "ABCD"]
    assert learned(stream, 2, 2).grammar().rule_count == 3 + 4


def test_nothing_learned():
    assert Learner().grammar().nonterminals == Learner().grammar(raw=True).nonterminals == ()


@pytest.mark.parametrize("sentence", [["a"] * 1000, list(map(str, range(1000)))], ids=len)
def test_the_longest_sentence(sentence):
    assert bodies_of_start(learned([sentence])) == {tuple(sentence)}


def test_two_long_sentences_that_differ_at_the_end_need_few_rules():
    words = [f"w{place}" for place in range(200)]
    learner = Learner()
    learner.learn_many([words, [*words[:-1], "other"]])
    assert len(learner.rules().heads) >= 200 * 199 // 2
    assert len(learner.graph.rules(needed_only=True).heads) == 199
    assert learner.grammar().rule_count == 3


def assert_agrees_on_samples(grammar, learner, stream, rng):
    """For a language too large to list: sentences of each, and edits of those."""
    made = list(islice(at_random(grammar, rng, 2 * max(map(len, stream))), 20))
    probes = [*rng.sample(stream, min(len(stream), 20)), *made]
    for one, other in zip(list(probes), rng.sample(probes, len(probes)), strict=True):
        probes.append((*one[: rng.randint(1, len(one))], *other[rng.randrange(len(other)) :]))
    verdicts = [not reason for reason in learner.check_many(probes)]
    assert list(map(Parser(grammar).accepts, probes)) == verdicts
    assert True in verdicts and False in verdicts


@pytest.mark.parametrize("steps", [0, 10**7, None])
def test_a_grammar_that_has_little_to_reduce(steps):
    rng = random.Random(steps or 1)
    stream = [tuple(rng.choices("abcdefgh", k=rng.randint(6, 16))) for _ in range(1200)]
    learner = learned(stream, 1, 1)
    table = learner.graph.rules(needed_only=True)
    grammar = reduced(table, learner.graph.phrases, steps)
    assert grammar.rule_count < len(table.heads) > 30_000
    assert_agrees_on_samples(grammar, learner, stream, rng)


def test_forms_that_are_longer_than_a_word_of_the_chart():
    rng = random.Random(1)
    base = [f"w{place % 50}" for place in range(150)]
    stream = [tuple(base)]
    for _ in range(6):
        at = rng.randrange(150)
        stream.append((*base[:at], *rng.choices("xyz", k=2), *base[at + rng.randint(0, 3) :]))
    learner = learned(stream)
    grammar = learner.grammar()
    assert grammar.rule_count < 100
    assert_agrees_on_samples(grammar, learner, stream, rng)
