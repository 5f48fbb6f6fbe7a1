"""The cautious learner through the store and the commands."""

import nltk

from streamlearn.analysis.near_misses import near_misses
from tests.harness import run
from tests.languages import lines, requests
from tests.learners.sentences.cores import Learner

STREAM = requests(400, names=30)
PROBES = [*requests(100, seed=1, names=30), *near_misses(STREAM, 100, 0, STREAM.__contains__)]


def checked(state, *arguments):
    result = run("check", "--state", state, "--json", *arguments, input=lines(PROBES), code=1)
    return [line["accepted"] for line in result.json]


def expected(stream):
    learner = Learner(caution=3)
    learner.learn_many(stream)
    return list(map(learner.accepts, PROBES))


def test_restarts_old_versions_and_withdrawal(state):
    changes = run(
        "learn", "--state", state, "--caution", 3, "--json", input=lines(STREAM[:150])
    ).changes
    changes += run("learn", "--state", state, "--json", input=lines(STREAM[150:])).changes
    unbroken = Learner(caution=3).learn_many(STREAM).changes
    assert [(one["n"], one["reason"]) for one in changes] == [(c.n, c.reason) for c in unbroken]
    assert checked(state) == expected(STREAM)
    old = changes[len(changes) // 2]
    assert checked(state, "--version", old["version"]) == expected(STREAM[: old["n"]])
    run("forget", "--state", state, " ".join(STREAM[90]))
    assert checked(state) == expected([one for one in STREAM if one != STREAM[90]])


def test_caution_does_not_go_with_k_and_leaves_no_state_behind(state):
    refused = run("learn", "--state", state, "--caution", 3, "-k", 1, input="a", code=2)
    assert "no k and l" in refused.err
    run("learn", "--state", state, "--caution", 3, input="a")


def test_the_export_agrees_with_check(state):
    run("learn", "--state", state, "--caution", 3, input=lines(STREAM))
    grammar = nltk.CFG.fromstring(run("export", "--state", state, "--format", "nltk").out)
    parser, known = nltk.ChartParser(grammar), {token for one in STREAM for token in one}
    parsed = [known.issuperset(one) and any(True for _ in parser.parse(one)) for one in PROBES]
    assert parsed == checked(state)
