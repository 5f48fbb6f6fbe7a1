"""A derivation that a person can follow: an input sentence, and a few substitutions in it.

In the paper's grammar a phrase that was seen may be split anywhere, and each part replaced by any
member of its class, which may be split in turn. The recogniser's derivation does that at every
token, by the rules that were quickest to find. Here it is only the proof to fall back on: at each
step, a seen phrase of the right class is looked for that is already like the phrase to derive.

Phrases are those of the padded sentences throughout.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from streamlearn.grammar.table import Phrase
from streamlearn.learners.substitution.evidence import Derivation
from streamlearn.learners.substitution.sentence_index import SentenceIndex

SENTENCES = 150  # that are searched for a phrase to start from
FINALISTS = 8  # equally short derivations, among which the length of the evidence decides
LONGEST = 24  # tokens in a phrase that the search puts in or takes out
STEPS = 250_000  # for one sentence; after that the recogniser's derivation is taken as it is
SUBSTITUTION = 100  # its cost, where a token that it moves costs 1


class Replacement(NamedTuple):
    """One substitution. The sentence is then `before + new + after`, and `before` is final."""

    before: Phrase
    old: Phrase
    new: Phrase
    after: Phrase
    length: int  # of what `new` becomes in the end, by later steps inside it


class _Piece(NamedTuple):
    """A part of the phrase to derive, and a class that is known to derive it."""

    stop: int
    symbol: int
    cost: int
    proof: Derivation | None  # None if the part itself is in the class


class _Swap(NamedTuple):
    place: int  # of `phrase`, in the phrase to derive
    old: Phrase
    phrase: Phrase
    proof: Derivation | None


def derive(sample: SentenceIndex, sentence: Phrase) -> tuple[int, list[Replacement]] | None:
    """The input sentence to start from, and the steps from left to right, the outer first."""
    sample.afresh()
    if (number := sample.number(sentence)) is not None:
        return number, []
    proof = sample.graph.derivation(sentence)
    if proof is None:
        return None
    search = _Search(sample)
    form, swaps = search.plan((), proof)
    number = _nearest_sentence(sample, form)
    start = sample.sentence(number)
    steps = [Replacement((), start, form, (), len(sentence))] * (start != form)
    todo = swaps[::-1]
    while todo:
        at, old, phrase, proof = todo.pop()
        new, swaps = search.plan(old, proof) if proof else (phrase, [])
        before, after = form[:at], form[at + len(old) :]
        steps += [Replacement(before, old, new, after, len(phrase))] * (old != new)
        form = before + new + after
        todo += [swap._replace(place=at + swap.place) for swap in reversed(swaps)]
    return number, steps


def _nearest_sentence(sample: SentenceIndex, phrase: Phrase) -> int:
    """To a phrase of the sentences' class, which need not be a sentence itself."""
    number = sample.number(phrase)
    if number is None:
        number = sample.graph.sentences()[0]
        for link in sample.chain(sample.sentence(number), phrase):
            if not link.before + link.after:
                number = link.numbers[1]
    return number


