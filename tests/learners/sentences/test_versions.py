"""Whatever is done to a state, in however many runs, each version is that of the plain learner."""

import random

import pytest

from streamlearn.errors import InputError
from streamlearn.learners.sentences.learner import SentenceLearner
from streamlearn.store.state import State
from tests.learners.substitution.streams import probes, random_stream
from tests.reference import PlainGrammar
from tests.store.session import open_learner, session


def plain_run(script, k, l):
    """The last grammar, for a list of sentences in which None asks for a batch fold."""
    grammar, sample = PlainGrammar((), k, l), []
    for sentence in script:
        sample += [sentence] if sentence else []
        if not sentence or not grammar.accepts(sentence):
            grammar = PlainGrammar(sample, k, l)
    return grammar


@pytest.mark.parametrize("seed", range(40))
def test_restarts_batches_and_withdrawals(seed, state):
    rng, stream = random.Random(seed), random_stream(seed)
    k, l = rng.choice([(0, 0), (0, 0), (1, 0), (1, 1)])
    strings, script, languages = probes(stream, seed, 20) + stream, [], {}
    for _ in range(4):
        with session(state, k=k, l=l) as run:
            for _ in range(rng.randint(1, 3)):
                some, known = rng.choices(stream, k=rng.randint(1, 5)), sorted(filter(None, script))
                before, action = run.model.version, rng.random()
                if action < 0.35 and known:
                    gone = rng.choices(known, k=rng.randint(1, 2))
                    run.forget(*gone)
                    script = [sentence for sentence in script if sentence not in gone]
                    assert run.model.version == before + 1
                elif action < 0.45:
                    run.batch(some)
                    script += [*some, None]
                    assert run.model.version == before + 1
                else:
                    run.learn(some)
                    script += some
                language = list(map(plain_run(script, k, l).accepts, strings))
                assert [not reason for reason in run.check(strings)] == language
                languages[run.model.version] = language
        if rng.random() < 0.4:
            (state / "checkpoint").unlink(missing_ok=True)
    for version, language in languages.items():
        assert list(map(open_learner(State(state), version).accepts, strings)) == language


def test_a_withdrawal_moves_later_failures(state):
    with session(state) as run:
        run.learn(["cbc", "bc", "bcb", "cb", "z"])
        assert run.check([("b",)]) == [None]
        run.forget(("z",))
        assert run.check([("b",), ("z",)]) == ["no derivation", "unknown token"]


def test_withdrawing_what_was_never_fed_changes_nothing(state):
    with session(state) as run:
        run.learn(["c", "acb"])
        with pytest.raises(InputError, match="'a a c b b' is not among"):
            run.forget(("c",), tuple("aacbb"))
        assert run.model.version == 2 and run.check([("c",)]) == [None]


def test_a_restart_checks_no_sentence(state, monkeypatch):
    with session(state) as run:
        run.learn(["c", "acb", "aacbb"])
    monkeypatch.setattr(SentenceLearner, "learn_many", None)
    monkeypatch.setattr(SentenceLearner, "check_many", None)
    with monkeypatch.context() as from_checkpoint:
        from_checkpoint.setattr(SentenceLearner, "fold", None)
        with session(state) as run:
            assert run.model.learner.distinct == 3
    (state / "checkpoint").unlink()
    with session(state) as run:
        assert run.model.learner.distinct == 3


def test_the_checkpoint_of_another_state_is_not_used(tmp_path, capfd):
    for name in "ab":
        with session(tmp_path / name) as run:
            run.learn([name])
    (tmp_path / "a/checkpoint").replace(tmp_path / "b/checkpoint")
    assert open_learner(State(tmp_path / "b")).accepts("b")
    assert "does not belong" in capfd.readouterr().err


def test_the_checkpoint_of_another_release_is_not_used(state, monkeypatch, capfd):
    with session(state) as run:
        run.learn("a")
    monkeypatch.setattr("streamlearn.store.checkpoint.__version__", "99")
    assert open_learner(State(state)).accepts("a")
    assert "another release" in capfd.readouterr().err


def test_a_resend_is_skipped_also_in_part_and_after_a_restart(state):
    with session(state) as run:
        run.learn("aba", "s", 0)
    with session(state) as run:
        outcome = run.learn("bacc", "s", 1)
        assert outcome.verdicts == {1: "resent", 2: "resent", 3: "failed", 4: "accepted"}
        assert run.model.count == 5


def test_a_sentence_refused_for_memory_is_not_taken_for_stored(state):
    with session(state, max_memory=1) as run:
        assert "memory limit" in run.learn("a", "s", 0).refusals[0].cause
    with session(state) as run:
        assert run.learn("a", "s", 0).verdicts == {0: "failed"}
