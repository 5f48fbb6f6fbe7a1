"""The table learner, and what both tree learners share, through real commands and sockets."""

import asyncio
import json
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lark
import pytest

from streamlearn.cli import oracle
from streamlearn.learners.registry import open_hypothesis
from streamlearn.protocol import ProtocolError
from streamlearn.store.answers import answers
from streamlearn.store.state import State
from streamlearn.text import brackets, conllu, ldg
from streamlearn.trees.ldg import Recogniser, difference
from streamlearn.trees.tree import Tree
from tests.harness import run, start, until
from tests.learners.dependency.paper import (
    EXAMPLE_1,
    EXAMPLE_5,
    SAMPLE_4,
    SAMPLE_5,
    chain,
    grammar,
    tree,
)
from tests.learners.dependency.targets import large_case, teach

TEACHER = Path(__file__).parents[1] / "learners" / "dependency" / "teacher.py"
TABLE = "--trees", "--audit", "auto"


@pytest.fixture
def file(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text(lines if isinstance(lines, str) else "\n".join(lines) + "\n")
        return tmp_path / name

    return write


def python(*arguments):
    return shlex.join([sys.executable, *map(str, arguments)])


def learned(state):
    return open_hypothesis(State(state)).dependencies


def status(state):
    return run("status", "--state", state, "--json").json[0]


def stored(state):
    with State(state).journal() as journal:
        return {Tree(*answer.query): answer.member for answer in answers(journal)}


def tree_of(query):
    return Tree(tuple(query["words"]), tuple(query["heads"]))


def table(state):
    """For each row, its cells by column."""
    columns, *rows = run("show", "--state", state, "--table", "--json").json
    return {row["tree"]: dict(zip(columns["columns"], row["cells"], strict=True)) for row in rows}


def bits(rows, columns):
    return {name: "".join(str(int(row[c])) for c in columns) for name, row in rows.items()}


def through_a_socket(serve, file, target, examples):
    daemon = serve(*TABLE, file("sample", examples))
    run("oracle", "--state", daemon.state, "--grammar", file("target", target), "--until-idle")
    shown = run("show", "--state", daemon.state).out
    assert difference(grammar(shown), grammar(target)) is None
    assert daemon.status()["audit"]["progress"] == "finished"
    daemon.stop()
    assert [event["version"] for event in daemon.printed] == list(range(1, len(daemon.printed) + 1))
    return grammar(shown), table(daemon.state)


def test_examples_1_to_4_and_figure_3(serve, file):
    shown, rows = through_a_socket(serve, file, EXAMPLE_1, SAMPLE_4)
    assert (len(shown.rules), len({rule.name for rule in shown.rules})) == (7, 5)
    columns = [
        "#",
        "[[#] b] a [c [c [c]]]",
        "[#] a [c [c [c]]]",
        "[[b] b] a [#]",
        "[[b] b] a [c [#]]",
        "[[b] b] a [c [c [#]]]",
    ]
    assert set(rows["b"]) == set(columns)
    assert bits(rows, columns) == {
        "[[b] b] a [c [c [c]]]": "100000",
        "[b] b": "001000",
        "b": "010000",
        "c [c [c]]": "000101",
        "c [c]": "000010",
        "c": "000101",
    }


def test_example_5_and_figure_5(serve, file):
    _, rows = through_a_socket(serve, file, EXAMPLE_5, SAMPLE_5)
    figure = {
        "b [c]": "10000",
        "c": "01010",
        "a [d [e]]": "10000",
        "d [e]": "01010",
        "d [f]": "00010",
        "e": "00101",
        "f": "00100",
    }
    columns = ["#", "b [#]", "a [d [#]]", "a [#]", "b [d [#]]"]
    assert set(rows["c"]) == set(columns)
    assert bits({name: rows[name] for name in figure}, columns) == figure


def test_learn_with_a_program_then_check_and_carry_on(state, file, tmp_path):
    log, target = tmp_path / "asked", file("target", EXAMPLE_5)
    learn = "learn", "--state", state, "--json", "--oracle-exec", python(TEACHER, target, log)
    blocks = [*conllu.spell(chain("bc"), "1") * 2, *conllu.spell(chain("ade"), "2")]
    first = run(*learn, *TABLE, input=blocks).changes
    assert [(event["n"], event["sentence"]) for event in first[:2]] == [(1, "b c"), (3, "a d e")]
    later = run(*learn, input=["# fragment = yes", *conllu.spell(chain("df"), "3")]).changes
    assert run("log", "--state", state, "--json").changes == first + later
    assert difference(learned(state), grammar(EXAMPLE_5)) is None
    asked = log.read_text().splitlines()
    assert len(asked) == len(set(asked)) == status(state)["queries"]["answered"]

    probes = [*conllu.spell(chain("adf"), "4"), "b [d [f]]", "d [f]", "fragment: d [f]"]
    verdicts = run("check", "--state", state, "--json", input=probes, code=1).json
    assert [verdict["accepted"] for verdict in verdicts] == [True, False, False, True]
    assert verdicts[0]["sentence"] == "a d f"
    run("check", "--state", state, "--version", 1, input=["a [d [e]]"], code=1)


def test_with_no_oracle_trees_are_stored_and_queries_wait(state, file):
    assert "wait for an oracle" in run("learn", *TABLE, "--state", state, input=SAMPLE_5).err
    waiting = status(state)
    assert (waiting["version"], waiting["sentences"], waiting["pending"]) == (0, 3, 3)
    run("check", "--state", state, input=SAMPLE_5[:1], code=1)
    assert "--no-daemon" in run("oracle", "--state", state, code=2).err
    run("oracle", "--state", state, "--no-daemon", "--grammar", file("target", EXAMPLE_5))
    assert difference(learned(state), grammar(EXAMPLE_5)) is None


def test_what_one_oracle_does_not_know_another_may(state, file, tmp_path):
    log, target = tmp_path / "asked", file("target", EXAMPLE_5)
    unsure = "learn", "--state", state, "--oracle-exec", python(TEACHER, target, log, "unsure")
    run(*unsure, *TABLE, input=SAMPLE_5)
    run("check", "--state", state, input=SAMPLE_5[:2])
    run(*unsure)
    asked = log.read_text().splitlines()
    assert len(asked) == len(set(asked)) == status(state)["queries"]["not_known"]
    run("oracle", "--state", state, "--no-daemon", "--grammar", target)
    assert difference(learned(state), grammar(EXAMPLE_5)) is None
    assert status(state)["exceptions"] == status(state)["queries"]["not_known"] == 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-program", "cannot start"),
        ("'", "cannot start"),
        ("true", "ended with status 0"),
        ("cat", "an answer is one line"),
        ("""echo '{"id":-1,"member":true}'""", "not open"),
        ("""sed -u 's/,"words.*/,"member":0}/'""", "true, false or null"),
    ],
)
def test_a_program_that_is_no_oracle(state, command, message):
    result = run("learn", "--state", state, "--oracle-exec", command, input=SAMPLE_5, code=2)
    assert message in result.err
    assert not stored(state)


