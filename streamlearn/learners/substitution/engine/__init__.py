"""The compiled part of the sentence learner, in Cython's pure-Python mode.

setup.py compiles these modules as one unit, named after `native`, so that calls between them can
be inlined. They run only compiled, and keep the conventions of `streamlearn.compiled`.
"""

from importlib.machinery import ExtensionFileLoader, PathFinder

from streamlearn.errors import StreamlearnError

_native = PathFinder.find_spec("native", __path__)
if not (_native and isinstance(_native.loader, ExtensionFileLoader)):
    raise StreamlearnError(
        f"the engine in {__path__[0]} is not compiled; in a checkout use scripts/run, or leave"
        " that folder to use an installed streamlearn"
    )
