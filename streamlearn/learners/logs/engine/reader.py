"""From tokens to the words of a line: what is a value by its place rather than its spelling.

Two lines with the same words are of one kind, whatever values and punctuation lie between. So all
that may vary in length is made a value here: a date, a thread's name, a list, a repeated group.
No rule makes a value of a word of trouble, or of a level.
"""

import cython

from .characters import is_digit, is_letter
from .header import header, hide
from .line import NAME, RANK, STAMP, VALUE, WORD, Line, Token, key_of
from .lists import lists, lists_with_remarks, repeats
from .scanner import scan
from .shapes import digits_end
from .traits import (
    BEFORE_CODE,
    BEFORE_NAME,
    BEFORE_STATE,
    DATE,
    HOST,
    LABEL,
    PREPOSITION,
    SOURCE,
    TROUBLE,
    UNIT,
)

LONGEST_QUOTE = cython.declare(cython.int, 3)  # the tokens in a quoted name
USER = cython.declare(cython.ulonglong, key_of("user"))


@cython.cfunc
def read(line: Line, text: str) -> cython.int:
    scan(line, text)
    dates_and_units(line)
    header(line)
    names(line)
    lists(line)
    lists_with_remarks(line)
    repeats(line)
    join_values(line)
    return 0


@cython.cfunc
def dates_and_units(line: Line) -> cython.int:
    for index in range(line.count):
        token = line.token(index)
        if token.kind != WORD or not token.traits & (DATE | UNIT):
            continue
        follows: cython.bint = index and line.token(index - 1).kind > NAME
        if token.traits & UNIT:
            is_next: cython.bint = follows and token.start - line.token(index - 1).end == 1
            if is_next and line.at(token.start - 1) == " " and line.at(token.end) != "=":
                hide(line, index - 1, index + 1)
        elif follows or (index + 1 < line.count and is_of_date(line, line.token(index + 1))):
            token.kind = STAMP
    return 0


@cython.cfunc
def is_of_date(line: Line, token: Token) -> cython.bint:
    return token.kind > NAME or token.traits & DATE != 0


@cython.cfunc
def names(line: Line) -> cython.int:
    """Dotted and quoted names are values, if the message has enough other words."""
    plain: cython.int = 0
    for index in range(line.body, line.count):
        plain += line.token(index).kind == WORD
    for index in range(line.count):
        token = line.token(index)
        if index > line.body and line.at(token.start - 1) in "\"'":
            quoted(line, index, plain)
        if token.kind == NAME:
            token.kind = VALUE if is_value(line, index, plain) else WORD
        elif token.kind == WORD and index and (is_named(line, index) or is_peer(line, index)):
            hide(line, index, index + 1)
    return 0


@cython.cfunc
@cython.inline
def is_peer(line: Line, index: cython.int) -> cython.bint:
    """Whether this word is a host with its port, as in `to gateway:80`."""
    token = line.token(index)
    if line.at(token.end) != ":" or not line.token(index - 1).traits & PREPOSITION:
        return False
    end: cython.int = digits_end(line, token.end + 1)
    return not token.traits and 2 < end - token.end <= 6 and line.at(end) in " ,:)\0"


@cython.cfunc
def is_named(line: Line, index: cython.int) -> cython.bint:
    """Whether this word is sure to be a name, as in `host=alder` or `for user ann`."""
    token, before = line.token(index), line.token(index - 1)
    if not before.traits & BEFORE_NAME or before.kind != WORD or line.at(token.end) == "=":
        return False
    if line.at(token.start - 1) == "=":
        return True
    if index < 2 or before.key != USER or token.start - before.end != 1:
        return False
    is_last: cython.bint = index + 1 == line.count or line.at(token.end) != " "
    return line.token(index - 2).traits & (TROUBLE | PREPOSITION) != 0 and (
        is_last
        or line.token(index + 1).traits & PREPOSITION != 0
        or line.mark(token.end, 1) in "(["
    )


@cython.cfunc
def is_value(line: Line, index: cython.int, plain: cython.int) -> cython.bint:
    token = line.token(index)
    if token.traits & SOURCE:
        return False
    has_port: cython.bint = line.at(token.end) == ":" and is_digit(line.at(token.end + 1))
    if token.traits & HOST or (has_port and line.spelled(token).islower()):
        return True
    if index and is_digit(line.at(token.end - 1)):  # a code, as in `error TS2345`
        plain *= not line.token(index - 1).traits & (BEFORE_CODE | TROUBLE)
    return index > line.body and plain >= 2 and line.at(token.end) not in "=("


@cython.cfunc
def quoted(line: Line, first: cython.int, plain: cython.int) -> cython.int:
    opening: cython.int = line.token(first).start - 1
    if is_letter(line.at(opening - 1)) or line.token(first - 1).traits & BEFORE_STATE:
        return 0
    closing: cython.int = line.text.find(line.text[opening], opening + 1)
    stop: cython.int = first
    words: cython.int = 0
    while stop < line.count and line.token(stop).end <= closing:
        words += line.token(stop).kind == WORD
        stop += 1
    if stop == first or line.at(closing + 1) == ":":
        return 0
    head = line.token(first)
    is_product: cython.bint = head.kind == VALUE and is_letter(line.at(head.start))
    is_name: cython.bint = stop - first <= LONGEST_QUOTE and plain - words >= 2
    if stop - first > 1 and line.at(opening - 1) != "=":
        is_name = False
    elif line.at(opening - 1) != "=" and head.traits & LABEL and line.spelled(head).isupper():
        is_name = False  # a state, as in `gave "PENDING"`
    if is_name or (is_product and "/" in line.text[head.start : head.end]):
        hide(line, first, stop)
    return 0


@cython.cfunc
def join_values(line: Line) -> cython.int:
    """Values that belong together become one token: a date, an address and port, a list."""
    kept: cython.int = 0
    line.word_count = 0
    for index in range(line.count):
        token = line.token(index)
        if kept and token.kind > NAME and belongs(line, line.token(kept - 1), token):
            last = line.token(kept - 1)
            last.end = token.end
            last.kind = STAMP if last.kind == STAMP or token.kind == STAMP else VALUE
        else:
            if token.kind == WORD:
                line.words.ints()[line.word_count] = kept
                line.word_count += 1
            elif token.kind == RANK:
                line.level = kept
            line.token(kept)[0] = token[0]
            kept += 1
    line.count = kept
    return 0


@cython.cfunc
def belongs(line: Line, last: Token, token: Token) -> cython.bint:
    if last.kind <= NAME:
        return False
    between: cython.int = token.start - last.end
    c: cython.Py_UCS4 = line.at(last.end)
    if between <= 0:
        return True
    if c == ":":
        return between == 1 or (between == 2 and line.at(last.end + 1) == ":")
    if c == ",":
        return (between == 1 and token.depth > 0) or (between == 2 and line.at(last.end + 1) == " ")
    if c != " " or line.mark(last.end, 1) != line.at(token.start):
        return False
    if token.kind == STAMP:
        return last.kind == STAMP or is_digit(line.at(last.start))
    if last.kind != STAMP or digits_end(line, token.start + 1) != token.end:
        return False
    # A zone, or a day or year after the name of a month.
    return line.at(token.start) in "+-" or line.at(last.end - 1).islower()
