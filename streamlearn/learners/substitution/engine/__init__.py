"""The compiled part of the sentence learner, in Cython's pure-Python mode.

setup.py compiles these modules as one unit, named after `native`, so that calls between them can
be inlined. They run only compiled, and keep the conventions of `streamlearn.compiled`.
"""

from streamlearn.compiled import require_compiled

require_compiled(__path__)
