"""The examples of `--help` make one story, so a newcomer can paste them as they come."""

import re
import subprocess

import pytest
from click.testing import CliRunner

from streamlearn.cli.main import COMMANDS, main
from tests.docs.pages import shell
from tests.harness import Served, run

ENDLESS = ("serve", "log")


def help_of(command):
    return CliRunner().invoke(main, [*command.split(), "--help"]).output


def example(command):
    return re.search(r"Examples?:\n((?:.+\n)+)", help_of(command))[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_takes_json(command):
    assert f"streamlearn {command}" in example(command) and "--json " in help_of(command)


def test_the_examples_work(tmp_path):
    def paste(command):
        done = subprocess.run(
            f"set -e\n{example(command)}", **shell(tmp_path), input="n\nq\n", capture_output=True
        )
        assert done.returncode == 0 and "rejected" not in done.stdout, (command, done)

    run("learn", "--state", tmp_path / "watch", "--preset", "logs", input="GET /cart 200")
    for command in ["learn", "", *COMMANDS]:
        if command not in (*ENDLESS, "send", "forget"):
            paste(command)
    with Served(tmp_path / "my-state"):
        paste("send")
        paste("forget")


def test_commands_that_act_say_what_they_did_in_json(state, tmp_path):
    at, (grammar, page) = ("--state", state, "--json"), (tmp_path / "g.ldg", tmp_path / "r.html")
    grammar.write_text("S -> X b\nX -> a\n")
    run("learn", "--trees", *at, input="[a] b")
    [done] = run("oracle", *at, "--no-daemon", "--grammar", grammar).json
    assert done["answers"] == len(run("answers", *at).json) > 0
    [corrected] = run("correct", *at, "[b] a", "yes").json
    assert (corrected["tree"], corrected["member"]) == ("[b] a", True)
    assert run("report", *at, "-o", page).json == [{"event": "report", "path": str(page)}]
