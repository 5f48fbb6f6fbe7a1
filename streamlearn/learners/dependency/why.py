"""Why a grammar accepts or rejects a tree or a sentence, and what tells two subtrees apart."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from streamlearn.text import brackets
from streamlearn.text.trees import tree_fields
from streamlearn.trees.forest import HOLE_WORD
from streamlearn.trees.ldg import DependencyGrammar, Rule
from streamlearn.trees.tree import Example, Tree, Words, arcs
from streamlearn.trees.walks import Shape, bottom_up, dependents
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.dependency.hypothesis import TreeHypothesis

SHOWN = 5
CONTEXTS = 2000  # the most that are tried on two subtrees
CANDIDATES = 20  # sentences that are looked at for one that uses a rule


class Explainer:
    def __init__(self, hypothesis: TreeHypothesis) -> None:
        self.hypothesis = hypothesis
        self._firsts: dict[Shape, Tree] = {}  # the first sentence to have each shape over states
        self._precedents: dict[Rule, Tree | None] = {}

    def why(self, item: Example | Words) -> Facts:
        hypothesis = self.hypothesis
        if isinstance(item, Words):
            tokens = hypothesis.parser.tokens(item.words)
            if not (best := hypothesis.parser.best(tokens)):
                return self._no_tree(item, tokens)
            item = Example(best)
        tree, reason = item.tree, hypothesis.objection(item)
        facts = {"accepted": not reason, **tree_fields(tree), **tree._asdict()}
        facts |= {"arcs": list(map(tuple, arcs(tree))), "version": hypothesis.version}
        facts |= {"reason": reason, "fragment": item.fragment, "source": hypothesis.known.get(tree)}
        if tree in hypothesis.language.exceptions and reason:
            return facts
        below, names = dependents(tree.heads), hypothesis.names(tree)
        if reason and (stuck := [word for word in bottom_up(below) if not names[word]]):
            return facts | _fault(hypothesis, tree, stuck[0], names)
        return facts | {"rules": self._rules(tree, names[below[0][0]])}

    def why_alike(self, one: Tree, other: Tree) -> Facts:
        hypothesis, pair = self.hypothesis, (one, other)
        names = list(map(hypothesis.recogniser.names, pair))
        same = one == other or (names[0] == names[1] and bool(names[0]))
        rows = []
        for context in islice(self._contexts(names[0] | names[1]), CONTEXTS):
            filled = [_filled(context, tree) for tree in pair]
            verdicts = list(map(hypothesis.accepts, filled))
            if same or verdicts[0] != verdicts[1]:
                cited = zip(map(hypothesis.cite, filled), verdicts, strict=True)
                trees = [facts | {"accepted": accepted} for facts, accepted in cited]
                rows.append({"context": brackets.spell(context), "trees": trees})
        rows.sort(key=lambda r: (-sum("member" in one for one in r["trees"]), len(r["context"])))
        return {
            "phrases": list(map(brackets.spell, pair)),
            "version": hypothesis.version,
            "same_class": same,
            "names": list(map(sorted, names)),
            "contexts": rows[: 3 if same else 1],
        }

    def _no_tree(self, item: Words, tokens: list[str]) -> Facts:
        parser = self.hypothesis.parser
        failure = parser.failure(tokens)
        assert failure
        unknown = [token for token in dict.fromkeys(tokens) if token not in parser.vocabulary]
        return {
            "accepted": False,
            "sentence": " ".join(item.words),
            "tokens": tokens,
            "version": self.hypothesis.version,
            "reason": "unknown word" if unknown else "no derivation",
            "unknown": {word: _like(word, sorted(parser.vocabulary)) for word in unknown},
            "position": failure.position,
            "expected": list(failure.expected),
        }

    def _rules(self, tree: Tree, names: frozenset[str]) -> list[Facts]:
        """The rule for each word, from the root down."""
        hypothesis, start, rows = self.hypothesis, self.hypothesis.dependencies.start, []
        if not names:  # a fragment that no sentence has yet
            return []
        _, derivation = hypothesis.usage.likeliest(tree, start if start in names else min(names))
        for word, rule in derivation.items():
            precedent = self._precedent(rule)
            row = {"word": word, "name": rule.name, "rule": hypothesis.spelled[rule]}
            rows.append(row | {"from": precedent and hypothesis.cite(precedent)})
        return rows

    def _precedent(self, rule: Rule) -> Tree | None:
        """An early sentence that uses a rule, or failing that one to which it applies."""
        if rule not in self._precedents:
            likeliest, seen = self.hypothesis.usage.likeliest, []
            for tree in islice(self._applying(rule), CANDIDATES):
                seen.append(tree)
                if rule in likeliest(tree)[1].values():
                    seen = [tree]
                    break
            self._precedents[rule] = seen[0] if seen else None
        return self._precedents[rule]

    def _applying(self, rule: Rule) -> Iterator[Tree]:
        recogniser = self.hypothesis.recogniser
        for shape, tree in self._shapes():
            if shape[0] == rule.word and rule in recogniser.rules(shape):
                yield tree

    def _shapes(self) -> Iterator[tuple[Shape, Tree]]:
        """As `_firsts` has them. Sentences are read only as far as anyone looks."""
        yield from list(self._firsts.items())
        for tree in self._unread:
            shapes = self.hypothesis.recogniser.shapes(tree)[1:]
            new = {shape: tree for shape in shapes if shape not in self._firsts}
            self._firsts |= new
            yield from new.items()

    @cached_property
    def _unread(self) -> Iterator[Tree]:
        return self._sentences()

    def _sentences(self) -> Iterator[Tree]:
        known, accepts = self.hypothesis.known, self.hypothesis.recogniser.accepts
        return (tree for tree, source in known.items() if source["member"] and accepts(tree))

    def _contexts(self, names: frozenset[str]) -> Iterator[Tree]:
        """Known sentences, each with a hole in place of a subtree that has one of these names."""
        seen = set()
        for tree in self._sentences() if names else ():
            for word, own in enumerate(self.hypothesis.names(tree)):
                if own & names:
                    context = _replaced(tree, word, Tree((HOLE_WORD,), (0,)))
                    if context not in seen:
                        seen.add(context)
                        yield context


def _like(word: str, words: list[str]) -> list[str]:
    return get_close_matches(word, words, 3, 0.65)


def _fault(hypothesis: TreeHypothesis, tree: Tree, word: int, names: list[frozenset[str]]) -> Facts:
    """`word` has no rule, though each of its dependents has."""
    token, own = tree.words[word - 1], dependents(tree.heads)[word]
    left = tuple(min(names[each]) for each in own if each < word)
    right = tuple(min(names[each]) for each in own if each > word)
    rules = _headed_by(hypothesis.dependencies, token)
    rules.sort(key=lambda rule: abs(len(rule.left) - len(left)) + abs(len(rule.right) - len(right)))
    words = dict.fromkeys(rule.word for rule in hypothesis.dependencies.rules)
    return {
        "word": word,
        "needs": " ".join([*left, token, *right]),
        "has": [hypothesis.spelled[rule] for rule in rules[:SHOWN]],
        "has_count": len(rules),
        "like": [] if rules else _like(token, list(words)),
    }


def _headed_by(grammar: DependencyGrammar, word: str) -> list[Rule]:
    return [rule for rule in grammar.rules if rule.word == word]


def _filled(context: Tree, tree: Tree) -> Tree:
    return _replaced(context, context.words.index(HOLE_WORD) + 1, tree)


def _replaced(tree: Tree, word: int, part: Tree) -> Tree:
    """The tree with another subtree in place of that under `word`."""
    below, under = dependents(tree.heads), [word]
    for each in under:
        under += below[each]
    start, stop = min(under) - 1, max(under)
    grown = len(part.words) - len(under)
    heads = [head + grown * (head > stop) for head in tree.heads]
    inner = [head + start if head else heads[word - 1] for head in part.heads]
    words = tree.words[:start] + part.words + tree.words[stop:]
    return Tree(words, (*heads[:start], *inner, *heads[stop:]))
