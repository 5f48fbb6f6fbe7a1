"""The parts of the report that are about a tree learner."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from streamlearn.analysis.report.classes import CLASSES, MEMBERS, Line
from streamlearn.analysis.report.history import History, tiles
from streamlearn.analysis.subject import Facts
from streamlearn.analysis.why_trees import TreeSubject, why
from streamlearn.analysis.witnesses import Witnesses
from streamlearn.learners.dependency.table.hypothesis import NO_STATE
from streamlearn.store.dialogue import HYPOTHESIS, answers
from streamlearn.store.state import State
from streamlearn.text import ldg
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, bottom_up, dependents

DRAWN = 8
LONGEST = 14
TREES = 10_000  # that are searched for the members of classes
RULES = 3000  # the most that are printed


def sections(state: State, past: History) -> Facts:
    subject = TreeSubject(state, past.version)
    with state.journal() as journal:
        answered = len(answers(journal))
    rules = subject.grammar.rules

    def curve(name: str) -> list[tuple[int, int]]:
        return [(0, 0), *((event["n"], event[name]) for event in past.changes)]

    places = (event["n"] for event in past.changes)
    largest = [(0, 0), *zip(places, _largest_states(state, past.version), strict=True)]
    return {
        "kind": "trees",
        "separator": " ",
        "tiles": tiles(
            trees=past.count,
            distinct=len(past.arrivals),
            versions=past.version,
            rules=len(rules),
            classes=len({rule.name for rule in rules}),
            answers_so_far=answered,
        ),
        "notices": [],
        "charts": [
            past.versions(),
            past.chart("Transitions", "Each is a rule.", curve("transitions"), unit="transitions"),
            past.chart("Largest class", "The most rules of one state.", largest, unit="rules"),
            past.chart(
                "States",
                "The classes of subtrees that are told apart.",
                curve("states"),
                unit="states",
            ),
        ],
        "classes": _classes(subject),
        "drawings": [why(subject, Example(tree)) for tree in _examples(subject)],
        "grammar": ldg.spell(subject.grammar) if len(rules) <= RULES else None,
    }


def _largest_states(state: State, version: int) -> Iterator[int]:
    targets: dict[Shape, int] = {}
    sizes = Counter[int]()
    with state.journal() as journal:
        revisions = [note[1] for _, note in journal.notes(HYPOTHESIS) if note[0] <= version]
    for transitions in revisions:
        for shape, target in transitions:
            sizes[targets.get(shape, NO_STATE)] -= 1
            sizes[target] += 1
            targets[shape] = target
        sizes[NO_STATE] = 0
        yield max(sizes.values())


def _classes(subject: TreeSubject) -> Facts:
    """Each nonterminal with its subtrees in the known sentences, and where each stands."""
    found: dict[str, dict[str, list[Line]]] = {rule.name: {} for rule in subject.grammar.rules}
    members = (tree for tree, source in subject.known.items() if source["member"])
    for tree in filter(subject.hypothesis.accepts, islice(members, TREES)):
        source, words = subject.known[tree], tree.words
        label = f"#{source['n']}" if "n" in source else f"answer {source['answer']}"
        names = subject.names(tree)
        for word, (start, stop) in _spans(tree).items():
            before, text, after = map(" ".join, (words[:start], words[start:stop], words[stop:]))
            for name in names[word]:
                found[name].setdefault(text, [(label, before, text, after)])
    rows = [
        {
            "label": name,
            "size": len(own),
            "members": sorted(own.items(), key=lambda each: each[0].count(" "))[: 5 * MEMBERS],
        }
        for name, own in found.items()
        if own
    ]
    return {"count": len(found), "unit": "subtrees", "rows": rows[:CLASSES]}


def _spans(tree: Tree) -> dict[int, tuple[int, int]]:
    below = dependents(tree.heads)
    spans: dict[int, tuple[int, int]] = {}
    for word in bottom_up(below):
        edges = [word - 1, word, *(edge for each in below[word] for edge in spans[each])]
        spans[word] = min(edges), max(edges)
    return spans


def _examples(subject: TreeSubject) -> list[Tree]:
    """Trees of a handy size: half of them never given, and the rest given."""
    grammar = subject.grammar.cfg()
    witnesses, known = Witnesses(grammar), subject.known
    made = {witnesses.tree(*rule): None for rule in islice(grammar.rules(), RULES)}
    given = [tree for tree in known if "n" in known[tree] and subject.hypothesis.accepts(tree)]

    def best(trees: list[Tree]) -> list[Tree]:
        return sorted(trees, key=lambda tree: (len(tree.words) > LONGEST, abs(len(tree.words) - 8)))

    unseen = best([tree for tree in made if "n" not in known.get(tree, ())])[: DRAWN // 2]
    return (unseen + best(given))[:DRAWN]
