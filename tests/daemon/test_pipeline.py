import threading

from streamlearn.daemon.saver import Saver
from streamlearn.store import snapshots
from streamlearn.store.journal import JournalError
from streamlearn.store.writer import JournalWriter
from tests.harness import until
from tests.store.session import session


def lines(run, *texts):
    return run.pipeline.notation.receive(list(texts), 0, 1000)


def test_questions_overtake_writes_while_the_journal_is_stuck(state, monkeypatch):
    def full(*_):
        raise JournalError("the disk is full")

    monkeypatch.setattr("streamlearn.daemon.recorder.Observer.patient", True)
    with session(state) as run:
        pipeline = run.pipeline
        run.learn("a")
        with monkeypatch.context() as patch:
            patch.setattr(JournalWriter, "append", full)
            stuck = [pipeline.learn("lane", lines(run, "b"))]
            until(lambda: pipeline.recorder.trouble)
            stuck.append(pipeline.learn("lane", lines(run, "c")))
            assert pipeline.check("lane", lines(run, "a")).result(30).verdicts == {0: "accepted"}
            assert not any(future.done() for future in stuck) and pipeline.head.version == 1
        assert [future.result(30).verdicts for future in stuck] == [{0: "failed"}] * 2
        assert pipeline.head.version == 3


def test_a_slice_that_is_cut_for_a_snapshot_does_not_cost_a_batch_its_turn(state, monkeypatch):
    monkeypatch.setattr(Saver, "wants_every_version", True)
    with session(state) as run:
        pipeline, queued = run.pipeline, threading.Event()
        pipeline.ask("gate", lambda _: queued.wait(30))
        pipeline.learn("cut", lines(run, *"abcdefghij"))
        seen = pipeline.ask("watcher", lambda model: model.count)
        queued.set()
        assert seen.result(30) == 10


def test_commits_wait_for_the_disk(state):
    with session(state) as run:
        writer = run.pipeline.recorder._journal._db
        pragmas = ["synchronous", "fullfsync", "checkpoint_fullfsync"]  # the last two for macOS
        assert [writer.execute(f"PRAGMA {one}").fetchone()[0] for one in pragmas] == [2, 1, 1]


def test_a_checkpoint_is_written_while_it_runs(state, monkeypatch):
    monkeypatch.setattr("streamlearn.daemon.saver.CHECKPOINT_EVERY", 0.01)
    with session(state) as run:
        run.learn("a")
        until(run.state.checkpoint.exists, 20)


def test_no_snapshot_names_a_version_before_the_journal_does(state, monkeypatch):
    disk, append = threading.Event(), JournalWriter.append
    monkeypatch.setattr(JournalWriter, "append", lambda *given: disk.wait(30) and append(*given))
    with session(state) as run:
        pipeline, saver = run.pipeline, run.pipeline.saver
        pipeline.learn(None, lines(run, "a"))
        written = pipeline.ask(None, lambda _: saver.snapshot_now()).result(30)
        saver._writer.submit(int).result(30)  # it has done all that it was given
        early = snapshots.versions(run.state.snapshots)
        disk.set()
        written.result(30)
        assert (early, snapshots.versions(run.state.snapshots)) == ([], [1])


def test_only_the_streams_last_used_are_kept(state, monkeypatch):
    for module in ("daemon.streams", "store.writer"):
        monkeypatch.setattr(f"streamlearn.{module}.STREAMS_KEPT", 3)
    with session(state) as run:
        for name in "abcad":
            run.learn("x", name)
        with run.state.journal() as journal:
            assert list(journal.streams()) == list(run.pipeline.recorder.streams) == list("cad")


def test_a_short_batch_does_not_wait_for_a_long_one(state):
    with session(state) as run:
        pipeline, both_queued = run.pipeline, threading.Event()
        pipeline.ask("gate", lambda _: both_queued.wait(30))
        pipeline.learn("long", lines(run, *[f"w{n}" for n in range(5000)]))
        seen = pipeline.ask("short", lambda model: model.count)
        both_queued.set()
        assert 0 < seen.result(30) < 100
