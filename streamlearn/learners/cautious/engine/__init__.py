"""The compiled part of the cautious learner. setup.py builds it as one unit, `native`."""

from streamlearn.compiled import require_compiled

require_compiled(__path__)
