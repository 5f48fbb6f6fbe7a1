"""A `Reason`, or none, as a C integer."""

from typing import Any

import cython

from streamlearn.learners.sentences.changes import Reason

Verdict: Any = cython.typedef(cython.int)
ACCEPTED = cython.declare(cython.int, 0)
UNKNOWN_TOKEN = cython.declare(cython.int, 1)
NO_DERIVATION = cython.declare(cython.int, 2)
UNDECIDED = cython.declare(cython.int, 3)
BATCH = cython.declare(cython.int, 4)
REVIEW = cython.declare(cython.int, 5)

REASONS: Any = (None, *Reason)  # by verdict
