"""`why`, `diff` and `report` through the real command."""

import pytest

from streamlearn.cli import why
from streamlearn.learners.registry import open_hypothesis
from streamlearn.trees.tree import Example
from tests.analysis.states import learned, taught
from tests.harness import run
from tests.languages import requests
from tests.learners.dependency.paper import EXAMPLE_5, SAMPLE_5, grammar, sample, tree


def told(hypothesis, *items, full=False):
    facts = hypothesis.why_alike(*items) if items[1:] else hypothesis.why(*items)
    return "\n".join(why.told(hypothesis, facts, full))


def test_beside_a_daemon_and_of_an_earlier_version(serve, state):
    serve("--tokens", "chars").client().learn(["c", "acb", "\x1bc"])
    lines = run("why", "--state", state, "--json", input=["aacbb", "", "ab"]).json
    assert [(one["accepted"], one["version"]) for one in lines] == [(True, 3), (False, 3)]
    out = run("why", "--state", state, "--version", 2, "a\x1bcb").out
    assert out.startswith('rejected  a\\x1bcb\n           ^^^^\n  "\\x1b" is an unknown token.')
    assert run("diff", "--state", state, "--json", 3, 2).json[0]["now_rejected"]
    assert run("diff", "--state", state, "--classes", 1, 2).out == (
        'version 1 to version 2\n\nClasses that merged:\n  "c"  +  "acb"\n'
    )
    assert '"version":1' in run("report", "--state", state, "--version", 1).out


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["why", "the", "man", "died"], "each in quotes"),
        (["why", " "], "nothing to explain"),
        (["diff", 1, 7], "there is no version 7; the last is 1"),
        (["report", "-o", "/no/such/folder/report.html"], "No such file"),
    ],
)
def test_mistakes(state, arguments, message):
    learned(state, [("c",)])
    assert message in run(*arguments, "--state", state, code=2).err


def test_a_long_chain_is_shown_by_its_ends(state):
    lines = [f"x{n} w{n + step} y{n}" for n in range(7) for step in (0, 1)]
    subject = open_hypothesis(learned(state, [tuple(s.split()) for s in lines]))
    text = told(subject, ("w0",), ("w7",))
    assert text.count("┌") == 3 and "… 4 more pairs" in text
    assert told(subject, ("w0",), ("w7",), full=True).count("┌") == 7


def test_the_mark_stays_under_its_token_in_a_long_line(state):
    subject = open_hypothesis(learned(state, [tuple("c"), tuple("acb")], tokens="chars"))
    excerpt, mark = told(subject, tuple("a" * 200 + "cc" + "b" * 200)).split("\n")[1:3]
    assert len(excerpt) < 100 and mark.index("^") == excerpt.rindex("c")


def test_marks_stay_hidden(state):
    subject = open_hypothesis(learned(state, [("stop",), ("go",), ("go", "stop")], k=1))
    text = told(subject, ("go", "go", "stop")) + told(subject, ("stop",), ("go",))
    assert "\0" not in text and "But they are at the start:" in text


def test_the_cautious_learner_for_people(state):
    subject = open_hypothesis(learned(state, requests(300, names=12), caution=3))
    assert "✗ the + the" in told(subject, ("move1", "the", "the", "box1"))
    assert 'both follow "the"' in told(subject, ("box1",), ("box2",))


def test_trees_for_people(state):
    subject = open_hypothesis(taught(state, grammar(EXAMPLE_5), sample(*SAMPLE_5)))
    assert "b [d [#]]" in told(subject, Example(tree("e")), Example(tree("f")))
    out = run("why", "--state", state, input=["a [d [f]]", "b [d [f]]"]).out
    assert "accepted  a [d [f]]" in out and "Word 1 needs a rule" in out
    assert run("report", "--state", state, "--version", 0).err == ""
    assert run("why", "--state", state, "a d f").out.startswith("accepted  ")
    assert "its own brackets" in run("why", "--state", state, "a [d f]", code=2).err
