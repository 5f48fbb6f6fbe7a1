"""The weighted learner through the real command, and its exports in their real consumers."""

from collections import Counter
from math import log
from random import Random

import nltk
import pytest

import streamlearn
from streamlearn.grammar.cfg import Grammar, Nonterminal
from streamlearn.grammar.export import nltk as nltk_export
from streamlearn.grammar.generate import at_random
from tests.harness import run
from tests.languages import lines
from tests.learners.weighted.targets import CLASSICS

SLIP = "x + + y"
FED = [*lines(CLASSICS["arithmetic"].sample(300, Random(5))), SLIP]
PROBES = ["x", "( x + y ) * y + x", "x * y * x * y", SLIP, "( x + + y )", "x y", "z"]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    state = tmp_path_factory.mktemp("weighted") / "state"
    run("learn", "--weighted", "--batch", "--state", state, input=FED)
    return state


def test_nltk_gives_the_same_probabilities_as_check_and_parse(learned):
    grammar = nltk.PCFG.fromstring(run("export", "--format", "pcfg", "--state", learned).out)
    checked = run("check", "--json", "--state", learned, input=PROBES, code=1).json
    parsed = run("parse", "--json", "--state", learned, input=PROBES, code=1).json
    assert [one["accepted"] for one in checked] == [True] * 4 + [False] * 3
    for text, one, other in zip(PROBES[:-1], checked, parsed, strict=False):
        trees = list(nltk.ViterbiParser(grammar).parse(text.split()))
        expected = pytest.approx(log(trees[0].prob()), abs=1e-3) if trees else None
        assert one.get("log_probability") == other.get("log_probability") == expected


def test_a_tiny_probability_has_no_exponent():
    grammar = Grammar((Nonterminal("S", (("a",), ("b",)), counts=(10**9, 1)),))
    loaded = nltk.PCFG.fromstring("\n".join(nltk_export.write(grammar, weighted=True)))
    assert loaded.productions()[1].prob() == pytest.approx(1e-9)


def test_another_learner_has_no_probabilities_to_export(state):
    run("learn", "--state", state, input=["a b"])
    assert "--weighted" in run("export", "--format", "pcfg", "--state", state, code=2).err


def test_sentences_are_drawn_by_their_probabilities():
    grammar = Grammar((Nonterminal("S", (("a", 0), ("b",), ("c",)), counts=(2, 7, 1)),))
    drawn = Counter(next(at_random(grammar, Random(seed), 2)) for seed in range(3000))
    total = 0.8 + 0.2 * 0.8  # of the sentences that are short enough
    for sentence, chance in {("b",): 0.7, ("c",): 0.1, ("a", "b"): 0.14}.items():
        assert drawn[sentence] / 3000 == pytest.approx(chance / total, abs=0.025)


def test_trimming_keeps_each_count_with_its_rule():
    start = Nonterminal("S", ((1,), ("a",), (2,)), counts=(1, 2, 3))
    others = Nonterminal("barren", ((1, 1),), counts=(4,)), Nonterminal("b", (("b",),), counts=(5,))
    assert Grammar((start, *others)).trimmed().probabilities() == [0.4, 0.6, 1.0]


def test_show_and_why_tell_of_a_slip(learned):
    [shown] = run("show", "--json", "--state", learned).json
    assert shown["slips"] == [{"sentence": SLIP, "count": 1, "perhaps": "x + y"}]
    assert run("show", "--state", learned).out.endswith(f'1  {SLIP}    # perhaps "x + y"\n')
    slip, good, bad = run("why", "--json", "--state", learned, input=[SLIP, "x + y", "x y"]).json
    assert slip["only_as_itself"] == "set aside"
    assert sum(log(node["count"] / node["of"]) for node in good["nodes"]) == pytest.approx(
        good["log_probability"], abs=0.01
    )
    assert bad["place"] == 1 and "+" in bad["expected"] and bad["repairs"]
    assert run("why", "--json", "--state", learned, "x", "( y )").json[0]["same_class"]
    assert not run("why", "--json", "--state", learned, "x", "+").json[0]["same_class"]


def test_a_long_stream_in_three_runs_equals_one_run(tmp_path):
    broken, whole = tmp_path / "broken", tmp_path / "whole"
    for part in FED[:45], FED[45:140], FED[140:]:
        run("learn", "--weighted", "--state", broken, input=part)
    changes = run("learn", "--weighted", "--json", "--state", whole, input=FED).changes
    assert run("log", "--json", "--state", broken).changes == changes
    assert run("show", "--state", broken).out == run("show", "--state", whole).out
    learner, pages = streamlearn.WeightedLearner(), []
    for line in FED:
        pages += [str(learner.grammar())] if learner.learn(line) else []
    stored = [str(streamlearn.open(whole, at).grammar()) for at in range(1, len(changes) + 1)]
    assert stored == pages
    [diff] = run("diff", "--json", "--state", whole, len(changes) - 1).json
    assert diff["rules"]["added"] == [f"S -> {SLIP}"] and not diff["rules"]["removed"]
    assert diff["now_accepted"] == [{"sentence": SLIP}]


def test_the_grammar_is_the_same_whatever_the_hash_seed(learned):
    shown = run("show", "--state", learned).out
    again = run("learn", "--weighted", "--batch", input=FED[::-1], env={"PYTHONHASHSEED": "7"})
    assert again.out.endswith(shown)


def test_it_says_when_it_is_the_wrong_tool(state):
    rng = Random(0)
    words = [f"w{number}" for number in range(40)]
    followers = {word: rng.sample(words, 6) for word in words}
    text = [[rng.choice(words)] for _ in range(300)]
    for line in text:
        line += (rng.choice(followers[line[-1]]) for _ in range(rng.randint(4, 9)))
    events = run("learn", "--weighted", "--batch", "--json", "--state", state, input=lines(text))
    [notice] = [event for event in events.json if event["event"] == "notice"]
    assert "--caution" in notice["message"]
    assert "no small grammar" in run("show", "--state", state).out


def test_other_learners_settings_are_refused():
    assert "not for" in run("learn", "--weighted", "-k", 1, input="a", code=2).err
    assert "not for" in run("learn", "--weighted", "--caution", 3, input="a", code=2).err
