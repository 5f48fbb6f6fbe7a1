"""The compiled part of the sentence learner, in Cython's pure-Python mode.

setup.py compiles these modules as one unit, named after `native`, so that calls between them can
be inlined. They run only compiled. Three conventions hold throughout:

- Everything is a small integer that indexes a `Vector` of records, and 0 means "none".
- A pointer into a `Vector` is good until that vector next grows.
- Nothing needs the GIL. A function that can run out of memory but has no result returns `Done`.
"""

from importlib.machinery import ExtensionFileLoader, PathFinder

from streamlearn.errors import StreamlearnError

_native = PathFinder.find_spec("native", __path__)
if not (_native and isinstance(_native.loader, ExtensionFileLoader)):
    raise StreamlearnError(
        f"the engine in {__path__[0]} is not compiled; in a checkout use scripts/run, or leave"
        " that folder to use an installed streamlearn"
    )