def test_three_oracles_and_many_kills_give_the_grammar_of_an_unbroken_run(serve, state, file):
    target, examples = large_case(4)
    accepts, rng = Recogniser(target).accepts, random.Random(0)
    rules = file("target", ldg.spell(target))
    sample = [brackets.spell(*example[:2]) for example in examples]
    run("learn", *TABLE, "--state", state, input=sample)
    acknowledged = {}
    for _ in range(3):
        daemon = serve()
        quiet = {"stderr": subprocess.DEVNULL}
        other = start("oracle", "--state", state, "--exec", python(TEACHER, rules), **quiet)
        with daemon.client() as client:
            for _ in range(rng.randint(20, 60)):
                asked = {query["id"]: tree_of(query) for query in client.call("queries", 20)}
                assert not acknowledged.keys() & asked.values()
                client.call("answer", [(id, accepts(one)) for id, one in asked.items()])
                acknowledged |= {one: accepts(one) for one in asked.values()}
            for process in rng.sample([other, daemon.process], 2):
                process.kill()
                process.wait()
        assert acknowledged.items() <= stored(state).items()
    daemon = serve()
    with daemon.client() as vanishing:
        assert vanishing.call("queries")
    oracles = [start("oracle", "--state", state, "--grammar", rules, "--until-idle") for _ in "abc"]
    assert [oracle.wait(120) for oracle in oracles] == [0, 0, 0]
    unbroken = teach(dict.fromkeys(examples), accepts)
    assert learned(state) == unbroken.hypothesis.grammar()
    assert daemon.status()["version"] == len(unbroken.publisher.changes)
    assert len(stored(state)) == len(unbroken.answers)