class _Search:
    def __init__(self, sample: SentenceIndex) -> None:
        self.sample, self.class_of, self.steps = sample, sample.graph.class_of, STEPS
        self._spans: dict[Phrase, list[dict[int, list[int]]]] = {}
        self._costs: dict[int, int] = {}  # by the identity of a proof, which is slow to hash

    def plan(self, old: Phrase, proof: Derivation) -> tuple[Phrase, list[_Swap]]:
        """A member of the proof's class to put for `old`, or to start from, and what to swap."""
        if not self._cost(proof):
            return proof.phrase, []
        (left, right), witness, cut = proof.children, proof.witness, proof.cut
        parts = (0, witness[:cut], left), (len(left.phrase), witness[cut:], right)
        own = [_Swap(at, u, each.phrase, each) for at, u, each in parts if u != each.phrase]
        options = [(SUBSTITUTION + self._cost(proof) + 2 * len(proof.phrase), witness, own)]
        pieces = self._pieces(proof) if self.steps > 0 else []
        for start, entry in self._starts(old, proof):
            if found := self._align(start, proof.phrase, pieces):
                options.append((entry + found[0], start, found[1]))
        options.sort(key=lambda option: option[0])
        least = options[0][0] // SUBSTITUTION
        best = [option for option in options[:FINALISTS] if option[0] // SUBSTITUTION == least]
        _, new, swaps = min(best, key=lambda option: self._indirect(option[2]))
        return new, swaps

    def _indirect(self, swaps: list[_Swap]) -> int:
        """How many of them need more than one pair of sentences as their evidence."""
        return sum(not self.sample.share_a_context(swap.old, swap.phrase) for swap in swaps)

    def _cost(self, proof: Derivation) -> int:
        """Of the substitutions within a proof as it stands."""
        if id(proof) not in self._costs:
            order = [proof]
            for each in order:
                order += each.children
            for each in reversed(order):
                seen = self.class_of(each.phrase) == each.symbol
                below = sum(SUBSTITUTION + self._costs[id(child)] for child in each.children)
                self._costs[id(each)] = 0 if seen else below
        return self._costs[id(proof)]

    def _starts(self, old: Phrase, proof: Derivation) -> Iterator[tuple[Phrase, int]]:
        """Members of the class that are like the phrase, and the cost of getting to each."""
        if self.steps <= 0:
            return
        found = {old: 0} if old else {}
        wanted = set(proof.phrase)
        self.steps -= 500 * len(proof.phrase)
        for number in self.sample.similar(proof.phrase, SENTENCES // 3 if old else SENTENCES):
            sentence = self.sample.sentence(number)
            if not old:
                found[sentence] = 0
                continue
            for at, classes in enumerate(self._classes(sentence)):
                for stop in classes.get(proof.symbol, ()):
                    if stop - at > 1 and not wanted.isdisjoint(sentence[at:stop]):
                        found.setdefault(sentence[at:stop], SUBSTITUTION)
        for start, cost in list(found.items())[:SENTENCES]:
            if self.steps > 0:
                yield start, cost

    def _classes(self, phrase: Phrase) -> list[dict[int, list[int]]]:
        """For each place in a phrase, where the seen phrases of each class that begin there end."""
        if phrase not in self._spans:
            self._spans[phrase] = [{} for _ in phrase]
            for at, classes in enumerate(self._spans[phrase]):
                stops = range(at + 1, min(at + LONGEST, len(phrase)) + 1)
                self.steps -= len(stops)
                for stop in stops:
                    if symbol := self.class_of(phrase[at:stop]):
                        classes.setdefault(symbol, []).append(stop)
        return self._spans[phrase]

    def _pieces(self, proof: Derivation) -> list[list[_Piece]]:
        pieces = [
            [_Piece(stop, symbol, 0, None) for symbol, stops in classes.items() for stop in stops]
            for classes in self._classes(proof.phrase)
        ]
        todo = [(0, proof)]
        while todo:
            at, each = todo.pop()
            if each is not proof and (cost := self._cost(each)):
                pieces[at].append(_Piece(at + len(each.phrase), each.symbol, cost, each))
            for child in each.children:
                todo.append((at, child))
                at += len(child.phrase)
        return pieces

    def _align(
        self, start: Phrase, goal: Phrase, pieces: list[list[_Piece]]
    ) -> tuple[int, list[_Swap]] | None:
        """The cheapest substitutions side by side that make one phrase into the other."""
        classes = self._classes(start)
        # By place in `start`, then in `goal`: the cost so far, and the swaps as a linked list.
        reached: list[dict[int, tuple[int, _Trail]]] = [{0: (0, None)}, *({} for _ in start)]

        def offer(stop: int, place: int, cost: int, trail: _Trail) -> None:
            if place not in reached[stop] or cost < reached[stop][place][0]:
                reached[stop][place] = cost, trail

        for at, token in enumerate(start):
            for place, (cost, trail) in reached[at].items():
                if place == len(goal) or self.steps <= 0:
                    continue
                if goal[place] == token:
                    offer(at + 1, place + 1, cost, trail)
                self.steps -= 1
                for piece in pieces[place]:
                    for stop in classes[at].get(piece.symbol, ()):
                        self.steps -= 1
                        more = SUBSTITUTION + piece.cost + stop - at + piece.stop - place
                        offer(stop, piece.stop, cost + more, (trail, at, stop, place, piece))
        if len(goal) not in reached[-1]:
            return None
        (cost, trail), swaps = reached[-1][len(goal)], []
        while trail:
            trail, at, stop, place, piece = trail
            swaps.append(_Swap(place, start[at:stop], goal[place : piece.stop], piece.proof))
        return cost, swaps[::-1]


_Trail = tuple["_Trail", int, int, int, _Piece] | None
