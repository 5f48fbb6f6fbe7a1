"""The matcher: which template takes a line, and whether a value in it is news.

It changes counts and histories. Which templates there are is for the learner to say.
"""

from collections.abc import Iterable
from typing import Any

import cython

from .index import Node
from .line import NUMBER, RANK, STAMP, WORD, Line, Token, key_of
from .needles import Needles
from .reader import read
from .template import MOST_LINES, ROOMY, STRETCH, WATCHED, History, Template, counts_of, recount
from .traits import BEFORE_CODE, BEFORE_LEVEL, BEFORE_NAME, GRAVE, Traits

__all__ = ["Matcher", "Needles", "Template", "counts_of", "fingerprint", "recount"]

CODE_DIGITS = cython.declare(cython.int, 3)  # a longer number is an amount or an id
DROPPED_BITS = cython.declare(cython.int, 34)  # of a key, so that it makes a small Python integer


def fingerprint(text: str) -> int:
    """What a history keeps of a value."""
    return key_of(text) >> DROPPED_BITS


ZEROS = [[fingerprint(zero)] for zero in ("0", "0x0", "0x00000000")]  # as whole histories
HTTP_OK = fingerprint("200")


@cython.final
@cython.cclass
class Matcher:
    line: Line
    root: Node
    tried: set[Any]
    is_idle: cython.bint  # whether the line that was last visited changes no history

    def __init__(
        self,
        templates: Iterable[Template],
        matters: Iterable[str],
        ignored: Iterable[str],
        placeholders: Iterable[str],
    ) -> None:
        self.line = Line(Traits(matters, ignored), placeholders)
        self.root, self.tried = Node(0), set()
        self.root.waiting = list(templates)

    def add(self, template: Template) -> None:
        self.root.change(template, True)

    def remove(self, template: Template) -> None:
        self.root.change(template, False)

    @cython.ccall
    def match(self, text: str) -> Template | None:
        """The template that takes a line, or None. The methods below speak of this line."""
        read(self.line, text)
        if self.tried:
            self.tried.clear()
        return self.root.find(self.line, 0, self.tried)

    def takes(self, template: Template, text: str) -> bool:
        """Whether this template, which need not have been added, takes a line."""
        alone: Node = Node(0)
        alone.change(template, True)
        read(self.line, text)
        return alone.find(self.line, 0, set()) is not None

    def tokens(self) -> list[tuple[int, int, str, int, bool]]:
        """For each token: its start and end, its word if any, its traits, and if it is literal."""
        tokens = []
        for index in range(self.line.count):
            token = self.line.token(index)
            if token.kind == WORD:
                word = self.line.spelled(token)
                tokens.append((token.start, token.end, word, token.traits, not token.in_slot))
            else:
                tokens.append((token.start, token.end, "", 0, token.kind == RANK))
        return tokens

    def spans(self, template: Template) -> list[tuple[int, int]]:
        """Where the value of each slot is.

        The last slot of a stretch takes what is left of it, and one that is left out is empty. A
        value in a stretch that shows no slot comes after all others.
        """
        spans: list[tuple[int, int]] = []
        extra: list[tuple[int, int]] = []
        stretch: cython.Py_ssize_t = 0
        held: cython.int = 0
        for index in range(self.line.count + 1):
            token = self.line.token(index)
            slots: cython.int = (ord(template.layout[stretch]) & ~ROOMY) - ord("0")
            if index == self.line.count or (token.kind == WORD and not token.in_slot):
                end = token.start if index < self.line.count else self.line.size
                for _ in range(held, slots):
                    spans.append((end, end))
                stretch, held = stretch + 1, 0
            elif token.kind == RANK:
                continue
            elif held < slots:
                spans.append((token.start, token.end))
                held += 1
            elif slots:
                spans[-1] = spans[-1][0], token.end
            else:
                extra.append((token.start, token.end))
        return spans + extra

    @cython.ccall
    def level(self) -> str | None:
        return None if self.line.level < 0 else self.line.spelled(self.line.token(self.line.level))

    @cython.ccall
    def news(self, template: Template) -> cython.int:
        """The place of the first slot whose value is news, or -1."""
        return self.visit(template, False)

    @cython.ccall
    def record(self, template: Template, n: cython.longlong, time: cython.longlong) -> cython.int:
        """Count the line, and add its values to the histories."""
        template.note(n, time)
        return self.visit(template, True)

    @cython.ccall
    def outgrows(self, template: Template) -> cython.bint:
        """Whether the line has a level or a value for which the template shows no place."""
        if self.line.level >= 0 and self.line.token(self.line.level).key != template.level_key:
            if self.level() not in template.levels:
                return True
            template.level_key = self.line.token(self.line.level).key
        stretch: cython.Py_ssize_t = 0
        for index in range(self.line.count):
            token = self.line.token(index)
            if token.kind == WORD and not token.in_slot:
                stretch += 1
            elif token.kind != RANK and template.layout[stretch] == "0":
                return True
        return False

    @cython.ccall
    def usual(self, text: str) -> Template | None:
        """The template of a line that would change no more than counts and histories, or None."""
        template = self.match(text)
        if template is None or self.outgrows(template) or self.news(template) >= 0:
            return None
        return template

    def take(
        self, texts: list[str], start: int, before: int, time: cython.longlong, taken: set[Template]
    ) -> int:
        """Record the usual lines from `start` on, and return the index of the first that is not.

        `before` is the number of lines that came before the first of `texts`.
        """
        index: cython.Py_ssize_t
        first: cython.longlong = before + 1
        for index in range(start, len(texts)):
            template = self.usual(texts[index])
            if template is None:
                return index
            template.note(first + index, time)
            if not self.is_idle:
                self.visit(template, True)
            taken.add(template)
        return len(texts)

    @cython.cfunc
    def visit(self, template: Template, recording: cython.bint) -> cython.int:
        stretch: cython.int = 0
        rank: cython.int = -1
        before: cython.int = 0  # the traits of the token before
        self.is_idle = True
        for index in range(self.line.count):
            token = self.line.token(index)
            cue: cython.int = before
            before = token.traits
            if token.kind == RANK:
                continue
            if token.kind == WORD and not token.in_slot:
                stretch, rank = stretch + 1, -1
                continue
            rank += 1
            if token.kind == STAMP or rank >= STRETCH:
                continue
            history = template.heeded(stretch, rank)
            if history is None:
                continue
            value: Any = self.line.key(token.start, token.end) >> DROPPED_BITS
            is_known: cython.bint = value in history.values
            self.is_idle = self.is_idle and is_known and history.lines == MOST_LINES
            if not is_known and is_news(self.line, index, cue, history):
                if not recording:
                    return stretch * STRETCH + rank
                if token.kind == NUMBER and not looks_like_a_code(token, cue):
                    history.lines = 0  # an amount may drift, so it has to settle again
            if recording and history.add(value, 1):
                template.stored = None
        return -1