def test_timeouts_contradictions_and_wrong_calls(serve):
    daemon = serve(*TABLE, "--oracle-timeout", 0.05)
    with daemon.client() as slow, daemon.client() as other:
        slow.learn(["[x] s"])
        (query,) = slow.call("queries", 1)
        assert other.call("queries", 1) == [query]
        for wrong in ([[query["id"] + 99, True]], [[query["id"], 1]], [query["id"], True], "yes"):
            with pytest.raises(ProtocolError):
                other.call("answer", wrong)
        for wrong in ((["a", "b"], [0, 0], True), (["\0#"], [0], True), (["a"], [0], "no")):
            with pytest.raises(ProtocolError):
                other.call("correct", *wrong)
        other.call("answer", [[query["id"], False]])
        slow.call("answer", [[query["id"], True]])
        assert stored(daemon.state) == {tree_of(query): False}
        slow.learn([brackets.spell(tree_of(query))])
        with pytest.raises(ProtocolError, match="was given"):
            other.call("correct", query["words"], query["heads"], False)
    until(lambda: len([event for event in daemon.printed if event["event"] == "contradiction"]) > 1)
    first, second = (event["message"] for event in daemon.printed if "message" in event)
    assert "first answer stands" in first and "the input stands" in second
    daemon.stop()


def test_a_person_answers_undoes_lists_and_corrects(state, serve, file):
    run("learn", *TABLE, "--state", state, input=["[dogs] bark"])
    typed = ["u", "y", "what", "undo", "n", "s", "n", "q"]
    screen = run("oracle", "--state", state, "--no-daemon", input=typed).out
    assert "Nothing earlier" in screen and "Question 1 again; you said yes" in screen
    assert screen.index("Question 1\n") < screen.index("Only audit questions remain")
    listed = run("answers", "--state", state, "--by", "person", "--json").json
    assert (listed[0]["tree"], listed[0]["member"], listed[1]["member"]) == ("dogs", False, None)

    run("correct", "--state", state, 1, "yes")
    run("check", "--state", state, input=["dogs"])
    daemon = serve()
    run("correct", "--state", state, "dogs", "no")
    run("check", "--state", state, input=["dogs"], code=1)
    assert "was given" in run("correct", "--state", state, "[dogs] bark", "no", code=2).err
    assert "no answer 99" in run("correct", "--state", state, 99, "no", code=2).err
    daemon.stop()
    assert stored(state)[tree("dogs")] is False


def test_a_treebank_answers_by_its_relations(state, file):
    rows = ["dogs 2 nsubj", "bark 0 root", "", "we 2 nsubj", "like 0 root", "cats 2 obj"]
    numbers = [1, 2, 0, 1, 2, 3]
    treebank = file(
        "treebank",
        [
            row and "{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_".format(number, *row.split())
            for number, row in zip(numbers, rows, strict=True)
        ],
    )
    run("learn", "--trees", "--state", state, treebank)
    run("oracle", "--state", state, "--no-daemon", "--treebank", treebank)
    wanted = grammar("S -> N bark | N like O\nN -> dogs | we\nO -> cats")
    assert difference(learned(state), wanted) is None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "plain sentence"),
        (("-k", 1), "not for the roles learner"),
        (("--batch",), "not for the roles learner"),
    ],
)
def test_what_is_for_sentences_is_refused(flags, message):
    assert message in run("learn", "--trees", *flags, input=["the dog barks"], code=2).err


