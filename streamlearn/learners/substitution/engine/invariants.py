"""The invariants that the other modules state, checked against a slow recomputation.

Nothing but the tests runs this. It reads the records into plain dicts and sets, and compares those.
"""

from collections import Counter
from typing import Any

import cython

from streamlearn.grammar.table import Phrase

from .view import GraphView


@cython.cfunc
def check_invariants(view: GraphView) -> None:
    nodes = checked_nodes(view)
    class_of = {phrase: view.graph.symbol(node) for phrase, node in nodes.items()}
    assert Counter(class_of.values()) == view.classes(1), "a class has the wrong size"
    assert len(nodes) == len(view.classes(1)) + view.merges(), "the edges are no forest"
    labels = {phrase for phrase, node in nodes.items() if view.graph.substrings.at(node).label}
    label_classes = {class_of[phrase] for phrase in labels}
    splits: dict[int, set[Any]] = {}
    rules = set()
    for phrase, head in class_of.items():
        assert (phrase in labels) == (head in label_classes), "a class is only partly a label"
        assert phrase in labels or len(phrase) > 1, "a token is no label"
        cuts = [cut for cut in range(1, len(phrase)) if phrase[cut:] in labels]
        own = {(head, class_of[phrase[:cut]], class_of[phrase[cut:]]) for cut in cuts}
        assert phrase in labels or splits.setdefault(head, own) == own, "a label is missing"
        rules |= own
    check_rules(view, rules)


@cython.cfunc
def checked_nodes(view: GraphView) -> dict[Phrase, int]:
    substrings, nodes = view.graph.substrings, {}
    for index in range(1, substrings.nodes.records.count):
        node, phrase = substrings.at(index), view.phrase(index)
        suffix = view.phrase(node.suffix)
        assert phrase[len(phrase) - len(suffix) :] == suffix != phrase, "a parent is no suffix"
        assert view.node(phrase) == (index if node.live else 0), "the trie has lost a node"
        if node.live:
            assert view.node(phrase[:-1]) == node.prefix and node.ruled, "a node is unfinished"
            nodes[phrase] = index
    return nodes


@cython.cfunc
def check_rules(view: GraphView, expected: set[Any]) -> None:
    rules, table = view.graph.rules, view.rules()
    held = list(zip(table.heads, table.lefts, table.rights, strict=True))
    assert sorted(held) == sorted(expected), "the rules are not those of the nodes"
    for head, left, right in held:
        assert rules.has(head, rules.find_pair(left, right)), "the index has lost a rule"
        needs = rules.symbol(left).needs | rules.symbol(right).needs
        assert not rules.symbol(head).needs & ~needs, "a head needs more than its children"
    heads, lefts, rights = Counter(table.heads), Counter(table.lefts), Counter(table.rights)
    for symbol in view.classes(1):
        record = rules.symbol(symbol)
        counts = record.rules, record.uses[0], record.uses[1]
        assert counts == (heads[symbol], lefts[symbol], rights[symbol]), "a count is wrong"
        link, listed = cython.address(record.rule), 0
        while rule := rules.of_head(link):
            link, listed = cython.address(rules.rule(rule).next_of_head), listed + 1
        assert listed == record.rules, "a list has lost a rule"
