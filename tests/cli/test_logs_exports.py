"""Exports with masks and open slots take the same raw lines as `check`."""

import json
import random

import nltk
import pytest

from tests.grammar.consumers import by_lark, by_llguidance
from tests.harness import run

LOG = [
    "Jan 31 23:59:58 app[41]: read 12 KB from /srv/a",
    "Feb 1 00:00:03 app[9]: can't drop [1, 2] (user=ann)",
    *(f"mail for {name} is late" for name in ("ann", "bob", "cyd")),
    "cache is cold",
]
COMMANDS = ["ping 10.0.0.1 now.", "wait 5s, then ping 10.0.0.2 now.", "wait 7s, then stop."]
COMMANDS += [f"call {name} now." for name in ("ann", "bob", "cyd")]
OPEN = ["--learner", "templates", "--open-classes", 3]
CASES = {
    "log": (LOG, ["--tokens", "log", "--mask", r"\d", "--mask-token", "Jan|Feb", *OPEN]),
    "words": (COMMANDS, ["--open-classes", 3, "--mask-token", r"<n>=\d+s", "--mask", r"\d\.\d"]),
}
SPARE = ["zed", "x9", "3:4", "7, 8", "Mon", "Monk", "a/b", "é", "<*>", "9s", "1.2", ",", ""]


def probes(lines):
    rng = random.Random(1)
    yield from lines
    for line in rng.choices(lines, k=120):
        words = line.split()
        words[rng.randrange(len(words))] = rng.choice(SPARE)
        yield " ".join(filter(None, words))


@pytest.fixture(scope="module", params=CASES)
def learned(request, tmp_path_factory):
    """A state, and what `check` says of each probe."""
    (lines, flags), state = CASES[request.param], tmp_path_factory.mktemp("logs") / "state"
    run("learn", "--state", state, *flags, input=lines)
    checked = run("check", "--state", state, "--json", input=list(probes(lines)), code=1).json
    verdicts = {line["sentence"]: line["accepted"] for line in checked}
    assert len(lines) + 5 < sum(verdicts.values()) < len(verdicts) - 20
    return state, verdicts


def export(state, form):
    return run("export", "--state", state, "--format", form).out


def disagreements(accepts, verdicts):
    return [line for line in verdicts if accepts(line) != verdicts[line]]


def test_lark(learned):
    state, verdicts = learned
    assert disagreements(by_lark(export(state, "lark")), verdicts) == []


def test_gbnf_and_json(learned):
    state, verdicts = learned
    assert disagreements(by_llguidance(export(state, "gbnf")), verdicts) == []
    assert r"\\d" in str(json.loads(export(state, "json")))


def test_formats_without_patterns_write_what_check_takes(learned):
    state, _ = learned
    assert "<word>" in str(nltk.CFG.fromstring(export(state, "nltk")))
    made = run("generate", "--state", state).out
    assert "<" in made
    run("check", "--state", state, input=made)


@pytest.mark.parametrize(("form", "consumer"), [("lark", by_lark), ("gbnf", by_llguidance)])
def test_the_preset_exports_all_that_check_accepts(state, form, consumer):
    lines = [*LOG, "GET /search?q=cats&page=2 done", "用户7登录"]
    run("learn", "--state", state, "--preset", "logs", input=lines)

    def check(texts):
        return run("check", "--state", state, "--json", input=texts, code=1).json

    checked = check(list(probes(lines))[:30])
    accepts = consumer(export(state, form))
    assert [
        one["sentence"] for one in checked if one["accepted"] and not accepts(one["sentence"])
    ] == []
    rejected = ["cache is warm", "cache is very cold", "GET /a failed", "GET /a slowly done"]
    rejected += ["mail for ann lee is late", "Feb 1 00:00:03 app[9]: read nothing from /srv/a"]
    assert not any(one["accepted"] for one in check(rejected))
    assert not any(map(accepts, rejected))
    assert "Unlike `check`" in export(state, form)


def test_the_preset_says_why_json_has_no_export(state):
    run("learn", "--state", state, "--preset", "logs", input=['{"a": 1, "b": 2}'])
    assert "by its keys" in run("export", "--state", state, "--format", "lark", code=2).err
