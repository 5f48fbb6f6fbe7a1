"""What varies in length within a line: lists, and groups of words that repeat."""

import cython

from .characters import is_letter
from .header import hide
from .line import NAME, VALUE, WORD, Line, Token
from .traits import LABEL, SOURCE, TROUBLE

MOST_WORDS = cython.declare(cython.int, 200)  # past these, only words of trouble are read
LONGEST_GROUP = cython.declare(cython.int, 6)  # the words in one item of a list
LONGEST_ITEM = cython.declare(cython.int, 3)  # the tokens in a name before its remark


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
def lists_with_remarks(line: Line) -> cython.int:
    """Different names, each with a remark in brackets: `vim (9.1), zsh:arm64 (5.9, kept)`.

    It takes three, or two if one has more than a plain word. Equal names are left to `repeats`.
    """
    first: cython.int = max(line.body, 1)
    while line.has_remarks and first < line.count:
        stop: cython.int = remark_end(line, first)
        if not stop:
            first += 1
            continue
        items: cython.int = 1
        differ: cython.bint = False
        are_bare: cython.bint = is_bare(line, first)
        while follows_remark(line, stop) and (end := remark_end(line, stop)):
            differ = differ or line.token(stop).key != line.token(first).key
            differ = differ or line.token(stop).kind != WORD
            items, are_bare, stop = items + 1, are_bare and is_bare(line, stop), end
        if differ and items > 1 + are_bare:
            hide(line, first, stop)
            last = line.token(stop - 1)
            last.end += last.kind == VALUE and line.at(last.end) in ")]"
        first = stop
    return 0


@cython.cfunc
def remark_end(line: Line, first: cython.int) -> cython.int:
    """The token after a name and the brackets that follow it; 0 if there are none."""
    name = line.token(first)
    if not is_letter(line.at(name.start)) or (name.traits & LABEL and line.spelled(name).isupper()):
        return 0  # an amount or a state, of which the remark says what it is
    depth: cython.int = name.depth
    stop: cython.int = first + 1
    while stop < min(line.count, first + LONGEST_ITEM) and line.token(stop).depth == depth:
        if line.at(line.token(stop).start - 1) in " ,=":
            return 0
        stop += 1
    if stop == line.count or line.token(stop).depth <= depth:
        return 0
    while stop < line.count and line.token(stop).depth > depth:
        stop += 1
    return stop


@cython.cfunc
def follows_remark(line: Line, index: cython.int) -> cython.bint:
    if index == line.count:
        return False
    comma: cython.int = line.token(index).start - 1
    comma -= line.at(comma) == " "
    return line.at(comma) == "," and line.at(comma - 1) in ")]"


@cython.cfunc
def is_bare(line: Line, index: cython.int) -> cython.bint:
    return line.token(index).kind == WORD and line.at(line.token(index).end) in " (["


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
