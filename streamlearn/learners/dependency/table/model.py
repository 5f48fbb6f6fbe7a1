"""What the table learner says of itself in `status` and in snapshots."""

from streamlearn.learners.asking import Remark
from streamlearn.learners.dependency.model import TreeModel
from streamlearn.learners.dependency.table.learner import TableLearner
from streamlearn.wording import Facts


class TableModel(TreeModel[TableLearner]):
    core = TableLearner

    def snapshot(self) -> Facts:
        hypothesis = self.learner.hypothesis
        return {
            "transitions": list(hypothesis.transitions.items()),
            "accepting": sorted(hypothesis.accepting),
            "exceptions": list(hypothesis.exceptions.items()),
        }

    def sum_up(self) -> list[Remark]:
        done, *rest = super().sum_up()
        cells = ", {audited:,} of {cells:,} cells".format(**self._counts()["audit"])
        return [Remark(done.message + cells), *rest]

    def _counts(self) -> Facts:
        learner = self.learner
        return {
            "pending": learner.pending,
            "transitions": len(learner.hypothesis.transitions),
            "subtrees_in_no_sentence": len(learner.sample.orphans),
            "audit": {"audited": learner.audited, "cells": learner.sample.cells},
        }
