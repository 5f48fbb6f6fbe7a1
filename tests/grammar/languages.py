"""Small learners, and the languages of grammars found in the plainest way."""

import itertools
import random

from streamlearn.grammar.cfg import token_of
from tests.learners.sentences.cores import Learner


def learned(stream, k=0, l=0, **more):
    learner = Learner(k, l, **more)
    learner.learn_many(stream)
    return learner


def strings(alphabet, longest):
    return [s for n in range(1, longest + 1) for s in itertools.product(alphabet, repeat=n)]


def alphabet_of(stream):
    return sorted({token for sentence in stream for token in sentence})


def language(grammar, longest):
    """All sentences up to a length, by applying the rules until nothing new comes."""
    phrases = [[set() for _ in range(longest + 1)] for _ in grammar.nonterminals]

    def of(body, length):
        if not body or length < len(body):
            return {()} if not body and not length else set()
        first, rest = body[0], body[1:]
        if not isinstance(first, int):
            return {(token_of(first), *end) for end in of(rest, length - 1)}
        return {
            start + end
            for cut in range(1, length + 1)
            if phrases[first][cut]
            for end in of(rest, length - cut)
            for start in phrases[first][cut]
        }

    units = [(head, body) for head, body in grammar.rules() if len(body) == 1]
    for length in range(1, longest + 1):
        rules, grown = list(grammar.rules()), True
        while grown:
            grown = False
            for head, body in rules:
                if new := of(body, length) - phrases[head][length]:
                    phrases[head][length] |= new
                    grown = True
            rules = units
    return set().union(*phrases[0]) if phrases else set()


def accepted(learner, candidates):
    reasons = learner.check_many(candidates)
    return {one for one, reason in zip(candidates, reasons, strict=True) if reason is None}


def nested(seed, count=1000):
    """Random sentences of a^n c b^n."""
    rng = random.Random(seed)
    return ["a" * n + "c" + "b" * n for n in rng.choices(range(30), k=count)]


def palindromes(seed, count=1000, longest=12):
    rng = random.Random(seed)
    halves = ["".join(rng.choices("ab", k=rng.randint(0, longest))) for _ in range(count)]
    return [half + "c" + half[::-1] for half in halves]
