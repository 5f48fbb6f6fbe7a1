"""The compiled part of the sentence learner, in Cython's pure-Python mode.

setup.py compiles these modules as one unit, named after `native`, so that calls between them can
be inlined. They run only compiled. Three conventions hold throughout:

- Everything is a small integer that indexes a `Vector` of records, and 0 means "none".
- A pointer into a `Vector` is good until that vector next grows.
- Nothing needs the GIL. A function that can run out of memory but has no result returns `Done`.
"""
