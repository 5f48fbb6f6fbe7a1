"""What `show`, `export` and `generate` print of a tree learner."""

import os
from collections.abc import Iterable

from streamlearn.cli.arcs import columns
from streamlearn.cli.render import write, write_json, write_lines
from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase
from streamlearn.learners.dependency.table.hypothesis import Hypothesis
from streamlearn.learners.dependency.table.observations import check_size, observations
from streamlearn.store.dialogue import open_hypothesis
from streamlearn.store.model import Model
from streamlearn.store.state import State
from streamlearn.store.trees import TreeModel
from streamlearn.text import brackets, conllu, ldg
from streamlearn.text.escape import escape
from streamlearn.text.trees import tree_fields
from streamlearn.trees import postfix
from streamlearn.wording import counted

_CELL = {True: "1", False: "0", None: "?"}


def print_version(state: State, version: int | None, as_json: bool) -> None:
    version = state.chosen_version(version)
    _print_rules(version, open_hypothesis(state, version), as_json)


def print_model(model: Model, as_json: bool) -> None:
    assert isinstance(model, TreeModel)
    _print_rules(model.version, model.learner.hypothesis, as_json)


def _print_rules(version: int, hypothesis: Hypothesis, as_json: bool) -> None:
    """The dependency grammar in the paper's notation, which `oracle --grammar` reads."""
    grammar = hypothesis.grammar()
    if as_json:
        rules = [rule._asdict() for rule in grammar.rules]
        write_json(
            [{"event": "grammar", "version": version, "start": grammar.start, "rules": rules}]
        )
    else:
        size = counted(len(grammar.rules), "rule")
        heading = f"# version {version}: {size}; in each, the word is the head of the rest"
        write_lines([heading, *ldg.spell(grammar)])


def encoded(state: State, version: int | None) -> Grammar:
    """A grammar whose sentences `print_trees` takes."""
    return postfix.encoded(open_hypothesis(state, version).grammar())


def print_trees(sentences: Iterable[Phrase], first: int, label: str, as_json: bool) -> None:
    trees = list(map(postfix.decoded, sentences))
    if as_json:
        write_json({**tree_fields(tree), **tree._asdict()} for tree in trees)
        return
    if os.isatty(1):  # CoNLL-U has no escapes, so a file gets the words as they are
        trees = [tree._replace(words=tuple(map(escape, tree.words))) for tree in trees]
    blocks = [conllu.spell(tree, str(number), label) for number, tree in enumerate(trees, first)]
    write("".join([line + "\n" for block in blocks for line in block]).encode())


def print_table(state: State, as_json: bool) -> None:
    with state.journal() as journal:  # a large state takes long to open, so it is refused first
        check_size(journal.head().status.get("audit", {}).get("cells", 0))
    table = observations(TreeModel(state.settings, state).learner)
    rows, contexts = (list(map(brackets.spell, trees)) for trees in (table.rows, table.columns))
    if as_json:
        write_json([{"columns": contexts, "from_sample": table.from_sample}])
        write_json({"tree": r, "cells": cells} for r, cells in zip(rows, table.cells, strict=True))
        return
    numbers = [str(number) for number in range(1, len(contexts) + 1)]
    width, margin = len(numbers[-1]), max(map(columns, rows), default=0)

    def line(label: str, cells: list[str]) -> str:
        return label + " " * (margin - columns(label) + 2) + " ".join(c.rjust(width) for c in cells)

    write_lines(
        f"column {number:>{width}}: {context}" + "  (added)" * (int(number) > table.from_sample)
        for number, context in zip(numbers, contexts, strict=True)
    )
    write_lines(["", line(" ", numbers)])
    write_lines(
        line(row, [_CELL[cell] for cell in cells])
        for row, cells in zip(rows, table.cells, strict=True)
    )
    if any(None in cells for cells in table.cells):
        write_lines(["", "? was not asked, or not known"])
