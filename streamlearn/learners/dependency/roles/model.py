"""What the roles learner says of itself in `status` and in snapshots."""

from streamlearn.learners.asking import Remark
from streamlearn.learners.dependency.model import TreeModel
from streamlearn.learners.dependency.roles.learner import RolesLearner
from streamlearn.learners.dependency.roles.rules import SENTENCE
from streamlearn.store.journal import Step
from streamlearn.wording import Facts, counted


class RolesModel(TreeModel[RolesLearner]):
    core = RolesLearner

    def conclude(self) -> Step:
        self.learner.conclude()
        return self.changes()

    def snapshot(self) -> Facts:
        hypothesis = self.learner.publisher.hypothesis
        return {
            "transitions": [(shape, role) for role, shape in hypothesis.rules],
            "accepting": [SENTENCE] if hypothesis.rules else [],
            "exceptions": list(hypothesis.exceptions.items()),
            "relations": list(hypothesis.relations.items()),
        }

    def progress(self, status: Facts) -> Facts:
        return super().progress(status) | {"remaining": status["queries"]["remaining"]}

    def sum_up(self) -> list[Remark]:
        suspects = len(self.learner.publisher.hypothesis.suspects)
        message = (
            f"the other answers contradict {counted(suspects, 'answer')}, from which nothing was"
            " learned; see `streamlearn answers --suspect`"
        )
        return super().sum_up() + [Remark(message, warning=True)] * bool(suspects)

    def _unruly(self) -> int:
        return super()._unruly() - len(self.learner.publisher.hypothesis.suspects)

    def _counts(self) -> Facts:
        learner = self.learner
        remaining, audited = learner.remaining, learner.audited
        return {
            "pending": learner.pending,
            "transitions": len(learner.publisher.hypothesis.rules),
            "subtrees_in_no_sentence": learner.orphans,
            "queries": {"remaining": remaining},
            "audit": {"audited": audited, "cells": audited + remaining},
        }
