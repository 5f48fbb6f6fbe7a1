"""Seeded samples of small languages that suit different learners."""

import random


def palindromes(count, seed=0):
    """Substitutable, and beyond any learner that looks only at neighbours."""
    rng = random.Random(seed)
    halves = [rng.choices("abd", k=rng.randint(0, 7)) for _ in range(count)]
    return [(*half, "c", *reversed(half)) for half in halves]


def orders(count, seed=0):
    """Optional words make the paper's learner repeat and misplace them."""
    rng = random.Random(seed)

    def clause():
        verb = rng.choice(["walk", "run", "jump", "look"])
        way = rng.choice([[], ["left"], ["right"], ["around", "left"], ["around", "right"]])
        return [verb, *way, *rng.choice([[], ["twice"], ["thrice"]])]

    return [
        (*clause(), *([rng.choice(["and", "after"]), *clause()] if rng.random() < 0.9 else []))
        for _ in range(count)
    ]


def requests(count, seed=0, names=150):
    """Like `orders`, with a long tail of words, so that most pairs of them are never seen."""
    rng = random.Random(seed)

    def word(kind):
        return f"{kind}{int(names ** rng.random())}"

    def thing():
        return ["the", *([word("big")] if rng.random() < 0.4 else []), word("box")]

    def request():
        place = [rng.choice(["to", "from"]), *thing()] if rng.random() < 0.5 else []
        return (*["please"] * (rng.random() < 0.3), word("move"), *thing(), *place)

    return [request() for _ in range(count)]


def lines(sentences):
    return [" ".join(sentence) for sentence in sentences]
