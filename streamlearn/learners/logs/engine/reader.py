"""From tokens to the words of a line: what is a value by its place rather than its spelling.

Two lines with the same words are of one kind, whatever values and punctuation lie between. So all
that may vary in length is made a value here: a date, a thread's name, a list, a repeated group.
No rule makes a value of a word of trouble, or of a level.
"""

from collections.abc import Iterable

import cython

from .scanner import NAME, NUMBER, RANK, STAMP, VALUE, WORD, Scanner, Token, is_digit, is_letter
from .traits import (
    BEFORE_NAME,
    BEFORE_STATE,
    DATE,
    LABEL,
    LEVEL,
    PREPOSITION,
    SOURCE,
    TROUBLE,
    UNIT,
    Traits,
)

MOST_WORDS = cython.declare(cython.int, 200)  # past these, only words of trouble are read
LONGEST_GROUP = cython.declare(cython.int, 6)  # the words in one item of a list
LONGEST_QUOTE = cython.declare(cython.int, 3)  # the tokens in a quoted name
DOMAINS = (".com", ".org", ".net", ".edu", ".gov", ".io", ".local", ".internal")


@cython.final
@cython.cclass
class Reader(Scanner):
    body: cython.Py_ssize_t  # the first token after the header
    level: str | None
    words: list[Token]

    def __init__(self, traits: Traits, placeholders: Iterable[str]) -> None:
        self.traits, self.tokens, self.words = traits, [], []
        self.placeholders = ("<*>", *placeholders)

    @cython.cfunc
    def read(self, text: str) -> cython.int:
        self.scan(text)
        self.dates_and_units()
        self.header()
        self.names()
        self.lists()
        self.repeats()
        self.join_values()
        return 0

    @cython.cfunc
    @cython.inline
    def token(self, index: cython.Py_ssize_t) -> Token:
        return self.tokens[index]

    @cython.cfunc
    @cython.exceptval(check=False)
    def mark(self, place: cython.Py_ssize_t, step: cython.int) -> cython.Py_UCS4:
        """The nearest character from there that is not a space."""
        while self.at(place) == " ":
            place += step
        return self.at(place)

    @cython.cfunc
    def hide(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.int:
        """Make these tokens values. They will be joined, as each is made to reach the next."""
        for index in range(first, stop):
            token = self.token(index)
            if token.kind > NAME or not token.traits & (TROUBLE | LEVEL):
                token.kind = VALUE
                if index > first and self.token(index - 1).kind == VALUE:
                    self.token(index - 1).end = token.start
        return 0

    @cython.cfunc
    def dates_and_units(self) -> cython.int:
        for index in range(self.count):
            token = self.token(index)
            if token.kind != WORD or not token.traits & (DATE | UNIT):
                continue
            follows: cython.bint = index and self.token(index - 1).kind > NAME
            if token.traits & UNIT:
                is_next: cython.bint = follows and token.start - self.token(index - 1).end == 1
                if is_next and self.at(token.start - 1) == " " and self.at(token.end) != "=":
                    self.hide(index - 1, index + 1)
            elif follows or (index + 1 < self.count and self.is_of_date(self.token(index + 1))):
                token.kind = STAMP
        return 0

    @cython.cfunc
    def is_of_date(self, token: Token) -> cython.bint:
        return token.kind > NAME or token.traits & DATE != 0

    @cython.cfunc
    def header(self) -> cython.int:
        """Read what a logger puts before a message: it is known by a time or a level.

        The machine and what is in brackets become values. The program's name stays a word.
        """
        self.foreign_month()
        index: cython.Py_ssize_t = 0
        headed: cython.bint = False
        self.body, self.level = 0, None
        while index < self.count:
            token = self.token(index)
            stop: cython.Py_ssize_t = index + 1
            if token.kind > NAME and not (headed and token.depth):
                headed = headed or token.kind == STAMP
            elif self.is_level(index, headed):
                self.level, token.kind, headed = token.word, RANK, True
                self.no_codes(index)
            elif headed and token.depth and (stop := self.aside_end(index)):
                self.hide(index, stop)
            elif headed and self.is_machine(index):
                token.kind, stop = VALUE, index + 1
            elif self.level_follows(index) or (not headed and self.time_follows(index)):
                token.traits |= SOURCE
                stop = index + 1
            else:
                if token.kind <= NAME and headed and self.is_program(token):
                    token.traits |= SOURCE
                    self.no_codes(index)
                    self.body = index + 1
                break
            index = stop
            if headed:
                self.body = index
        return 0

    @cython.cfunc
    def no_codes(self, stop: cython.Py_ssize_t) -> cython.int:
        """A number before the level or the program's name is that of a process or a thread."""
        for index in range(stop):
            if self.token(index).kind == NUMBER:
                self.token(index).kind = VALUE
        return 0

    @cython.cfunc
    def foreign_month(self) -> cython.int:
        """One word, a day and a time: the word is a month, in whatever language."""
        if self.count > 3 and self.token(0).kind == WORD and self.token(2).kind == STAMP:
            month, day = self.token(0), self.token(1)
            is_day: cython.bint = day.kind == NUMBER and day.end - day.start <= 2
            if is_day and not month.traits & (TROUBLE | LEVEL | LABEL):
                month.kind = STAMP
        return 0

    @cython.cfunc
    def is_level(self, index: cython.Py_ssize_t, headed: cython.bint) -> cython.bint:
        token = self.token(index)
        if token.kind != WORD or self.level is not None:
            return False
        if len(token.word) == 1 and headed:
            return self.at(token.start) in "VDIWEF" and self.at(token.end) in " /]"
        if not token.traits & LEVEL:
            return False
        # A message may open with such a word too, but then as a part of its sentence.
        is_apart: cython.bint = self.at(token.end) != " " or self.at(token.end + 1) in " -[|"
        return token.traits & LABEL != 0 or (is_apart and (headed or token.depth > 0))

    @cython.cfunc
    def level_follows(self, index: cython.Py_ssize_t) -> cython.bint:
        """Whether a level in capitals comes soon, with a message after it."""
        for later in range(index + 1, min(index + 4, self.count - 1)):
            if self.token(later).traits & LEVEL and self.token(later).traits & LABEL:
                return (
                    index > 0 and self.level is None and self.at(self.token(later).start - 1) != "="
                )
        return False

    @cython.cfunc
    def time_follows(self, index: cython.Py_ssize_t) -> cython.bint:
        """Whether this is a word before the time, in a line that opens with a value or a tag."""
        if self.token(0).kind <= NAME and not (index == 0 and self.token(0).traits & LABEL):
            return False
        for later in range(index + 1, min(index + 3, self.count - 1)):
            if self.token(later).kind == STAMP:
                return True
        return False

    @cython.cfunc
    def aside_end(self, index: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where the square brackets end that this token is in; 0 if they hold the message."""
        stop: cython.Py_ssize_t = index
        while stop < self.count and self.token(stop).depth:
            stop += 1
            if self.at(self.token(stop - 1).end) == "]" and self.token(stop - 1).depth == 1:
                break
        if self.token(index).kind > NAME and stop == index + 1:
            self.token(index).kind = VALUE
            return stop
        for later in range(index + 1, stop):
            if self.is_level(later, False):
                return later
        if self.mark(self.token(stop - 1).end, 1) not in "]-":
            return index + 1 if self.token(index).kind > NAME else 0
        return stop if self.count - stop >= 3 else 0

    @cython.cfunc
    def is_machine(self, index: cython.Py_ssize_t) -> cython.bint:
        """Whether this word is where syslog has the host: after the time, before the program."""
        if not index or index + 2 >= self.count or self.token(index - 1).kind != STAMP:
            return False
        if self.token(index).traits & TROUBLE or self.at(self.token(index).end) != " ":
            return False
        if self.at(0) == "<" or (self.token(0).kind == STAMP and is_letter(self.at(0))):
            program = self.token(index + 1)
            if self.at(0) == "<" or self.at(program.end) in ":[(":
                return True
        for later in range(index + 1, index + 3):
            end: cython.Py_ssize_t = self.token(later).end
            if self.at(end) == "[" and is_digit(self.at(end + 1)):
                return self.at(self.digits_end(end + 1) + 1) in ": "
        return False

    @cython.cfunc
    def is_program(self, token: Token) -> cython.bint:
        if self.at(token.end) in ":[|":
            return self.at(token.end + 1) != ":"
        if self.at(token.end) == "(":
            return ")[" in self.text[token.end : token.end + 20]
        return self.mark(token.end, 1) in "-[:" or (
            token.kind == NAME and self.at(token.end + 1) == "*"
        )

    @cython.cfunc
    def names(self) -> cython.int:
        """Dotted and quoted names are values, if the message has enough other words."""
        plain: cython.int = 0
        for index in range(self.body, self.count):
            plain += self.token(index).kind == WORD
        for index in range(self.count):
            token = self.token(index)
            if index > self.body and self.at(token.start - 1) in "\"'":
                self.quoted(index, plain)
            if token.kind == NAME:
                token.kind = VALUE if self.is_value(index, plain) else WORD
            elif token.kind == WORD and index and self.is_named(index):
                self.hide(index, index + 1)
        return 0

    @cython.cfunc
    def is_named(self, index: cython.Py_ssize_t) -> cython.bint:
        """Whether this word is sure to be a name, as in `host=alder` or `for user ann`."""
        token, before = self.token(index), self.token(index - 1)
        if not before.traits & BEFORE_NAME or before.kind != WORD or self.at(token.end) == "=":
            return False
        if self.at(token.start - 1) == "=":
            return True
        if index < 2 or before.word != "user" or token.start - before.end != 1:
            return False
        is_last: cython.bint = index + 1 == self.count or self.at(token.end) != " "
        return self.token(index - 2).traits & (TROUBLE | PREPOSITION) != 0 and (
            is_last
            or self.token(index + 1).traits & PREPOSITION != 0
            or self.mark(token.end, 1) in "(["
        )

    @cython.cfunc
    def is_value(self, index: cython.Py_ssize_t, plain: cython.int) -> cython.bint:
        token = self.token(index)
        if token.traits & SOURCE:
            return False
        if self.at(token.end) == ":" and is_digit(self.at(token.end + 1)) and token.word.islower():
            return True
        if token.word.endswith(DOMAINS):
            return True
        return index > self.body and plain >= 2 and self.at(token.end) not in "=("

    @cython.cfunc
    def quoted(self, first: cython.Py_ssize_t, plain: cython.int) -> cython.int:
        opening: cython.Py_ssize_t = self.token(first).start - 1
        if is_letter(self.at(opening - 1)) or self.token(first - 1).traits & BEFORE_STATE:
            return 0
        closing: cython.Py_ssize_t = self.text.find(self.text[opening], opening + 1)
        stop: cython.Py_ssize_t = first
        words: cython.int = 0
        while stop < self.count and self.token(stop).end <= closing:
            words += self.token(stop).kind == WORD
            stop += 1
        if stop == first or self.at(closing + 1) == ":":
            return 0
        head = self.token(first)
        is_product: cython.bint = head.kind == VALUE and is_letter(self.at(head.start))
        is_name: cython.bint = stop - first <= LONGEST_QUOTE and plain - words >= 2
        if stop - first > 1 and self.at(opening - 1) != "=":
            is_name = False
        if is_name or (is_product and "/" in self.text[head.start : head.end]):
            self.hide(first, stop)
        return 0

    @cython.cfunc
    def lists(self) -> cython.int:
        """Three or more single tokens with commas between, or two that fill their brackets."""
        first: cython.Py_ssize_t = self.body + 1
        while first < self.count:
            stop: cython.Py_ssize_t = first + 1
            while stop < self.count and self.is_comma(stop):
                stop += 1
            if stop - first > 1:
                ends: cython.bint = self.mark(self.token(stop - 1).end, 1) in ")]}\0"
                opens: cython.Py_UCS4 = self.mark(self.token(first).start - 1, -1)
                if ends and (opens in "([{" or (stop - first > 2 and opens != ",")):
                    self.hide(first, stop)
                elif stop - first > 3 and (
                    opens in ":=" or self.at(self.token(first).end + 1) > "@"
                ):
                    self.hide(first, stop - (self.at(self.token(stop - 1).end) in ":="))
            first = stop
        return 0

    @cython.cfunc
    def is_comma(self, index: cython.Py_ssize_t) -> cython.bint:
        """Whether a comma, with at most a space and quotes, is before this token."""
        end: cython.Py_ssize_t = self.token(index - 1).end
        end += self.at(end) in "\"'"
        return (
            self.at(end) == ","
            and self.token(index).start - end <= 3
            and (self.at(self.token(index).start - 1) in ", \"'")
        )

    @cython.cfunc
    def repeats(self) -> cython.int:
        """Of a group of words that repeats with values in it, only the first stays."""
        places: list[int] = []
        self.words.clear()
        for index in range(self.count):
            token = self.token(index)
            if token.kind != WORD:
                continue
            if len(self.words) >= MOST_WORDS and (
                not token.traits & TROUBLE or len(self.words) >= 2 * MOST_WORDS or self.has(token)
            ):
                self.absorb(index, index + 1)
                continue
            self.words.append(token)
            places.append(index)
            size: cython.Py_ssize_t = self.repeated()
            if size and index - places[len(places) - 1 - size] > size:
                self.absorb(places[len(places) - size], index + 1)
                del self.words[len(places) - size :], places[len(places) - size :]
        return 0

    @cython.cfunc
    def has(self, token: Token) -> cython.bint:
        other: Token
        for other in self.words:  # noqa: SIM110
            if other.word == token.word:
                return True
        return False

    @cython.cfunc
    def repeated(self) -> cython.Py_ssize_t:
        """How many of the last words repeat those before them."""
        count: cython.Py_ssize_t = len(self.words)
        for size in range(1, min(LONGEST_GROUP, count // 2) + 1):
            place: cython.Py_ssize_t = count - 1
            while place >= count - size:
                one: Token = self.words[place]
                other: Token = self.words[place - size]
                if one.end - one.start != other.end - other.start or one.word != other.word:
                    break
                if other.traits & SOURCE:
                    break
                place -= 1
            else:
                return size
        return 0

    @cython.cfunc
    def absorb(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.int:
        """Make one value of these tokens, and of the brackets that they open."""
        depth: cython.int = self.token(first).depth
        while stop < self.count and self.token(stop).depth > depth and self.token(stop).kind > NAME:
            stop += 1
        for index in range(first, stop):
            self.token(index).kind = VALUE
        self.hide(first, stop)
        last = self.token(stop - 1)
        for _ in range(last.depth - depth):
            last.end += self.at(last.end) in ")]}"
        return 0

    @cython.cfunc
    def join_values(self) -> cython.int:
        """Values that belong together become one token: a date, an address and port, a list."""
        kept: cython.Py_ssize_t = 0
        for index in range(self.count):
            token = self.token(index)
            if kept and token.kind > NAME and self.belongs(self.token(kept - 1), token):
                last = self.token(kept - 1)
                last.end = token.end
                last.kind = STAMP if last.kind == STAMP or token.kind == STAMP else VALUE
            else:
                self.tokens[index], self.tokens[kept] = self.tokens[kept], token
                kept += 1
        self.count = kept
        return 0

    @cython.cfunc
    def belongs(self, last: Token, token: Token) -> cython.bint:
        if last.kind <= NAME:
            return False
        between: cython.Py_ssize_t = token.start - last.end
        c: cython.Py_UCS4 = self.at(last.end)
        if between <= 0:
            return True
        if c == ":":
            return between == 1 or (between == 2 and self.at(last.end + 1) == ":")
        if c == ",":
            return (between == 1 and token.depth > 0) or (
                between == 2 and self.at(last.end + 1) == " "
            )
        if c != " " or self.mark(last.end, 1) != self.at(token.start):
            return False
        if token.kind == STAMP:
            return last.kind == STAMP or is_digit(self.at(last.start))
        if last.kind != STAMP or self.digits_end(token.start + 1) != token.end:
            return False
        # A zone, or a day or year after the name of a month.
        return self.at(token.start) in "+-" or self.at(last.end - 1).islower()
