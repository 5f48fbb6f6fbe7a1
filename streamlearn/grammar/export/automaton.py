"""An expression as a deterministic automaton, for a format that can't look ahead or behind.

This is the subset construction, over classes of characters that the expression never tells apart.
A *thread* is a node of the nondeterministic automaton with the looks ahead that it has passed and
that are still open. Each of those is a set of threads in its turn, which reads on along with it.
A look behind is a search for its part that runs from the start, and is asked when a thread gets
there.
"""

from collections.abc import Iterable
from typing import NamedTuple

from streamlearn.grammar.characters import Characters
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.export.expressions import Choice, Expression, Look, Repeat, Series

MOST_NODES = 50_000
MOST_STEPS = 1_000_000  # threads moved

Threads = frozenset[tuple[int, "frozenset[tuple[Threads, bool]]"]]  # a look has its `negated`

END, REST = 0, 1  # nodes that accept: where the text ends, and whatever follows
MATCHED: Threads = frozenset([(REST, frozenset())])


class State(NamedTuple):
    accepting: bool
    moves: dict[int, Characters]  # by the state to which they lead


class _Node(NamedTuple):
    following: list[int]
    takes: int | None = None  # the number of a set of characters
    look: Look | None = None
    part: int = 0  # of a look ahead, its first node; of a look behind, the number of its search


class _Place(NamedTuple):
    threads: Threads
    searches: tuple[Threads, ...]
    at_word: bool  # whether the text so far could end a token


def automaton(expression: Expression, allowed: Characters, marks: Characters) -> list[State]:
    """For its texts of `allowed` characters with no mark at an edge. State 0 is the start."""
    machine = _Machine(allowed)
    start = machine.add(expression, END)
    classes = machine.classes(marks)
    searches, found = machine.search([frozenset()] * len(machine.searches))
    places = [_Place(machine.closure([(start, frozenset())], found), searches, False)]
    numbers: dict[_Place, int] = {}  # without the start, which no mark may leave
    states: list[State] = []
    for place in places:
        moves: dict[int, Characters] = {}
        for members, sets, is_mark in classes:
            searches, found = machine.search([machine.step(s, sets, ()) for s in place.searches])
            threads = machine.step(place.threads, sets, found)
            if threads and (states or not is_mark):
                after = _Place(threads, () if threads == MATCHED else searches, not is_mark)
                if (number := numbers.setdefault(after, len(places))) == len(places):
                    places.append(after)
                moves[number] = moves.get(number, 0) | members
        states.append(State(place.at_word and _accepts(place.threads), moves))
    return _without_dead_ends(states)


def _accepts(threads: Threads) -> bool:
    return any(
        node in (END, REST) and all(_accepts(open) != negated for open, negated in looks)
        for node, looks in threads
    )


def _without_dead_ends(states: list[State]) -> list[State]:
    sources: list[list[int]] = [[] for _ in states]
    for number, state in enumerate(states):
        for target in state.moves:
            sources[target].append(number)
    due = [number for number, state in enumerate(states) if state.accepting]
    live = {0, *due}
    while due:
        new = set(sources[due.pop()]) - live
        live |= new
        due += new
    places = {old: new for new, old in enumerate(sorted(live))}
    return [
        State(accepting, {places[target]: one for target, one in moves.items() if target in live})
        for accepting, moves in map(states.__getitem__, places)
    ]


