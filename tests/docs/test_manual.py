"""The examples in each page of the manual do what the page shows."""

import doctest
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from streamlearn.text import brackets
from tests.docs.pages import ROOT, blocks, follow, shell, steps
from tests.harness import Served, objects, run, until
from tests.learners.dependency.paper import grammar

JSON_ORACLE = """
import json, sys
for query in map(json.loads, sys.stdin):
    try:
        member = json.loads(query["text"]) is not ...
    except ValueError:
        member = False
    print(json.dumps({"id": query["id"], "member": member}), flush=True)
"""


@pytest.mark.parametrize("page", ["commands", "grammars", "weighted"])
def test_the_commands(page, tmp_path):
    follow(steps(f"docs/{page}.md"), tmp_path)


def test_explaining(tmp_path):
    follow(steps("docs/explaining.md"), tmp_path)
    assert (tmp_path / "report.html").read_text().startswith("<!doctype html>")


def test_the_daemon(tmp_path):
    (serve, _), *rest = steps("docs/daemon.md")
    _, _, _, state, *flags = shlex.split(serve)
    with Served(tmp_path / state, *flags, cwd=tmp_path):
        follow(rest, tmp_path)


@pytest.mark.parametrize("page", ["library", "weighted"])
def test_the_library(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / f"docs/{page}.md"), False, encoding="utf-8")
    assert attempted and not failed


def test_the_clients_and_the_reader_of_snapshots(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with Served(tmp_path / "my-state") as daemon:
        *clients, _oracle = blocks("docs/protocol.md", "python")
        for example in clients:
            exec(example, {})
        daemon.stop()
    exec(*blocks("docs/state.md", "python"), {})
    assert re.fullmatch(r"(\d+ -> \d+ \d+\n){2,}", capsys.readouterr().out)


def test_watching_a_growing_log(tmp_path):
    (make, _), (watch, printed), *rest = steps("docs/logs.md")

    def output(command, check=True):
        return subprocess.run(command, **shell(tmp_path), capture_output=True, check=check).stdout

    def caught_up():
        status = objects(output("streamlearn status --state watch --json", check=False))
        lines = (tmp_path / "app.log").read_text().count("\n")
        return status and status[0]["daemon"] and status[0]["sentences"] == lines

    output(make)
    with subprocess.Popen(
        watch, **shell(tmp_path), stdout=subprocess.PIPE, start_new_session=True
    ) as daemon:
        try:
            for command, shown in rest:
                if command.startswith("streamlearn"):  # the daemon takes its time
                    until(caught_up)
                assert output(command, False) == shown
        finally:
            os.killpg(daemon.pid, signal.SIGINT)
        assert daemon.stdout.read().startswith(printed)
    assert len(rest) > 5


def test_teaching_a_little_english(tmp_path):
    follow(steps("docs/trees.md"), tmp_path, quiet=False)


def test_trees_in_python():
    failed, attempted = doctest.testfile(str(ROOT / "docs/trees.md"), False, encoding="utf-8")
    assert attempted and not failed


def test_the_picture_and_the_notations_of_trees(state):
    picture, trees, rules, _ = blocks("docs/trees.md", "text")
    sample = shlex.split(steps("docs/trees.md")[0][0])[2:-2]
    run("learn", "--trees", "--state", state, input=sample)
    assert picture in run("oracle", "--state", state, "--no-daemon", input=["n"] * 5).out
    assert [brackets.parse(line).fragment for line in trees.splitlines()] == [False, True, False]
    assert len(grammar(rules).rules) == 6


def test_the_oracle_that_needs_only_msgpack(tmp_path):
    with Served(tmp_path / "my-state", "--trees") as daemon, daemon.client() as client:
        client.learn(["a [a [a [a]]]"])
        program = blocks("docs/protocol.md", "python")[-1]
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
        chains = ["a [" * size + "a" + "]" * size for size in range(8)]
        assert client.check(chains).verdicts == ["rejected", "accepted"] * 4


def test_strings(tmp_path):
    # Starting Python for each query would take a minute, so one process gives the same answers.
    (tmp_path / "oracle.py").write_text(JSON_ORACLE)
    slow, quick = "--oracle-run 'python3 -m json.tool'", "--oracle-exec 'python3 oracle.py'"
    follow([(a.replace(slow, quick), b) for a, b in steps("docs/strings.md")], tmp_path, False)
    assert len(list((tmp_path / "corpus").iterdir())) == 1000
    failed, attempted = doctest.testfile(str(ROOT / "docs/strings.md"), False, encoding="utf-8")
    assert attempted and not failed
