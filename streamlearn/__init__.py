"""Learn a grammar from a stream while it runs."""

__version__ = "0.1.0"
