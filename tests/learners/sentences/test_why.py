"""Explanations are checked against the input alone, as a reader with a pencil would check them."""

import random
from itertools import pairwise, product

import pytest

from streamlearn.grammar.prefixes import beginning
from streamlearn.learners.registry import open_hypothesis
from streamlearn.learners.substitution import derivations
from streamlearn.learners.substitution import sentence_index as sample
from tests.analysis.states import learned
from tests.languages import orders, requests
from tests.learners.sentences.cores import Learner
from tests.learners.substitution.streams import probes, random_stream
from tests.reference import PlainGrammar, spans

MARKS = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 1)]


def assert_licensed(chain, one, other, stream, between=""):
    """Each link is two inputs that differ in just its phrases, and the links join up."""
    assert [one, *(link["to"] for link in chain)] == [*(link["from"] for link in chain), other]
    for link in chain:
        for side, cited in zip(("from", "to"), link["inputs"], strict=True):
            text = between.join(filter(None, [link["before"], link[side], link["after"]]))
            assert text == cited["sentence"] == between.join(stream[cited["n"] - 1])


def edges_agree(link, k, l):
    """With some of the hidden marks, both phrases have the same first k and last l tokens."""
    for start, end in product(range(1 if link["before"] else k + 1), range(l + 1)):
        u, v = (
            "<" * start + link[side] + ">" * end * (not link["after"]) for side in ("from", "to")
        )
        if min(len(u), len(v)) >= k + l and (u[:k], u[len(u) - l :]) == (v[:k], v[len(v) - l :]):
            return True
    return False


def assert_derived(facts, stream, between="", k=0, l=0):
    def joined(*parts):
        return between.join(filter(None, parts))

    form = facts["start"]["sentence"]
    assert form == between.join(stream[facts["start"]["n"] - 1])
    open_spans = []
    for step in facts["substitutions"]:
        assert form == joined(step["before"], step["from"], step["after"])
        form = joined(step["before"], step["to"], step["after"])
        assert_licensed(step["chain"], step["from"], step["to"], stream, between)
        start, stop = step["span"]
        assert step["before"] == between.join(facts["tokens"][:start])
        assert all(end <= start or stop <= end for end in open_spans)  # they make a tree
        open_spans.append(stop)
        assert all(edges_agree(link, k, l) for link in step["chain"])
    assert form == facts["sentence"]


@pytest.mark.parametrize("k, l", MARKS)
def test_every_verdict_is_explained_by_the_input(tmp_path, k, l):
    substitutions = longer_chains = 0
    for seed in range(14):
        stream = random_stream(seed)
        subject = open_hypothesis(learned(tmp_path / str(seed), stream, tokens="chars", k=k, l=l))
        plain = PlainGrammar(subject.explainer.sentences(), k, l)
        for sentence in probes(stream, seed, 40):
            facts = subject.why(sentence)
            assert facts["accepted"] == plain.accepts(sentence)
            if facts["accepted"]:
                assert_derived(facts, stream, k=k, l=l)
                substitutions += len(facts["substitutions"])
                longer_chains += sum(len(step["chain"]) > 1 for step in facts["substitutions"])
            else:
                assert all(plain.accepts(repair) for repair in facts["repairs"])
    assert substitutions > 30 and longer_chains


def test_with_no_room_to_search_the_engines_own_evidence_stands(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "INDEXED", 10)
    monkeypatch.setattr(derivations, "STEPS", 0)
    for seed in range(15):
        stream = random_stream(seed)
        subject = open_hypothesis(learned(tmp_path / str(seed), stream, tokens="chars"))
        for sentence in filter(subject.learner.accepts, probes(stream, seed, 30)):
            assert_derived(subject.why(sentence), stream)


def test_a_collapsed_grammar_gets_short_explanations(tmp_path):
    stream = orders(400)
    subject = open_hypothesis(learned(tmp_path / "state", stream))
    unseen = [one for one in orders(60, seed=1) if one not in stream]
    answers = [subject.why(sentence) for sentence in unseen]
    for facts in answers:
        assert_derived(facts, stream, " ")
    assert len(answers) > 20 and max(len(facts["substitutions"]) for facts in answers) <= 2


def test_inputs_keep_their_numbers_past_repeats_and_withdrawals(tmp_path):
    stream = list(map(tuple, ["z", "c", "c", "zz", "acb", "bca"]))
    state = learned(tmp_path / "state", stream, [("z",), ("z", "z")], tokens="chars")
    facts = open_hypothesis(state).why(tuple("abcab"))
    assert_derived(facts, stream)
    assert open_hypothesis(state).why(tuple("zzz"))["unknown"] == [{"token": "z", "like": []}]
    assert_derived(open_hypothesis(state, 3).why(tuple("zzz")), stream)


