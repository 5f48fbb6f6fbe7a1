"""An estimate as a `Grammar` for people: with its words in place, and a name for each nonterminal.

A word class is named by its commonest word, and any other nonterminal by a short, common phrase.
So names last from one version to the next. Every sentence keeps its probability.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from itertools import count

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Symbol, span, spell
from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted.estimate import START, Estimate

LONGEST_NAME = 4  # words
EXAMPLES = 3
TRIED = 8  # rules of a nonterminal, for a name that is free

Counts = dict[int, dict[Body, int]]  # by head and body


def named_grammar(estimate: Estimate, separator: str) -> Grammar:
    """The start symbol, the others as they are first mentioned, and the word classes last."""
    counts = _with_words(estimate)
    order = [START] if counts else []
    for head in order:  # which grows meanwhile
        symbols = dict.fromkeys(symbol for body in counts[head] for symbol in body)
        order += [symbol for symbol in symbols if isinstance(symbol, int) and symbol not in order]
    order[1:] = sorted(order[1:], key=lambda head: all(map(is_word, counts[head])))
    places: dict[Symbol, Symbol] = {head: place for place, head in enumerate(order)}
    return _named(
        [
            {tuple(map(places.get, body, body)): count for body, count in counts[head].items()}
            for head in order
        ],
        separator,
    )


def is_word(body: Body) -> bool:
    return len(body) == 1 and isinstance(body[0], str)


def _with_words(estimate: Estimate) -> Counts:
    """A class of one word is that word. One mentioned only by A -> class gives its words to A."""
    words: Counts = defaultdict(dict)
    for kind, word, times in estimate.words:
        words[kind][word,] = times
    mentions = Counter(symbol for _, body, _ in estimate.rules for symbol in body)
    alone: dict[Symbol, Symbol] = {
        kind: word for kind, bodies in words.items() if len(bodies) == 1 for (word,) in bodies
    }
    counts: Counts = defaultdict(dict)
    for head, body, times in estimate.rules:
        if len(body) == 1 and body[0] < START and mentions[body[0]] == 1:
            counts[head] |= words[body[0]]
        else:
            counts[head][tuple([alone.get(symbol, symbol) for symbol in body])] = times
    return {
        head: dict(sorted(bodies.items(), key=lambda item: (is_word(item[0]), -item[1])))
        for head, bodies in (words | counts).items()
    }


def _named(counts: list[dict[Body, int]], separator: str) -> Grammar:
    plain = Grammar(tuple(Nonterminal("", tuple(bodies)) for bodies in counts))
    lengths = plain.lengths()
    # A telling rule is common and short.
    ranked = [
        sorted(bodies, key=lambda body: -1000 * bodies[body] // span(body, lengths) ** 2)[:TRIED]
        for bodies in counts
    ]
    phrases = _typical(ranked, cache(plain.shortest))
    examples = [
        tuple(dict.fromkeys([phrases[head], *(spell(body, phrases.__getitem__) for body in own)]))
        for head, own in enumerate(ranked)
    ]
    names, taken = {0: "S"}, {"S"}
    # Whatever has a word itself has the first claim to it.
    for head in sorted(range(1, len(counts)), key=lambda head: not is_word(ranked[head][0])):
        names[head] = _free_name(examples[head], separator, taken)
        taken.add(names[head])
    return Grammar(
        tuple(
            Nonterminal(names[head], tuple(own), examples[head][:EXAMPLES], None, (*own.values(),))
            for head, own in enumerate(counts)
        )
    )


def _typical(
    ranked: list[list[Body]], shortest: Callable[[], dict[int, Phrase]]
) -> dict[int, Phrase]:
    """For each head the phrase of its first rule, or its shortest if that rule leads back to it."""
    phrases: dict[int, Phrase] = {}
    while waiting := [head for head in range(len(ranked)) if head not in phrases]:
        for head in reversed(waiting):
            if all(symbol in phrases for symbol in ranked[head][0] if isinstance(symbol, int)):
                phrases[head] = spell(ranked[head][0], phrases.__getitem__)
        if phrases.keys().isdisjoint(waiting):
            phrases[waiting[-1]] = shortest()[waiting[-1]]
    return phrases


def _free_name(phrases: tuple[Phrase, ...], separator: str, taken: set[str]) -> str:
    texts = [
        separator.join(phrase if len(phrase) <= LONGEST_NAME else (*phrase[:2], "…", phrase[-1]))
        for phrase in phrases
    ]
    for name in (*texts[:2], "/".join(texts[:2]), *texts[2:]):
        if name not in taken:
            return name
    return next(name for number in count(2) if (name := f"{texts[0]} {number}") not in taken)
