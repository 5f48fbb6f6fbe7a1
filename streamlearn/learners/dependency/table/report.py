"""The parts of the report that are about the table learner."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from streamlearn.analysis.report.classes import CLASSES, MEMBERS, Line
from streamlearn.analysis.report.history import History, tiles
from streamlearn.learners.dependency.diff import TreeWitnesses
from streamlearn.learners.dependency.table.automaton import NO_STATE
from streamlearn.learners.dependency.table.hypothesis import TableHypothesis
from streamlearn.learners.dependency.table.model import revisions
from streamlearn.store.answers import answers
from streamlearn.store.state import State
from streamlearn.text import ldg
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import Shape, bottom_up, dependents
from streamlearn.wording import Facts

DRAWN = 8
LONGEST = 14
TREES = 10_000  # that are searched for the members of classes
RULES = 3000  # the most that are printed


def sections(hypothesis: TableHypothesis, past: History) -> Facts:
    with hypothesis.state.journal() as journal:
        answered = len(answers(journal))
    rules = hypothesis.dependencies.rules

    def curve(name: str) -> list[tuple[int, int]]:
        return [(0, 0), *((event["n"], event[name]) for event in past.changes)]

    places = (event["n"] for event in past.changes)
    largest = [(0, 0), *zip(places, _largest_states(hypothesis.state, past.version), strict=True)]
    return {
        "tiles": tiles(
            trees=past.count,
            distinct=len(past.arrivals),
            versions=past.version,
            rules=len(rules),
            classes=len({rule.name for rule in rules}),
            answers_so_far=answered,
        ),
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
        "classes": _classes(hypothesis),
        "drawings": [hypothesis.why(Example(tree)) for tree in _examples(hypothesis)],
        "grammar": ldg.spell(hypothesis.dependencies) if len(rules) <= RULES else None,
    }


def _largest_states(state: State, version: int) -> Iterator[int]:
    targets: dict[Shape, int] = {}
    sizes = Counter[int]()
    for revision in revisions(state, version):
        for shape, target in revision.transitions:
            sizes[targets.get(shape, NO_STATE)] -= 1
            sizes[target] += 1
            targets[shape] = target
        sizes[NO_STATE] = 0
        yield max(sizes.values())


def _classes(hypothesis: TableHypothesis) -> Facts:
    """Each nonterminal with its subtrees in the known sentences, and where each stands."""
    found: dict[str, dict[str, list[Line]]] = {
        rule.name: {} for rule in hypothesis.dependencies.rules
    }
    members = (tree for tree, source in hypothesis.known.items() if source["member"])
    for tree in filter(hypothesis.automaton.accepts, islice(members, TREES)):
        source, words = hypothesis.known[tree], tree.words
        label = f"#{source['n']}" if "n" in source else f"answer {source['answer']}"
        names = hypothesis.names(tree)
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


def _examples(hypothesis: TableHypothesis) -> list[Tree]:
    """Trees of a handy size: half of them never given, and the rest given."""
    grammar = hypothesis.dependencies.cfg()
    witnesses, known = TreeWitnesses(grammar), hypothesis.known
    made = {witnesses.tree(*rule): None for rule in islice(grammar.rules(), RULES)}
    given = [tree for tree in known if "n" in known[tree] and hypothesis.automaton.accepts(tree)]

    def best(trees: list[Tree]) -> list[Tree]:
        return sorted(trees, key=lambda tree: (len(tree.words) > LONGEST, abs(len(tree.words) - 8)))

    unseen = best([tree for tree in made if "n" not in known.get(tree, ())])[: DRAWN // 2]
    return (unseen + best(given))[:DRAWN]
