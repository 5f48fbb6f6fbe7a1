"""Why the automaton accepts or rejects a tree, and what tells two subtrees apart."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import TYPE_CHECKING

from streamlearn.learners.dependency.table.automaton import NO_STATE
from streamlearn.text import brackets
from streamlearn.text.trees import tree_fields
from streamlearn.trees.forest import HOLE_WORD
from streamlearn.trees.ldg import DependencyGrammar, Rule
from streamlearn.trees.tree import Example, Tree, arcs
from streamlearn.trees.walks import bottom_up, dependents
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.dependency.table.hypothesis import TableHypothesis

SHOWN = 5
CONTEXTS = 2000  # the most that are tried on two subtrees


def drawing(tree: Tree) -> Facts:
    return {**tree_fields(tree), "words": tree.words, "heads": tree.heads, "arcs": _arcs(tree)}


def why(hypothesis: TableHypothesis, example: Example) -> Facts:
    tree, reason = example.tree, hypothesis.automaton.objection(example)
    facts = {
        "accepted": not reason,
        **drawing(tree),
        "version": hypothesis.version,
        "reason": reason,
    }
    facts |= {"fragment": example.fragment, "source": hypothesis.known.get(tree)}
    if tree in hypothesis.automaton.exceptions and reason:
        return facts
    below, names = dependents(tree.heads), hypothesis.names(tree)
    if reason and (stuck := [word for word in bottom_up(below) if not names[word]]):
        return facts | _fault(hypothesis, tree, stuck[0], names)
    return facts | {"rules": _rules(hypothesis, tree, names)}


def why_alike(hypothesis: TableHypothesis, one: Tree, other: Tree) -> Facts:
    automaton, pair = hypothesis.automaton, (one, other)
    states = list(map(automaton.state, pair))
    same = one == other or states[0] == states[1] != NO_STATE
    rows = []
    for context in islice(_contexts(hypothesis, set(states) - {NO_STATE}), CONTEXTS):
        filled = [_filled(context, tree) for tree in pair]
        verdicts = list(map(automaton.accepts, filled))
        if same or verdicts[0] != verdicts[1]:
            trees = [
                hypothesis.cite(t) | {"accepted": v} for t, v in zip(filled, verdicts, strict=True)
            ]
            rows.append({"context": brackets.spell(context), "trees": trees})
    rows.sort(key=lambda row: (-sum("member" in one for one in row["trees"]), len(row["context"])))
    return {
        "phrases": list(map(brackets.spell, pair)),
        "version": hypothesis.version,
        "same_class": same,
        "names": [sorted(hypothesis.names(tree)[tree.heads.index(0) + 1]) for tree in pair],
        "contexts": rows[: 3 if same else 1],
    }


def _arcs(tree: Tree) -> list[tuple[int, ...]]:
    return list(map(tuple, arcs(tree)))


def _rules(hypothesis: TableHypothesis, tree: Tree, names: list[frozenset[str]]) -> list[Facts]:
    """The rule for each word, chosen from the root down."""
    below, shapes = dependents(tree.heads), hypothesis.shapes(tree)
    [root] = below[0]
    if not names[root]:  # a fragment that no sentence has yet
        return []
    start = hypothesis.dependencies.start
    wanted, rows = {root: start if start in names[root] else min(names[root])}, []
    for word in reversed(bottom_up(below)):
        sets = [names[each] for each in below[word]]
        rule = next(
            rule
            for rule in _headed_by(hypothesis.dependencies, tree.words[word - 1])
            if (rule.name, len(rule.left), len(rule.below))
            == (wanted[word], shapes[word][1], len(sets))
            and all(map(frozenset.__contains__, sets, rule.below))
        )
        wanted.update(zip(below[word], rule.below, strict=True))
        precedent = hypothesis.precedents.get(shapes[word])
        example = precedent and hypothesis.cite(precedent)
        rows.append(
            {"word": word, "name": rule.name, "rule": hypothesis.spelled[rule], "from": example}
        )
    return rows


def _fault(
    hypothesis: TableHypothesis, tree: Tree, word: int, names: list[frozenset[str]]
) -> Facts:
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
        "like": [] if rules else get_close_matches(token, words, 3, 0.65),
    }


def _headed_by(grammar: DependencyGrammar, word: str) -> list[Rule]:
    return [rule for rule in grammar.rules if rule.word == word]


def _contexts(hypothesis: TableHypothesis, states: set[int]) -> Iterator[Tree]:
    """Known sentences, each with a hole in place of a subtree that has one of these states."""
    transitions, seen = hypothesis.automaton.transitions, set()
    for tree, source in hypothesis.known.items():
        for word, shape in enumerate(hypothesis.shapes(tree) if source["member"] else ()):
            if transitions.get(shape) in states:
                context = _replaced(tree, word, Tree((HOLE_WORD,), (0,)))
                if context not in seen:
                    seen.add(context)
                    yield context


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
