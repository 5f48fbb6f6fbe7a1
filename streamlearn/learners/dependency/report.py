"""The parts of the report that are about a tree learner."""

from itertools import islice

from streamlearn.analysis.report.classes import CLASSES, MEMBERS, Line
from streamlearn.analysis.report.history import History, tiles
from streamlearn.learners.dependency.diff import TreeWitnesses
from streamlearn.learners.dependency.hypothesis import TreeHypothesis
from streamlearn.trees.tree import Example, Tree
from streamlearn.trees.walks import bottom_up, dependents
from streamlearn.wording import Facts

DRAWN = 8
LONGEST = 14
TREES = 10_000  # that are searched for the members of classes
RULES = 3000  # the most that made-up trees are drawn from


def sections(hypothesis: TreeHypothesis, past: History) -> Facts:
    rules = hypothesis.shown.rules

    def curve(name: str) -> list[tuple[int, int]]:
        return [(0, 0), *((event["n"], event[name]) for event in past.changes)]

    classes = len({rule.name for rule in rules})
    return {
        "tiles": tiles(**past.counts("trees"), rules=len(rules), classes=classes),
        "charts": [
            past.versions(),
            past.chart("Rules", "Exceptions are not counted.", curve("transitions"), unit="rules"),
            past.chart(
                "States",
                "The classes of subtrees that are told apart.",
                curve("states"),
                unit="states",
            ),
        ],
        "classes": _classes(hypothesis),
        "drawings": [hypothesis.why(Example(tree)) for tree in _examples(hypothesis)],
        "grammar": hypothesis.show()[1:],
    }


def _classes(hypothesis: TreeHypothesis) -> Facts:
    """Each nonterminal with its subtrees in the known sentences, and where each stands."""
    found: dict[str, dict[str, list[Line]]] = {
        rule.name: {} for rule in hypothesis.dependencies.rules
    }
    members = (tree for tree, source in hypothesis.known.items() if source["member"])
    for tree in filter(hypothesis.accepts, islice(members, TREES)):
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
            "name": name,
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


def _examples(hypothesis: TreeHypothesis) -> list[Tree]:
    """Trees of a handy size: half of them never given, and the rest given."""
    grammar = hypothesis.dependencies.cfg()
    witnesses, known = TreeWitnesses(grammar), hypothesis.known
    made = {witnesses.tree(*rule): None for rule in islice(grammar.rules(), RULES)}
    given = [tree for tree in known if "n" in known[tree] and hypothesis.accepts(tree)]

    def best(trees: list[Tree]) -> list[Tree]:
        return sorted(trees, key=lambda tree: (len(tree.words) > LONGEST, abs(len(tree.words) - 8)))

    unseen = best([tree for tree in made if "n" not in known.get(tree, ())])[: DRAWN // 2]
    return (unseen + best(given))[:DRAWN]
