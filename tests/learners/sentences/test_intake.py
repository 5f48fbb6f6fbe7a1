"""A stream that outgrows the memory limit: failures are still learned, and versions stay true."""

import itertools
import json
import random
import tracemalloc

import pytest

from streamlearn.analysis.report import gather
from streamlearn.learners.registry import open_hypothesis
from streamlearn.learners.sentences.places import Places
from streamlearn.learners.substitution.learner import SubstitutionLearner
from streamlearn.store.memory import learner_room
from streamlearn.store.state import State
from tests.harness import Served, run
from tests.store.session import open_learner, session

MB = 1 << 20


def commands(count, seed=0):
    """Distinct sentences of a language that the first few of them teach."""
    slots = [[f"{name}{number}" for number in range(7)] for name in "abcde"]
    every = [("set", a, b, "to", c, d, e) for a, b, c, d, e in itertools.product(*slots)]
    first = every[0]
    teachers = [one for one in every if sum(x != y for x, y in zip(first, one, strict=True)) < 2]
    rest = sorted(set(every).difference(teachers))
    return [*teachers, *random.Random(seed).sample(rest, count - len(teachers))]


def notices(state):
    with State(state).journal() as journal:
        return [event for event in journal.events() if "set aside" in event.get("message", "")]


def folded(learner):
    return list(map(learner.sentence, range(learner.folded)))


def test_all_is_exact_while_the_real_fold_fits_though_its_estimate_does_not(state):
    stream, free = [*commands(2500), ("stop", "a1")], SubstitutionLearner()
    free.learn_many(stream[:-1])
    estimate = free.memory + free.fold_cost
    change = free.learn(stream[-1])
    limit = 40 * MB
    assert free.memory < 0.75 * learner_room(limit) < estimate
    with session(state, max_memory=limit) as running:
        assert not running.learn(stream + stream[-50:]).refusals
        assert folded(running.model.learner) == stream
        assert running.model.status()["set_aside"] == 0
    with State(state).journal() as journal:
        event = journal.hypothesis(change.version)
        assert (event["n"], event["merged"]) == (change.n, change.merged)
        assert (event["reason"], event["unknown"]) == (change.reason, ["stop"])
        assert journal.repeats() == dict.fromkeys(range(len(stream) - 50, len(stream)), 1)
    assert not notices(state)


@pytest.mark.parametrize("settings", [{}, {"k": 1}, {"caution": 3}, {"open_classes": 20}])
def test_beyond_the_room_news_is_still_learned_and_that_is_said_once(state, settings):
    stream = commands(12_000)
    for part, news in (stream[:8000], ("stop", "a1")), (stream[8000:], ("go", "b2", "now")):
        with session(state, max_memory=8 * MB, **settings) as running:
            assert not running.learn(part).refusals
            assert running.learn([news]).verdicts == {0: "failed"}
            assert running.check([news, *part[-100:]]) == [None] * 101
            status = running.model.status()
            assert status["set_aside"] > 1000 and status["learner_bytes"] < status["room_bytes"]
    assert status["distinct"] == len(stream) + 2 and len(notices(state)) == 1


@pytest.mark.parametrize("seed", range(12))
def test_restarts_under_other_limits_with_batches_and_withdrawals(seed, state):
    rng, pool = random.Random(seed), commands(3000, seed)
    news = ((f"new{number}", *rng.choice(pool)[rng.randrange(7) :]) for number in itertools.count())
    fed, samples, count = {}, {}, 0
    for _ in range(5):
        with session(state, max_memory=rng.choice([8, 12, 20, 4000]) * MB) as running:
            for _ in range(rng.randint(1, 3)):
                action, some = rng.random(), [next(news) for _ in range(rng.randint(0, 2))]
                if action < 0.2 and fed:
                    running.forget(gone := rng.choice([*fed][: rng.choice([40, 10_000])]))
                    del fed[gone]
                    some = []
                elif action < 0.3:
                    before, some = running.model.count, [*some[:1]]
                    running.batch(some)
                    del some[running.model.count - before :]
                else:
                    some += rng.choices(pool, k=rng.randint(1, 700))
                    rng.shuffle(some)
                    refused = {refusal.line for refusal in running.learn(some).refusals}
                    some = [one for line, one in enumerate(some) if line not in refused]
                fed |= dict.fromkeys(some)
                count += len(some)
                assert not any(running.check(list(fed)))
                sample = folded(running.model.learner)
                assert samples.setdefault(running.model.version, sample) == sample
                assert fed.keys() >= set(sample)
        if rng.random() < 0.4:
            (state / "checkpoint").unlink(missing_ok=True)
    for version, sample in samples.items():
        assert folded(open_learner(State(state), version)) == sample
    with State(state).journal() as journal:
        assert journal.head().items + sum(journal.repeats().values()) == count


