"""One short use of each library that we depend on. scripts/test-floors runs it on their oldest."""

import os
import pty
import subprocess
from contextlib import suppress

from tests.harness import run, start

LINES = ["the dog ran", "the cat ran", "the dog slept", "猫 ran"]


def on_a_terminal(*arguments, until=None):
    """The exit status and the output. A daemon is stopped once it has printed `until`."""
    ours, theirs = pty.openpty()
    process = start(*map(str, arguments), stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
    os.close(theirs)
    seen = b""
    with suppress(OSError):
        while chunk := os.read(ours, 1 << 16):
            seen += chunk
            if until and until in seen:
                until = process.terminate()
    os.close(ours)
    assert b"Traceback" not in seen, seen.decode()
    return process.wait(), seen.decode()


def test_learning_and_a_warning_on_a_terminal(state, tmp_path):
    (file := tmp_path / "lines.txt").write_text("\n".join([*LINES, "a " * 2000]))
    code, seen = on_a_terminal("learn", "--state", state, "--mask", r"\d", file)
    assert code == 2 and "the dog slept" in seen and "--max-tokens" in seen
    assert run("check", "--state", state, "--json", input=["the cat slept"]).json[0]["accepted"]
    assert "[dog] -> dog | cat" in run("show", "--state", state).out
    assert "猫" in run("parse", "--state", state, input=["猫 ran"]).out
    assert run("parse", "--state", state, "--json", input=["猫 ran"]).json[0]["tree"]["children"]


def test_serving_on_a_terminal(state):
    assert on_a_terminal("serve", "--state", state, until=b"serving")[0] == 0


def test_a_daemon_and_its_clients(state, serve):
    daemon = serve()
    run("send", "--state", state, input=LINES)
    run("check", "--state", state, input=["the cat slept"])
    daemon.stop()
    assert run("status", "--state", state, "--json").json[0]["sentences"] == len(LINES)


def test_help_and_wrong_usage():
    assert "--max-tokens" in run("learn", "--help").out
    assert "STREAMLEARN_K" in run("learn", env={"STREAMLEARN_K": "x"}, code=2).err
