"""What the journal holds of a tree learner, besides its trees: three topics of notes.

    answers     (trees so far, the oracle's name, whether a correction, [(words, heads, member)])
    rest        (trees so far, whether the audit is to be full)
    hypothesis  (version, transitions, accepting, exceptions): a Revision of the version before

The first two are the calls that the learner got, in order, so replaying them reopens it. They name
trees in full, not by number, so they mean the same to a release that would ask other questions.
The third gives any version without running the learner at all.
"""

from collections.abc import Iterator
from typing import NamedTuple

from streamlearn.learners.dependency.table.hypothesis import Hypothesis, Revision
from streamlearn.store.journal import Journal
from streamlearn.store.state import State
from streamlearn.trees.tree import Example, Tree

ANSWERS, REST, HYPOTHESIS = "answers", "rest", "hypothesis"


class Answered(NamedTuple):
    number: int  # from 1, in the order of first answers; a correction keeps it
    tree: Tree
    member: bool | None
    oracle: str


def open_hypothesis(state: State, version: int | None = None) -> Hypothesis:
    """A version of a tree state, by default the last. This works while a daemon holds it."""
    hypothesis = Hypothesis()
    with state.journal() as journal:
        wanted = journal.head().chosen(version)
        for _, (number, *revision) in journal.notes(HYPOTHESIS):
            if number > wanted:
                break
            hypothesis.revise(Revision(*revision))
    return hypothesis


def examples(journal: Journal, start: int, stop: int) -> Iterator[Example]:
    """The distinct trees numbered from `start` up to `stop`."""
    for _, run in journal.items(start, stop):
        for tree, fragment in run:
            yield Example(Tree(*tree), fragment)


def answers(journal: Journal) -> list[Answered]:
    """The last answer about each tree that has one."""
    found: dict[Tree, Answered] = {}
    for _, (_, oracle, _, rows) in journal.notes(ANSWERS):
        for words, heads, member in rows:
            tree = Tree(words, heads)
            number = found[tree].number if tree in found else len(found) + 1
            found[tree] = Answered(number, tree, member, oracle)
    return list(found.values())
