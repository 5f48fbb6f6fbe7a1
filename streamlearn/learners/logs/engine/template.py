"""A template: the words of one kind of line, with slots among them, and what the slots have held.

Its `pattern` is all that matching needs: the words, each followed by a space. A slot for words is
a control character there. Values need no place in it, since they may stand anywhere.

The literal words cut a line into *stretches*, and a slot's *place* is the number of its stretch
times STRETCH, plus its rank among the values of that stretch. The `layout` opens with a character
for each stretch: "0" plus the number of slots that it shows, plus ROOMY if one of them is LONG.
"""

from typing import Any

import cython
from cython.cimports.libc.string import memset

from streamlearn.learners.logs import spelling

STRETCH = cython.declare(cython.int, spelling.STRETCH)
ROOMY = cython.declare(cython.int, spelling.ROOMY)

# What a history does with a value that it has not met.
LEARNING = cython.declare(cython.int, 0)  # news if the slot has settled on a few
WATCHED = cython.declare(cython.int, 1)  # always news
FREE = cython.declare(cython.int, 2)  # never news

FEW = cython.declare(cython.int, 12)  # a slot with more values holds names or amounts
MOST_WATCHED = cython.declare(cython.int, 1000)
# A slot has settled after this many lines for each of its values, and a number after more.
LINES_PER_VALUE = cython.declare(cython.int, 20)
LINES_FOR_NUMBERS = cython.declare(cython.int, 100)
MOST_LINES = cython.declare(cython.int, LINES_PER_VALUE * FEW + LINES_FOR_NUMBERS + 1)


@cython.final
@cython.cclass
class History:
    """The values that a slot has held, as hashes, while they are few."""

    policy = cython.declare(cython.int, visibility="public")
    lines = cython.declare(cython.longlong, visibility="public")
    values = cython.declare(list, visibility="public")

    def __init__(self) -> None:
        self.policy, self.lines, self.values = LEARNING, 0, []

    @cython.cfunc
    def has_settled(self, on_numbers: cython.bint) -> cython.bint:
        return self.lines > LINES_PER_VALUE * len(self.values) + LINES_FOR_NUMBERS * on_numbers

    @cython.ccall
    def add(self, value: Any, lines: cython.longlong) -> cython.bint:
        """Returns whether that changed anything."""
        if self.policy == FREE:
            return False
        before: cython.longlong = self.lines
        self.lines = min(before + lines, MOST_LINES)
        if value in self.values:
            return self.lines != before
        self.values.append(value)
        if self.policy == WATCHED:
            del self.values[:-MOST_WATCHED]
        elif len(self.values) > FEW:
            self.free()
        return True

    @cython.ccall
    def free(self) -> cython.int:
        if self.policy != WATCHED:
            self.policy, self.lines, self.values = FREE, 0, []
        return 0

    def watch(self, watched: bool) -> None:
        """Make every new value news, or none."""
        self.policy = WATCHED if watched else LEARNING
        self.free()

    def take_over(self, other: Any) -> None:
        if other.policy == WATCHED:
            self.policy = WATCHED
        elif other.policy == FREE:
            self.free()
        for index, value in enumerate(other.values):
            self.add(value, 0 if index else other.lines)


