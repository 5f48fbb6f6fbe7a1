"""What people get wrong at first: nothing is lost, and the message says how to go on."""

import os
import pty
import shlex
from subprocess import DEVNULL

import pytest

from tests.harness import run, start


@pytest.mark.parametrize("flag", ["--state", "--config"])
def test_an_empty_path_is_not_taken_for_none(flag):
    result = run("learn", flag, "", input="a", code=2)
    assert f"'{flag}': the path is empty" in result.err and not result.out


def test_a_tilde_that_no_shell_expanded_is_the_home_folder(tmp_path):
    (tmp_path / "c.toml").write_text('state = "~/mine"')
    where = {"env": {"HOME": str(tmp_path / "home")}, "cwd": tmp_path}
    run("learn", "--config", "c.toml", input="a", **where)
    run("check", "--state=~/mine", input="a", **where)
    assert (tmp_path / "home/mine").is_dir() and not (tmp_path / "~").exists()


def test_a_wrong_variable_is_named():
    said = run("learn", env={"STREAMLEARN_K": "x"}, code=2).err
    assert "STREAMLEARN_K: 'x' is not a valid whole number" in said


def test_a_conflict_names_what_the_state_learns_from(tmp_path):
    for has, lacks in [("strings", "trees"), ("trees", "strings")]:
        run("learn", "--state", tmp_path / has, f"--{has}")
        said = run("learn", "--state", tmp_path / has, f"--{lacks}", code=2).err
        assert f"learns from {has}, not {lacks} (--{lacks})" in said


def test_a_state_left_by_a_wrong_first_try_is_said_to_be_empty(state):
    run("learn", "--state", state, input="1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n", code=2)
    said = run("learn", "--state", state, "--trees", code=2).err
    assert "learns from sentences, not trees" in said and "can be deleted" in said
    run("learn", "--state", state, input="a")
    said = run("learn", "--state", state, "--lowercase", code=2).err
    assert "made without --lowercase" in said and "deleted" not in said


def test_a_text_and_a_file_are_given_in_each_others_place(state, tmp_path):
    (file := tmp_path / "in.txt").write_text("a b")
    run("learn", "--state", state, file)
    assert "pipe it in" in run("check", "--state", state, "a b", code=2).err
    assert "--file" in run("forget", "--state", state, file, code=2).err


def test_a_version_may_be_written_as_the_log_prints_it(state):
    run("learn", "--state", state, input=["a", "b"])
    run("check", "--state", state, "--version", "v1", input="b", code=1)
    assert run("log", "--state", state, "--since", "v1").out.startswith("v2")


def test_a_suggested_command_can_be_pasted(tmp_path):
    state = tmp_path / "my state"
    suggested = run("show", "--state", state, code=2).err.split("`")[1]
    assert shlex.split(suggested) == ["streamlearn", "learn", "--state", str(state)]


def test_a_batch_with_no_input_does_not_deny_its_version(state):
    run("learn", "--state", state, input="a")
    result = run("learn", "--state", state, "--batch")
    assert result.out.startswith("v2") and not result.err


def test_waiting_for_the_keyboard_is_said():
    ours, theirs = pty.openpty()
    os.write(ours, b"\x04")
    with start("learn", stdin=theirs, stdout=DEVNULL, stderr=theirs) as process:
        assert process.wait(60) == 0
    assert b"Ctrl-D ends it" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
