"""What the characters around a place spell: a time, a path, a hexadecimal number and so on."""

import cython

from .characters import is_digit, is_hex, is_letter, is_plain
from .line import Line


@cython.cfunc
def is_sign(line: Line, place: cython.int) -> cython.bint:
    return is_digit(line.at(place + 1)) and not is_plain(line.at(place - 1))


@cython.cfunc
def starts_path(line: Line, place: cython.int) -> cython.bint:
    c: cython.Py_UCS4 = line.at(place)
    following: cython.Py_UCS4 = line.at(place + 1)
    if c == "/":
        return following != ">"
    if c == "\\":
        return is_plain(following) or following == "\\"
    return c in ".~" and following == "/"


@cython.cfunc
def digits_end(line: Line, place: cython.int) -> cython.int:
    while is_digit(line.at(place)):
        place += 1
    return place


@cython.cfunc
def path_end(line: Line, place: cython.int, is_url: cython.bint) -> cython.int:
    while True:
        c: cython.Py_UCS4 = line.at(place)
        if c == "<" and line.at(place + 1) == "*":
            place += 2
        elif c <= " " or c in "\"'()[]{}<>|^`" or "\u3000" <= c <= "\u3002" or c > "\uff00":
            return min(place, line.size)
        elif c in ",;:" and not (is_url and line.at(place + 1) > " "):
            return place
        elif c == "?":
            is_url = True
        place += 1


@cython.cfunc
def time_end(line: Line, start: cython.int, end: cython.int) -> cython.int:
    """Where a time ends whose hour is the end of this chunk; 0 if there is none."""
    place: cython.int = end
    groups: cython.int = 0
    while line.at(place) == ":" and 1 < digits_end(line, place + 1) - place <= 4:
        place = digits_end(line, place + 1)
        groups += 1
    if groups < 2 and not (place - end == 3 and end - start <= 2):
        return 0
    if line.at(place) in ".," and is_digit(line.at(place + 1)):
        place = digits_end(line, place + 1)
    if line.at(place) == "Z":
        return place + 1
    if line.at(place) in "+-" and is_digit(line.at(place + 1)):
        place = digits_end(line, place + 1)
        if line.at(place) == ":" and is_digit(line.at(place + 1)):
            place = digits_end(line, place + 1)
    return 0 if is_letter(line.at(place)) else place


@cython.cfunc
def is_hexadecimal(line: Line, start: cython.int, end: cython.int) -> cython.bint:
    """Whether the letters a to f spell a number here: a long one, or a part of an address."""
    if end - start >= 6 or (line.at(start - 1) == ":" and is_hex(line.at(start - 2))):
        return True
    if end - start != 2:
        return False
    if line.at(end) == ":":
        return is_hex(line.at(end + 1)) and is_hex(line.at(end + 2)) and line.at(end + 3) == ":"
    if line.at(end) in " -" and is_byte(line, end + 1):
        return True
    return is_byte(line, start - 3) and is_byte(line, start - 6)


@cython.cfunc
def is_byte(line: Line, place: cython.int) -> cython.bint:
    if is_plain(line.at(place - 1)) or is_plain(line.at(place + 2)):
        return False
    return is_hex(line.at(place)) and is_hex(line.at(place + 1)) and line.at(place - 1) != ":"


@cython.cfunc
def is_random(line: Line, start: cython.int, end: cython.int) -> cython.bint:
    """Whether letters change case more often than those of joined words do."""
    changes: cython.int = 0
    for place in range(start + 2, end):
        changes += (line.at(place) < "a") != (line.at(place - 1) < "a")
    return end - start >= 10 and 5 * changes >= 2 * (end - start)


@cython.cfunc
def ends_in_a_word(line: Line, end: cython.int) -> cython.bint:
    """As the names of classes do, and those of machines and random ids seldom."""
    place: cython.int = end - 1
    while "a" <= line.at(place) <= "z":
        place -= 1
    return end - place > 3 and ("A" <= line.at(place) <= "Z" or line.at(place) in "._")
