"""Why a tree learner accepts or rejects a tree, and what tells two subtrees apart."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

from streamlearn.analysis.subject import Facts
from streamlearn.learners.dependency.table.hypothesis import NO_STATE
from streamlearn.store.dialogue import answers, examples, open_hypothesis
from streamlearn.store.state import State
from streamlearn.text import brackets, ldg
from streamlearn.text.trees import tree_fields
from streamlearn.trees.forest import HOLE_WORD
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, Rule
from streamlearn.trees.tree import Example, Tree, arcs
from streamlearn.trees.walks import Shape, bottom_up, dependents

SHOWN = 5
CONTEXTS = 2000  # the most that are tried on two subtrees


class TreeSubject:
    """One version of a tree learner."""

    def __init__(self, state: State, version: int | None = None) -> None:
        self.state, self.version = state, state.chosen_version(version)
        self.hypothesis = open_hypothesis(state, self.version)
        self.grammar = self.hypothesis.grammar()
        self.recogniser = Recogniser(self.grammar)
        # Each rule as `show` writes it.
        lines = (" ".join(line.split(None, 1)) for line in ldg.spell(self.grammar))
        self.spelled: dict[Rule, str] = dict(zip(self.grammar.rules, lines, strict=False))

    @cached_property
    def known(self) -> dict[Tree, Facts]:
        """Where the verdict on a tree came from: its place `n` in the stream, or an `answer`."""
        with self.state.journal() as journal:
            count = journal.head().items
            given = zip(examples(journal, 0, count), journal.arrivals(count), strict=True)
            known = {tree: {"n": n, "member": True} for (tree, part), n in given if not part}
            for number, tree, member, _ in answers(journal):
                if member is not None:
                    known.setdefault(tree, {"answer": number, "member": member})
        return known

    @cached_property
    def precedents(self) -> dict[Shape, Tree]:
        """For each transition, the first known sentence that uses it."""
        found: dict[Shape, Tree] = {}
        wanted = len(self.hypothesis.transitions)
        for tree, source in self.known.items():
            if source["member"] and len(found) < wanted and self.hypothesis.accepts(tree):
                for shape in self.shapes(tree)[1:]:
                    found.setdefault(shape, tree)
        return found

    def cite(self, tree: Tree) -> Facts:
        return {"tree": brackets.spell(tree), **self.known.get(tree, {})}

    def shapes(self, tree: Tree) -> list[Shape]:
        """For each word from 1, its shape over the automaton's states."""
        below, transitions = dependents(tree.heads), self.hypothesis.transitions
        shapes: list[Shape] = [()] * len(below)
        for word in bottom_up(below):
            states = [transitions.get(shapes[each], NO_STATE) for each in below[word]]
            shapes[word] = (tree.words[word - 1], sum(d < word for d in below[word]), *states)
        return shapes

    def names(self, tree: Tree) -> list[frozenset[str]]:
        """For each word from 1, the nonterminals that generate its subtree."""
        below = dependents(tree.heads)
        states = [0] * len(below)
        for word in bottom_up(below):
            left, own = sum(d < word for d in below[word]), map(states.__getitem__, below[word])
            states[word] = self.recogniser.step((tree.words[word - 1], left, *own))
        return [self.recogniser.states[state] for state in states]


def drawing(tree: Tree) -> Facts:
    return {**tree_fields(tree), "words": tree.words, "heads": tree.heads, "arcs": _arcs(tree)}


def why(subject: TreeSubject, example: Example) -> Facts:
    tree, reason = example.tree, subject.hypothesis.objection(example)
    facts = {"accepted": not reason, **drawing(tree), "version": subject.version, "reason": reason}
    facts |= {"fragment": example.fragment, "source": subject.known.get(tree)}
    if tree in subject.hypothesis.exceptions and reason:
        return facts
    below, names = dependents(tree.heads), subject.names(tree)
    if reason and (stuck := [word for word in bottom_up(below) if not names[word]]):
        return facts | _fault(subject, tree, stuck[0], names)
    return facts | {"rules": _rules(subject, tree, names)}


