"""Which oracle gets which query. There is no I/O here, and the caller says what time it is.

The learner poses a *round* of questions. Each is lent to one oracle at a time. It goes to another
when that oracle leaves, or has been silent for `timeout`; a late answer still counts. No oracle is
sent a query that it holds already, and nobody is sent one that has been answered.

A question that was answered "don't know" has left its round. It is offered to oracles of other
names when there is nothing else to ask.

With a `budget`, no more than that many different queries are ever lent.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, inf

Query = int  # its number in the model


@dataclass(eq=False)
class Oracle:
    name: str
    held: set[Query] = field(default_factory=set)
    heard: float = 0.0  # when it last answered, or was given work while it owed none
    overdue: bool = False


class Broker:
    def __init__(self, timeout: float, budget: float = inf) -> None:
        self.oracles: set[Oracle] = set()
        self.open: set[Query] = set()  # of the round, and not yet answered
        self._timeout, self._budget = timeout, budget
        self._paid: set[Query] = set()  # those lent so far, if there is a budget
        self._round_size = 0
        self._queue: deque[Query] = deque()  # may also have some that are answered or lent since
        self._lent: dict[Query, Oracle] = {}
        self._unstored: set[Query] = set()  # answered, though a round on its way here may have them
        self._doubts: dict[Query, set[str]] = {}
        self._untried: dict[str, dict[Query, None]] = {}  # the doubts, for each name that has asked

    @property
    def left(self) -> float:
        """How many more queries the budget allows, counting those that are open and paid for."""
        return self._budget - len(self._paid) + len(self._paid & self.open)

    @property
    def spent(self) -> bool:
        """Whether the budget is used up, and no query that it paid for is still open."""
        return len(self._paid) >= self._budget and self._paid.isdisjoint(self.open)

    def pose(self, questions: Iterable[Query]) -> None:
        """These take the place of the last round."""
        self._queue = deque(query for query in questions if query not in self._unstored)
        self.open, self._round_size = set(self._queue), len(self._queue)

    def join(self, name: str) -> Oracle:
        oracle = Oracle(name)
        self.oracles.add(oracle)
        return oracle

    def leave(self, oracle: Oracle) -> None:
        self.oracles.discard(oracle)
        self.release(oracle)

    def release(self, oracle: Oracle) -> None:
        """It owes nothing any more, and may be sent the same queries again."""
        self._take_back(oracle)
        oracle.held.clear()

    def lend(self, oracle: Oracle, limit: int, now: float) -> list[Query]:
        """Up to `limit` queries, and no more than this oracle's share of the round."""
        for other in self.oracles:
            if other is not oracle and self._due(other) <= now:
                other.overdue = True
                self._take_back(other)
        if oracle.overdue and not all(other.overdue for other in self.oracles):
            return []  # it would hold up every round
        limit = min(limit, ceil(self._round_size / len(self.oracles))) if self.open else limit
        queries = self._from_round(oracle, limit) if self.open else self._from_doubts(oracle, limit)
        if queries and (oracle.overdue or not oracle.held):
            oracle.heard, oracle.overdue = now, False
        oracle.held.update(queries)
        self._lent.update(dict.fromkeys(queries, oracle))
        return queries

    def deadline(self, oracle: Oracle) -> float:
        """When another's silence may next free some queries for this one."""
        return min((self._due(other) for other in self.oracles - {oracle}), default=inf)

    def answered(self, oracle: Oracle, queries: list[Query], now: float) -> None:
        """Call `stored` for the same queries once the learner has them."""
        oracle.heard, oracle.overdue = now, False
        oracle.held.difference_update(queries)
        self.open.difference_update(queries)
        self._unstored.update(queries)
        for query in queries:
            self._lent.pop(query, None)

    def stored(self, queries: list[Query]) -> None:
        self._unstored.difference_update(queries)

    def doubted(self, query: Query, names: Iterable[str]) -> None:
        """Nobody has said yes or no, and oracles of these names do not know."""
        self._doubts.setdefault(query, set()).update(names)
        for name, untried in self._untried.items():
            if name in self._doubts[query]:
                untried.pop(query, None)
            else:
                untried[query] = None

    def settled(self, queries: Iterable[Query]) -> None:
        """These have a yes or a no."""
        for query in self._doubts.keys() & queries if self._doubts else ():
            del self._doubts[query]
            for untried in self._untried.values():
                untried.pop(query, None)

    def _pay(self, query: Query) -> bool:
        if len(self._paid) < self._budget < inf:
            self._paid.add(query)
        return self._budget == inf or query in self._paid

    def _due(self, oracle: Oracle) -> float:
        return oracle.heard + self._timeout if oracle.held and not oracle.overdue else inf

    def _take_back(self, oracle: Oracle) -> None:
        for query in oracle.held:
            if self._lent.get(query) is oracle:
                del self._lent[query]
                self._queue.appendleft(query)

    def _from_round(self, oracle: Oracle, limit: int) -> list[Query]:
        queries: dict[Query, None] = {}
        passed = []
        while self._queue and len(queries) < limit:
            query = self._queue.popleft()
            if query in self.open and query not in self._lent and self._pay(query):
                if query in oracle.held:
                    passed.append(query)
                else:
                    queries[query] = None
        self._queue.extend(passed)
        return list(queries)

    def _from_doubts(self, oracle: Oracle, limit: int) -> list[Query]:
        name = oracle.name
        if name not in self._untried:
            self._untried[name] = {n: None for n, by in self._doubts.items() if name not in by}
        taken = (self._lent, oracle.held, self._unstored)
        free = (query for query in self._untried[name] if not any(query in some for some in taken))
        return list(filter(self._pay, islice(free, limit)))
