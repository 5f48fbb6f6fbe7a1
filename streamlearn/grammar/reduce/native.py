"""The compiled steps of reducing, as one unit."""

import cython

from .factor import factored
from .names import EXAMPLES, START, named
from .primes import Primes
from .prune import Pruner

__all__ = ["EXAMPLES", "START", "Primes", "Pruner", "factored", "named"]
