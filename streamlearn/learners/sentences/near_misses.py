"""Near misses: sentences spoiled by one small edit, which a sound grammar mostly refuses.

They stand in for the negative examples that a learner never gets. Some may be in the language all
the same, so the share accepted is a fact about the hypothesis, not a count of its errors.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, groupby, islice
from random import Random
from typing import NamedTuple

from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences.learner import SentenceLearner

PROBES = 64  # near misses for one reading
EFFORT = 30  # steps for each, times the square of its length
SHORT = 20  # tokens; sentences up to this length are measured however few they are
PAID_BY = 32  # how many new sentences pay for one near miss of a longer one


class Reading(NamedTuple):
    """How many near misses one version accepted, `n` sentences into the stream."""

    version: int
    n: int
    distinct: int
    tried: int
    accepted: int

    @property
    def percent(self) -> int:
        return round(100 * self.accepted / max(self.tried, 1))


def near_misses(
    sentences: Sequence[Phrase], count: int, seed: int, seen: Callable[[Phrase], bool]
) -> Iterator[Phrase]:
    """Up to `count` of them, from each sentence in turn, and none that has been `seen`.

    Half swap two neighbours. The others insert a token, drawn as often as these sentences use it.
    """
    rng = Random(seed)
    tokens = [token for sentence in sentences for token in sentence]
    edits = (_spoil(sentence, tokens, rng) for sentence in islice(cycle(sentences), 4 * count))
    return islice((miss for miss in edits if not seen(miss)), count)


def _spoil(sentence: Phrase, tokens: Sequence[str], rng: Random) -> Phrase:
    if len(sentence) > 1 and rng.random() < 0.5:
        at = int(rng.random() * (len(sentence) - 1))
        return (*sentence[:at], sentence[at + 1], sentence[at], *sentence[at + 2 :])
    at = int(rng.random() * (len(sentence) + 1))
    return (*sentence[:at], tokens[int(rng.random() * len(tokens))], *sentence[at:])


def measure(learner: SentenceLearner, since: int) -> Reading | None:
    """Try near misses of recent sentences, given how many were distinct at the last reading.

    Refusing a near miss can cost a hundred times what learning a sentence does, but most
    acceptances are found at once. So each gets little work, and the share is a lower bound.
    There is no reading while too few sentences have come to pay for checking such long ones.
    """
    if not (distinct := learner.distinct):
        return None
    # Neighbouring sentences are often alike, so these are spread over all that are new.
    stride = max((distinct - since) // PROBES, 1)
    recent = list(map(learner.sentence, range(distinct - 1, -1, -stride)[:PROBES]))
    usual = sorted(map(len, recent))[len(recent) // 2]
    count = min(PROBES, max(PROBES * SHORT**2 // usual**2, (distinct - since) // PAID_BY))
    if count < PROBES // 2:
        return None
    recent = [sentence for sentence in recent if len(sentence) <= 2 * usual]
    misses = list(near_misses(recent, count, distinct, learner.seen))
    limit, accepted = learner.work_limit, 0
    try:
        for length, group in groupby(sorted(misses, key=len), key=len):
            learner.work_limit = min(limit, EFFORT * (length + learner.k + learner.l) ** 2)
            accepted += learner.check_many(group).count(None)
    finally:
        learner.work_limit = limit
    return Reading(learner.version, learner.count, distinct, len(misses), accepted)