def why_alike(subject: TreeSubject, one: Tree, other: Tree) -> Facts:
    hypothesis, pair = subject.hypothesis, (one, other)
    states = list(map(hypothesis.state, pair))
    same = one == other or states[0] == states[1] != NO_STATE
    rows = []
    for context in islice(_contexts(subject, set(states) - {NO_STATE}), CONTEXTS):
        filled = [_filled(context, tree) for tree in pair]
        verdicts = list(map(hypothesis.accepts, filled))
        if same or verdicts[0] != verdicts[1]:
            trees = [
                subject.cite(t) | {"accepted": v} for t, v in zip(filled, verdicts, strict=True)
            ]
            rows.append({"context": brackets.spell(context), "trees": trees})
    rows.sort(key=lambda row: (-sum("member" in one for one in row["trees"]), len(row["context"])))
    return {
        "phrases": list(map(brackets.spell, pair)),
        "version": subject.version,
        "same_class": same,
        "names": [sorted(subject.names(tree)[tree.heads.index(0) + 1]) for tree in pair],
        "contexts": rows[: 3 if same else 1],
    }


def _arcs(tree: Tree) -> list[tuple[int, ...]]:
    return list(map(tuple, arcs(tree)))


def _rules(subject: TreeSubject, tree: Tree, names: list[frozenset[str]]) -> list[Facts]:
    """The rule for each word, chosen from the root down."""
    below, shapes = dependents(tree.heads), subject.shapes(tree)
    [root] = below[0]
    if not names[root]:  # a fragment that no sentence has yet
        return []
    start = subject.grammar.start
    wanted, rows = {root: start if start in names[root] else min(names[root])}, []
    for word in reversed(bottom_up(below)):
        sets = [names[each] for each in below[word]]
        rule = next(
            rule
            for rule in _headed_by(subject.grammar, tree.words[word - 1])
            if (rule.name, len(rule.left), len(rule.below))
            == (wanted[word], shapes[word][1], len(sets))
            and all(map(frozenset.__contains__, sets, rule.below))
        )
        wanted.update(zip(below[word], rule.below, strict=True))
        precedent = subject.precedents.get(shapes[word])
        example = precedent and subject.cite(precedent)
        rows.append(
            {"word": word, "name": rule.name, "rule": subject.spelled[rule], "from": example}
        )
    return rows


def _fault(subject: TreeSubject, tree: Tree, word: int, names: list[frozenset[str]]) -> Facts:
    """`word` has no rule, though each of its dependents has."""
    token, own = tree.words[word - 1], dependents(tree.heads)[word]
    left = tuple(min(names[each]) for each in own if each < word)
    right = tuple(min(names[each]) for each in own if each > word)
    rules = _headed_by(subject.grammar, token)
    rules.sort(key=lambda rule: abs(len(rule.left) - len(left)) + abs(len(rule.right) - len(right)))
    words = dict.fromkeys(rule.word for rule in subject.grammar.rules)
    return {
        "word": word,
        "needs": " ".join([*left, token, *right]),
        "has": [subject.spelled[rule] for rule in rules[:SHOWN]],
        "has_count": len(rules),
        "like": [] if rules else get_close_matches(token, words, 3, 0.65),
    }


def _headed_by(grammar: DependencyGrammar, word: str) -> list[Rule]:
    return [rule for rule in grammar.rules if rule.word == word]


def _contexts(subject: TreeSubject, states: set[int]) -> Iterator[Tree]:
    """Known sentences, each with a hole in place of a subtree that has one of these states."""
    transitions, seen = subject.hypothesis.transitions, set()
    for tree, source in subject.known.items():
        for word, shape in enumerate(subject.shapes(tree) if source["member"] else ()):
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
