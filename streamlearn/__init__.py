"""Learn a grammar from a stream while it runs."""

__version__ = "0.2.0"

# The learners for Python programs, each with its module. library.py says what they all offer.
LEARNERS = {
    "Learner": "learners.library",
    "LogLearner": "learners.logs.library",
    "StringLearner": "learners.strings.library",
    "TreeLearner": "learners.dependency.library",
    "WeightedLearner": "learners.weighted.library",
}
__all__ = ["Learner", "LogLearner", "StringLearner", "TreeLearner", "WeightedLearner"]

# Every command imports this package first, so it loads nothing: neither `typing` nor the engine.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamlearn.learners.dependency.library import TreeLearner
    from streamlearn.learners.library import Learner
    from streamlearn.learners.logs.library import LogLearner
    from streamlearn.learners.strings.library import StringLearner
    from streamlearn.learners.weighted.library import WeightedLearner
    from streamlearn.library import PublicLearner

    load, open = PublicLearner.load, PublicLearner.open
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("load", "open"):
            return getattr(import_module(f"{__name__}.library").PublicLearner, name)
        if name not in LEARNERS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{LEARNERS[name]}"), name)
