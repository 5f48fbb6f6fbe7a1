"""Seeded random streams, of the shapes that make different parts of the engine work."""

import itertools
import random


def random_stream(seed):
    """Short strings over few tokens, some of them edits of earlier ones."""
    rng = random.Random(seed)
    alphabet = "abcdef"[: rng.randint(2, 6)]
    longest = rng.randint(2, 8)
    stream = []
    for _ in range(rng.randint(2, 22)):
        sentence = tuple(rng.choices(alphabet, k=rng.randint(1, longest)))
        if stream and rng.random() < 0.5:
            old = rng.choice(stream)
            i, j = sorted(rng.choices(range(len(old) + 1), k=2))
            sentence = (old[:i] + sentence[: rng.randint(0, 2)] + old[j:])[:10] or sentence
        stream.append(sentence)
    return stream


def edited_stream(seed):
    """Overlapping edits and pieces of one sentence, so that many classes are no labels."""
    rng = random.Random(seed)
    alphabet = "abcdefghijklmnopqrstuvwxyz"
    stream = [tuple(rng.sample(alphabet, rng.randint(6, 11)))]
    for _ in range(rng.randint(2, 8)):
        old = rng.choice(stream)
        at = rng.randrange(len(old))
        new = tuple(rng.choices(alphabet, k=rng.randint(0, 2)))
        edited = old[:at] + new + old[at + rng.randint(0, 3) :]
        stream.append(rng.choice([edited, edited, edited, old[at:], old[:at]]) or old)
    return stream


def probes(stream, seed, count=60):
    """Every very short string, and splices of the stream's sentences."""
    rng = random.Random(seed)
    alphabet = sorted({token for sentence in stream for token in sentence})
    strings = [s for length in (1, 2) for s in itertools.product(alphabet, repeat=length)]
    for _ in range(count):
        one, other = rng.choices(stream, k=2)
        strings.append(one[: rng.randint(0, len(one))] + other[rng.randint(0, len(other) - 1) :])
    return strings