@cython.final
@cython.cclass
class Template:
    id = cython.declare(cython.longlong, visibility="public")
    pattern = cython.declare(str, visibility="readonly")
    text = cython.declare(str, visibility="public")  # for people, with `<*>` for each slot
    layout = cython.declare(str, visibility="public")  # see spelling.py
    count = cython.declare(cython.longlong, visibility="public")
    # Its first and last lines: their places in the stream, and when they were taken.
    first_n = cython.declare(cython.longlong, visibility="public")
    last_n = cython.declare(cython.longlong, visibility="public")
    first_time = cython.declare(cython.longlong, visibility="public")
    last_time = cython.declare(cython.longlong, visibility="public")
    levels = cython.declare(tuple, visibility="public")  # that its lines have had
    inherited = cython.declare(cython.bint, visibility="public")  # see first_release.py
    stored: tuple[Any, ...] | None  # the histories as a row has them, unless they have changed
    known: list[Any] | None  # the histories by stretch and rank; None until they are first needed
    # To spare most lines a look at those: a bit for each early place that is known to be FREE,
    # and the key of a level that is among `levels`.
    free: cython.uchar[32]
    level_key: cython.ulonglong

    def __init__(self, id: int, row: Any) -> None:
        self.id, self.known = id, None
        self.pattern, self.text, self.layout, self.levels, self.inherited = row[:5]
        self.count, self.first_n, self.last_n, self.first_time, self.last_time = row[5:10]
        self.stored = row[10]

    @cython.cfunc
    def at(self, stretch: cython.Py_ssize_t, rank: cython.Py_ssize_t) -> History:
        """The history of a place. That of a place which has held nothing is empty."""
        if self.known is None:
            self.known = [[] for _ in range(self.pattern.count(" ") + 1)]
            for place, policy, lines, values in self.stored or ():
                history = self.at(place // STRETCH, place % STRETCH)
                history.policy, history.lines, history.values = policy, lines, list(values)
        if stretch >= len(self.known):  # a place that a crowded last stretch has run over into
            return History()
        ranks: list[History] = self.known[stretch]
        while len(ranks) <= rank:
            ranks.append(History())
        return ranks[rank]

    @cython.cfunc
    @cython.inline
    def heeded(self, stretch: cython.Py_ssize_t, rank: cython.Py_ssize_t) -> History | None:
        """The history of a place, unless that is FREE."""
        is_early: cython.bint = stretch < 32 and rank < 8
        if is_early and self.free[stretch] >> rank & 1:
            return None
        history = self.at(stretch, rank)
        if history.policy != FREE:
            return history
        if is_early:
            self.free[stretch] |= 1 << rank
        return None

    @cython.cfunc
    @cython.inline
    def note(self, n: cython.longlong, time: cython.longlong) -> cython.int:
        self.count, self.last_n, self.last_time = self.count + 1, n, time
        return 0

    def history(self, place: int) -> History:
        """For the caller to change."""
        history, self.stored = self.at(place // STRETCH, place % STRETCH), None
        memset(self.free, 0, 32)
        return history

    def forget_values(self) -> None:
        self.known, self.stored = None, ()
        memset(self.free, 0, 32)

    def is_stored(self) -> bool:
        """Whether its histories are as its last `row` had them."""
        return self.stored is not None

    def shape(self) -> tuple[Any, ...]:
        """What a version keeps of it."""
        return self.pattern, self.text, self.layout, self.levels, self.inherited

    def row(self) -> tuple[Any, ...]:
        """All but the id, as plain values that do not change."""
        if self.stored is None:
            one: History
            self.stored = tuple(
                [
                    (stretch * STRETCH + rank, one.policy, one.lines, tuple(one.values))
                    for stretch, ranks in enumerate(self.known or ())
                    for rank, one in enumerate(ranks)
                    if one.policy or one.values
                ]
            )
        seen = [self.count, self.first_n, self.last_n, self.first_time, self.last_time]
        return (*self.shape(), *seen, self.stored)


def counts_of(templates: dict[int, Template], first: int, size: int) -> list[int]:
    """For each of `size` ids from `first` on: its count, last n and last time, or zeros."""
    numbers: list[int] = []
    for id in range(first, first + size):
        one: Template | None = templates.get(id)
        if one is None:
            numbers.extend([0, 0, 0])
        else:
            numbers.extend([one.count, one.last_n, one.last_time])
    return numbers


def recount(templates: dict[int, Template], first: int, numbers: Any) -> None:
    """Undo `counts_of`, for the templates that do not have a later line already."""
    place: cython.Py_ssize_t
    for place in range(0, len(numbers) - 2, 3):
        one: Template | None = templates.get(first + place // 3)
        if one is not None and numbers[place + 1] > one.last_n:
            one.count, one.last_n = numbers[place], numbers[place + 1]
            one.last_time = numbers[place + 2]
