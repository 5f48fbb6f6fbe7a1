"""From tokens to the words of a line: what is a value by its place rather than its spelling.

Two lines with the same words are of one kind, whatever values and punctuation lie between. So all
that may vary in length is made a value here: a date, a thread's name, a list, a repeated group.
No rule makes a value of a word of trouble, or of a level.
"""

import cython

from .characters import is_digit, is_letter
from .header import header, hide
from .line import NAME, RANK, STAMP, VALUE, WORD, Line, Token, key_of
from .scanner import scan
from .shapes import digits_end
from .traits import (
    BEFORE_CODE,
    BEFORE_NAME,
    BEFORE_STATE,
    DATE,
    HOST,
    PREPOSITION,
    SOURCE,
    TROUBLE,
    UNIT,
)

MOST_WORDS = cython.declare(cython.int, 200)  # past these, only words of trouble are read
LONGEST_GROUP = cython.declare(cython.int, 6)  # the words in one item of a list
LONGEST_QUOTE = cython.declare(cython.int, 3)  # the tokens in a quoted name
USER = cython.declare(cython.ulonglong, key_of("user"))


@cython.cfunc
def read(line: Line, text: str) -> cython.int:
    scan(line, text)
    dates_and_units(line)
    header(line)
    names(line)
    lists(line)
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
        elif token.kind == WORD and index and is_named(line, index):
            hide(line, index, index + 1)
    return 0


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
    if is_name or (is_product and "/" in line.text[head.start : head.end]):
        hide(line, first, stop)
    return 0


@cython.cfunc
def lists(line: Line) -> cython.int:
    """Three or more single tokens with commas between, or two that fill their brackets."""
    first: cython.int = line.body + 1
    while first < line.count:
        stop: cython.int = first + 1
        while stop < line.count and is_comma(line, stop):
            stop += 1
        if stop - first > 1:
            ends: cython.bint = line.mark(line.token(stop - 1).end, 1) in ")]}\0"
            opens: cython.Py_UCS4 = line.mark(line.token(first).start - 1, -1)
            if ends and (opens in "([{" or (stop - first > 2 and opens != ",")):
                hide(line, first, stop)
            elif stop - first > 3 and (opens in ":=" or line.at(line.token(first).end + 1) > "@"):
                hide(line, first, stop - (line.at(line.token(stop - 1).end) in ":="))
        first = stop
    return 0


@cython.cfunc
def is_comma(line: Line, index: cython.int) -> cython.bint:
    """Whether a comma, with at most a space and quotes, is before this token."""
    end: cython.int = line.token(index - 1).end
    end += line.at(end) in "\"'"
    return (
        line.at(end) == ","
        and line.token(index).start - end <= 3
        and (line.at(line.token(index).start - 1) in ", \"'")
    )


@cython.cfunc
def repeats(line: Line) -> cython.int:
    """Of a group of words that repeats with values in it, only the first stays."""
    kept = line.words.ints()
    count: cython.int = 0
    for index in range(line.count):
        if line.token(index).kind != WORD:
            continue
        if count >= MOST_WORDS and not is_new_trouble(line, line.token(index), count):
            absorb(line, index, index + 1)
            continue
        kept[count], count = index, count + 1
        size = repeated(line, count)
        if size and index - kept[count - 1 - size] > size:
            absorb(line, kept[count - size], index + 1)
            count -= size
    return 0


@cython.cfunc
def is_new_trouble(line: Line, token: Token, count: cython.int) -> cython.bint:
    if not token.traits & TROUBLE or count >= 2 * MOST_WORDS:
        return False
    for number in range(count):  # noqa: SIM110
        if line.word(number).key == token.key:
            return False
    return True


@cython.cfunc
def repeated(line: Line, count: cython.int) -> cython.int:
    """How many of the last of `count` words repeat those before them."""
    for size in range(1, min(LONGEST_GROUP, count // 2) + 1):
        for number in range(count - 1, count - 1 - size, -1):
            earlier = line.word(number - size)
            if line.word(number).key != earlier.key or earlier.traits & SOURCE:
                break
        else:
            return size
    return 0


@cython.cfunc
def absorb(line: Line, first: cython.int, stop: cython.int) -> cython.int:
    """Make one value of these tokens, and of the brackets that they open."""
    depth: cython.int = line.token(first).depth
    while stop < line.count and line.token(stop).depth > depth and line.token(stop).kind > NAME:
        stop += 1
    for index in range(first, stop):
        line.token(index).kind = VALUE
    hide(line, first, stop)
    last = line.token(stop - 1)
    for _ in range(last.depth - depth):
        last.end += line.at(last.end) in ")]}"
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
