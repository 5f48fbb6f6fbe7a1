"""Sentences that a sound grammar is likely to refuse, made from good ones.

They stand in for the negative examples that a learner never gets. Some may be in the language all
the same, so the share accepted is a fact about the hypothesis, not a count of its errors.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import TypeVar

from streamlearn.grammar.table import Phrase

T = TypeVar("T")


def near_misses(
    sentences: Sequence[Sequence[T]], count: int, seed: int, seen: Callable[[tuple[T, ...]], bool]
) -> Iterator[tuple[T, ...]]:
    """Up to `count` of them, from each sentence in turn, and none that has been `seen`.

    Half swap two neighbours. The others insert a token, drawn as often as these sentences use it.
    """
    rng = Random(seed)
    tokens = [token for sentence in sentences for token in sentence]
    edits = (_spoil(sentence, tokens, rng) for sentence in islice(cycle(sentences), 4 * count))
    return islice((miss for miss in edits if not seen(miss)), count)


def _spoil(sentence: Sequence[T], tokens: Sequence[T], rng: Random) -> tuple[T, ...]:
    if len(sentence) > 1 and rng.random() < 0.5:
        at = int(rng.random() * (len(sentence) - 1))
        return (*sentence[:at], sentence[at + 1], sentence[at], *sentence[at + 2 :])
    at = int(rng.random() * (len(sentence) + 1))
    return (*sentence[:at], tokens[int(rng.random() * len(tokens))], *sentence[at:])


def splices(
    sentences: Sequence[Phrase], count: int, seed: int, seen: Callable[[Phrase], bool]
) -> Iterator[Phrase]:
    """Up to `count` that begin as one sentence and, from a token that both have, end as another.

    Any two neighbours in a splice have been seen together. So if it is wrong, it is wrong at a
    distance: in its agreement, or in a bracket that is never closed. Many splices are right.
    """
    rng = Random(seed)
    places: dict[str, list[tuple[Phrase, int]]] = {}
    for sentence in sentences:
        for at, token in enumerate(sentence):
            places.setdefault(token, []).append((sentence, at))

    def splice(sentence: Phrase) -> Phrase:
        at = int(rng.random() * len(sentence))
        others = places[sentence[at]]
        other, start = others[int(rng.random() * len(others))]
        return sentence[:at] + other[start:]

    made = map(splice, islice(cycle(sentences), 4 * count))
    return islice((one for one in made if not seen(one)), count)
