"""The learner for noisy or natural text, which asks for evidence before it generalises."""

from typing import cast

from streamlearn.errors import StreamlearnError
from streamlearn.learners.cautious.engine.native import Engine
from streamlearn.learners.cautious.word_classes import WordClasses
from streamlearn.learners.sentences.learner import WORK_LIMIT, SentenceLearner

MAX_CAUTION = 5


class CautiousLearner(SentenceLearner):
    """The higher the `caution`, the more evidence it wants that one class may follow another."""

    def __init__(self, caution: int, *, work_limit: int = WORK_LIMIT) -> None:
        if not 1 <= caution <= MAX_CAUTION:
            raise StreamlearnError(f"caution must be from 1 to {MAX_CAUTION}, not {caution}")
        self.caution = caution
        SentenceLearner.__init__(self, Engine(caution), {"caution": caution}, work_limit)

    def word_classes(self) -> WordClasses:
        """The hypothesis. It may not be used while another thread is in a call of the learner."""
        return cast(Engine, self._engine).word_classes()
