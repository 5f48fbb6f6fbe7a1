"""Finer word classes than neighbours can show. Each is only a proposal, for the cost to judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, repeat

from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.classes import apart, numbered
from streamlearn.learners.weighted.engine.lexicon import FIRST_CLASS, LAST_CLASS
from streamlearn.learners.weighted.engine.native import Parses
from streamlearn.learners.weighted.estimate import START, Body
from streamlearn.learners.weighted.sample import Classes, Shaped
from streamlearn.learners.weighted.search import Lines

MOST_CLASSES = LAST_CLASS - FIRST_CLASS + 1
EVIDENCE, PAIR_EVIDENCE = 3000, 600  # lines are enough to look for a split, and for pairs
# A word is missing where it was expected so many times, and came at most a twentieth as often.
EXPECTED, SHORTFALL = 5, 20
MISSED = 20  # how often the missing words of a class must have been expected, together
FEW_WORDS = 8  # so few in all that they are tried without classes
SMALL_CLASS = 24  # words. Only so small a class may be taken apart.
# To show that the words of two classes go in pairs takes so many sentences, and wrong guesses.
PAIRS, SAVED = 30, 20

Slot = tuple[int, int]  # a rule, and a place in its body


def by_rules(shaped: Shaped, parses: Parses, lines: Lines) -> Classes:
    """Split off from each class the words that some rule expects and all but never meets.

    The rule may have the class in its own body, or be anywhere in the sentence. That is how "."
    and "?" are told apart, which stand between the same neighbours.
    """
    bodies = {rule: body for rule, (_, body, _) in parses.rules.listed().items()}
    derivations = dict(zip(dict(lines), parses.derivations(), strict=True))
    by_shape: dict[bytes, list[Phrase]] = defaultdict(list)
    for sentence, shape in _evidence(shaped):
        if shape in derivations:
            by_shape[shape].append(sentence)
    totals: Counter[str] = Counter()
    met: dict[int | Slot, list[str]] = defaultdict(list)
    for shape, sentences in by_shape.items():
        words = list(chain.from_iterable(sentences))
        totals.update(words)
        for rule in set(derivations[shape]):
            met[rule] += words
        for at, slot in enumerate(_slots(iter(derivations[shape]), bodies)):
            met[slot] += words[at :: len(shape)]
    members: dict[int, dict[str, int]] = defaultdict(dict)
    for word, total in sorted(totals.items()):
        if total >= EXPECTED:
            members[shaped.classes[word]][word] = total
    splits: dict[int, tuple[int, list[str]]] = {}
    for seen in [Counter(words) for words in met.values() if len(words) >= MISSED]:
        for kind in set(map(shaped.classes.__getitem__, seen)):
            split = _missing(members[kind], seen)
            if split[0] >= MISSED:
                splits[kind] = max(split, splits.get(kind, split))
    room = MOST_CLASSES - len(set(shaped.classes.values()))
    moved = {word: -kind for kind in sorted(splits)[:room] for word in splits[kind][1]}
    return numbered(shaped.classes | moved)


def _evidence(shaped: Shaped) -> Iterator[tuple[Phrase, bytes]]:
    """Up to EVIDENCE lines from all over the sample, each as often as its weight says."""
    sample = shaped.sample
    lines = map(repeat, zip(sample.sentences, shaped.each, strict=True), sample.weights)
    return islice(chain.from_iterable(lines), 0, None, 1 + sample.total // EVIDENCE)


def _slots(derivation: Iterator[int], bodies: Mapping[int, Body]) -> Iterator[Slot]:
    """Where each word of a sentence stands."""
    rule = next(derivation)
    for place, symbol in enumerate(bodies[rule]):
        if symbol < START:
            yield rule, place
        else:
            yield from _slots(derivation, bodies)


def _missing(totals: Mapping[str, int], seen: Mapping[str, int]) -> tuple[int, list[str]]:
    """Of one class, how often the missing words were expected, and which they are."""
    together, total = sum(seen.get(word, 0) for word in totals), sum(totals.values())
    missing = {
        word: expected
        for word in totals
        if (expected := totals[word] * together // total) >= EXPECTED
        and expected >= SHORTFALL * seen.get(word, 0)
    }
    return sum(missing.values()), list(missing)


def by_pairs(shaped: Shaped) -> Classes:
    """Take apart the classes whose words go in pairs, as opening and closing tags do.

    No rule over classes can show that. The sign of it is that the first word of one class in a
    sentence foretells the last word of another, or of the same.
    """
    classes = shaped.classes
    sizes = Counter(classes.values())
    small = {kind for kind, size in sizes.items() if 1 < size <= SMALL_CLASS}
    if len(classes) <= FEW_WORDS:
        return apart(classes)
    pairs: Counter[tuple[str, str]] = Counter()
    # Each sentence counts once here, or any common one would make its words a pair.
    stride = 1 + len(shaped.each) // PAIR_EVIDENCE
    for sentence, shape in zip(
        shaped.sample.sentences[::stride], shaped.each[::stride], strict=True
    ):
        ends = [(shape.index(kind), shape.rindex(kind)) for kind in small.intersection(shape)]
        pairs.update((sentence[i], sentence[j]) for i, _ in ends for _, j in ends if i < j)
    tables: dict[tuple[int, int], list[tuple[str, str, int]]] = defaultdict(list)
    for (first, last), count in pairs.items():
        tables[classes[first], classes[last]].append((first, last, count))
    tied = {kind for kinds, table in tables.items() if _foretells(table) for kind in kinds}
    finer = numbered({word: word if kind in tied else kind for word, kind in classes.items()})
    return finer if len(set(finer.values())) <= MOST_CLASSES else numbered(classes)


def _foretells(table: Sequence[tuple[str, str, int]]) -> bool:
    """Whether knowing the first word saves half of the wrong guesses at the last."""
    best: dict[str, int] = {}
    lasts: Counter[str] = Counter()
    for first, last, count in table:
        best[first] = max(count, best.get(first, 0))
        lasts[last] += count
    # Each first word is right once for nothing.
    saved = sum(best.values()) - len(best) - max(lasts.values())
    return lasts.total() >= PAIRS and 2 * saved >= max(SAVED, lasts.total() - max(lasts.values()))