class _Machine:
    def __init__(self, allowed: Characters) -> None:
        self._allowed = allowed
        self._sets = {allowed: 0}
        self._nodes = [_Node([]), _Node([REST], takes=0)]
        self.searches: list[int] = []  # the first node of each look behind
        self._searched: dict[Characters, int] = {}
        self._steps = 0

    def add(self, expression: Expression, then: int) -> int:
        """The first node of the expression, which goes on to `then`."""
        if isinstance(expression, int):
            return self._node(_Node([then], self._sets.setdefault(expression, len(self._sets))))
        if isinstance(expression, Series):
            for part in reversed(expression.parts):
                then = self.add(part, then)
            return then
        if isinstance(expression, Choice):
            return self._node(_Node([self.add(part, then) for part in expression.parts]))
        if isinstance(expression, Repeat):
            return self._repeat(expression, then)
        part = expression.part
        first = self._search(part) if expression.behind else self.add(part, REST)
        return self._node(_Node([then], look=expression, part=first))

    def _search(self, part: Expression) -> int:
        if isinstance(part, int) and part in self._searched:
            return self._searched[part]
        if isinstance(part, int):
            self._searched[part] = len(self.searches)
        self.searches.append(self.add(part, END))
        return len(self.searches) - 1

    def _repeat(self, expression: Repeat, then: int) -> int:
        part, least, most = expression
        if most is not None:
            first = then
            for _ in range(most - least):
                first = self._node(_Node([self.add(part, first), then]))
        elif part == self._allowed and then in (END, REST):
            first = REST
        else:
            first = self._node(_Node([then]))
            self._nodes[first].following.append(self.add(part, first))
        for _ in range(least):
            first = self.add(part, first)
        return first

    def _node(self, node: _Node) -> int:
        if len(self._nodes) > MOST_NODES:
            raise _too_large()
        self._nodes.append(node)
        return len(self._nodes) - 1

    def classes(self, marks: Characters) -> list[tuple[Characters, set[int], bool]]:
        """Each with the numbers of the sets that hold it, and whether it is of marks."""
        classes = [self._allowed]
        for members in (marks, *self._sets):
            classes = [part for one in classes for part in (one & members, one & ~members) if part]
        return [
            (one, {n for members, n in self._sets.items() if one & members}, bool(one & marks))
            for one in classes
        ]

    def search(self, going: list[Threads]) -> tuple[tuple[Threads, ...], tuple[bool, ...]]:
        """The searches with a new start here, and whether each has a match that ends here."""
        searches = tuple(
            threads | self.closure([(first, frozenset())], ())
            for first, threads in zip(self.searches, going, strict=False)
        )
        return searches, tuple(map(_accepts, searches))

    def step(self, threads: Threads, sets: set[int], found: tuple[bool, ...]) -> Threads:
        self._steps += len(threads)
        if self._steps > MOST_STEPS:
            raise _too_large()
        moved = []
        for node, looks in threads:
            if self._nodes[node].takes in sets:
                after = _open([(self.step(one, sets, found), negated) for one, negated in looks])
                if after is not None:
                    moved.append((self._nodes[node].following[0], after))
        return self.closure(moved, found)

    def closure(
        self, threads: list[tuple[int, frozenset[tuple[Threads, bool]]]], found: tuple[bool, ...]
    ) -> Threads:
        """Where these threads get without reading."""
        seen, waiting = set(), set()
        while threads:
            if (thread := threads.pop()) in seen:
                continue
            seen.add(thread)
            following, takes, look, part = self._nodes[thread[0]]
            looks: frozenset[tuple[Threads, bool]] | None = thread[1]
            if takes is not None or not following:
                waiting.add(thread)
                continue
            if look and look.behind:
                looks = looks if found[part] != look.negated else None
            elif look:
                ahead = self.closure([(part, frozenset())], found)
                looks = _open([*thread[1], (ahead, look.negated)])
            if looks is not None:
                threads += [(node, looks) for node in following]
        return MATCHED if waiting >= MATCHED else frozenset(waiting)


def _open(looks: Iterable[tuple[Threads, bool]]) -> frozenset[tuple[Threads, bool]] | None:
    """Those that are not yet decided; None if one has failed."""
    kept = []
    for threads, negated in looks:
        if threads and threads != MATCHED:
            kept.append((threads, negated))
        elif bool(threads) == negated:
            return None
    return frozenset(kept)


def _too_large() -> ExportError:
    return ExportError("too many states to be written as rules; try smaller counts in its repeats")
