import threading

from streamlearn.store.journal import Journal, JournalError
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
            patch.setattr(Journal, "append", full)
            stuck = [pipeline.learn("lane", lines(run, "b"))]
            until(lambda: pipeline.recorder.trouble)
            stuck.append(pipeline.learn("lane", lines(run, "c")))
            assert pipeline.check("lane", lines(run, "a")).result(30).verdicts == {0: "accepted"}
            assert not any(future.done() for future in stuck) and pipeline.head.version == 1
        assert [future.result(30).verdicts for future in stuck] == [{0: "failed"}] * 2
        assert pipeline.head.version == 3


def test_a_short_batch_does_not_wait_for_a_long_one(state):
    with session(state) as run:
        pipeline, both_queued = run.pipeline, threading.Event()
        pipeline.ask("gate", lambda _: both_queued.wait(30))
        pipeline.learn("long", lines(run, *[f"w{n}" for n in range(5000)]))
        seen = pipeline.ask("short", lambda model: model.count)
        both_queued.set()
        assert 0 < seen.result(30) < 100
