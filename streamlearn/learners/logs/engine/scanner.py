"""From a line to its tokens, each judged by its own spelling alone.

A token is a word or a value. All else is punctuation, which is kept for display and never compared.
A digit makes a value of the name that it stands in, such as `blk_42` or `web-01`, and of nothing
beside it: any other mark ends a token, and a word of trouble within a name comes out as a word.
"""

import cython

from streamlearn.learners.logs.lexicon import CROSSES

from .characters import is_digit, is_hex, is_ideograph, is_letter, is_plain, is_unspaced
from .line import NAME, NUMBER, STAMP, VALUE, WORD, Line
from .shapes import (
    digits_end,
    ends_in_a_word,
    is_hexadecimal,
    is_random,
    is_sign,
    path_end,
    starts_path,
    time_end,
)
from .traits import COMPOUND, GRAVE, IGNORED, LABEL, LEVEL, TROUBLE

LONGEST_WORD = cython.declare(cython.int, 300)  # characters


@cython.cfunc
def scan(line: Line, text: str) -> cython.int:
    line.begin(text)
    line.depth, line.divider, line.has_remarks = 0, " ", False
    place: cython.int = level_letter(line)
    while place < line.size:
        c: cython.Py_UCS4 = line.at(place)
        if c == " ":
            line.divider = c
            place += 1
        elif c == line.divider:
            place += 1
        elif is_plain(c) or (c in "+-" and is_sign(line, place)):
            place = chunk(line, place)
        elif starts_path(line, place):
            place = emit(line, VALUE, place, path_end(line, place, False))
        elif c == "<" and text.startswith(line.placeholders, place):
            # So that a template reads as its lines do, one that opens a line is a time.
            place = emit(line, STAMP if place < 2 else VALUE, place, text.find(">", place) + 1)
        elif c == "\n":
            place = emit(line, VALUE, place + 1, line.size)
        elif is_unspaced(c):
            place = unspaced(line, place)
        elif c > "\u2600" and line.text[place] in CROSSES:
            place = emit(line, WORD, place, place + 1)
        else:
            if c in "([{":
                line.depth += 1
            elif c in ")]}" and line.depth:
                line.depth -= 1
                line.has_remarks |= line.at(place + 1) == ","
            place += 1
    return 0


@cython.cfunc
@cython.inline
def emit(line: Line, kind: cython.int, start: cython.int, end: cython.int) -> cython.int:
    """Add a token, and return its end."""
    token = line.push(VALUE if kind <= NAME and end - start > LONGEST_WORD else kind, start, end)
    if token.kind <= NAME:
        token.key = line.key(start, end)
        token.traits = line.traits_of(token.key, start, end)
        if token.traits & (IGNORED | TROUBLE):
            token.kind = VALUE if token.traits & IGNORED else WORD
    return end


@cython.cfunc
def level_letter(line: Line) -> cython.int:
    """Take a level that is one letter before the date, as in `E0104 10:00:00`."""
    if line.at(0) not in "IWEF":
        return 0
    end: cython.int = digits_end(line, 1)
    if (end < 5 or line.at(end) != " " or line.at(end + 3) != ":") and line.at(1) != "<":
        return 0
    emit(line, WORD, 0, 1)
    line.token(0).traits = LEVEL | LABEL
    return 1


@cython.cfunc
def unspaced(line: Line, start: cython.int) -> cython.int:
    """Each ideograph is a word, so that a name among them can become a slot."""
    end: cython.int = start + 1
    if not is_ideograph(line.at(start)):
        while is_unspaced(line.at(end)) and not is_ideograph(line.at(end)):
            end += 1
    return emit(line, WORD, start, end)


