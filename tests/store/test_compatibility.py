"""A state as release 0.1 wrote it. Later releases must open it whole, so never write it again.

It was made with -k 1 --lowercase by: learn on SENTENCES[:5]; forget 'oops'; send --stream night on
SENTENCES[5:7]; learn --batch on SENTENCES[7:8]; learn on the rest.
"""

import shutil
from pathlib import Path

import pytest

from streamlearn.store import snapshots
from streamlearn.store.state import State
from tests.harness import objects
from tests.reference import PlainGrammar
from tests.store.session import open_learner, session

SENTENCES = [
    "the man died",
    "the café opened",
    "oops",
    "the man opened",
    "the old man died",
    "the man died",
    "the old café opened",
    "a man died",
    "a café opened",
]
SAMPLES = [*map(range, range(6)), (0, 1, 3, 4), (0, 1, 3, 4, 6, 7)]  # of each version
PROBES = [*SENTENCES, "the café died", "the old old man opened", "a old man died", "man the"]


@pytest.fixture
def old(state):
    return shutil.copytree(Path(__file__).parent / "fixtures" / "sentences-1", state)


def test_each_version_has_its_language(old):
    for version, sample in enumerate(SAMPLES):
        grammar = PlainGrammar([SENTENCES[index].split() for index in sample], k=1)
        learner = open_learner(State(old), version)
        for probe in map(str.split, PROBES):
            assert learner.accepts(probe) == grammar.accepts(probe)


def test_its_log_and_snapshot_can_be_read(old):
    with State(old).journal() as journal:
        assert list(journal.events()) == objects((old / "changes.jsonl").read_text())
        assert journal.head()[:2] == (len(SAMPLES) - 1, len(SENTENCES))
    [snapshot] = old.glob("snapshots/*")
    assert snapshots.loads(snapshot.read_bytes())["version"] == len(SAMPLES) - 1


def test_it_goes_on_learning(old):
    with session(old) as run:
        night = run.learn([*map(str.split, SENTENCES[5:7]), ["OOPS"]], "night", 0)
        assert night.verdicts == {0: "resent", 1: "resent", 2: "failed"}
        run.forget(("the", "man", "died"))
        assert run.check([("oops",)]) == [None]
        assert (run.model.version, run.model.count) == (len(SAMPLES) + 1, len(SENTENCES) + 1)
