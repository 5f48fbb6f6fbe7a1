"""The cautious learner as plainly as it can be written, to test against.

A token's best class is found by scoring whole partitions, where the engine works with differences.
"""

from collections import Counter
from functools import cache
from itertools import pairwise
from math import floor, log

START, END = 0, 1  # the marks, which are their own classes
CLASSES = 192
BARRED, WEAK, PLAIN, STRONG = range(4)


@cache
def log_gamma(n):
    return sum(floor(65536 * log(i + 1 / 8) + 0.5) for i in range(n))


def score(pairs, kind):
    joints, firsts, seconds = Counter(), Counter(), Counter()
    for (a, b), count in pairs.items():
        joints[kind[a], kind[b]] += count
        firsts[kind[a]] += count
        seconds[kind[b]] += count
    sides = [*firsts.values(), *seconds.values()]
    return sum(map(log_gamma, joints.values())) - sum(
        log_gamma(n + 40) - log_gamma(40) for n in sides
    )


def best_class(token, kind, value):
    used = {kind[other] for other in kind if other != token} - {START, END, CLASSES - 1}
    free = [each for each in range(2, CLASSES - 1) if each not in used][:1]
    return max(
        sorted([*used, *free]), key=lambda each: value(each) + 2.5 * 65536 * (each not in used)
    )


def is_stage(size):
    stage = 1
    while stage < size:
        stage += stage // 4 + 1
    return stage == size


class PlainCautious:
    """The hypothesis for a sample of distinct sentences."""

    def __init__(self, sample, caution):
        self.caution = caution
        self.sample = [(START, *sentence, END) for sentence in sample]
        self.kind = {START: START, END: END}
        stage = max(filter(is_stage, range(len(sample) + 1)), default=0)
        self.cluster(self.sample[:stage])
        for done in range(stage, len(sample)):
            self.count(self.sample[:done])
            for before, token, after in zip(
                *(self.sample[done][i:] for i in range(3)), strict=False
            ):
                if token not in self.kind:
                    self.place(before, token, after)
        self.count(self.sample)

    def cluster(self, sample):
        frequency = Counter(token for sentence in sample for token in sentence[1:-1])
        order = [token for token, _ in frequency.most_common()]
        pairs = Counter(pair for sentence in sample for pair in pairwise(sentence))
        self.kind |= {token: min(rank, CLASSES - 1) for rank, token in enumerate(order, 2)}
        for token in order * 4:
            self.kind[token] = best_class(
                token, self.kind, lambda each, token=token: score(pairs, self.kind | {token: each})
            )

    def place(self, before, token, after):
        """Between stages a token has only the neighbours of its first occurrence to go by."""

        def value(each):
            joints = Counter([(self.kind[before], each)])
            if after in self.kind:
                joints[each, self.kind[after]] += 1
            spread = self.totals[each] + 40
            return sum(
                log_gamma(self.seen[joint] + more) - log_gamma(self.seen[joint])
                for joint, more in joints.items()
            ) - joints.total() * (log_gamma(spread + 1) - log_gamma(spread))

        counted = {other: each for other, each in self.kind.items() if self.totals[each]}
        self.kind[token] = best_class(token, counted, value)

    def count(self, sample):
        self.shapes = [tuple(map(self.kind.get, sentence)) for sentence in sample]
        self.totals = Counter(each for shape in self.shapes for each in shape)
        self.seen = Counter(joint for shape in self.shapes for joint in pairwise(shape))

    def grade(self, a, b):
        seen = self.seen[a, b]
        ratio = (seen + 0.1) / (self.totals[a] * self.totals[b] / self.seen.total() + 0.5)
        if ratio >= 1.5:
            return STRONG
        if seen >= 20 or (seen and ratio >= 2**self.caution / 64):
            return PLAIN
        common = min(self.totals[a], self.totals[b]) >= 20
        return WEAK if (seen or common) and ratio >= 2**self.caution / 256 else BARRED

    def accepts(self, sentence):
        if not sentence or any(token not in self.kind for token in sentence):
            return False
        shape = (START, *map(self.kind.get, sentence), END)
        grades = [self.grade(a, b) for a, b in pairwise(shape)]
        return shape in self.shapes or not any(
            BARRED in two or (WEAK in two and STRONG not in two) for two in pairwise(grades)
        )


def plain_cautious(stream, caution):
    """Returns which sentences made a new version, and the last hypothesis."""
    hypothesis, sample, changed = PlainCautious([], caution), [], []
    for sentence in stream:
        fresh = sentence not in sample
        sample += [sentence] * fresh
        changed.append(fresh and (is_stage(len(sample)) or not hypothesis.accepts(sentence)))
        if changed[-1]:
            hypothesis = PlainCautious(sample, caution)
    return changed, hypothesis