@cython.cfunc
def chunk(line: Line, start: cython.int) -> cython.int:
    """Take letters and digits, and the marks that join them."""
    end: cython.int = start + (line.at(start) in "+-")
    digits: cython.int = 0
    letters: cython.int = 0
    hexadecimal: cython.int = 0
    dots: cython.int = 0
    slashes: cython.int = 0
    joiners: cython.int = 0
    while "a" <= line.at(end) <= "z":  # most of a log, and so apart for speed
        letters, hexadecimal, end = letters + 1, hexadecimal + (line.at(end) <= "f"), end + 1
    while True:
        c: cython.Py_UCS4 = line.at(end)
        if is_digit(c):
            digits += 1
        elif is_letter(c):
            letters += 1
            hexadecimal += is_hex(c)
        elif c == line.divider:
            break
        elif c == "_" or (c in ".-$@/\\" and is_plain(line.at(end + 1))):
            joiners += 1
            dots += c == "."
            slashes += (c == "/") + 2 * (c in "@\\")
        elif not (c in "+~" and digits and dots):  # as in a version
            break
        end += 1
    if c == ":" and line.at(end + 1) in "/\\" and (end - start == 1 or line.at(end + 2) == "/"):
        return emit(line, VALUE, start, path_end(line, end, True))
    if c == ":" and digits and (stop := time_end(line, start, end)):
        if line.at(stop) in "-_/.@":
            line.divider = line.at(stop)
        return emit(line, STAMP, start, stop)
    if c in "/\\" and line.at(end + 1) not in "\"'>":
        slashes += 2
    if slashes == 1 and is_digit(line.at(start)) and path_end(line, end, False) == end:
        return identifier(line, start, end)  # as in `1/FAILURE`
    if slashes > 1 or (slashes and (digits or dots)):
        return emit(line, VALUE, start, path_end(line, end, False))
    if digits:
        return with_digits(line, start, end, digits, letters, joiners)
    if not letters:
        return end
    if letters == hexadecimal and is_hexadecimal(line, start, end):
        return emit(line, VALUE, start, end)
    is_name: cython.bint = dots or slashes or (not joiners and is_random(line, start, end))
    return emit(line, NAME if is_name else WORD, start, end)


@cython.cfunc
def with_digits(
    line: Line,
    start: cython.int,
    end: cython.int,
    digits: cython.int,
    letters: cython.int,
    joiners: cython.int,
) -> cython.int:
    if line.traits.numbers_matter and is_listed(line, start, end):
        return emit(line, WORD, start, end)
    if not letters:
        if joiners:
            return emit(line, VALUE, start, end)
        is_epoch: cython.bint = digits in (10, 13) and line.at(start) == "1"
        return emit(line, STAMP if is_epoch else NUMBER, start, end)
    first: cython.int = start  # where the letters that it opens with end
    while is_letter(line.at(first)):
        first += 1
    if first > start:
        if line.at(end) == "=" and not joiners:  # a numbered key
            emit(line, WORD, start, first)
            return emit(line, VALUE, first, end)
        if digits <= 2 and letters >= 7 and ends_in_a_word(line, end):
            return emit(line, NAME, start, end)
        is_code: cython.bint = first - start == letters and 3 <= digits <= 5 and joiners <= 1
        if is_code and letters <= 5 and line.at(start) < "a" and line.at(first - 1) < "a":
            return emit(line, NAME, start, end)
    return identifier(line, start, end)


@cython.cfunc
def identifier(line: Line, start: cython.int, end: cython.int) -> cython.int:
    """Take a value, but for the parts of it that tell of trouble, or of what was done."""
    place: cython.int = start
    while place < end:
        stop: cython.int = place
        is_word: cython.bint = False
        while is_letter(line.at(stop)):
            is_word, stop = is_word or not is_hex(line.at(stop)), stop + 1
        if is_word and stop - place >= 4 and tells(line, place, stop, stop == end):
            if place > start:
                emit(line, VALUE, start, place - (not is_digit(line.at(place - 1))))
            emit(line, WORD, place, stop)
            start = stop + (not is_digit(line.at(stop)))
        place = stop + 1
    return emit(line, VALUE, start, end) if start < end else end


@cython.cfunc
def tells(line: Line, start: cython.int, end: cython.int, is_last: cython.bint) -> cython.bint:
    if is_digit(line.at(start - 1)) or is_digit(line.at(end)):  # perhaps random letters
        return end - start > 4 and is_listed(line, start, end)
    if line.traits_of(line.key(start, end), start, end) & GRAVE:
        return True
    return is_last and end - start > 5 and line.at(end - 2) == "e" and line.at(end - 1) == "d"


@cython.cfunc
def is_listed(line: Line, start: cython.int, end: cython.int) -> cython.bint:
    """Whether this is itself a grave word, and does not merely hold one."""
    return line.traits_of(line.key(start, end), start, end) & (GRAVE | COMPOUND) == GRAVE
