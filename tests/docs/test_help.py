"""The examples of `--help` make one story, so a newcomer can paste them as they come."""

import re
import subprocess

import click
import pytest
from click.testing import CliRunner

from streamlearn.cli.main import COMMANDS, main
from streamlearn.learners.registry import LEARNERS
from streamlearn.settings import ABOUT
from tests.docs.pages import ROOT, shell
from tests.harness import Served, run

ENDLESS = ("serve", "log")


def help_of(command):
    return CliRunner().invoke(main, [*command.split(), "--help"]).output


def example(command):
    return re.search(r"Examples?:\n((?:.+\n)+)", help_of(command))[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_takes_json(command):
    assert f"streamlearn {command}" in example(command) and "--json " in help_of(command)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_each_flag(command):
    """A page that speaks of the command has to name the flag. Settings are tested below."""
    pages = [page.read_text("utf-8") for page in ROOT.glob("docs/*.md")]
    text = "".join(page for page in pages if re.search(rf"(`|streamlearn ){command}\b", page))
    options = main.get_command(click.Context(main), command).params
    flags = [flag for one in options if one.name not in ABOUT for flag in one.opts]
    missing = [flag for flag in flags if not re.search(rf"(?<![\w-]){flag}(?![\w-])", text)]
    assert [flag for flag in missing if flag.startswith("-")] == []


def test_the_reference_has_each_command_setting_and_learner():
    rows = re.findall(r"^\|.*", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE)
    first, last = (
        {name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[column])}
        for column in (1, -2)
    )
    assert {*COMMANDS, *ABOUT} - first == set()
    assert LEARNERS.keys() - last == set()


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
