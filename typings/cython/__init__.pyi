"""What mypy needs to know of Cython's pure-Python mode, which ships no types of its own.

C's numbers are Python's, and the decorators leave signatures alone, so calls are checked. Records
and pointers are `Any` here; Cython checks those when it compiles.
"""

import builtins
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeAlias, TypeVar

_T = TypeVar("_T")

bint: TypeAlias = builtins.int
char: TypeAlias = builtins.int
int: TypeAlias = builtins.int
uint: TypeAlias = builtins.int
longlong: TypeAlias = builtins.int
ulonglong: TypeAlias = builtins.int
size_t: TypeAlias = builtins.int
Py_ssize_t: TypeAlias = builtins.int
double: TypeAlias = float

class _Directive(AbstractContextManager[None, None]):
    def __call__(self, definition: _T) -> _T: ...
    def __exit__(self, *exception: object) -> None: ...

ccall: _Directive
cclass: _Directive
cfunc: _Directive
final: _Directive
gil: _Directive
inline: _Directive
nogil: _Directive

def boundscheck(on: bool) -> _Directive: ...
def wraparound(on: bool) -> _Directive: ...
def exceptval(value: builtins.int = ..., *, check: bool = ...) -> Callable[[_T], _T]: ...
def __getattr__(name: str) -> Any: ...
