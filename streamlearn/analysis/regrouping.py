"""The classes of one version that are made of several classes of another.

From the older version to the newer these are merges, and the other way round they are splits.
"""

from collections.abc import Hashable, Iterable

from streamlearn.analysis.subject import Facts, Subject
from streamlearn.grammar.table import Phrase

EXAMPLES = 3
PARTS = 6


def regrouped(apart: Subject, together: Subject, most: int | None) -> Facts:
    if apart.learner.caution:
        return summary(_word_classes(apart, together), most)
    old, new = apart.learner.graph, together.learner.graph
    # Without a withdrawal between them, the earlier graph's merges are the later one's first.
    shared = old.merges() if apart.withdrawn == together.withdrawn else 0
    parts: dict[int, dict[int | Phrase, Phrase]] = {}  # by class, each with one of its phrases
    telling: dict[int, None] = {}

    def key_of(phrase: Phrase) -> int | Phrase:
        symbol = old.class_of(phrase)
        return symbol if symbol and old.size(symbol) > 1 else phrase

    def trivial(keys: list[int | Phrase]) -> bool:
        """Every sentence joins the class of the sentences."""
        return any(not isinstance(key, int) and key in sentences for key in keys)

    sentences = set(map(together.padded, together.sentences()))
    for pair in new.merged(shared):
        keys = list(map(key_of, pair))
        if keys[0] != keys[1]:
            symbol = new.class_of(pair[0]) or 0
            parts.setdefault(symbol, {}).update(zip(keys, pair, strict=True))
            if symbol not in telling and not implied(together, *pair) and not trivial(keys):
                telling[symbol] = None

    def size(key: int | Phrase) -> int:
        return old.size(key) if isinstance(key, int) else 1

    def interest(symbol: int) -> tuple[int, int]:
        """As in the log: a larger lesser class first, then shorter phrases."""
        sizes = sorted(map(size, parts[symbol]))
        return -sizes[-2], sum(sorted(map(len, parts[symbol].values()))[:2])

    chosen = {
        symbol: sorted(parts[symbol], key=lambda key: (-size(key), len(parts[symbol][key])))
        for symbol in sorted(telling, key=interest)[:most]
    }
    shown = [key for keys in chosen.values() for key in keys[:PARTS] if isinstance(key, int)]
    examples = old.phrases(shown, EXAMPLES)
    classes = [
        {
            "size": new.size(symbol),
            "part_count": len(keys),
            "parts": [
                {
                    "size": size(key),
                    "examples": list(
                        map(apart.text, examples[key] if isinstance(key, int) else [key])
                    ),
                }
                for key in keys[:PARTS]
            ],
        }
        for symbol, keys in chosen.items()
    ]
    return {"count": len(telling), "classes": classes}


def summary(groups: Iterable[list[list[str]]], most: int | None) -> Facts:
    """For classes that are given in full, each as its parts."""
    found = [sorted(parts, key=len, reverse=True) for parts in groups if len(parts) > 1]
    found.sort(key=lambda parts: -len(parts[1]))
    classes = [
        {
            "size": sum(map(len, parts)),
            "part_count": len(parts),
            "parts": [{"size": len(part), "examples": part[:EXAMPLES]} for part in parts[:PARTS]],
        }
        for parts in found[:most]
    ]
    return {"count": len(found), "classes": classes}


def implied(subject: Subject, one: Phrase, other: Phrase) -> bool:
    """Whether it only repeats a shorter merge, as `the man ~ the dog` does `man ~ dog`."""
    class_of = subject.learner.graph.class_of
    return any(
        one[edge] == other[edge] and class_of(one[rest]) == (class_of(other[rest]) or -1)
        for edge, rest in ((0, slice(1, None)), (-1, slice(-1)))
    )


def _word_classes(apart: Subject, together: Subject) -> Iterable[list[list[str]]]:
    before = apart.learner.word_classes().class_of
    for members in together.learner.word_classes().members().values():
        parts: dict[Hashable, list[str]] = {}
        for token in members:
            if token in before:
                parts.setdefault(before[token], []).append(token)
        yield list(parts.values())
