"""Which oracle gets which query. There is no I/O here, and the caller says what time it is.

The learner poses a *round* of questions. Each is lent to one oracle at a time. It goes to another
when that oracle leaves, or has been silent for `timeout`; a late answer still counts. No oracle is
sent a query that it holds already, and nobody is sent one that has been answered.

A question that was answered "don't know" has left its round. It is offered to oracles of other
names when there is nothing else to ask.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, inf

from streamlearn.trees.forest import Node


@dataclass(eq=False)
class Oracle:
    name: str
    held: set[Node] = field(default_factory=set)
    heard: float = 0.0  # when it last answered, or was given work while it owed none
    overdue: bool = False


class Broker:
    def __init__(self, timeout: float) -> None:
        self.oracles: set[Oracle] = set()
        self.open: set[Node] = set()  # of the round, and not yet answered
        self._timeout = timeout
        self._round_size = 0
        self._queue: deque[Node] = deque()  # may also have some that are answered or lent since
        self._lent: dict[Node, Oracle] = {}
        self._unstored: set[Node] = set()  # answered, though a round on its way here may have them
        self._doubts: dict[Node, set[str]] = {}
        self._untried: dict[str, dict[Node, None]] = {}  # the doubts, for each name that has asked

    def pose(self, questions: Iterable[Node]) -> None:
        """These take the place of the last round."""
        self._queue = deque(node for node in questions if node not in self._unstored)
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

    def lend(self, oracle: Oracle, limit: int, now: float) -> list[Node]:
        """Up to `limit` queries, and no more than this oracle's share of the round."""
        for other in self.oracles:
            if other is not oracle and self._due(other) <= now:
                other.overdue = True
                self._take_back(other)
        if oracle.overdue and not all(other.overdue for other in self.oracles):
            return []  # it would hold up every round
        limit = min(limit, ceil(self._round_size / len(self.oracles))) if self.open else limit
        nodes = self._from_round(oracle, limit) if self.open else self._from_doubts(oracle, limit)
        if nodes and (oracle.overdue or not oracle.held):
            oracle.heard, oracle.overdue = now, False
        oracle.held.update(nodes)
        self._lent.update(dict.fromkeys(nodes, oracle))
        return nodes

    def deadline(self, oracle: Oracle) -> float:
        """When another's silence may next free some queries for this one."""
        return min((self._due(other) for other in self.oracles - {oracle}), default=inf)

    def answered(self, oracle: Oracle, nodes: list[Node], now: float) -> None:
        """Call `stored` for the same nodes once the learner has them."""
        oracle.heard, oracle.overdue = now, False
        oracle.held.difference_update(nodes)
        self.open.difference_update(nodes)
        self._unstored.update(nodes)
        for node in nodes:
            self._lent.pop(node, None)

    def stored(self, nodes: list[Node]) -> None:
        self._unstored.difference_update(nodes)

    def doubted(self, node: Node, names: Iterable[str]) -> None:
        """Nobody has said yes or no, and oracles of these names do not know."""
        self._doubts.setdefault(node, set()).update(names)
        for name, untried in self._untried.items():
            if name in self._doubts[node]:
                untried.pop(node, None)
            else:
                untried[node] = None

    def settled(self, nodes: Iterable[Node]) -> None:
        """These have a yes or a no."""
        for node in self._doubts.keys() & nodes if self._doubts else ():
            del self._doubts[node]
            for untried in self._untried.values():
                untried.pop(node, None)

    def _due(self, oracle: Oracle) -> float:
        return oracle.heard + self._timeout if oracle.held and not oracle.overdue else inf

    def _take_back(self, oracle: Oracle) -> None:
        for node in oracle.held:
            if self._lent.get(node) is oracle:
                del self._lent[node]
                self._queue.appendleft(node)

    def _from_round(self, oracle: Oracle, limit: int) -> list[Node]:
        nodes: dict[Node, None] = {}
        passed = []
        while self._queue and len(nodes) < limit:
            node = self._queue.popleft()
            if node in self.open and node not in self._lent:
                if node in oracle.held:
                    passed.append(node)
                else:
                    nodes[node] = None
        self._queue.extend(passed)
        return list(nodes)

    def _from_doubts(self, oracle: Oracle, limit: int) -> list[Node]:
        name = oracle.name
        if name not in self._untried:
            self._untried[name] = {n: None for n, by in self._doubts.items() if name not in by}
        taken = (self._lent, oracle.held, self._unstored)
        free = (node for node in self._untried[name] if not any(node in some for some in taken))
        return list(islice(free, limit))
