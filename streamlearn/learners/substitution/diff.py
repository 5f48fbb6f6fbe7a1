"""The classes of one version that are made of several classes of another.

From the older version to the newer these are merges, and the other way round they are splits.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from streamlearn.analysis.diff import EXAMPLES, PARTS, summary
from streamlearn.grammar.table import Phrase
from streamlearn.learners.substitution.engine.native import GraphView
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.substitution.explainer import GraphExplainer

Parts = dict[int | Phrase, list[Phrase]]  # by their class in the other version, or a lone phrase


def regrouped(apart: GraphExplainer, together: GraphExplainer, most: int | None) -> Facts:
    old, new = apart.learner.graph, together.learner.graph
    if apart.hypothesis.withdrawn != together.hypothesis.withdrawn:
        # Then a class may both gain and lose, so its parts are not whole classes of the other.
        groups = (parts.values() for parts in _parts(apart, together, 0).values())
        return summary(([list(map(apart.text, own)) for own in group] for group in groups), most)

    def size(key: int | Phrase) -> int:
        return old.size(key) if isinstance(key, int) else 1

    def interest(symbol: int) -> tuple[int, int]:
        """As in the log: a larger lesser class first, then shorter phrases."""
        lengths = sorted(len(part[0]) for part in found[symbol].values())
        return -sorted(map(size, found[symbol]))[-2], sum(lengths[:2])

    # The earlier graph's merges are the later one's first.
    found = _parts(apart, together, old.merges())
    chosen = {
        symbol: sorted(found[symbol], key=lambda key: (-size(key), len(found[symbol][key][0])))
        for symbol in sorted(found, key=interest)[:most]
    }
    shown = [key for keys in chosen.values() for key in keys[:PARTS] if isinstance(key, int)]
    examples = old.phrases(shown, EXAMPLES)

    def part(key: int | Phrase) -> Facts:
        phrases = examples[key] if isinstance(key, int) else [key]
        return {"size": size(key), "examples": list(map(apart.text, phrases))}

    classes = [
        {"size": new.size(symbol), "part_count": len(keys), "parts": list(map(part, keys[:PARTS]))}
        for symbol, keys in chosen.items()
    ]
    return {"count": len(found), "classes": classes}


def _parts(apart: GraphExplainer, together: GraphExplainer, skipped: int) -> dict[int, Parts]:
    """For each class worth telling of, the phrases of its merges after the first `skipped`."""
    old, new = apart.learner.graph, together.learner.graph

    def key_of(phrase: Phrase) -> int | Phrase:
        symbol = old.class_of(phrase)
        return symbol if symbol and old.size(symbol) > 1 else phrase

    members: dict[int, dict[Phrase, int | Phrase]] = {}
    telling: dict[int, Parts] = {}
    for pair in new.merged(skipped):
        symbol, keys = new.class_of(pair[0]) or 0, list(map(key_of, pair))
        members.setdefault(symbol, {}).update(zip(pair, keys, strict=True))
        if symbol not in telling and keys[0] != keys[1] and not implied(new, *pair):
            telling[symbol] = {}
    for symbol, parts in telling.items():
        for phrase in sorted(members[symbol], key=len):
            parts.setdefault(members[symbol][phrase], []).append(phrase)
    return telling


def implied(graph: GraphView, one: Phrase, other: Phrase) -> bool:
    """Whether it only repeats a shorter merge, as `the man ~ the dog` does `man ~ dog`."""
    class_of = graph.class_of
    return any(
        one[edge] == other[edge] and class_of(one[rest]) == (class_of(other[rest]) or -1)
        for edge, rest in ((0, slice(1, None)), (-1, slice(-1)))
    )
