import os
import shlex
import subprocess
import sys
from pathlib import Path

from streamlearn.text import brackets
from tests.cli.test_manual import blocks, steps
from tests.harness import Served, environment, run
from tests.trees.paper import grammar


def test_teaching_a_little_english(tmp_path):
    env = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for command, shown in steps("trees.md"):
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=env, capture_output=True)
        assert done.stdout.decode() == shown
        assert done.returncode == ("rejected" in shown), done.stderr


def test_the_picture_and_the_notations(state):
    picture, trees, rules, _ = blocks("trees.md", "text")
    sample = shlex.split(steps("trees.md")[0][0])[2:-2]
    run("learn", "--trees", "--state", state, input=sample)
    assert picture in run("oracle", "--state", state, "--no-daemon", input=["n"] * 5).out
    assert [brackets.parse(line).fragment for line in trees.splitlines()] == [False, True, False]
    assert len(grammar(rules).rules) == 6


def test_the_oracle_that_needs_only_msgpack(tmp_path):
    with Served(tmp_path / "my-state", "--trees") as daemon, daemon.client() as client:
        client.learn(["a [a [a [a]]]"])
        (program,) = blocks("trees.md", "python")
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
        chains = ["a [" * size + "a" + "]" * size for size in range(8)]
        assert client.check(chains).verdicts == ["rejected", "accepted"] * 4