@pytest.mark.parametrize("k, l", MARKS)
def test_two_phrases(tmp_path, k, l):
    found = 0
    for seed in range(12):
        stream = random_stream(seed)
        subject = open_hypothesis(learned(tmp_path / str(seed), stream, tokens="chars", k=k, l=l))
        component = PlainGrammar(subject.explainer.sentences(), k, l).component
        phrases = sorted({s[i:j] for s in subject.explainer.sentences() for i, j in spans(s)})
        rng = random.Random(seed)
        for one, other in (rng.choices(phrases, k=2) for _ in range(40)):
            facts = subject.why_alike(one, other)
            assert facts["same_class"] == (other in component[one])
            assert [each["size"] for each in facts["classes"]] == [
                len(component[one]),
                len(component[other]),
            ]
            for row in facts.get("within", [{"before": "", "after": "", **facts}]):
                ends = (row["before"] + text + row["after"] for text in facts["phrases"])
                assert_licensed(row["chain"], *ends, stream)
                found += bool(row["chain"])
    assert found


def beginnings(table, longest):
    """The starts of sentences up to a length, by cutting off what each class derives."""
    derived = {}
    for token, symbol in zip(table.tokens, table.lexicon, strict=True):
        derived.setdefault(symbol, set()).add((token,))
    size = 0
    while size < (size := sum(map(len, derived.values()))):
        for head, left, right in zip(table.heads, table.lefts, table.rights, strict=True):
            pairs = list(product(derived.get(left, ()), derived.get(right, ())))
            derived.setdefault(head, set()).update((u + v)[:longest] for u, v in pairs)
    return {one[:stop] for one in derived[table.start] for stop in range(longest + 1)}


@pytest.mark.parametrize("seed", range(20))
def test_the_place_is_where_no_sentence_can_go_on(seed):
    learner = Learner(*MARKS[seed % 2 * 2])
    stream = random_stream(seed)[:7]
    learner.learn_many(stream)
    table = learner.rules()
    starts = beginnings(table, 3)
    for string in product(table.tokens, repeat=2):
        length, following = beginning(table, string)
        assert length == max(stop for stop in range(3) if string[:stop] in starts)
        assert following == [token for token in table.tokens if (*string[:length], token) in starts]


def test_the_place_in_a_long_sentence_and_the_limit_on_finding_it():
    learner = Learner()
    learner.learn_many(["c", "acb"])
    assert beginning(learner.rules(), "a" * 100 + "c" + "b" * 105) == (201, [])
    assert beginning(learner.rules(), "a" * 100 + "c" + "b" * 70 + "ab") == (171, ["b"])
    assert beginning(learner.rules(), "a" * 100 + "c", steps=500) is None


def test_a_deep_derivation(tmp_path):
    stream = [tuple("c"), tuple("acb")]
    subject = open_hypothesis(learned(tmp_path / "state", stream, tokens="chars"))
    assert_derived(subject.why(tuple("a" * 200 + "c" + "b" * 200)), stream)


def test_the_cautious_learners_joints_account_for_its_verdicts(tmp_path):
    stream = requests(600)
    subject = open_hypothesis(learned(tmp_path / "state", stream, caution=3))
    kind = subject.learner.word_classes().class_of
    known = [one for one in requests(60, seed=1) if set(one) <= kind.keys()]
    verdicts = set()
    for sentence in known + [one[::-1] for one in known]:
        facts = subject.why(sentence)
        faults = [at for at, joint in enumerate(facts["joints"]) if joint["fault"]]
        assert facts["accepted"] == bool(not faults or facts["same_shape"])
        assert facts["accepted"] or facts["place"] == faults[0]
        for pair, joint in zip(pairwise(sentence), facts["joints"][1:], strict=False):
            assert bool(joint["example"]) == bool(joint["seen"])
            if example := joint["example"]:
                words = tuple(example["phrase"].split())
                assert words in pairwise(stream[example["n"] - 1])
                assert list(map(kind.get, words)) == list(map(kind.get, pair))
        verdicts.add(facts["accepted"])
    assert verdicts == {True, False}


def test_open_classes(tmp_path):
    names = ["ann", "bob", "cyd", "dee", "eve"]
    lines = [f"user {name} left the building" for name in names] + ["a x .", "a y .", "b x !"]
    stream = [tuple(line.split()) for line in lines]
    subject = open_hypothesis(learned(tmp_path / "state", stream, open_classes=3))
    facts = subject.why(tuple("user zed left the building".split()))
    assert (facts["template"]["text"], facts["slots"]) == (
        "user <word> left the building",
        [[1, 2]],
    )
    assert [one["n"] for one in facts["template"]["inputs"]] == [1, 2, 3, 4, 5]
    facts = subject.why(tuple("user zed left a building".split()))
    assert (facts["place"], facts["expected"], facts["unknown"]) == (3, ["the"], [])
    assert_derived(subject.why(tuple("b y !".split())), stream, " ")
    assert subject.why_alike(("eve",), ("zed",))["template"]["text"].startswith("user <word>")