def test_a_lower_limit_sets_aside_what_was_pending_and_a_higher_one_takes_it_up(state):
    stream = commands(5000)
    with session(state) as running:
        running.learn(stream)
    with session(state, max_memory=8 * MB) as running:
        assert running.model.status()["set_aside"] > 0
    with session(state) as running:
        running.learn([("stop",)])
        assert folded(running.model.learner) == [*stream, ("stop",)]
        running.learn(commands(9000)[5000:])
    with session(state, max_memory=running.model.learner.memory * 10) as running:
        assert running.learn([("go",)]).verdicts == {0: "failed"}
        assert running.model.status()["set_aside"] > 0


def test_reading_commands_cite_the_right_line_beyond_a_gap(state):
    stream = [*commands(4000), ("stop", "now"), ("halt", "now")]
    with session(state, max_memory=8 * MB) as running:
        running.learn(stream)
    assert "#4002" in run("why", "--state", state, "stop", "halt").out


def test_no_command_calls_a_sentence_unseen_that_was_set_aside(state):
    stream = [*commands(7**5), ("stop",)]  # the whole language
    with session(state, max_memory=8 * MB) as running:
        running.learn(stream)
        assert running.model.status()["set_aside"] > 10_000
    assert not run("generate", "--state", state, "--unseen").out
    gained = json.loads(run("diff", "--state", state, "--json", 1).out)["now_accepted"]
    assert gained and all(" ".join(stream[one["n"] - 1]) == one["sentence"] for one in gained)
    drawings = gather(open_hypothesis(State(state), None))["drawings"]
    assert drawings and not any(one["substitutions"] for one in drawings)


def test_reading_commands_do_not_hold_what_was_set_aside(state):
    def peak():
        hypothesis = open_hypothesis(State(state), None)
        tracemalloc.start()
        try:
            assert list(hypothesis.unseen([("set",), stream[3999]])) == [("set",)]
            gather(hypothesis)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    stream, peaks = commands(7**5), []
    for part in stream[:4000], stream[4000:]:
        with session(state, max_memory=8 * MB) as running:
            for start in range(0, len(part), 500):
                running.learn(part[start : start + 500])
        peak()  # for its imports
        peaks.append(peak())
    assert peaks[1] < peaks[0] + 200_000


def rambling(rng, count):
    """Sentences with no tidy classes, so that the cautious learner keeps changing its mind."""
    weights = [[rng.random() ** 6 for _ in range(30)] for _ in range(30)]
    for _ in range(count):
        words = [rng.randrange(30)]
        for _ in range(rng.randint(2, 7)):
            words += rng.choices(range(30), weights[words[-1]])
        yield tuple(f"w{word}" for word in words)


@pytest.mark.parametrize(
    "seed, settings",
    [
        (0, {"caution": 3}),
        (1, {"caution": 5}),
        (2, {"caution": 1}),
        (0, {"caution": 5, "open_classes": 20}),
    ],
)
def test_a_cautious_version_accepts_all_that_was_set_aside(seed, settings, state):
    rng, fed, verdicts = random.Random(seed), [], {}
    probes = list(rambling(rng, 300))
    for limit in 4000, 8, 8, 4000, 8:
        with session(state, max_memory=limit * MB, **settings) as running:
            if len(verdicts) == 4:
                running.forget(gone := fed[-1])
                fed = [one for one in fed if one != gone]
            some = list(rambling(rng, 1000 if limit > 8 else 4000))
            refused = {refusal.line for refusal in running.learn(some).refusals}
            fed += [one for line, one in enumerate(some) if line not in refused]
            assert not any(running.check(fed))
            verdicts[running.model.version] = running.check(probes)
            set_aside = running.model.status()["set_aside"]
        if rng.random() < 0.5:
            (state / "checkpoint").unlink()
    assert set_aside > 100
    for version, expected in verdicts.items():
        assert open_learner(State(state), version).check_many(probes) == expected


def test_only_failures_that_fill_the_room_are_refused_and_that_is_trouble(state):
    junk = [" ".join(f"w{line}x{place}" for place in range(10)) for line in range(400)]
    with Served(state, "--max-memory", 8 * MB) as daemon, daemon.client() as client:
        client.learn(junk[:10])
        assert client.status()["daemon"]["trouble"] is None
        assert set(client.learn(junk[10:]).verdicts) == {"failed", "refused"}
        assert "memory limit" in client.status()["daemon"]["trouble"]
        assert client.learn(junk[:1]).verdicts == ["accepted"]


def test_places_skip_gaps_that_touch_or_overlap():
    rng = random.Random(1)
    for _ in range(200):
        gaps = [(start, start + rng.randint(1, 5)) for start in rng.choices(range(30), k=5)]
        kept = [place for place in range(50) if not any(a <= place < b for a, b in gaps)]
        start, stop = sorted(rng.choices(range(len(kept)), k=2))
        spans = Places.without(spans=gaps).spans(start, stop)
        assert [place for span in spans for place in range(*span)] == kept[start:stop]
