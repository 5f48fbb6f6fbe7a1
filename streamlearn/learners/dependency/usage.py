"""How the sample uses a grammar: how often each rule, and with which relations.

That makes one derivation of a tree the likeliest, and gives its words their relations. Where a
given tree has several derivations it counts for that whose names agree best with its relations, and
then for that whose rules apply most often.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log

from streamlearn.trees.ldg import Recogniser, Rule
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, bottom_up, dependents

UNSEEN = 0.1  # the count of a rule that no given tree uses

Derivation = dict[int, Rule]  # for each word, from the root down


class Usage:
    def __init__(self, recogniser: Recogniser, sample: Iterable[tuple[Example, int]]) -> None:
        self._recogniser, self._start = recogniser, recogniser.grammar.start
        self._relations: defaultdict[object, Counter[str]] = defaultdict(Counter)
        parsed = [(example, times, recogniser.shapes(example.tree)) for example, times in sample]
        self._applies = Counter[Rule]()
        for shape, times in Counter(s for _, _, shapes in parsed for s in shapes[1:]).items():
            self._applies.update(dict.fromkeys(recogniser.rules(shape), times))
        self._chosen: dict[object, Rule | None] = {}
        uses = Counter[tuple[Rule, tuple[str, ...]]]()
        for example, times, shapes in parsed:
            for use in self._uses(example, shapes):
                uses[use] += times
        counts = dict.fromkeys(recogniser.grammar.rules, UNSEEN)
        for (rule, relations), times in uses.items():
            counts[rule] += times
            for place, relation in enumerate(relations):
                for key in ((rule, place), rule.below[place]) if relation else ():
                    self._relations[key][relation] += times
        totals: defaultdict[str, float] = defaultdict(float)
        for rule, count in counts.items():
            totals[rule.name] += count
        self.weights = {rule: min(0.0, log(n / totals[rule.name])) for rule, n in counts.items()}

    def likeliest(self, tree: Tree, name: str | None = None) -> tuple[float, Derivation]:
        """The log probability and the best derivation, from a nonterminal that has one."""
        below, shapes = dependents(tree.heads), self._recogniser.shapes(tree)
        best: list[dict[str, tuple[float, Rule]]] = [{} for _ in below]
        order = bottom_up(below)
        for word in order:
            for rule in self._recogniser.rules(shapes[word]):
                parts = zip(below[word], rule.below, strict=True)
                weight = self.weights[rule] + sum(best[each][own][0] for each, own in parts)
                if rule.name not in best[word] or weight > best[word][rule.name][0]:
                    best[word][rule.name] = weight, rule
        wanted, derivation = {order[-1]: self._start if name is None else name}, Derivation()
        weight = best[order[-1]][wanted[order[-1]]][0]
        for word in reversed(order):
            rule = derivation[word] = best[word][wanted[word]][1]
            wanted.update(zip(below[word], rule.below, strict=True))
        return weight, derivation

    def relations(self, tree: Tree, derivation: Derivation) -> list[str]:
        """For each word, what its slot mostly has in the sample, or else its nonterminal."""
        found, below = ["root"] * len(tree.words), dependents(tree.heads)
        for word, rule in derivation.items():
            for place, each in enumerate(below[word]):
                seen = self._relations.get((rule, place)) or self._relations.get(rule.below[place])
                found[each - 1] = seen.most_common(1)[0][0] if seen else "dep"
        return found

    def _uses(self, example: Example, shapes: list[Shape]) -> list[tuple[Rule, tuple[str, ...]]]:
        """The rule for each word of a given tree, with its dependents' relations."""
        below, uses = dependents(example.tree.heads), []
        todo = [(below[0][0], self._start)]
        for word, name in todo:
            own = below[word]
            relations = tuple([example.relations[d - 1] for d in own]) if example.relations else ()
            key = shapes[word], name, relations
            if key not in self._chosen:
                self._chosen[key] = self._choose(*key)
            if not (rule := self._chosen[key]):
                return []  # an older version need not have this tree
            uses.append((rule, relations))
            todo += zip(own, rule.below, strict=True)
        return uses

    def _choose(self, shape: Shape, name: str, relations: tuple[str, ...]) -> Rule | None:
        def merit(rule: Rule) -> tuple[int, int]:
            stems = (each.partition("_")[0] for each in rule.below)
            return sum(map(str.__eq__, stems, relations)), self._applies[rule]

        rules = [rule for rule in self._recogniser.rules(shape) if rule.name == name]
        return max(rules, key=merit, default=None)
