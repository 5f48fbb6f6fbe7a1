"""From a line to its tokens, each judged by its own spelling alone.

A token is a word or a value. All else is punctuation, which is kept for display and never compared.
A digit makes a value of the name that it stands in, such as `blk_42` or `web-01`, and of nothing
beside it: any other mark ends a token, and a word of trouble within a name comes out as a word.
"""

import cython

from .traits import GRAVE, IGNORED, LABEL, LEVEL, TROUBLE, Traits

# The kinds of token.
WORD = cython.declare(cython.int, 0)
NAME = cython.declare(cython.int, 1)  # like `db.conf`: the reader makes it a word or a value
NUMBER = cython.declare(cython.int, 2)  # digits alone, with or without a sign
STAMP = cython.declare(cython.int, 3)  # a time
VALUE = cython.declare(cython.int, 4)  # any other value
RANK = cython.declare(cython.int, -1)  # the line's level, which the reader finds


@cython.final
@cython.cclass
class Token:
    kind: cython.int
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    depth: cython.int  # of brackets
    traits: cython.int
    word: str  # of a WORD or a NAME
    in_slot: cython.bint  # set by the matcher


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


@cython.cclass
class Scanner:
    traits: Traits
    text: str
    size: cython.Py_ssize_t
    tokens: list[Token]  # used again for each line; the first `count` are this line's
    count: cython.Py_ssize_t
    depth: cython.int
    placeholders: tuple[str, ...]  # what masks leave
    divider: cython.Py_UCS4  # a mark that follows a time directly, and so divides fields

    @cython.cfunc
    @cython.final
    @cython.inline
    @cython.exceptval(check=False)
    def at(self, place: cython.Py_ssize_t) -> cython.Py_UCS4:
        """The character there, or NUL outside the line."""
        if 0 <= place < self.size:
            return self.text[place]
        return "\0"

    @cython.cfunc
    @cython.final
    def scan(self, text: str) -> cython.int:
        self.text, self.size, self.count, self.depth, self.divider = text, len(text), 0, 0, " "
        place: cython.Py_ssize_t = self.level_letter()
        while place < self.size:
            c: cython.Py_UCS4 = self.at(place)
            if c == " ":
                self.divider = c
                place += 1
            elif c == self.divider:
                place += 1
            elif is_plain(c) or (c in "+-" and self.is_sign(place)):
                place = self.chunk(place)
            elif self.starts_path(place):
                place = self.emit(VALUE, place, self.path_end(place, False))
            elif c == "<" and text.startswith(self.placeholders, place):
                # So that a template reads as its lines do, one that opens a line is a time.
                place = self.emit(STAMP if place < 2 else VALUE, place, text.find(">", place) + 1)
            elif c == "\n":
                place = self.emit(VALUE, place + 1, self.size)
            elif is_unspaced(c):
                place = self.unspaced(place)
            else:
                if c in "([{":
                    self.depth += 1
                elif c in ")]}" and self.depth:
                    self.depth -= 1
                place += 1
        return 0

    @cython.cfunc
    @cython.final
    def emit(
        self, kind: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        if self.count == len(self.tokens):
            self.tokens.append(Token())
        token: Token = self.tokens[self.count]
        self.count += 1
        token.kind, token.start, token.end, token.depth = kind, start, end, self.depth
        token.traits, token.in_slot = 0, False
        if kind <= NAME:
            token.word = self.text[start:end]
            token.traits = self.traits.of(token.word)
            if token.traits & IGNORED:
                token.kind = VALUE
            elif token.traits & TROUBLE:
                token.kind = WORD
        return end

    @cython.cfunc
    @cython.final
    def level_letter(self) -> cython.Py_ssize_t:
        """Take a level that is one letter before the date, as in `E0104 10:00:00`."""
        if self.at(0) not in "IWEF":
            return 0
        end: cython.Py_ssize_t = self.digits_end(1)
        if (end < 5 or self.at(end) != " " or self.at(end + 3) != ":") and self.at(1) != "<":
            return 0
        self.emit(WORD, 0, 1)
        token: Token = self.tokens[0]
        token.traits = LEVEL | LABEL
        return 1

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def is_sign(self, place: cython.Py_ssize_t) -> cython.bint:
        return is_digit(self.at(place + 1)) and not is_plain(self.at(place - 1))

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def starts_path(self, place: cython.Py_ssize_t) -> cython.bint:
        c: cython.Py_UCS4 = self.at(place)
        following: cython.Py_UCS4 = self.at(place + 1)
        if c == "/":
            return following != ">"
        if c == "\\":
            return is_plain(following) or following == "\\"
        return c in ".~" and following == "/"

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def digits_end(self, place: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while is_digit(self.at(place)):
            place += 1
        return place

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def path_end(self, place: cython.Py_ssize_t, is_url: cython.bint) -> cython.Py_ssize_t:
        while True:
            c: cython.Py_UCS4 = self.at(place)
            if c == "<" and self.at(place + 1) == "*":
                place += 2
            elif c <= " " or c in "\"'()[]{}<>|^`" or "\u3000" <= c <= "\u3002" or c > "\uff00":
                return min(place, self.size)
            elif c in ",;:" and not (is_url and self.at(place + 1) > " "):
                return place
            elif c == "?":
                is_url = True
            place += 1

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def time_end(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where a time ends whose hour is the end of this chunk; 0 if there is none."""
        place: cython.Py_ssize_t = end
        groups: cython.int = 0
        while self.at(place) == ":" and 1 < self.digits_end(place + 1) - place <= 4:
            place = self.digits_end(place + 1)
            groups += 1
        if groups < 2 and not (place - end == 3 and end - start <= 2):
            return 0
        if self.at(place) in ".," and is_digit(self.at(place + 1)):
            place = self.digits_end(place + 1)
        if self.at(place) == "Z":
            return place + 1
        if self.at(place) in "+-" and is_digit(self.at(place + 1)):
            place = self.digits_end(place + 1)
            if self.at(place) == ":" and is_digit(self.at(place + 1)):
                place = self.digits_end(place + 1)
        return 0 if is_letter(self.at(place)) else place

    @cython.cfunc
    @cython.final
    def unspaced(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Each ideograph is a word, so that a name among them can become a slot."""
        end: cython.Py_ssize_t = start + 1
        if not is_ideograph(self.at(start)):
            while is_unspaced(self.at(end)) and not is_ideograph(self.at(end)):
                end += 1
        return self.emit(WORD, start, end)

    @cython.cfunc
    @cython.final
    def chunk(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Take letters and digits, and the marks that join them."""
        end: cython.Py_ssize_t = start + (self.at(start) in "+-")
        digits: cython.int = 0
        letters: cython.int = 0
        hexadecimal: cython.int = 0
        dots: cython.int = 0
        slashes: cython.int = 0
        joiners: cython.int = 0
        while True:
            c: cython.Py_UCS4 = self.at(end)
            if is_digit(c):
                digits += 1
            elif is_letter(c):
                letters += 1
                hexadecimal += is_hex(c)
            elif c == self.divider:
                break
            elif c == "_" or (c in ".-$@/\\" and is_plain(self.at(end + 1))):
                joiners += 1
                dots += c == "."
                slashes += (c == "/") + 2 * (c in "@\\")
            else:
                break
            end += 1
        if c == ":" and self.at(end + 1) in "/\\" and (end - start == 1 or self.at(end + 2) == "/"):
            return self.emit(VALUE, start, self.path_end(end, True))
        if c == ":" and digits and (stop := self.time_end(start, end)):
            if self.at(stop) in "-_/.@":
                self.divider = self.at(stop)
            return self.emit(STAMP, start, stop)
        if c in "/\\" and self.at(end + 1) not in "\"'>":
            slashes += 2
        if slashes > 1 or (slashes and (digits or dots)):
            return self.emit(VALUE, start, self.path_end(end, False))
        if digits:
            return self.with_digits(start, end, digits, letters, joiners)
        if not letters:
            return end
        if letters == hexadecimal and self.is_hexadecimal(start, end):
            return self.emit(VALUE, start, end)
        is_name: cython.bint = dots or slashes or (not joiners and self.is_random(start, end))
        return self.emit(NAME if is_name else WORD, start, end)

    @cython.cfunc
    @cython.final
    def is_hexadecimal(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Whether the letters a to f spell a number here: a long one, or a part of an address."""
        if end - start >= 6 or (self.at(start - 1) == ":" and is_hex(self.at(start - 2))):
            return True
        if end - start != 2:
            return False
        if self.at(end) == ":":
            return is_hex(self.at(end + 1)) and is_hex(self.at(end + 2)) and self.at(end + 3) == ":"
        return self.is_byte(end + 1) or (self.is_byte(start - 3) and self.is_byte(start - 6))

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def is_byte(self, place: cython.Py_ssize_t) -> cython.bint:
        if is_plain(self.at(place - 1)) or is_plain(self.at(place + 2)):
            return False
        return is_hex(self.at(place)) and is_hex(self.at(place + 1)) and self.at(place - 1) != ":"

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def is_random(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Whether letters change case more often than those of joined words do."""
        changes: cython.int = 0
        for place in range(start + 2, end):
            changes += (self.at(place) < "a") != (self.at(place - 1) < "a")
        return end - start >= 10 and 5 * changes >= 2 * (end - start)

    @cython.cfunc
    @cython.final
    def with_digits(
        self,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        digits: cython.int,
        letters: cython.int,
        joiners: cython.int,
    ) -> cython.Py_ssize_t:
        if self.traits.numbers_matter and self.traits.is_grave(self.text[start:end]):
            return self.emit(WORD, start, end)
        if not letters:
            if joiners:
                return self.emit(VALUE, start, end)
            is_epoch: cython.bint = digits in (10, 13) and self.at(start) == "1"
            return self.emit(STAMP if is_epoch else NUMBER, start, end)
        first: cython.Py_ssize_t = start  # where the letters that it opens with end
        while is_letter(self.at(first)):
            first += 1
        if first > start:
            if self.at(end) == "=" and not joiners:  # a numbered key
                self.emit(WORD, start, first)
                return self.emit(VALUE, first, end)
            if digits <= 2 and letters >= 7 and self.ends_in_a_word(end):
                return self.emit(NAME, start, end)
            is_code: cython.bint = first - start == letters and 3 <= digits <= 5 and joiners <= 1
            if is_code and letters <= 5 and self.text[start:first].isupper():
                return self.emit(NAME, start, end)
        return self.identifier(start, end)

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def ends_in_a_word(self, end: cython.Py_ssize_t) -> cython.bint:
        """As the names of classes do, and those of machines and random ids seldom."""
        place: cython.Py_ssize_t = end - 1
        while "a" <= self.at(place) <= "z":
            place -= 1
        return end - place > 3 and ("A" <= self.at(place) <= "Z" or self.at(place) in "._")

    @cython.cfunc
    @cython.final
    def identifier(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Take a value, but for the parts of it that tell of trouble, or of what was done."""
        place: cython.Py_ssize_t = start
        while place < end:
            stop: cython.Py_ssize_t = place
            while is_letter(self.at(stop)):
                stop += 1
            if stop - place >= 4 and self.tells(place, stop, stop == end):
                if place > start:
                    self.emit(VALUE, start, place - (not is_digit(self.at(place - 1))))
                self.emit(WORD, place, stop)
                start = stop + (not is_digit(self.at(stop)))
            place = stop + 1
        return self.emit(VALUE, start, end) if start < end else end

    @cython.cfunc
    @cython.final
    def tells(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, is_last: cython.bint
    ) -> cython.bint:
        part: str = self.text[start:end]
        if is_digit(self.at(start - 1)) or is_digit(self.at(end)):  # perhaps random letters
            return end - start > 4 and self.traits.is_grave(part)
        if self.traits.of(part) & GRAVE:
            return True
        return is_last and end - start > 5 and part.endswith("ed")
