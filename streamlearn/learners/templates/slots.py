"""Which slots are open: one that has seen enough different tokens takes unseen ones.

Substitutability never accepts an unknown token, so `user ann left` and `user bob left` say nothing
of `user cyd left`. Here each sentence that no template takes becomes a *draft*,
whose places open one by one, until it is the template `user <any> left`. A place opens

1. at once if a masked token stands there, as that stands for countless others;
2. when drafts that are otherwise equal have enough different words there;
3. on a *clue* from a place that has opened elsewhere: the same word, or the same words around it.
   So `ann` is open in `ann logged in` too, whichever sentence came first.

A draft keeps at least half of its words, and punctuation never opens.

Invariants: the templates are a function of the sentences observed and their order alone, so that
replaying a journal rebuilds them; and the set of sentences that they match only grows. A change to
these rules therefore changes the language of stored versions.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from streamlearn.grammar.table import Phrase
from streamlearn.learners.templates.templates import ANY, JOINERS, Templates

# A draft is compared with this many times `enough` of the latest that share a word and its place.
NEIGHBOURS = 6
# Past this, a word in an open slot is a clue only if a draft has it: ids come without end.
MOST_CLUES = 2000
BYTES_PER_WORD = 1500  # what a draft adds to the tables, for the memory limit
BYTES_PER_CLUE = 250

Shape = tuple[str | None, ...]  # a draft's punctuation, with None for each word or slot
Places = tuple[int, ...]
Clue = str | Phrase  # a word, or the tokens around a slot


@dataclass(eq=False, slots=True)
class Draft:
    tokens: Phrase
    words: list[int]  # the places of those that it began with


class Slots:
    """Fills `templates` from a stream. `enough` different words open a slot."""

    def __init__(self, templates: Templates, enough: int) -> None:
        self.templates, self.enough = templates, enough
        self._memory = 0
        self._clues: set[Clue] = set()
        self._awaiting: defaultdict[Clue, list[tuple[Draft, int]]] = defaultdict(list)
        self._shapes: dict[Shape, int] = {}
        self._latest: defaultdict[tuple[int, int, str], deque[Draft]] = defaultdict(
            lambda: deque(maxlen=NEIGHBOURS * enough)
        )

    @property
    def memory(self) -> int:
        return self._memory + self.templates.memory

    def observe(self, sentence: Phrase, template: int | None) -> bool:
        """Take a new sentence, and `templates.first` of it. Returns whether anything changed."""
        if template is not None:
            return self._observe_fillers(sentence, self.templates[template])
        tokens, is_word = self.templates.with_runs_open(sentence), self.templates.is_word
        words = [place for place, token in enumerate(tokens) if token != ANY and is_word(token)]
        if words:
            draft = Draft(tokens, words)
            self._memory += BYTES_PER_WORD * len(words)
            neighbours = self._file(draft)
            if ANY in tokens:
                self.templates.add(tokens)
            self._open_on_sight(draft)
            self._weigh(draft, neighbours)
        return bool(words)

    def _observe_fillers(self, sentence: Phrase, template: Phrase) -> bool:
        fillers = set(sentence).difference(template, self.templates.placeholders, JOINERS)
        if len(self._clues) >= MOST_CLUES:
            fillers = {word for word in fillers if word in self._awaiting}
        if not fillers:
            return False
        tokens, before = self.templates.with_runs_open(sentence), len(self._clues)
        places = [place for place, token in enumerate(tokens) if token in fillers]
        self._heed(self._clues_at(Draft(tokens, places), places))
        return len(self._clues) > before

    def _file(self, draft: Draft) -> list[Draft]:
        """File a draft under each of its words, and return those that were there."""
        shape = tuple(None if self.templates.is_word(token) else token for token in draft.tokens)
        number = self._shapes.setdefault(shape, len(self._shapes))
        shelves = [self._latest[number, place, draft.tokens[place]] for place in draft.words]
        neighbours = list(dict.fromkeys(other for shelf in shelves for other in shelf))
        for shelf in shelves:
            shelf.append(draft)
        return neighbours

    def _open_on_sight(self, draft: Draft) -> None:
        places = []
        for place in draft.words:
            clues = self._clues_at(draft, [place])
            if not self._clues.isdisjoint(clues):
                places.append(place)
            else:
                for clue in clues:
                    self._awaiting[clue].append((draft, place))
        self._open(draft, places[: len(draft.words) // 2])

    def _weigh(self, draft: Draft, neighbours: list[Draft]) -> None:
        """Open the places where a draft differs from its nearest neighbours, if enough do."""
        groups: defaultdict[Places, list[Draft]] = defaultdict(lambda: [draft])
        for other in neighbours:
            groups[_differing(draft.tokens, other.tokens)].append(other)
        nearest = min(map(len, groups), default=0)
        for places, drafts in groups.items():
            if len(places) > nearest or not self._suffice(drafts, places):
                continue
            slots = {p for one in drafts for p, token in enumerate(one.tokens) if token == ANY}
            slots.update(places)
            if len(set(draft.words) - slots) >= max(len(places), 1):
                clues = [clue for one in drafts for clue in self._clues_at(one, slots)]
                for one in drafts:
                    self._open(one, slots)
                self._heed(clues)
                return

    def _suffice(self, drafts: list[Draft], places: Places) -> bool:
        if not places:
            return True
        fillers = {tuple(one.tokens[place] for place in places) for one in drafts}
        # Each further place makes it likelier that these are different kinds of sentence.
        return len(fillers) >= self.enough * len(places)

    def _clues_at(self, draft: Draft, places: Iterable[int]) -> list[Clue]:
        """What would hint, elsewhere, that these places are open."""
        tokens, clues = draft.tokens, list[Clue]()
        for place in places:
            if tokens[place] == ANY:
                continue
            clues.append(tokens[place])
            start = place - 1
            while start >= 0 and not self.templates.is_word(tokens[start]):
                start -= 1
            if start < 0 or tokens[start] == ANY:
                continue
            # A word and its punctuation, as in `user=`, say enough; a bare word needs the next too.
            if start < place - 1:
                clues.append((*tokens[start:place], ANY))
            elif place + 1 < len(tokens) and tokens[place + 1] != ANY:
                clues.append((tokens[start], ANY, tokens[place + 1]))
        return clues

    def _heed(self, clues: list[Clue]) -> None:
        opening: defaultdict[Draft, list[int]] = defaultdict(list)
        for clue in clues:
            if clue not in self._clues:
                self._clues.add(clue)
                self._memory += BYTES_PER_CLUE
                for draft, place in self._awaiting.pop(clue, ()):
                    opening[draft].append(place)
        for draft, places in opening.items():
            self._open(draft, places)

    def _open(self, draft: Draft, places: Collection[int]) -> None:
        tokens = list(draft.tokens)
        for place in places:
            tokens[place] = ANY
        kept = sum(tokens[place] != ANY for place in draft.words)
        if 2 * kept >= len(draft.words) and tuple(tokens) != draft.tokens:
            draft.tokens = tuple(tokens)
            self.templates.add(draft.tokens)


def _differing(one: Phrase, other: Phrase) -> Places:
    """The places where two drafts of one shape have different words."""
    pairs = enumerate(zip(one, other, strict=True))
    return tuple([place for place, (a, b) in pairs if a != b and a != ANY and b != ANY])
