"""Reading commands on a grammar that is large enough to take time and memory."""

import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress
from random import Random

import pytest

from tests.harness import run

FLAGS = "--tokens", "whitespace", "-k", 1, "-l", 1
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only it enforces the limit")


@pytest.fixture(scope="module")
def lines():
    rng = Random(1)
    return [" ".join(rng.choices("abcdef", k=rng.randint(6, 16))) for _ in range(4000)]


@pytest.fixture(scope="module")
def large(tmp_path_factory, lines):
    state = tmp_path_factory.mktemp("large") / "state"
    run("learn", "--state", state, "--batch", *FLAGS, input=lines)
    return state


@on_linux
@pytest.mark.parametrize("command", [["show"], ["generate"], ["check"], ["why", "a b"]], ids=str)
def test_past_the_memory_limit_it_says_so(large, command):
    said = run(*command, "--state", large, "--max-memory", "1M", input="a b\n", code=2).err
    assert "memory limit of 1 MiB is reached (see --max-memory)" in said


@on_linux
def test_the_closing_grammar_stays_within_the_limit(lines, tmp_path):
    (tmp_path / "lines").write_text("\n".join(lines))
    # The peak of a child starts from its parent's, so a bare interpreter stands between.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        " print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    )
    command = sys.executable, "-c", parent, sys.executable, "-m", "streamlearn"
    flags = "--batch", "--max-memory", "130M"
    out = run("learn", *flags, *FLAGS, tmp_path / "lines", command=command).out
    *printed, peak = out.splitlines()
    assert any(line.startswith("S -> ") for line in printed)
    assert int(peak) <= 130


def test_a_terminal_gets_a_bar_that_is_gone_at_the_end(state, lines):
    run("learn", "--state", state, "--batch", *FLAGS, input=lines[:100])
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    at_once = "from streamlearn.cli import main, progress; progress.DELAY = 0; main.main()"
    command = [sys.executable, "-c", at_once, "show", "--state", state]
    screen = b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs), suppress(OSError):
        os.close(theirs)
        while data := os.read(ours, 1 << 16):  # at the end Linux gives an error
            screen += data
    os.close(ours)
    assert b"finding prime classes" in screen and b" 85%|" in screen
    assert not screen.rstrip(b"\r").rpartition(b"\r")[2].strip()
