"""Near misses: sentences spoiled by one small edit, which a sound grammar mostly refuses.

They stand in for the negative examples that a learner never gets. Some may be in the language all
the same, so the share accepted is a fact about the hypothesis, not a count of its errors.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from random import Random

from streamlearn.grammar.table import Phrase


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