def test_lift_may_be_turned_on_later(state, serve):
    crossing = conllu.spell(Tree(("a", "b", "c"), (3, 0, 2)), "x1")
    refused = run("learn", "--trees", "--state", state, input=crossing, code=2).err
    assert "<stdin>:3: sentence x1" in refused and "--lift" in refused
    daemon = serve()
    assert "<stdin>:3: sentence x1" in run("send", "--state", state, input=crossing, code=2).err
    assert "to `serve`" in run("send", "--state", state, "--lift", code=2).err
    daemon.stop()
    run("learn", "--lift", "--state", state, input=crossing)
    assert status(state)["sentences"] == 1


def test_the_grammar_comes_out_as_rules_as_a_cfg_and_as_trees(state, file):
    target = 'S -> N "|" | N pays N\nN -> "10 000" | "S" | N of'
    sample = ['["10 000"] |', '[[S] of] pays ["10 000"]']
    learn = "learn", "--oracle-exec", python(TEACHER, file("target", target))
    run(*learn, "--state", state, input=sample)
    exported = run("export", "--state", state, "--format", "ldg").out
    assert difference(grammar(exported), grammar(target)) is None
    assert run(*learn, input=sample).out.endswith(exported)

    parser = lark.Lark(run("export", "--state", state, "--format", "lark").out)
    parser.parse("10 000 of of pays S")
    with pytest.raises(lark.LarkError):
        parser.parse("of pays S")

    generate = "generate", "--state", state, "-n", 99, "--max-length", 4
    verdicts = run("check", "--state", state, "--json", input=run(*generate).out).json
    made = {verdict["tree"] for verdict in verdicts}
    assert len(verdicts) == len(made) == 6 + 12
    unseen = {line["tree"] for line in run(*generate, "--unseen", "--shortest", "--json").json}
    assert made - unseen == set(sample)


def test_a_state_of_the_first_release_opens_whole(state, file):
    """It has a fragment, a repeat, a "don't know", a corrected answer and a tree that waits."""
    state.mkdir()
    shutil.copy(TEACHER.with_name("format-1.sqlite"), state / "journal.sqlite")
    before = status(state)
    assert (before["version"], before["sentences"], before["pending"]) == (6, 6, 1)
    answered = stored(state)
    assert (answered[tree("d [e]")], answered[chain("bdf")]) == (None, False)
    probes = ["b [c]", "a [d [f]]", "b [d [f]]", "g [c]"]
    for version, wanted in ((1, [1, 0, 0, 0]), (4, [1, 1, 1, 0]), (6, [1, 1, 0, 1])):
        verdicts = run(
            "check", "--state", state, "--version", version, "--json", input=probes, code=1
        )
        assert [verdict["accepted"] for verdict in verdicts.json] == wanted

    target = EXAMPLE_5 + "S -> g H\nH -> c | h"
    log = state.with_name("asked")
    run("learn", "--state", state, "--oracle-exec", python(TEACHER, file("target", target), log))
    assert difference(learned(state), grammar(target)) is None
    asked = {Tree(*map(tuple, json.loads(line))) for line in log.read_text().splitlines()}
    assert {one for one in asked if one in answered} == {tree("d [e]")}


def test_an_oracle_waits_for_a_daemon_that_is_starting(state, serve, monkeypatch):
    daemons, pause = [], asyncio.sleep

    async def start_the_daemon(seconds):
        daemons.append(serve("--trees"))
        await pause(seconds)

    async def connected():
        async with await oracle._connect({"state": str(state)}) as client:
            return client.hello.settings["trees"]

    monkeypatch.setattr(oracle.asyncio, "sleep", start_the_daemon)
    assert asyncio.run(connected()) and len(daemons) == 1
