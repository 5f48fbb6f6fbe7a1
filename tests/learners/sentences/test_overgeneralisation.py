import random

from streamlearn.learners.base import NOWHERE
from streamlearn.learners.registry import kind_of
from streamlearn.learners.sentences.overgeneralisation import history
from streamlearn.settings import Settings
from streamlearn.store.state import State
from tests.harness import run
from tests.languages import lines, orders, palindromes


def notices(result):
    return [event for event in result.json if event["event"] == "notice"]


def readings(state):
    with State(str(state), {}).journal() as journal:
        return history(journal)


def test_readings_do_not_depend_on_the_batches():
    stream, outcomes = orders(1200), []
    for longest in (1, 50, 5000):
        model, rng, notes, events = kind_of(Settings()).model(None), random.Random(0), [], []
        while model.count < len(stream):
            step, _ = model.learn(
                stream[model.count : model.count + rng.randint(1, longest)], NOWHERE
            )
            notes += step.notes
            events += step.events
        outcomes.append((notes, events))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert len(outcomes[0][0]) > 1


def test_the_notice_comes_once_and_the_history_survives_restarts(state, tmp_path):
    stream = lines(orders(900) + palindromes(900))
    whole = run("learn", "--state", tmp_path / "whole", "--json", input=stream)
    [notice] = notices(whole)
    assert notice["message"].startswith(f"accepts {notice['percent_accepted']}% of near misses")
    assert notice["merges"] and all(
        set(one["sentences"]) <= set(stream) for one in notice["merges"]
    )
    assert whole.json[whole.json.index(notice) - 1]["version"] == notice["version"]
    for start, stop in (0, 45), (45, 700), (700, None):
        run("learn", "--state", state, input=stream[start:stop])
    assert run("log", "--state", state, "--json").json == whole.json
    assert readings(state) == readings(tmp_path / "whole")
    assert sum(reading.percent >= 25 for reading in readings(state)) > 1
    [status], last = run("status", "--state", state, "--json").json, readings(state)[-1]
    assert status["near_misses"] == {
        "percent_accepted": last.percent,
        "tried": last.tried,
        "at_version": last.version,
    }


def test_no_notice_on_palindromes(state):
    assert not notices(run("learn", "--state", state, "--json", input=lines(palindromes(3000))))
    assert {reading.accepted for reading in readings(state)} == {0}


def test_a_batch_and_a_withdrawal_are_measured_at_once(state):
    stream = [*lines(palindromes(300)), "a c", "c b", "c d"]
    assert notices(run("learn", "--state", state, "--json", "--batch", input=stream))
    run("forget", "--state", state, *stream[-3:])
    assert [(one.version, one.accepted > 0) for one in readings(state)] == [(1, True), (2, False)]


def test_real_corpora_that_collapse_get_the_notice(data):
    for task in "scan", "atis":
        assert len(notices(run("learn", "--json", data / "tasks" / task / "train.txt"))) == 1
