"""Word classes as their neighbours show them, and what a choice of classes costs."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, pairwise

from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.engine.lexicon import FIRST_CLASS, Lexicon
from streamlearn.learners.weighted.engine.native import Engine
from streamlearn.learners.weighted.sample import Classes, Shaped

RARE_WORD = 8  # sentences
LOYALTY = 4  # nats. A word that changes its class for less is as likely to lose good sentences.


def numbered(labels: Mapping[str, object]) -> Classes:
    """The same partition, numbered in one way only, so that equal ones compare equal."""
    numbers: dict[object, int] = {}
    return {
        word: numbers.setdefault(labels[word], FIRST_CLASS + len(numbers))
        for word in sorted(labels)
    }


def apart(words: Iterable[str]) -> Classes:
    return numbered({word: word for word in words})


def by_neighbours(sentences: Sequence[Phrase]) -> Classes:
    return numbered(Lexicon(sentences).classes({}, (), 0))


def extended(sentences: Sequence[Phrase], known: Classes, suspects: Container[str] = ()) -> Classes:
    """The known classes, under the same numbers, with a place for each new word."""
    return Lexicon(sentences).classes(known, suspects, LOYALTY)


def renewed(sentences: Sequence[Phrase], old: Classes, steady: bool) -> Classes:
    """Classes found afresh, for all the words of `old`.

    A word that these sentences lack goes where most of its old class has gone. If `steady`, so does
    a rare word, unless its own few neighbours speak clearly against that.
    """
    lexicon, counts = Lexicon(sentences), Counter(chain.from_iterable(sentences))
    found = lexicon.classes({}, (), 0)
    flows: Counter[tuple[int, int]] = Counter()
    for word, count in counts.items():
        flows[old[word], found[word]] += min(count, RARE_WORD)
    heirs = dict(flow for flow, _ in reversed(flows.most_common()))
    following = {word: heirs.get(kind, FIRST_CLASS) for word, kind in old.items()}
    if steady and (rare := {word for word, count in counts.items() if count <= RARE_WORD}):
        found = lexicon.classes(found | {word: following[word] for word in rare}, rare, LOYALTY)
    return numbered(following | found)


def distinguishes(new: Classes, old: Classes, frequencies: Mapping[str, int]) -> bool:
    """Whether two common words are apart in the new classes and together in the old."""
    pairs = {(old[word], new[word]) for word, count in frequencies.items() if count > RARE_WORD}
    return len(pairs) > len({kind for kind, _ in pairs})


def cost_of_words(engine: Engine, shaped: Shaped) -> int:
    """That of saying which words each class has, and which stands at each place."""
    factorial = engine.log_factorial
    totals: Counter[int] = Counter()
    sizes: Counter[int] = Counter()
    for word, frequency in shaped.sample.frequencies.items():
        totals[shaped.classes[word]] += frequency
        sizes[shaped.classes[word]] += 1
    return sum(
        factorial(totals[kind] + size - 1) - 2 * factorial(size - 1) for kind, size in sizes.items()
    ) - sum(map(factorial, shaped.sample.frequencies.values()))


def cost_by_bigram(engine: Engine, shapes: Mapping[bytes, int]) -> int:
    """That of the shapes if each class depends on the one before alone: the mark to beat."""
    pairs: Counter[tuple[int, int]] = Counter()
    for shape, weight in shapes.items():
        for pair in pairwise(chain((0,), shape, (0,))):
            pairs[pair] += weight
    totals: Counter[int] = Counter()
    for (first, _), count in pairs.items():
        totals[first] += count
    # A Chinese restaurant for each class, in which a new follower is one of all, equally likely.
    factorial, new = engine.log_factorial, engine.log(len(totals))
    return sum(map(factorial, totals.values())) + sum(
        new - factorial(count - 1) for count in pairs.values()
    )
