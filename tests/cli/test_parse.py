"""`parse`, and the sentences that are pending."""

import json
import random

import nltk
import pytest

from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.text.drawn_trees import draw
from tests.harness import run

LINES = ["the dog ran", "the cat ran", "the dog slept", "the old dog ran", "the ( big ) dog ran"]
LINES += ["the dog ran \\"]
PROBES = ["the old old cat slept", "cat the", "the ( big ) cat ran \\"]


@pytest.fixture(scope="module", params=[(), ("-k", 1), ("--caution", 1)], ids=str)
def learned(request, tmp_path_factory):
    state = tmp_path_factory.mktemp("parse") / "state"
    run("learn", "--state", state, *request.param, input=LINES)
    return state


def uses(tree):
    """The rules of a tree in JSON, as `show --json` has them."""
    below = [child for child in tree["children"] if isinstance(child, dict)]
    body = [{"nonterminal": c["symbol"]} if c in below else {"token": c} for c in tree["children"]]
    return [{"head": tree["symbol"], "body": body}, *(rule for c in below for rule in uses(c))]


def test_a_tree_is_under_the_grammar_that_show_prints(learned):
    [grammar], lines = run("show", "--state", learned, "--json").json, LINES + PROBES
    parsed = run("parse", "--state", learned, "--json", input=lines, code=1).json
    checked = run("check", "--state", learned, "--json", input=lines, code=1).json
    printed = run("parse", "--state", learned, "--brackets", input=lines, code=1).out.splitlines()
    for result, verdict, brackets in zip(parsed, checked, printed, strict=True):
        assert result.items() >= verdict.items()
        if not result["accepted"]:
            assert result["tree"] is None and brackets.startswith("rejected  ")
            continue
        assert result["tree"]["symbol"] == grammar["start"]
        assert all(rule in grammar["rules"] for rule in uses(result["tree"]))
        tree = nltk.Tree.fromstring(brackets)
        assert (
            " ".join(tree.leaves()).replace("-LRB-", "(").replace("-RRB-", ")")
            == result["sentence"]
        )
        assert len(tree.productions()) == len(uses(result["tree"]))


def test_a_tree_as_deep_as_a_long_sentence(state):
    run("learn", "--state", state, input=["c", "a c b"])
    line = "a " * 499 + "c" + " b" * 499
    assert run("parse", "--state", state, "--json", input=[line]).out.count('"symbol"') == 500
    drawn = run("parse", "--state", state, input=[line]).out.splitlines()
    assert max(map(len, drawn)) < 120 and len(drawn) > 999


def tree(label, *children):
    return ParseTree(label, label, list(children))


def test_drawing():
    sentence = tree("S", tree("[noun phrase]", "猫"), "saw", tree("O", tree("D", "a"), "b"))
    assert draw(sentence, 80) == [
        "             S",
        "      ┌──────┴──┬────┐",
        "[noun phrase]   │    O",
        "      │         │   ┌┴─┐",
        "      │         │   D  │",
        "      │         │   │  │",
        "      猫       saw  a  b",
    ]
    narrow = ["S", "├─ [noun phrase] ─ 猫", "├─ saw", "└─ O", "   ├─ D ─ a", "   └─ b"]
    assert draw(sentence, 20) == narrow
    assert draw(tree("S", "قطة", "\x1b"), 80) == ["S", "├─ قطة", "└─ \\x1b"]


def test_any_token_stays_text():
    odd = tree('"a (b)"', " ", '["', tree("\\"), "\\")
    assert json.loads(odd.json()) == {
        "symbol": '"a (b)"',
        "children": [" ", '["', {"symbol": "\\", "children": []}, "\\"],
    }
    assert nltk.Tree.fromstring(odd.brackets()).leaves() == ["␣", '["', "\\"]


def files(state):
    return {
        path: path.read_bytes()
        for path in state.rglob("*")
        if path.is_file() and "-" not in path.name
    }


def test_show_tells_of_pending_sentences_and_can_use_them(state, tmp_path):
    lines = ["the dog ran", "a cat slept", "the dog slept", "a cat ran", "a cat sat"]
    lines += ["x y", "x z", "w y", "w z"]
    rng = random.Random(0)
    lines += [f"{rng.choice(['the dog', 'a cat'])} {rng.choice(['ran', 'sat'])}" for _ in range(9)]
    run("learn", "--state", state, input=lines)
    [status], before = run("status", "--state", state, "--json").json, files(state)
    shown = run("show", "--state", state)
    assert f"{status['pending']} pending sentences" in shown.err and "--with-pending" in shown.err
    assert not run("show", "--state", state, "--version", status["version"] - 1).err

    folded = run("show", "--state", state, "--with-pending")
    title, rules = folded.out.split("\n", 1)
    assert f"version {status['version']} with {status['pending']} pending sentences:" in title
    assert run("learn", "--batch", input=lines).out.endswith(rules) and not folded.err
    assert files(state) == before
    assert "--batch" in run("learn", input=lines).err
