"""Publishing: from the automaton under construction to a series of hypotheses.

Each change carries only what differs from the last hypothesis, so a version costs what it changes.
"""

from __future__ import annotations

from collections.abc import Container, Mapping

from streamlearn.learners.dependency.core import Publication, Reason
from streamlearn.learners.dependency.table.automaton import NO_STATE, Automaton, Revision
from streamlearn.learners.dependency.table.evidence import Evidence
from streamlearn.trees.forest import Forest, Node


class Publisher:
    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.hypothesis = Automaton()
        self.changes: list[Publication] = []  # for the caller to take away
        self.states = 0
        self._source: Evidence | None = None  # what the hypothesis was last level with

    def resume(self, hypothesis: Automaton) -> None:
        """Have the next change revise this hypothesis, whatever was published here before."""
        self.hypothesis, self.changes, self._source = hypothesis, [], None
        self.states = 1 + max(hypothesis.transitions.values(), default=NO_STATE)

    def publish(self, evidence: Evidence, taken: int, cause: Node, reason: Reason) -> None:
        """Bring the hypothesis level with the evidence, with a change if it is not."""
        old = self.hypothesis
        shapes, nodes = evidence.redirected, evidence.flipped
        evidence.redirected, evidence.flipped = set(), set()
        if evidence is not self._source:
            shapes = old.transitions.keys() | evidence.transitions.keys()
            nodes = evidence.wrong.union(map(self.forest.add, old.exceptions))
            self._source = evidence
        elif not old.exceptions:
            nodes &= evidence.wrong
        transitions = [
            (shape, state)
            for shape in sorted(shapes)
            if (state := evidence.transitions.get(shape, NO_STATE))
            != old.transitions.get(shape, NO_STATE)
        ]
        verdicts = {
            self.forest.tree(node): evidence.member(node) if node in evidence.wrong else None
            for node in nodes
        }
        exceptions = [
            (tree, verdicts[tree])
            for tree in sorted(verdicts)
            if verdicts[tree] != old.exceptions.get(tree)
        ]
        changed = transitions or exceptions or evidence.accepting != old.accepting
        if changed or reason is Reason.WITHDRAWN:
            revision = Revision(transitions, sorted(evidence.accepting), exceptions)
            old.revise(revision)
            self.states = evidence.state_count
            tree = self.forest.tree(cause)
            member = old.accepts(tree)
            self.changes.append(
                Publication(
                    taken, tree, member, reason, revision, len(old.transitions), self.states
                )
            )

    def patch(
        self,
        verdicts: Mapping[Node, bool | None],
        taken: int,
        cause: Node,
        reason: Reason,
        lost: Container[str] = (),
    ) -> None:
        """Publish the same automaton less some words, with an exception for each verdict that it
        gets wrong."""
        evidence, transitions = Evidence(self.forest), self.hypothesis.transitions
        evidence.accepting.update(self.hypothesis.accepting)
        evidence.direct({shape: to for shape, to in transitions.items() if shape[0] not in lost})
        for node, member in verdicts.items():
            if member is not None:
                evidence.hold(node, member)
        self.publish(evidence, taken, cause, reason)
