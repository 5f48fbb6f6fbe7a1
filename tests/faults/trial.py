"""What the scenarios share: their input, and the check that a state has lost nothing."""

import random
from dataclasses import dataclass
from pathlib import Path

from streamlearn.store.state import State
from tests.learners.sentences.cores import Learner


@dataclass
class Trial:
    folder: Path
    seed: int = 0
    quick: bool = True
    corpus: Path | None = None
    small_disk: Path | None = None

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.state = self.folder / "state"

    def size(self, quick, full):
        return quick if self.quick else full

    def sentences(self, count):
        """The corpus, or else `count` generated sentences."""
        if self.corpus:
            return [line for line in self.corpus.read_text().split("\n") if line.strip()]
        return restless(count, self.seed)


def restless(count, seed=0):
    """Sentences that never converge: new words keep coming, among repeats and accepted ones."""
    rng = random.Random(seed)

    def phrase(size):
        noun = f"n{int(rng.random() ** 3 * size)}"
        return rng.choice([noun, f"the {noun}", f"the a{rng.randrange(size // 9 + 1)} {noun}"])

    return [
        f"{phrase(n // 5 + 3)} v{rng.randrange(n // 999 + 2)} {phrase(5)}" for n in range(count)
    ]


def failures(sentences):
    """The n of each failure in an unbroken run."""
    return [change.n for change in Learner().learn_many(map(str.split, sentences)).changes]


def logged(state):
    with State(state).journal() as journal:
        return [event for event in journal.events() if event["event"] == "hypothesis"]


def stored_prefix(state, sentences, expected):
    """Assert that a state holds just what an unbroken run had at some point. Returns its n."""
    with State(state).journal() as journal:
        head = journal.head()
        stored = [item for _, run in journal.items(0, head.items) for item in run]
    assert stored == list(dict.fromkeys(tuple(s.split()) for s in sentences[: head.sentences]))
    versions = [(event["version"], event["n"]) for event in logged(state)]
    assert versions == list(enumerate([n for n in expected if n <= head.sentences], 1))
    return head.sentences
