"""`streamlearn.Learner`: the learners of sentences behind one name, for use as a library."""

from streamlearn.errors import StreamlearnError
from streamlearn.learners.cautious.learner import CautiousLearner
from streamlearn.learners.cautious.word_classes import WordClasses
from streamlearn.learners.sentences.learner import WORK_LIMIT
from streamlearn.learners.substitution.engine.native import GraphView
from streamlearn.learners.substitution.learner import SubstitutionLearner


class Learner(SubstitutionLearner, CautiousLearner):
    """Algorithm 2. A sentence is a sequence of tokens, such as `"the dog ran".split()`.

    >>> learner = Learner()
    >>> [learner.learn(sentence).version for sentence in ("c", "acb")]
    [1, 2]
    >>> learner.learn("aacbb") is None, learner.accepts("aacb")
    (True, False)

    With `caution`, from 1 to 5, it is the cautious learner: it has `word_classes`, and its `graph`
    stays empty.
    """

    caution = 0

    def __init__(
        self, k: int = 0, l: int = 0, *, caution: int = 0, work_limit: int = WORK_LIMIT
    ) -> None:
        if not caution:
            SubstitutionLearner.__init__(self, k, l, work_limit=work_limit)
        elif k or l:
            raise StreamlearnError("the cautious learner has no k and l; give those or caution")
        else:
            CautiousLearner.__init__(self, caution, work_limit=work_limit)

    @property
    def graph(self) -> GraphView:
        return SubstitutionLearner().graph if self.caution else super().graph

    def word_classes(self) -> WordClasses:
        if not self.caution:
            raise StreamlearnError("only the cautious learner has word classes")
        return super().word_classes()
