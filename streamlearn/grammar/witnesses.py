"""The shortest sentence that uses a given rule."""

from heapq import heappop, heappush

from streamlearn.grammar.cfg import Body, Grammar, Symbol, span, token_of
from streamlearn.grammar.table import Phrase

# Rules applied one inside the next, each with the place in its body where the next one goes.
Path = list[tuple[Body, int]]


class Witnesses:
    """The grammar is trimmed."""

    def __init__(self, grammar: Grammar) -> None:
        lengths = grammar.lengths()
        self._least: dict[int, Body] = {}
        for head in lengths:  # the shorter first, so that no choice goes round in a circle
            self._least[head] = next(
                body
                for body in grammar.nonterminals[head].bodies
                if span(body, lengths) == lengths[head]
                and all(symbol in self._least for symbol in body if isinstance(symbol, int))
            )
        # Dijkstra's algorithm, for the fewest tokens around each nonterminal.
        self._above: dict[int, tuple[int, Body, int]] = {}
        around = {0: 0}
        queue = [(0, 0)] if lengths else []
        while queue:
            tokens, head = heappop(queue)
            for body in grammar.nonterminals[head].bodies if tokens == around[head] else ():
                whole = tokens + span(body, lengths)
                for place, symbol in enumerate(body):
                    if isinstance(symbol, int):
                        rest = whole - lengths[symbol]
                        if rest < around.get(symbol, rest + 1):
                            around[symbol], self._above[symbol] = rest, (head, body, place)
                            heappush(queue, (rest, symbol))

    def sentence(self, head: int, body: Body) -> Phrase:
        return self._derive(self._path(head, body))[0]

    def _path(self, head: int, body: Body) -> Path:
        path = [(body, -1)]
        while head:
            head, body, place = self._above[head]
            path.append((body, place))
        return path[::-1]

    def _derive(self, path: Path) -> tuple[Phrase, list[int], list[int]]:
        """The tokens, the node of the derivation that made each, and each node's parent."""
        tokens, owners, parents = [], [], [0]
        todo: list[tuple[Symbol, int, int | None]] = [(0, 0, 0)]  # with its place on the path
        while todo:
            symbol, owner, step = todo.pop()
            if not isinstance(symbol, int):
                tokens.append(token_of(symbol))
                owners.append(owner)
                continue
            body, onward = (self._least[symbol], -1) if step is None else path[step]
            for place in reversed(range(len(body))):
                todo.append(
                    (body[place], len(parents), (step or 0) + 1 if place == onward else None)
                )
            parents.append(owner)
        return tuple(tokens), owners, parents
