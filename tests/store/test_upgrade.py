"""Journal format 2: counts, and the one step from format 1."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from streamlearn.store.journal import FORMAT
from streamlearn.store.state import State
from tests.harness import run
from tests.store.session import session

FIXTURE = Path(__file__).parent / "fixtures" / "kl-1"
# The command, killed just before a statement of the upgrade's transaction.
KILLED = """
import os, sqlite3, sys
from streamlearn.cli.main import main

fatal, connect = sys.argv.pop(1), sqlite3.connect

def traced(*arguments, **more):
    db = connect(*arguments, **more)
    db.set_trace_callback(lambda sql: fatal in sql and os.kill(os.getpid(), 9))
    return db

sqlite3.connect = traced
main()
"""


@pytest.mark.parametrize("fatal", ["TABLE entries", "UPDATE about", "COMMIT"])
def test_an_upgrade_that_is_killed_leaves_format_1(fatal, state):
    shutil.copytree(FIXTURE, state)
    before = [run(command, "--state", state).out for command in ("log", "show")]
    command = [sys.executable, "-c", KILLED, fatal, "learn", "--state", state]
    assert subprocess.run(command, input=b"").returncode == -signal.SIGKILL
    assert State(state).format == 1
    assert "upgraded" in run("learn", "--state", state).err
    assert State(state).format == FORMAT
    assert [run(command, "--state", state).out for command in ("log", "show")] == before
    assert "upgraded" not in run("learn", "--state", state).err


def test_repeats_are_counted_in_space_that_does_not_grow(state):
    def size():
        return (state / "journal.sqlite").stat().st_size

    with session(state) as first:
        first.learn("abacab")
        first.forget(("a",))
        first.learn("cca")
    before = size()
    with session(state) as second:
        for _ in range(50):
            second.learn("ab" * 200)
    with State(state).journal() as journal:
        assert [item for _, run in journal.items() for (item,) in run] == list("abca")
        assert journal.repeats() == {0: 2, 1: 10_001, 2: 2, 3: 10_000}
    assert size() == before
