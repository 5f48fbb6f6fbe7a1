"""`forget --erase`. The contract suite has what holds for every learner."""

import random
import shutil
from pathlib import Path

import pytest

from streamlearn.client.common import Disconnected
from streamlearn.errors import StreamlearnError
from streamlearn.learners.abilities import amend
from streamlearn.protocol import ProtocolError
from streamlearn.store.journal import JournalError
from streamlearn.store.withdrawals import WITHDRAWN
from tests.faults.trial import restless
from tests.harness import files_with, objects, run, start, until
from tests.store.session import session

SECRET = "password hunter2"


def history(learning):
    with learning.state.journal() as journal:
        items = [item for _, some in journal.items() for item in some]
        return list(journal.events()), items, journal.arrivals(), journal.repeats()


@pytest.mark.parametrize("seed", range(6))
def test_the_state_is_that_of_a_run_without_the_line(tmp_path, seed):
    rng, lines = random.Random(seed), [tuple(line.split()) for line in restless(120, seed)]
    secret, cut = tuple(SECRET.split()), rng.randrange(10, 110)
    fed = [*lines]
    fed.insert(rng.randrange(len(fed)), secret)
    with session(tmp_path / "clean") as clean, session(tmp_path / "erased") as erased:
        for learning, stream in ((clean, lines), (erased, fed)):
            middle = cut + (secret in stream[: cut + 1])
            (learning.batch if seed % 2 else learning.learn)(stream[:middle])
            learning.learn(stream[middle:])
        if seed % 3 == 0:
            erased.forget(secret)
        erased.pipeline.erase(None, lambda: [secret]).result()
        assert not files_with(tmp_path / "erased", "hunter2")
        for learning in (clean, erased):
            learning.learn([("and", "so", "on"), lines[0]])
        assert history(erased) == history(clean)
        with erased.state.journal() as journal:
            assert not list(journal.notes(WITHDRAWN))


def test_a_daemon_goes_on_with_its_sources_and_followers(state, serve, tmp_path):
    at, log, heard = ("--state", state), tmp_path / "app.log", tmp_path / "heard"
    log.write_text(f"a\n{SECRET}\nb\n{SECRET}\n")
    daemon = serve("--follow", log)
    with (
        daemon.client() as client,
        daemon.client() as subscriber,
        heard.open("wb") as out,
        start("log", *at, "-f", "--json", "--place", "pager", stdout=out) as follower,
    ):
        try:
            events = subscriber.subscribe(3)
            until(lambda: len(objects(heard.read_text())) == 3)
            client.learn(["a"], "s")
            with pytest.raises(ProtocolError, match="input 2 is not among"):
                client.erase([SECRET, "never fed"])
            [said] = run("forget", *at, "--erase", "--json", input=SECRET).json
            assert (said["version"], said["sentences"]) == (2, 3)
            assert not files_with(state, "hunter2")
            with pytest.raises(Disconnected):
                next(events)
            assert client.learn(["a", "c"], "s").verdicts == ["resent", "failed"]
            log.write_text(f"{log.read_text()}d\n")
            until(lambda: '"d"' in heard.read_text())
        finally:
            follower.kill()
        assert client.check([SECRET]).verdicts == ["rejected"]
    daemon.stop()
    assert [one["sentence"] for one in daemon.printed] == ["a", SECRET, "b", "c", "d"]
    assert [one["sentence"] for one in objects(heard.read_text())][-2:] == ["c", "d"]
    assert [one["sentence"] for one in objects((state / "changes.jsonl").read_text())] == [*"abcd"]
    assert not files_with(state, "hunter2")


def test_a_daemon_asks_its_oracles_anew_and_keeps_their_answers(state, serve):
    at, grammar = ("--state", state), Path(__file__).parent.parent / "learners/pets.ldg"
    with serve("--trees").client() as client:
        client.learn(["[[the] dog] ran", "[[the] hunter2] ran", "[[the] [old] cat] slept"])
        run("oracle", *at, "--grammar", grammar, "--until-idle")
        before = run("answers", *at, "--json").out.splitlines()
        client.erase(["[[the] hunter2] ran"])
        assert not files_with(state, "hunter2")
        kept = len(run("answers", *at, "--json").json)
        assert kept == sum("hunter2" not in line for line in before) > 0
        run("oracle", *at, "--grammar", grammar, "--until-idle")
        assert client.check(["[[the] dog] slept"]).verdicts == ["accepted"]


