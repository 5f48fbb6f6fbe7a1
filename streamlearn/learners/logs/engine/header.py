"""What a logger puts before a message: a time, a machine, a level, a thread, a program."""

import cython

from .characters import is_digit, is_letter
from .line import NAME, NUMBER, RANK, STAMP, VALUE, WORD, Line, Token
from .shapes import digits_end
from .traits import LABEL, LEVEL, SOURCE, TROUBLE

LONGEST_ASIDE = cython.declare(cython.int, 40)  # tokens in one pair of brackets


@cython.cfunc
def hide(line: Line, first: cython.int, stop: cython.int) -> cython.int:
    """Make these tokens values. They will be joined, as each is made to reach the next."""
    for index in range(first, stop):
        token = line.token(index)
        if token.kind > NAME or not token.traits & (TROUBLE | LEVEL):
            token.kind = VALUE
            if index > first and line.token(index - 1).kind == VALUE:
                line.token(index - 1).end = token.start
    return 0


@cython.cfunc
def header(line: Line) -> cython.int:
    """Read what a logger puts before a message: it is known by a time or a level.

    The machine and what is in brackets become values. The program's name stays a word.
    """
    foreign_month(line)
    index: cython.int = 0
    headed: cython.bint = False
    line.body = 0
    while index < line.count:
        token = line.token(index)
        stop: cython.int = index + 1
        if token.kind > NAME and not (headed and token.depth):
            headed = headed or token.kind == STAMP
        elif is_level(line, index, headed):
            line.level, token.kind, headed = index, RANK, True
            no_codes(line, index)
        elif headed and token.depth and (stop := aside_end(line, index)):
            hide(line, index, stop)
        elif headed and is_machine(line, index):
            token.kind, stop = VALUE, index + 1
        elif level_follows(line, index) or (not headed and time_follows(line, index)):
            token.traits |= SOURCE
            stop = index + 1
        else:
            if token.kind <= NAME and headed and is_program(line, token):
                token.traits |= SOURCE
                no_codes(line, index)
                line.body = index + 1
                while line.body < line.count and is_process(line, line.token(line.body)):
                    line.token(line.body).kind = VALUE
                    line.body += 1
            break
        index = stop
        if headed:
            line.body = index
    return 0


@cython.cfunc
def no_codes(line: Line, stop: cython.int) -> cython.int:
    """A number before the level or the program's name is that of a process or a thread."""
    for index in range(stop):
        if line.token(index).kind == NUMBER:
            line.token(index).kind = VALUE
    return 0


@cython.cfunc
def foreign_month(line: Line) -> cython.int:
    """One word, a day and a time: the word is a month, in whatever language."""
    if line.count > 3 and line.token(0).kind == WORD and line.token(2).kind == STAMP:
        month, day = line.token(0), line.token(1)
        is_day: cython.bint = day.kind == NUMBER and day.end - day.start <= 2
        if is_day and not month.traits & (TROUBLE | LEVEL | LABEL):
            month.kind = STAMP
    return 0


@cython.cfunc
def is_level(line: Line, index: cython.int, headed: cython.bint) -> cython.bint:
    token = line.token(index)
    if token.kind != WORD or line.level >= 0:
        return False
    if token.end - token.start == 1 and headed:
        return line.at(token.start) in "VDIWEF" and line.at(token.end) in " /]"
    if not token.traits & LEVEL:
        return False
    # A message may open with such a word too, but then as a part of its sentence.
    is_apart: cython.bint = line.at(token.end) != " " or line.at(token.end + 1) in " -[|"
    return token.traits & LABEL != 0 or (is_apart and (headed or token.depth > 0))


@cython.cfunc
def level_follows(line: Line, index: cython.int) -> cython.bint:
    """Whether a level in capitals comes soon, with a message after it."""
    for later in range(index + 1, min(index + 4, line.count - 1)):
        if line.token(later).traits & LEVEL and line.token(later).traits & LABEL:
            return index > 0 and line.level < 0 and line.at(line.token(later).start - 1) != "="
    return False


@cython.cfunc
def time_follows(line: Line, index: cython.int) -> cython.bint:
    """Whether this is a word before the time, in a line that opens with a value or a tag."""
    if line.token(0).kind <= NAME and not (index == 0 and line.token(0).traits & LABEL):
        return False
    for later in range(index + 1, min(index + 3, line.count - 1)):
        if line.token(later).kind == STAMP:
            return True
    return False


@cython.cfunc
def aside_end(line: Line, index: cython.int) -> cython.int:
    """Where the square brackets end that this token is in; 0 if they hold the message."""
    stop: cython.int = index
    while stop < min(line.count, index + LONGEST_ASIDE) and line.token(stop).depth:
        stop += 1
        if line.at(line.token(stop - 1).end) == "]" and line.token(stop - 1).depth == 1:
            break
    if line.token(index).kind > NAME and stop == index + 1:
        line.token(index).kind = VALUE
        return stop
    if stop == index + 1 and line.token(index).traits & LABEL:  # a verdict, as in `[SKIPPED]`
        return 0
    for later in range(index + 1, stop):
        if is_level(line, later, False):
            return later
    if line.mark(line.token(stop - 1).end, 1) not in "]-":
        return index + 1 if line.token(index).kind > NAME else 0
    return stop if line.count - stop >= 3 else 0


@cython.cfunc
def is_machine(line: Line, index: cython.int) -> cython.bint:
    """Whether this word is where syslog has the host: after the time, before the program."""
    if not index or index + 2 >= line.count or line.token(index - 1).kind != STAMP:
        return False
    if line.token(index).traits & TROUBLE or line.at(line.token(index).end) != " ":
        return False
    if line.at(0) == "<" or (line.token(0).kind == STAMP and is_letter(line.at(0))):
        program = line.token(index + 1)
        if line.at(0) == "<" or line.at(program.end) in ":[(":
            return True
    for later in range(index + 1, min(index + 4, line.count)):
        end: cython.int = line.token(later).end
        if line.at(end) == "[" and is_digit(line.at(end + 1)):
            return line.at(digits_end(line, end + 1) + 1) in ": "
    return False


@cython.cfunc
def is_program(line: Line, token: Token) -> cython.bint:
    if (
        line.at(0) == "<"
        and is_digit(line.at(1))
        and " - " in line.text[token.end : token.end + 12]
    ):
        return True  # as RFC 5424 has it
    if line.at(token.end) in ":[|":
        return line.at(token.end + 1) != ":"
    if line.at(token.end) == "(":
        return ")[" in line.text[token.end : token.end + 20]
    return line.mark(token.end, 1) in "-[:" or (
        token.kind == NAME and line.at(token.end + 1) == "*"
    )


@cython.cfunc
def is_process(line: Line, token: Token) -> cython.bint:
    """Whether this is a number in the brackets after a program's name."""
    return token.kind == NUMBER and line.at(token.start - 1) == "[" and line.at(token.end) == "]"
