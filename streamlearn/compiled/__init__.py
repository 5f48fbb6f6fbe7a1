"""Building blocks of the compiled learners, in Cython's pure-Python mode.

setup.py compiles a copy of each into every module that imports it, so that its calls are inlined.
They cannot be imported from plain Python. Three conventions hold throughout:

- Everything is a small integer that indexes a `Vector` of records, and 0 means "none".
- A pointer into a `Vector` is good until that vector next grows.
- Nothing needs the GIL. A function that can run out of memory but has no result returns `Done`.
"""
