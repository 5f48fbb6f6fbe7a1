"""Programs as oracles: started for each query, or fed all of them and slow to answer."""

import asyncio
import os
import shlex
import sys
from pathlib import Path

import pytest

from streamlearn.dialogue.program import Outcome, Program
from streamlearn.dialogue.runs import Runs, cores
from streamlearn.errors import StreamlearnError
from tests.harness import run, start, until

TREES = ["[[the] dog] barks", "[[the] dogs] bark"]
# Says yes to just those trees, and leaves out the answers that `misses` picks.
RELAYED = """
import json, sys
for number, line in enumerate(sys.stdin):
    query = json.loads(line)
    if not ({misses}):
        member = " ".join(query["words"]) in ("the dog barks", "the dogs bark")
        print(json.dumps(dict(id=query["id"], member=member)), flush=True)
"""


def script(folder, text, name="judge"):
    (path := folder / name).write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return str(path)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("command", ["grep -qx 'a $b'", "grep -qx 'a $b' {}"])
def test_status_0_is_a_yes(command):
    program = Program(command, 60)
    assert [program.run(text) for text in ("a $b", "a; true", "")] == [
        Outcome(True),
        Outcome(False),
        Outcome(False),
    ]


def test_it_gets_the_very_text_in_an_empty_folder_that_then_goes(tmp_path):
    judge = script(tmp_path, f'cat "$1" - > {tmp_path}/got; echo "$PWD" $1 $(ls -A) >&2; touch x')
    program, text = Program(judge + " {}.json", 60), " e\u0301\r\n\0"
    program.run("first")
    folder, file = program.run(text, hear=True).said.split()
    assert (tmp_path / "got").read_bytes() == text.encode() and file.endswith(".json")
    assert not os.path.exists(folder) and not os.path.exists(file)


@pytest.mark.parametrize(
    "command",
    [
        "./judge",
        "sh judge",
        "grep -q --file=rules/words",
        "sh -c 'test -d $0 -a $1 = .' rules/ .",
        f"{shlex.quote(sys.executable)} -S -m rules",
    ],
)
def test_relative_paths_mean_what_they_do_here(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script(tmp_path, "exit 0")
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/words").write_text("a\n")
    (tmp_path / "rules/__main__.py").touch()
    assert Program(command, 60).run("a").member


def test_children_end_with_it_and_a_time_out_is_not_known(tmp_path):
    judge = script(tmp_path, "sleep 600 & echo $! >&2; grep -q quick || wait")
    quick = Program(judge, 60).run("quick", hear=True)
    assert quick.member and until(lambda: is_gone(quick.said))
    # The limit has to leave it the time to start its child.
    slow = until(lambda: (outcome := Program(judge, 0.2).run("", hear=True)).said and outcome)
    assert slow.member is None and not slow.crash and until(lambda: is_gone(slow.said))


async def test_all_cores_run_at_once(tmp_path):
    (met := tmp_path / "met").mkdir()
    waits = f"touch {met}/$$; until [ $(ls {met} | wc -l) -ge {cores()} ]; do sleep 0.01; done"
    runs = Runs(Program(script(tmp_path, waits), 60), None, "", print)
    assert all(await asyncio.gather(*[runs.judge("") for _ in range(cores())]))
    runs.close()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("./missing", "no such program"),
        (__file__, "it is not executable"),
        ("grep 'a", "No closing quotation"),
        ("cat {} | wc", "there is no shell to read |"),
    ],
)
def test_a_program_that_cannot_start_leaves_no_state(command, cause, state):
    said = run("learn", "--trees", "--state", state, "--oracle-run", command, code=2).err
    assert "cannot start the oracle" in said and cause in said and not state.exists()


def test_a_script_without_an_interpreter_line(tmp_path):
    Path(judge := script(tmp_path, "")).write_text("exit 0\n")
    with pytest.raises(StreamlearnError, match=r"cannot start the oracle .* format"):
        Program(judge, 60).run("")


def grammar(state):
    return run("show", "--state", state).out.partition("\n")[2]


def relayed(misses):
    return shlex.join([sys.executable, "-c", RELAYED.format(misses=misses)])


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    state = tmp_path_factory.mktemp("oracle") / "state"
    run("learn", "--trees", "--state", state, "--oracle-exec", relayed("False"), input=TREES)
    return grammar(state)


@pytest.mark.parametrize("how", ["learn", "no daemon", "daemon"])
def test_it_teaches_and_what_crashes_it_is_kept(how, state, tmp_path, expected, serve):
    (tmp_path / "trees").write_text("\n".join(TREES))
    judge = script(tmp_path, f"grep -qxFf {tmp_path}/trees || kill -SEGV $$")
    if how == "learn":
        said = run("learn", "--trees", "--state", state, "--oracle-run", judge, input=TREES).err
    else:
        run("learn", "--trees", "--state", state, input=TREES)
        flag = "--until-idle" if how == "daemon" and serve() else "--no-daemon"
        said = run("oracle", "--state", state, flag, "--run", judge).err
    assert grammar(state) == expected
    assert "crashed (Segmentation fault" in said and str(state / "crashes") in said
    assert "[[the] dog] bark\n" in {path.read_text() for path in state.glob("crashes/*")}


def learn_with(misses, state):
    """On a busy machine even a program that answers can seem stuck, so the limit may grow."""
    for limit in (0.3, 3, 30):
        flags = "--state", state, "--oracle-timeout", limit, "--oracle-exec", relayed(misses)
        result = run("learn", "--trees", *flags, input=TREES, code=None)
        if not result.code:
            return result.err
    raise AssertionError(result.err)


def test_a_query_that_was_missed_is_asked_again(state, expected):
    assert "asking again" in learn_with("number == 1", state)
    assert grammar(state) == expected


def test_a_query_that_is_always_missed_is_not_known(state):
    said = learn_with("query['words'] == ['the', 'dog', 'bark']", state)
    assert "passes over query" in said and "1 not known" in said


def test_a_stuck_program_stops_the_command_and_loses_no_query(state, expected):
    flags = "--state", state, "--oracle-timeout", 0.05, "--oracle-exec", relayed("True")
    assert "--oracle-timeout" in run("learn", "--trees", *flags, input=TREES, code=2).err
    run("oracle", "--state", state, "--no-daemon", "--exec", relayed("False"))
    assert grammar(state) == expected


def test_no_run_outlives_an_interrupted_command(tmp_path):
    (tmp_path / "trees").write_text("\n".join(TREES))
    judge = script(tmp_path, f"sleep 600 & echo $! >> {tmp_path}/children; wait")
    with start("learn", "--trees", "--oracle-run", judge, tmp_path / "trees") as process:
        until(lambda: (tmp_path / "children").exists())
        process.terminate()
    assert process.returncode == 143
    until(lambda: all(map(is_gone, (tmp_path / "children").read_text().split())))