@pytest.mark.parametrize(
    ("name", "cause"), [("resident_memory", "would not fit"), ("Page.of", "disk is full")]
)
def test_an_erasure_with_no_room_changes_nothing(state, monkeypatch, name, cause):
    def no_room(*events):
        if events:
            raise JournalError("the disk is full")
        return 1 << 60

    with session(state) as learning:
        learning.learn("ab")
        with monkeypatch.context() as patch, pytest.raises(StreamlearnError, match=cause):
            patch.setattr(f"streamlearn.daemon.erasing.{name}", no_room)
            learning.pipeline.erase(None, lambda: [("a",)]).result()
        learning.learn("c")
        assert history(learning)[1] == [("a",), ("b",), ("c",)] and not list(state.glob(".eras*"))


def test_a_state_of_the_first_format_keeps_its_count(state):
    shutil.copytree(Path(__file__).parent.parent / "store/fixtures/kl-1", state)
    [said] = run("forget", "--state", state, "--erase", "--json", "lamp lamp lamp").json
    assert said["sentences"] == 11 and not files_with(state, "lamp lamp")


def test_what_crashed_an_oracle_goes_too_and_an_older_backup_is_named(state, tmp_path):
    at, crashing = ("--state", state), "sh -c 'grep -q hunt.r2 && kill -SEGV $$; true'"
    trees = ["[the] dog", "[[the] dog] ran", "[hunter2] slept", "[[a] cat] ran"]
    run("learn", *at, "--trees", "--oracle-run", crashing, input=trees)
    assert files_with(state / "crashes", "hunter2")
    run("backup", *at, tmp_path / "copy")
    assert files_with(tmp_path / "copy/crashes", "hunter2")
    run("forget", *at, "--erase", trees[2])
    assert not files_with(state, "hunter2")
    assert "before an erasure" in run("backup", *at, tmp_path / "copy", code=2).err


def test_a_log_goes_on_counting_after_an_erasure(state):
    at = "--state", state
    run("learn", *at, "--preset", "logs", input=["up", *[SECRET] * 50, "job done", "job done"])
    run("forget", *at, "--erase", SECRET)
    run("learn", *at, input=["job done", "job done"])
    run("learn", *at, input=["disk failed"])
    rows = run("templates", *at, "--json").json
    found = {one["template"]: (one["count"], one["first_n"], one["last_n"]) for one in rows}
    assert found == {"up": (1, 1, 1), "job done": (4, 2, 5), "disk failed": (1, 6, 6)}
    assert [one["n"] for one in run("log", *at, "--json").json] == [1, 2, 6]


def test_a_short_stream_neither_hides_other_input_nor_brings_a_secret_back(state):
    with session(state) as learning:
        learning.learn([["a"], SECRET.split()], "s")
        learning.pipeline.erase(None, lambda: [tuple(SECRET.split())]).result()
        for second in (SECRET.split(), ["other"]):
            with pytest.raises(StreamlearnError, match="not taken"):
                learning.learn([["a"], second], "s")
    assert not files_with(state, "hunter2")


@pytest.mark.parametrize("mask", ["hunt", ".*ter"])
def test_a_log_line_is_erased_though_a_later_mask_has_changed_its_look(state, mask):
    line = "zqhunter.x 10:00:01 WARN door opened"
    with session(state, tokens="log", open_classes=3) as learning:
        learning.learn([[line]])
        learning.pipeline.apply(None, lambda model: amend(model, (), (), [mask])).result()
        learning.learn([[line]])
        assert files_with(state, "hunter")
        learning.pipeline.erase(None, lambda: [line]).result()
    assert not files_with(state, "hunter")


@pytest.mark.parametrize("secret", ["#%&!", "dog-cat"])
def test_answers_keep_no_secret_that_is_made_of_symbols_or_known_words(state, secret):
    at, trees = ("--state", state), [f"[[the] [{secret}] dog] ran", "[[the] dog] ran", "[cat] ran"]
    run("learn", *at, "--trees", "--oracle-run", "true", input=trees)
    assert secret in run("answers", *at).out
    run("forget", *at, "--erase", trees[0])
    assert not files_with(state, secret)
