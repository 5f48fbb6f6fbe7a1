"""Seeded inputs: generated languages, and corpora in forms that the engine was not tuned on."""

import itertools
import math
import random


def read(path):
    return [tokens for line in path.read_text("utf-8").split("\n") if (tokens := line.split())]


def shuffled(sentences):
    return random.Random(2007).sample(sentences, len(sentences))


def characters(sentences):
    return [list("_".join(sentence)) for sentence in sentences]


def distinct(count, draw):
    rng, seen = random.Random(2004), {}
    while len(seen) < count:
        seen[tuple(draw(rng))] = None
    return list(seen)


def splices(sentences, count):
    """The start of one sentence, then the end of another."""

    def draw(rng):
        one, other = rng.choices(sentences, k=2)
        return one[: rng.randint(1, len(one))] + other[rng.randrange(len(other)) :]

    return distinct(count, draw)


def commands(count):
    """Distinct sentences, up to 14 million, of a language that the first 147 teach."""
    slots = {"set": 40, "in": 25, "to": 50, "at": 24, "on": 12}
    units = [math.prod([*slots.values()][:place]) for place in range(len(slots))]
    places = list(zip(slots, slots.values(), units, strict=True))
    first = dict.fromkeys(unit * value for _, size, unit in places for value in range(size))
    every = math.prod(slots.values())
    scattered = (step * 7_919_993 % every for step in range(every))
    numbers = itertools.chain(first, itertools.filterfalse(first.__contains__, scattered))
    for number in itertools.islice(numbers, count):
        yield [f"{word} {word}{number // unit % size}" for word, size, unit in places]


def palindrome(rng):
    half = rng.choices("abdefghi", k=rng.randint(0, 7))
    return [*half, "c", *reversed(half)]


def clause(rng):
    """A small English: two noun phrases round a verb."""

    def word(kind, count):
        return f"{kind}{rng.randrange(count)}"

    def noun_phrase():
        tokens = [word("det", 3), *[word("adj", 10)] * (rng.random() < 0.4), word("noun", 30)]
        return [*tokens, word("prep", 3), *noun_phrase()] if rng.random() < 0.15 else tokens

    return [*noun_phrase(), word("verb", 20), *noun_phrase()]
