"""The sample as the search sees it: sorted, and with a weight for each distinct sentence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from streamlearn.grammar.table import Phrase

LONGEST = 100  # tokens. A longer sentence is no evidence: parsing it again and again is too dear.
TINY = 24  # lines are too few for neighbours to show any word classes
RARE = 2  # uses, of a word or a sentence
FOREIGN, FOREIGN_FROM = 3, 100  # the most that are foreign, in percent of at least so many
JUMP = 4  # A count may be so many times the next lower one,
EACH = 4  # and the weights together may always be so many for each distinct sentence.

Classes = dict[str, int]  # word -> its class


class Damping(NamedTuple):
    """How repeats count.

    Counts that fall off smoothly, as those of a grammar's sentences do, keep their proportions. One
    that stands far above the rest says more of the sender than of the language, and is cut down.
    """

    plain: int  # a count up to this is never cut
    total: int  # beyond this all are scaled down alike

    def weights(self, counts: Sequence[int]) -> list[int]:
        cut: dict[int, int] = {}
        lower = weight = self.plain // JUMP
        for count in sorted(set(counts)):
            if count > lower:
                lower, weight = count, weight * min(count, JUMP * lower) // lower
            cut[count] = min(count, weight)
        total, most = sum(map(cut.__getitem__, counts)), max(self.total, EACH * len(counts))
        if total > most:
            cut = {count: max(1, (old * most + total // 2) // total) for count, old in cut.items()}
        return list(map(cut.__getitem__, counts))


# Heavy lines would each get a rule in the search, so it hears less of them than probabilities do.
AS_EVIDENCE, AS_COUNTS = Damping(32, 2000), Damping(1000, 200_000)


def foreign(counts: Mapping[Phrase, int]) -> list[Phrase]:
    """The rare sentences of several words and none in common use, if there are only a few.

    They would make a little language of their own, and so never look like slips of this one.
    """
    if len(counts) < FOREIGN_FROM:
        return []
    common = {word for word, n in Counter(chain.from_iterable(counts)).items() if n > RARE}
    found = [one for one in filter(common.isdisjoint, counts) if one[1:] and counts[one] <= RARE]
    return found if 100 * len(found) <= FOREIGN * len(counts) else []


class Sample:
    def __init__(self, counts: Mapping[Phrase, int], damping: Damping = AS_EVIDENCE) -> None:
        self.sentences = sorted(counts)
        self.counts = list(map(counts.__getitem__, self.sentences))
        self.weights = damping.weights(self.counts)
        self.total = sum(self.weights)

    def reweighed(self, damping: Damping) -> "Sample":
        if damping.weights(self.counts) == self.weights:
            return self
        return Sample(dict(zip(self.sentences, self.counts, strict=True)), damping)

    @cached_property
    def frequencies(self) -> Counter[str]:
        found = Counter(chain.from_iterable(self.sentences))
        for sentence, weight in zip(self.sentences, self.weights, strict=True):
            if weight > 1:
                for word in sentence:
                    found[word] += weight - 1
        return found


class Shaped:
    """A sample under some word classes."""

    def __init__(self, sample: Sample, classes: Classes) -> None:
        self.sample, self.classes = sample, classes
        class_of = classes.__getitem__
        self.each = [bytes(map(class_of, sentence)) for sentence in sample.sentences]
        self.shapes: dict[bytes, int] = {}
        for shape, weight in zip(self.each, sample.weights, strict=True):
            self.shapes[shape] = self.shapes.get(shape, 0) + weight
