"""The sentences of a substitution graph, indexed to find short evidence.

The graph keeps only the edges that joined two classes. They make a chain between any two phrases
of a class, but seldom a short one. The other edges are found again here, in the text itself, which
is searched as one string with a character for each token.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import nsmallest
from itertools import accumulate, cycle, filterfalse, pairwise
from typing import NamedTuple

from streamlearn.grammar.table import Phrase, padded
from streamlearn.learners.substitution.evidence import Substitution
from streamlearn.learners.substitution.learner import SubstitutionLearner

INDEXED = 1_000_000  # tokens; later sentences serve as evidence only where the graph names them
OCCURRENCES = 2000  # the most that are looked at, of one phrase
STEPS = 100_000  # sentences looked at in search of one chain
SEARCHES = 4  # that may use up their steps, before the later ones for a question get few
BEAM = 10  # phrases at each distance from an end, from which that search goes on

_BREAK, _UNKNOWN = "\0", "\1"
Context = tuple[str, str]  # with k + l > 0 it takes in the phrase's own edges


class Link(NamedTuple):
    """Two input sentences that differ in one phrase. All are padded with their marks."""

    before: Phrase
    left: Phrase
    right: Phrase
    after: Phrase
    numbers: tuple[int, int]  # for `Learner.sentence`


class SentenceIndex:
    def __init__(self, learner: SubstitutionLearner) -> None:
        self.learner, self.graph = learner, learner.graph
        self._contexts: dict[Phrase, dict[Context, int]] = {}
        self._neighbours: dict[Phrase, list[str]] = {}
        self._steps = 0
        self._codes: dict[str, str] = {}
        self._coded: dict[str, int] = {}  # the number of each sentence
        codes, room = self._codes, INDEXED
        for number in self.graph.sentences():
            sentence = self.sentence(number)
            if (room := room - len(sentence)) < 0:
                break
            for token in sentence:
                if token not in codes:
                    codes[token] = chr(len(codes) + 2)
            self._coded["".join(map(codes.__getitem__, sentence))] = number
        self._tokens = {code: token for token, code in codes.items()}
        self._lines = list(self._coded)
        self._text = _BREAK.join(self._lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def sentence(self, number: int) -> Phrase:
        return padded(self.learner.sentence(number), self.learner.k, self.learner.l)

    def number(self, sentence: Phrase) -> int | None:
        return self._coded.get(self._code(sentence))

    def occurrences(self, phrase: Phrase) -> Iterator[tuple[int, int]]:
        """Sentences that hold the phrase, and where."""
        return ((self._coded[line], at) for line, at in self._find(self._code(phrase)))

    def similar(self, phrase: Phrase, most: int) -> list[int]:
        """The sentences that have most of a phrase's tokens and pairs, the rare ones above all."""
        code, scores = self._code(phrase), Counter[str]()
        for piece in dict.fromkeys([*code, *map("".join, pairwise(code))][:200]):
            lines = dict.fromkeys(line for line, _ in self._find(piece))
            weight = 4 + 20 // (len(lines) + 1)
            for line in lines:
                scores[line] += weight
        for line in scores:
            scores[line] -= abs(len(line) - len(code))
        return [self._coded[line] for line, _ in scores.most_common(most)]

    def afresh(self) -> None:
        """Begin a question, whose answer is not to depend on those before it."""
        self._contexts.clear()
        self._neighbours.clear()
        self._steps = 0

    def share_a_context(self, one: Phrase, other: Phrase) -> bool:
        return not self._contexts_of(one).keys().isdisjoint(self._contexts_of(other))

    def link(self, edge: Substitution) -> Link:
        first, second = self.sentence(edge.left_sentence), self.sentence(edge.right_sentence)
        for at in range(len(first)):
            before, after = first[:at], first[at + len(edge.left) :]
            if first == before + edge.left + after and second == before + edge.right + after:
                return Link(before, edge.left, edge.right, after, edge[2:])
        raise AssertionError("an edge has no shared context")

    def chain(self, one: Phrase, other: Phrase) -> list[Link]:
        """Links from one phrase to another of its class: as few as a short search finds."""
        if one == other:
            return []
        best = self._through([one, other], one, other)
        if not best:
            kept = self.graph.evidence(one, other) or []
            stones = self._between(one, other) if len(kept) > 2 else []
            best = self._through([one, *stones, *(edge.right for edge in kept)], one, other, kept)
        return list(map(self.link, best))

    def _between(self, one: Phrase, other: Phrase) -> list[Phrase]:
        """Phrases that may lie on a short chain: those met in spreading out from both ends.

        Short phrases have the most contexts, so it spreads from those.
        """
        limit = self._steps + (STEPS if self._steps < SEARCHES * STEPS else STEPS // 20)
        fronts = [[one], [other]]
        reached = [{self._code(one)}, {self._code(other)}]
        stones: list[Phrase] = []
        for side in cycle((0, 1)):
            found: dict[str, None] = {}
            for phrase in fronts[side]:
                stones.append(phrase)
                neighbours = self._neighbours_of(phrase)
                if met := reached[1 - side].intersection(neighbours):
                    return [*stones, self._decode(min(sorted(met), key=len))]
                if self._steps > limit:
                    return stones
                found.update(dict.fromkeys(filterfalse(reached[side].__contains__, neighbours)))
            reached[side].update(found)
            fronts[side] = list(map(self._decode, nsmallest(BEAM, found, key=len)))
            if not any(fronts):
                break
        return stones

    def _through(
        self, stones: list[Phrase], one: Phrase, other: Phrase, known: Iterable[Substitution] = ()
    ) -> list[Substitution]:
        """The shortest chain by way of these phrases alone, breadth first. Empty if none."""
        standing: dict[Context, list[Phrase]] = {}
        for phrase in dict.fromkeys(stones):
            for context in self._contexts_of(phrase):
                standing.setdefault(context, []).append(phrase)
        onward = {edge.left: edge for edge in known}
        chains: dict[Phrase, list[Substitution]] = {one: []}
        queue = deque([one])
        while queue and other not in chains:
            phrase = queue.popleft()
            edges = [
                Substitution(phrase, mate, number, self._contexts[mate][context])
                for context, number in self._contexts[phrase].items()
                for mate in standing.pop(context, ())
                if mate not in chains
            ]
            for edge in edges + ([onward[phrase]] if phrase in onward else []):
                if edge.right not in chains:
                    chains[edge.right] = [*chains[phrase], edge]
                    queue.append(edge.right)
        return chains.get(other, [])

    def _contexts_of(self, phrase: Phrase) -> dict[Context, int]:
        """Each with its sentence, the short ones first."""
        if phrase not in self._contexts:
            k, l = self.learner.k, self.learner.l
            found = sorted(self._find(self._code(phrase)), key=lambda each: len(each[0]))
            self._steps += len(found) + len(self._text) // 1000
            self._contexts[phrase] = {
                (line[: at + k], line[at + len(phrase) - l :]): self._coded[line]
                for line, at in found
            }
        return self._contexts[phrase]

    def _neighbours_of(self, phrase: Phrase) -> list[str]:
        """The codes of phrases that share a context with this one."""
        if phrase not in self._neighbours:
            k, l = self.learner.k, self.learner.l
            found, limit = [], self._steps + STEPS // 3
            for left, right in self._contexts_of(phrase):
                least = len(left) + len(right) + (not k + l)
                lines = self._around(left, right)
                found += [
                    line[len(left) - k : len(line) - len(right) + l]
                    for line in lines
                    if line.startswith(left) and line.endswith(right) and len(line) >= least
                ]
                self._steps += 3 + len(lines) // 4
                if self._steps > limit:
                    break
            self._neighbours[phrase] = found
        self._steps += len(self._neighbours[phrase]) // 8
        return self._neighbours[phrase]

    def _around(self, left: str, right: str) -> list[str]:
        """The sentences that begin with `left` or those that end with `right`: the fewer."""
        forward, backward, by_ending = self._sorted
        starts, ends = _starting(forward, left), _starting(backward, right[::-1])
        if starts.stop - starts.start <= ends.stop - ends.start:
            return forward[starts]
        return by_ending[ends]

    @cached_property
    def _sorted(self) -> tuple[list[str], list[str], list[str]]:
        backward = sorted(self._text[::-1].split(_BREAK))
        return sorted(self._lines), backward, [line[::-1] for line in backward]

    def _find(self, code: str) -> Iterator[tuple[str, int]]:
        place = -1
        for _ in range(OCCURRENCES):
            if (place := self._text.find(code, place + 1)) < 0:
                return
            index = bisect_right(self._starts, place) - 1
            yield self._lines[index], place - self._starts[index]

    def _code(self, phrase: Phrase) -> str:
        return "".join([self._codes.get(token, _UNKNOWN) for token in phrase])

    def _decode(self, code: str) -> Phrase:
        return tuple(map(self._tokens.__getitem__, code))


def _starting(lines: list[str], start: str) -> slice:
    return slice(bisect_left(lines, start), bisect_left(lines, start + "\U0010ffff"))
