"""States that are copied, restored, moved and deleted."""

import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from streamlearn.errors import StreamlearnError
from streamlearn.learners.registry import open_hypothesis
from streamlearn.store import snapshots
from streamlearn.store.backup import back_up
from streamlearn.store.events import Notice
from streamlearn.store.journal import Step
from streamlearn.store.state import State
from tests.harness import objects, run
from tests.store.session import session

JOURNAL = "journal.sqlite"


def learn(state, words, **settings):
    with session(state, **settings) as learning:
        learning.learn([[word] for word in words])


def assert_all_files_say(state, words):
    assert [one["sentence"] for one in objects((state / "changes.jsonl").read_text())] == [*words]
    assert not list(state.glob("changes.jsonl.*"))
    assert snapshots.versions(state / "snapshots")[-1] == len(words)
    for path in state.glob("snapshots/*"):
        fields = snapshots.loads(path.read_bytes())
        assert set(fields["tokens"]) == set(words[: fields["version"]])


@pytest.mark.parametrize("stamped", [True, False])
def test_the_journal_of_a_copy_that_went_its_own_way(state, tmp_path, stamped):
    learn(state, "a")
    copy = shutil.copytree(state, tmp_path / "copy")
    learn(state, "b")
    learn(copy, "c")
    shutil.copy(copy / JOURNAL, state)
    if not stamped:
        (state / "stamp").unlink()
    verdicts = open_hypothesis(State(state)).check([("b",), ("c",)])
    assert [bool(one.reason) for one in verdicts] == [True, False]
    learn(state, "d")
    assert_all_files_say(state, "acd")


def test_an_older_journal_is_restored(state, tmp_path):
    with session(state, keep_snapshots=2, log_size=300) as learning:
        learning.learn("a")
        run("backup", "--state", state, tmp_path / "copy")
        for word in "bcdef":
            learning.learn(word)
    run("log", "--state", state, "--place", "pager")
    shutil.copy(tmp_path / "copy" / JOURNAL, state)
    learn(state, "x", keep_snapshots=2)
    assert_all_files_say(state, "ax")
    assert "no longer has" in run("log", "--state", state, "--place", "pager", code=2).err


def test_files_of_the_same_history_are_kept_and_catch_up_with_a_late_notice(state, capfd):
    learn(state, "ab")
    before = (state / "changes.jsonl").read_text()
    with session(state) as learning:
        late = Step(events=[Notice(version=2, message="late")])
        learning.pipeline.apply(None, lambda _: late).result()
    (state / "changes.jsonl").write_text(before)
    learn(state, "")
    assert objects((state / "changes.jsonl").read_text())[2:] == [
        {"event": "notice", "version": 2, "message": "late"}
    ]
    assert snapshots.versions(state / "snapshots") == [1, 2] and not capfd.readouterr().err


def test_a_backup_is_a_private_whole_state_and_replaces_only_its_own_past(state, tmp_path):
    def copied(code=0):
        return run("backup", "--state", state, "--json", copy, code=code, umask=0)

    copy = tmp_path / "copy"
    with session(state) as learning:
        for version, word in enumerate("ab", 1):
            learning.learn(word)
            assert copied().json[0]["version"] == version
    assert not [path for path in (copy, *copy.iterdir()) if path.stat().st_mode & 0o077]
    learn(copy, "c")
    assert_all_files_say(copy, "abc")
    assert "not an earlier copy" in copied(code=2).err
    assert "the state itself" in run("backup", "--state", state, state, code=2).err
    assert "holds other files" in run("backup", "--state", state, tmp_path, code=2).err


def test_a_state_that_was_restored_by_hand_becomes_private(state, tmp_path):
    learn(state, "a")
    (copy := tmp_path / "copy").mkdir(0o755)
    shutil.copyfile(state / JOURNAL, copy / JOURNAL)
    (copy / JOURNAL).chmod(0o644)
    with session(copy) as learning:
        learning.learn("b")
        assert {stat.S_IMODE(p.stat().st_mode) for p in (copy, *copy.rglob("*"))} == {0o600, 0o700}


@pytest.mark.parametrize("action", ["learn", "forget"])
@pytest.mark.parametrize("fate", ["deleted", "moved"])
def test_a_writer_whose_folder_is_gone_acknowledges_nothing(state, tmp_path, fate, action):
    learn(other := tmp_path / "other", "xab")
    files = {path.name: path.read_bytes() for path in other.rglob("*") if path.is_file()}
    gone = pytest.raises(StreamlearnError, match="moved, replaced or deleted")
    with gone, session(state) as learning:
        learning.learn("ab")
        learning.pipeline.ask(None, lambda _: learning.pipeline.saver.snapshot_now()).result()
        learning.pipeline.apply(None, lambda _: Step(), settled=True).result()
        learning.pipeline.saver._writer.submit(int).result()
        shutil.rmtree(state) if fate == "deleted" else state.rename(tmp_path / "moved")
        other.rename(state)
        learning.learn("c") if action == "learn" else learning.forget(("b",))
        pytest.fail("it was acknowledged")
    assert {path.name: path.read_bytes() for path in state.rglob("*") if path.is_file()} == files
    if fate == "moved":
        learn(tmp_path / "moved", "d")
        assert_all_files_say(tmp_path / "moved", "abd")


def test_an_idle_daemon_stops_when_its_state_is_deleted(state, serve):
    daemon = serve()
    shutil.rmtree(state)
    assert daemon.process.wait(60) == 2 and "deleted while in use" in daemon.said
    assert not state.exists()


def test_a_writer_whose_lock_was_deleted_does_not_write_over_another(state):
    with pytest.raises(StreamlearnError, match="another process"), session(state) as first:
        (state / "lock").unlink()
        learn(state, "a")
        first.learn("b")
    assert_all_files_say(state, "a")


def test_a_restored_state_has_its_token_and_places(state, tmp_path):
    learn(state, "ab")
    (state / "token").write_text("known to remote clients")
    run("log", "--state", state, "--place", "pager")
    learn(state, "c")
    run("backup", "--state", state, tmp_path / "copy")
    shutil.rmtree(state)
    run("backup", "--state", tmp_path / "copy", state, umask=0)
    assert not [path for path in state.rglob("*") if path.stat().st_mode & 0o077]
    assert (state / "token").read_text() == "known to remote clients"
    changes = run("log", "--state", state, "--place", "pager", "--json").json
    assert [one["sentence"] for one in changes] == ["c"]


def test_a_backup_of_the_first_format_is_brought_up_to_date(state, tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures/kl-1", state)
    copy, other = tmp_path / "copy", tmp_path / "other"
    for folder in (copy, copy, other):
        head = back_up(State(state), folder)
    with closing(sqlite3.connect(other / JOURNAL)) as db, db:
        db.execute("INSERT INTO notes VALUES (NULL, 'its own way', x'90')")
    learn(state, "z")
    assert back_up(State(state), copy).sentences == head.sentences + 1
    with pytest.raises(StreamlearnError, match="not an earlier copy"):
        back_up(State(state), other)
