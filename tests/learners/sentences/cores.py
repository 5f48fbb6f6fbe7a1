"""The cores of the two sentence learners behind one name, for tests that try both."""

from streamlearn.learners.cautious.learner import CautiousLearner
from streamlearn.learners.sentences.learner import WORK_LIMIT
from streamlearn.learners.substitution.learner import SubstitutionLearner


class Learner(SubstitutionLearner, CautiousLearner):
    caution = 0

    def __init__(self, k=0, l=0, *, caution=0, work_limit=WORK_LIMIT):
        if caution:
            CautiousLearner.__init__(self, caution, work_limit=work_limit)
        else:
            SubstitutionLearner.__init__(self, k, l, work_limit=work_limit)
