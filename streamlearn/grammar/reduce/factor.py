"""Name a set of alternatives that stands in several places.

    S -> go north | go south | go west | look north | look south | look west

becomes `S -> go D | look D` and `D -> north | south | west`. A *frame* is a rule with a gap. If
each of m fillers fits each of f frames, m * f rules can be written as m + f. Finding the largest
such block is hard, so blocks are grown greedily.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal

EDGE = 12  # the longest filler that is sought, unless it is a whole body
WORTHWHILE = 20  # a round that saves less than one rule in so many is the last
STEPS = 100  # what handling a frame costs, in steps of the chart


class Frame(NamedTuple):
    head: int
    before: Body
    after: Body


def factored(grammar: Grammar, budget: int) -> Grammar:
    """The same language. The nonterminals that are added have no name yet."""
    factoring = _Factoring(grammar, budget)
    while factoring.round():
        pass
    added = [Nonterminal("", ())] * (len(factoring.bodies) - len(grammar.nonterminals))
    if not added:
        return grammar
    return Grammar(
        tuple(
            nonterminal._replace(bodies=tuple(bodies))
            for nonterminal, bodies in zip(
                [*grammar.nonterminals, *added], factoring.bodies, strict=True
            )
        )
    )


def _saving(fillers: int, frames: int) -> int:
    return fillers * frames - fillers - frames


def _gaps(size: int) -> Iterator[tuple[int, int]]:
    """Each symbol of a body, its short beginnings and ends, and the whole."""
    yield from ((at, at + 1) for at in range(size))
    for length in range(2, min(size, EDGE + 1)):
        yield from ((0, length), (size - length, size))
    if size > 1:
        yield 0, size


class _Factoring:
    def __init__(self, grammar: Grammar, budget: int) -> None:
        self.bodies = [dict.fromkeys(nonterminal.bodies) for nonterminal in grammar.nonterminals]
        self._left = budget // STEPS

    def round(self) -> bool:
        """Returns whether enough was saved to try again."""
        open_ = [(head, bodies) for head, bodies in enumerate(self.bodies) if len(bodies) > 1]
        self._left -= sum(len(body) * (3 + len(body) // 8) for _, own in open_ for body in own)
        if self._left < 0:
            return False
        fillers: dict[tuple[int, Body, Body], list[Body]] = defaultdict(list)
        for head, bodies in open_:
            for body in bodies:
                for start, end in _gaps(len(body)):
                    fillers[head, body[:start], body[end:]].append(body[start:end])
        self._fillers = {Frame(*frame): own for frame, own in fillers.items() if len(own) > 1}
        self._frames: dict[Body, list[Frame]] = defaultdict(list)
        for frame, own in self._fillers.items():
            for filler in own:
                self._frames[filler].append(frame)
        before = sum(map(len, self.bodies))
        for frame in sorted(self._fillers, key=lambda frame: -len(self._fillers[frame])):
            if self._left > 0:
                self._extract(*self._block(frame))
        return before - sum(map(len, self.bodies)) > before // WORTHWHILE

    def _fitting(self, frame: Frame, fillers: list[Body]) -> list[Body]:
        self._left -= len(fillers)
        head, before, after = frame
        return [filler for filler in fillers if before + filler + after in self.bodies[head]]

    def _block(self, seed: Frame) -> tuple[list[Frame], list[Body]]:
        frames, fillers = [seed], self._fitting(seed, self._fillers[seed])
        near = Counter([frame for filler in fillers for frame in self._frames[filler]])
        self._left -= near.total()
        for frame, shared in near.most_common():
            saved = _saving(len(fillers), len(frames))
            if shared < 2 or _saving(shared, len(frames) + 1) < saved:
                break
            if frame != seed:
                common = self._fitting(frame, fillers)
                if len(common) > 1 and _saving(len(common), len(frames) + 1) >= saved:
                    fillers = common
                    frames.append(frame)
        return frames, fillers

    def _extract(self, frames: list[Frame], fillers: list[Body]) -> None:
        if _saving(len(fillers), len(frames)) <= 0:
            return
        new = len(self.bodies)
        self.bodies.append(dict.fromkeys(fillers))
        for head, before, after in frames:
            for filler in fillers:
                self.bodies[head].pop(before + filler + after, None)
            self.bodies[head][*before, new, *after] = None
