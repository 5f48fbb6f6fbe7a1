"""Sentences of a grammar, each once: the shortest first, or at random.

The grammar is trimmed, and has no empty body and no cycle of unit rules.
"""

from collections.abc import Generator, Iterator
from itertools import accumulate, islice
from random import Random

from streamlearn.grammar.cfg import Body, Grammar, Symbol, span, token_of
from streamlearn.grammar.table import Phrase

PATIENCE = 200  # random sentences in a row that are not new, before the rest are listed

Goal = tuple[Body, int]  # some symbols, and how many tokens they are to make
Tree = list["Symbol | Tree"]
Search = Generator[Goal, list[Phrase], list[Phrase]]


def shortest_first(grammar: Grammar, longest: int) -> Iterator[Phrase]:
    """Every sentence of at most `longest` tokens. Only as many are made as are asked for."""
    if not grammar.nonterminals:
        return
    lister = _Lister(grammar)
    for length in range(lister.lengths[0], longest + 1):
        given = 0
        while True:
            phrases = lister.phrases(((0,), length))
            yield from phrases[given:]
            given = len(phrases)
            if given < lister.most:
                break
            lister.widen()


def at_random(grammar: Grammar, rng: Random, longest: int) -> Iterator[Phrase]:
    """Every sentence of at most `longest` tokens, in a random order as long as chance finds any.

    A weighted grammar's are drawn by their probabilities.
    """
    lengths = grammar.lengths()
    if lengths.get(0, longest + 1) > longest:
        return
    sampler = (_WeightedSampler if grammar.weighted else _Sampler)(grammar, lengths, rng)
    seen: set[Phrase] = set()
    misses = 0
    while misses < PATIENCE:
        sentence = sampler.sentence(longest)
        misses += 1
        if sentence is not None and sentence not in seen:
            seen.add(sentence)
            misses = 0
            yield sentence
    yield from (one for one in shortest_first(grammar, longest) if one not in seen)


class _Sampler:
    def __init__(self, grammar: Grammar, lengths: dict[int, int], rng: Random) -> None:
        self._grammar, self._lengths, self._rng = grammar, lengths, rng
        self._costs: dict[int, list[int]] = {}  # by how much each body is longer than the shortest

    def sentence(self, longest: int) -> Phrase | None:
        # By how many tokens it may be longer than the shortest.
        slack = self._rng.randint(self._lengths[0], longest) - self._lengths[0]
        tree: Tree = [0]
        # Taking the open nonterminals in random order gives each the same chance of the slack.
        open_ = [(tree, 0, 0)]
        while open_:
            pick = self._rng.randrange(len(open_))
            open_[pick], open_[-1] = open_[-1], open_[pick]
            parent, place, head = open_.pop()
            body, cost = self._choose(head, slack)
            slack -= cost
            node: Tree = [*body]
            parent[place] = node
            open_ += [(node, at, child) for at, child in enumerate(body) if isinstance(child, int)]
        return _leaves(tree)

    def _choose(self, head: int, slack: int) -> tuple[Body, int]:
        bodies = self._grammar.nonterminals[head].bodies
        if head not in self._costs:
            self._costs[head] = [span(body, self._lengths) - self._lengths[head] for body in bodies]
        costs = self._costs[head]
        pick = self._rng.randrange(len(costs))
        if costs[pick] > slack:
            pick = self._rng.choice([at for at, cost in enumerate(costs) if cost <= slack])
        return bodies[pick], costs[pick]


class _WeightedSampler:
    def __init__(self, grammar: Grammar, lengths: dict[int, int], rng: Random) -> None:
        self._grammar, self._lengths, self._rng = grammar, lengths, rng
        self._sums = [list(accumulate(one.counts)) for one in grammar.nonterminals]

    def sentence(self, longest: int) -> Phrase | None:
        """None if it turns out too long. To steer it instead would bend the probabilities."""
        tokens: list[str] = []
        due: list[Symbol] = [0]
        least = self._lengths[0]
        while due and least <= longest:
            if isinstance(symbol := due.pop(), int):
                bodies = self._grammar.nonterminals[symbol].bodies
                [body] = self._rng.choices(bodies, cum_weights=self._sums[symbol])
                least += span(body, self._lengths) - self._lengths[symbol]
                due += reversed(body)
            else:
                tokens.append(token_of(symbol))
        return None if due else tuple(tokens)


def _leaves(tree: Tree) -> Phrase:
    tokens, stack = [], [*tree]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            stack += reversed(node)
        elif not isinstance(node, int):
            tokens.append(token_of(node))
    return tuple(tokens)


class _Lister:
    """Finds the first `most` phrases of a goal. They begin the list for any larger `most`."""

    def __init__(self, grammar: Grammar) -> None:
        self.lengths = grammar.lengths()
        self.most = 16
        self._grammar = grammar
        self._found: dict[Goal, list[Phrase]] = {}

    def widen(self) -> None:
        self._found = {goal: all_ for goal, all_ in self._found.items() if len(all_) < self.most}
        self.most *= 4

    def phrases(self, goal: Goal) -> list[Phrase]:
        # A search yields each goal that it needs, as derivations are too deep for recursion.
        stack = [(goal, self._search(goal))]
        answer = None
        while stack:
            current, search = stack[-1]
            try:
                wanted = next(search) if answer is None else search.send(answer)
            except StopIteration as done:
                answer = self._found[current] = done.value
                stack.pop()
            else:
                answer = self._found.get(wanted)
                if answer is None:
                    stack.append((wanted, self._search(wanted)))
        return self._found[goal]

    def _search(self, goal: Goal) -> Search:
        (first, *others), length = goal
        rest: Body = tuple(others)
        found: dict[Phrase, None] = {}
        if not isinstance(first, int):
            ends = (yield rest, length - 1) if rest else [()] * (length == 1)
            return [(token_of(first), *end) for end in ends]
        if not rest:
            for body in self._grammar.nonterminals[first].bodies:
                if len(found) < self.most and span(body, self.lengths) <= length:
                    found.update(dict.fromkeys((yield body, length)))
            return list(islice(found, self.most))
        for cut in range(self.lengths[first], length - span(rest, self.lengths) + 1):
            if len(found) < self.most and (ends := (yield rest, length - cut)):
                starts = yield (first,), cut
                joined = (start + end for start in starts for end in ends)
                found.update(dict.fromkeys(islice(joined, self.most)))
        return list(islice(found, self.most))
