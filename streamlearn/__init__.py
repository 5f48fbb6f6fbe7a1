"""Learn a grammar from a stream while it runs."""

__version__ = "0.1.0"
__all__ = ["Learner"]

# Every command imports this package first, so it loads nothing: neither `typing` nor the engine.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamlearn.learners.library import Learner
else:

    def __getattr__(name: str) -> object:
        if name != "Learner":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from streamlearn.learners.library import Learner

        return Learner
