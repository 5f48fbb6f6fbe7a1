"""Clark and Eyraud's learner of substitutable languages."""

from typing import cast

from streamlearn.errors import StreamlearnError
from streamlearn.learners.sentences.learner import WORK_LIMIT, SentenceLearner
from streamlearn.learners.substitution.engine.native import Engine, GraphView

MAX_MARKS = 1000


class SubstitutionLearner(SentenceLearner):
    """Algorithm 2. With `k` or `l` it learns k,l-substitutable languages."""

    def __init__(self, k: int = 0, l: int = 0, *, work_limit: int = WORK_LIMIT) -> None:
        if not (0 <= k <= MAX_MARKS and 0 <= l <= MAX_MARKS):
            raise StreamlearnError(f"k and l must be from 0 to {MAX_MARKS}, not {k} and {l}")
        self.k, self.l = k, l
        SentenceLearner.__init__(self, Engine(k, l), {"k": k, "l": l}, work_limit)

    @property
    def graph(self) -> GraphView:
        """It may not be used while another thread is in a call of the learner."""
        return cast(Engine, self._engine).view

    def check_invariants(self) -> None:
        """Raise AssertionError unless the engine agrees with a slow recomputation. For tests."""
        cast(Engine, self._engine).check_invariants()
