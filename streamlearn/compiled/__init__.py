"""Building blocks of the compiled learners, in Cython's pure-Python mode.

setup.py compiles a copy of each into every module that imports it, so that its calls are inlined.
They cannot be imported from plain Python. Three conventions hold throughout:

- Everything is a small integer that indexes a `Vector` of records, and 0 means "none".
- A pointer into a `Vector` is good until that vector next grows.
- Nothing needs the GIL. A function that can run out of memory but has no result returns `Done`.
  It needs `exceptval(-1)`, without which every call takes the GIL to look for an exception.
"""

from collections.abc import Sequence
from importlib.machinery import ExtensionFileLoader, PathFinder

from streamlearn.errors import StreamlearnError


def require_compiled(package_path: Sequence[str]) -> None:
    """For a package whose modules setup.py builds as one unit, `native`."""
    native = PathFinder.find_spec("native", package_path)
    if not (native and isinstance(native.loader, ExtensionFileLoader)):
        raise StreamlearnError(
            f"the engine in {package_path[0]} is not compiled; in a checkout use scripts/run, or"
            " leave that folder to use an installed streamlearn"
        )
