import sqlite3
import stat
from contextlib import closing

import pytest

from streamlearn.errors import StreamlearnError
from streamlearn.learners.registry import new_settings
from streamlearn.store.state import State, StateInUse, hold
from tests.harness import objects, run
from tests.store.session import session


def contents(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def test_there_is_one_writer(state):
    with (
        session(state),
        pytest.raises(StateInUse, match=r"process \d+"),
        hold(state, {}, new_settings),
    ):
        pass


def test_all_in_a_state_is_the_owners_alone(state, serve):
    daemon = serve("--listen", "127.0.0.1:0", umask=0)
    with daemon.client() as client:
        client.learn(["a"])
        client.snapshot()
    paths = [state, *state.rglob("*")]
    assert len(paths) >= 9 and not [p for p in paths if stat.S_IMODE(p.stat().st_mode) & 0o077]


@pytest.mark.parametrize("command", ["learn", "serve", "check", "status", "log", "forget"])
def test_a_newer_format_is_refused_untouched(command, state):
    with session(state) as older:
        older.learn("a")
    with closing(sqlite3.connect(state / "journal.sqlite")) as journal:
        journal.execute("PRAGMA user_version = 99")
    before = contents(state)
    assert "needs a newer streamlearn" in run(command, "--state", state, input="a", code=2).err
    assert contents(state) == before


def test_a_folder_of_other_files_is_left_alone(state):
    state.mkdir()
    (state / "token").write_text("mine")
    before = contents(state)
    with pytest.raises(StreamlearnError, match="holds other files"), hold(state, {}, new_settings):
        pass
    assert contents(state) == before


@pytest.mark.parametrize("junk", [b"", b"not a database" * 100])
def test_a_journal_that_is_none(junk, state):
    state.mkdir()
    (state / "journal.sqlite").write_bytes(junk)
    with pytest.raises(StreamlearnError, match=r"not a (streamlearn journal|database)"):
        State(state)


def test_the_json_log_is_rotated_and_goes_on_across_runs(state):
    for words in ("abcdefgh", "ijklmnop"):
        with session(state, log_size=500, keep_logs=2) as learning:
            for word in words:
                learning.learn(word)
    files = sorted(state.glob("changes.jsonl*"), reverse=True)
    versions = [line["version"] for file in files for line in objects(file.read_text())]
    assert len(files) == 3 and all(file.stat().st_size <= 500 for file in files)
    assert versions == list(range(versions[0], 17)) and versions[0] > 1


@pytest.mark.parametrize("command", ["learn", "serve"])
def test_no_state_is_made_to_remember_a_bad_pattern(command, state):
    assert "not a regular expression" in run(command, "--state", state, "--mask", "(", code=2).err
    assert not state.exists()
