"""The classes of characters that the scanner knows."""

import cython


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_digit(c: cython.Py_UCS4) -> cython.bint:
    return "0" <= c <= "9"


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_hex(c: cython.Py_UCS4) -> cython.bint:
    return is_digit(c) or "a" <= c <= "f" or "A" <= c <= "F"


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_letter(c: cython.Py_UCS4) -> cython.bint:
    """Of a script that puts spaces round its numbers. Vowel signs and lost bytes count."""
    if c < "\x80":
        return "a" <= c <= "z" or "A" <= c <= "Z"
    if c < "\u0e00" or "\u1e00" <= c < "\u2000":
        return c.isalpha() or "\u0300" <= c < "\u0370" or "\u0900" <= c < "\u0e00"
    return c == "\ufffd"


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_unspaced(c: cython.Py_UCS4) -> cython.bint:
    return c >= "\u0e00" and not is_letter(c) and (c.isalpha() or c < "\u1100")


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_ideograph(c: cython.Py_UCS4) -> cython.bint:
    return "\u3400" <= c < "\ua000"


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_plain(c: cython.Py_UCS4) -> cython.bint:
    return is_digit(c) or is_letter(c) or c == "_"
