"""`learn`, `check`, `log`, `status` and `forget` as a user runs them, with no daemon."""

import os
import pty
import re
import signal
import subprocess
import termios
from contextlib import suppress

import pytest

from streamlearn.store.state import State
from tests.faults.trial import failures, restless, stored_prefix
from tests.harness import run, start, until

PIPE = subprocess.PIPE
ANBN = ["c", "", "a c b", "a a c b b", "c", "a a b"]


def test_a_state_from_first_line_to_forget(state):
    at = "--state", state
    first = run("learn", *at, "--json", input=ANBN[:3]).changes
    second = run("learn", *at, "--json", input=ANBN[3:]).changes
    assert [(c["version"], c["n"], c["sentence"], c["reason"]) for c in first + second] == [
        (1, 1, "c", "unknown token"),
        (2, 2, "a c b", "unknown token"),
        (3, 5, "a a b", "no derivation"),
    ]
    assert run("log", *at, "--json", "--since", 1).changes == first[1:] + second
    assert 'v2  #2  a c b  [unknown token "a", "b"; merged "c" ~ "a c b"]' in run("log", *at).out
    status = run("status", *at, "--json").json[0]
    assert (status["version"], status["sentences"], status["daemon"]) == (3, 5, None)

    probes = ["a a a b b", "", "a c b"]
    assert [v["accepted"] for v in run("check", *at, "--json", input=probes).json] == [True, True]
    old = run("check", *at, "--version", 2, input=probes, code=1)
    assert old.out == "rejected  a a a b b  [no derivation]\naccepted  a c b\n"
    assert "the last is 3" in run("check", *at, "--version", 4, code=2).err

    assert run("forget", *at, "a  a b").out == "v4  #5  a a b  [withdrawn]\n"
    assert run("check", *at, input=probes, code=1).out == old.out
    run("check", *at, "--version", 3, input=probes)


def test_a_batch_is_one_version_named_by_the_last_sentence(state):
    run("learn", "--state", state, "--tokens", "chars", input="c")
    [change] = run("learn", "--state", state, "--batch", "--json", input=["acb", "c"]).changes
    assert (change["version"], change["n"], change["sentence"]) == (2, 3, "c")
    run("check", "--state", state, input="aacbb")


def test_bad_lines_are_named_and_the_rest_is_learned(tmp_path):
    file = tmp_path / "in.txt"
    file.write_bytes(b"\xef\xbb\xbfone\r\ncaf\xe9\r\na\0b\r\n" + b"a " * 1001 + b"\r\ntwo")
    result = run("learn", "--json", file, code=2)
    assert [(c["n"], c["sentence"]) for c in result.changes] == [(1, "one"), (2, "two")]
    for line, cause in ((2, "not valid utf-8"), (3, "NUL"), (4, "1001 tokens")):
        assert re.search(f"in.txt:{line}: .*{cause}", result.err)


def test_mistaken_input_gets_a_helpful_message(tmp_path, state):
    assert "no such file" in run("learn", "--state", state, tmp_path / "no", code=2).err
    assert "is a folder" in run("learn", "--state", state, tmp_path, code=2).err
    assert "Did you mean 'learn'" in run("lern", code=2).err
    assert "there is no state" in run("status", "--state", state, code=2).err
    assert "input was empty" in run("learn", "--state", state, input="\n \n").err
    conllu = "# text = Hi\n1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n\n"
    refused = run("learn", "--state", state, input=conllu, code=2)
    assert "<stdin>:1: this is CoNLL-U" in refused.err and not refused.out


def test_control_characters_are_not_printed_raw(state):
    line = "a\x1b[2J \x9b\u202e\x07"
    for arguments in (["learn"], ["log", "--json"], ["check"]):
        assert run(*arguments, "--state", state, input=line).out[:-1].isprintable()


@pytest.fixture
def long_input(tmp_path):
    sentences = restless(30_000)
    (tmp_path / "in").write_text("\n".join(sentences))
    return tmp_path / "in", sentences


@pytest.mark.parametrize("how", ["head", "interrupt", "stalled reader"])
def test_it_ends_cleanly_and_keeps_what_it_printed(how, state, long_input):
    file, sentences = long_input
    with start("learn", "--state", state, file, stdout=PIPE, stderr=PIPE) as process:
        assert process.stdout.readline().startswith(b"v1 ")
        if how == "head":
            process.stdout.close()
            assert process.wait() == 128 + signal.SIGPIPE and not process.stderr.read()
        elif how == "interrupt":
            process.send_signal(signal.SIGINT)
            said = process.communicate()[1].decode()
            assert process.returncode == 128 + signal.SIGINT
        else:
            process.terminate()
            assert process.wait() == 128 + signal.SIGTERM
    with State(state).journal() as journal:
        stored = journal.head().sentences
    assert 0 < stored_prefix(state, sentences, failures(sentences[:stored])) < len(sentences)
    assert how != "interrupt" or f'in:{stored}"' in said


def test_a_change_is_printed_while_the_input_stays_open():
    with start("learn", "--json", stdin=PIPE, stdout=PIPE, bufsize=0) as process:
        process.stdin.write(b"hello\n")
        assert b'"hello"' in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 128 + signal.SIGINT


def test_a_terminal_gets_a_bar_and_readable_messages(state):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    os.set_blocking(ours, False)
    screen = bytearray()

    def shows(text):
        with suppress(BlockingIOError):
            screen.extend(os.read(ours, 1 << 16))
        return text in screen

    streams = {"stdin": PIPE, "stdout": subprocess.DEVNULL, "stderr": theirs, "bufsize": 0}
    with start("learn", "--state", state, **streams) as process:
        until(lambda: process.stdin.write(b"a\n") and shows(b"sentences, version 1"))
        process.stdin.write(b"\0\n")
        until(lambda: shows(b"the line holds a NUL"))
    assert b'"level"' not in screen
    os.close(ours)
    os.close(theirs)


def test_closed_standard_streams_harm_no_file(state, tmp_path):
    (tmp_path / "in").write_text("a\n\0\n")
    run("learn", "--state", state, tmp_path / "in", code=2, preexec_fn=lambda: os.closerange(0, 3))
    assert (state / "lock").read_text().strip().isdigit()
    run("check", "--state", state, input="a")


def test_version_says_that_the_engine_is_compiled():
    assert "(compiled engine)" in run("--version").out


@pytest.mark.parametrize("command", ["--help", "status", "log"])
def test_quick_commands_load_nothing_heavy(command, state):
    run("learn", "--state", state, input="a")
    env = {"PYTHONPROFILEIMPORTTIME": "1", "STREAMLEARN_STATE": str(state)}
    imported = run(command, env=env).err
    assert "click" in imported and not re.search(r"asyncio|structlog|engine|tqdm", imported)


def test_check_loads_no_client_for_a_state_with_no_daemon(state):
    run("learn", "--state", state, input="a")
    imported = run("check", "--state", state, input="a", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "click" in imported and not re.search(r"asyncio|socket|client|shutil", imported)