@cython.cfunc
def looks_like_a_code(number: Token, cue: cython.int) -> cython.bint:
    return cue & BEFORE_CODE != 0 or number.end - number.start == CODE_DIGITS


@cython.cfunc
def is_news(line: Line, index: cython.int, cue: cython.int, history: History) -> cython.bint:
    """Of a value that the history lacks. `cue` has the traits of the word before it."""
    if history.policy == WATCHED:
        return True
    token = line.token(index)
    if token.kind == WORD:
        return history.has_settled(False)
    is_hexadecimal: cython.bint = line.at(token.start) == "0" and line.at(token.start + 1) == "x"
    if token.kind != NUMBER and not (is_hexadecimal and cue & BEFORE_CODE):
        return False
    if is_first_failure(line, index, cue, history):
        return True
    if cue & BEFORE_CODE:
        return history.has_settled(True)
    is_short: cython.bint = token.end - token.start <= CODE_DIGITS
    return is_short and not cue & BEFORE_NAME and history.has_settled(True)


@cython.cfunc
def is_first_failure(
    line: Line, index: cython.int, cue: cython.int, history: History
) -> cython.bint:
    """Whether a new number is news even in a slot that has not settled."""
    number = line.token(index)
    if cue & BEFORE_LEVEL and line.at(number.start - 1) == "=":
        return len(history.values) > 0
    if number.end - number.start == CODE_DIGITS and line.at(number.start) in "45":
        follows_request: cython.bint = line.mark(number.start - 1, -1) == '"'
        if (cue & BEFORE_CODE or follows_request) and HTTP_OK in history.values:
            return True
    if cue & (BEFORE_CODE | GRAVE) == 0 and not counts_trouble(line, index):
        return False
    return history.values in ZEROS


@cython.cfunc
def counts_trouble(line: Line, index: cython.int) -> cython.bint:
    """As in `with 2 errors` and `, 2 failed`, but not in `job 2 failed`."""
    if index + 1 == line.count or not line.token(index + 1).traits & GRAVE:
        return False
    is_plural: cython.bint = line.at(line.token(index + 1).end - 1) == "s"
    return is_plural or not line.mark(line.token(index).start - 1, -1).isalpha()
