"""Rules, their slots, and which rule may stand in which slot.

Every rule has a *witness*, a short phrase that it derives, and a *context* in which the oracle has
accepted that. A slot's context is its rule's, with the rest of the witness around the slot. So a
slot is always judged where its rule was born, and a rule that behaves otherwise in another place
does not fit there: that place gets a rule of its own.

`Slot.fits` holds the answers. `Slot.row` holds the entries in force, which order.py chooses from
them. Slots with equal rows are one nonterminal.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from streamlearn.grammar.lexical import WORD, Seam, side
from streamlearn.learners.strings.mining.lexemes import Gap, Leaf, Literal
from streamlearn.learners.strings.mining.reader import Reader

# In a phrase a leaf stands for a fresh word, a gap for a space, and None for a gap left empty.
Phrase = tuple[str | Leaf | Gap | None, ...]
_births = count()


class Context(NamedTuple):
    left: Phrase = ()
    right: Phrase = ()

    def around(self, *phrase: str | Leaf | Gap | None) -> Phrase:
        return (*self.left, *phrase, *self.right)


class Slot:
    def __init__(self, default: Phrase) -> None:
        self.birth = next(_births)
        self.default = default  # its part of the witness
        self.context = Context()
        self.fits: dict[Rule, bool | None] = {}  # None: the rule would add nothing here
        self.guessed: set[Rule] = set()  # what `fits` only takes over from a like slot or rule
        self.hardness: dict[Rule, int] = {}  # how many of the rule's ends were hard in its test
        self.needed: set[Rule] = set()  # entries that explained a residue
        # They fit, but a sample showed that they don't always. An example may lift a ban that is
        # not final.
        self.banned: dict[Rule, bool] = {}
        self.row: list[Rule] = []
        self.is_new = True
        self.takes_text = False  # whether nearly anything is accepted here, as within a string

    def takes(self, rule: Rule) -> bool:
        return bool(self.fits.get(rule)) and rule not in self.banned

    def refuses(self, rule: Rule) -> bool:
        return self.fits.get(rule) is False or rule in self.banned

    def is_rarity(self, rule: Rule) -> bool:
        """Whether the rule stands in far fewer slots than others that stand here. It then has a
        condition of its own, as a flag that must come first has."""
        return rule not in self.needed and 3 * rule.spread < max(one.spread for one in self.row)

    def admit(self, rule: Rule) -> None:
        self.fits[rule] = True
        self.guessed.discard(rule)
        self.banned.pop(rule, None)
        self.needed.add(rule)

    def ban(self, rule: Rule, *, final: bool = True) -> None:
        self.banned[rule] = final or rule in self.needed
        self.needed.discard(rule)

    @property
    def is_tight(self) -> bool:
        """Whether it touches a neighbour, with no room for white space."""
        return not all(
            isinstance(one, Gap) for one in self.context.left[-1:] + self.context.right[:1]
        )


Symbol = Literal | Gap | Leaf | Slot
Entry = tuple[Slot, "Rule"]


def phrase_of(symbols: Iterable[Symbol], fillers: dict[Slot, Phrase] | None = None) -> Phrase:
    phrase: list[str | Leaf | Gap | None] = []
    for symbol in symbols:
        if isinstance(symbol, Slot):
            phrase += fillers.get(symbol, symbol.default) if fillers else symbol.default
        else:
            phrase.append(symbol.text if isinstance(symbol, Literal) else symbol)
    return tuple(phrase)


class Rule:
    def __init__(self, body: Iterable[Symbol], home: Slot | None) -> None:
        self.birth = next(_births)
        self.home = home
        self.context = home.context if home else Context()
        self.is_new = True
        self.is_sentence = False  # if so it can't be a part of another, and stands at the top only
        self.spread = 0  # how many slots it stands in
        self.set_body(body)

    def set_body(self, body: Iterable[Symbol]) -> None:
        self.body = body = tuple(body)
        self.witness = phrase_of(body)
        self.slots = [symbol for symbol in body if isinstance(symbol, Slot)]
        self.has_literals = any(isinstance(symbol, Literal) for symbol in body)
        self.has_gaps = any(isinstance(symbol, Gap) for symbol in body)
        self.size = sum(not isinstance(piece, Gap) for piece in self.witness)
        # Whether it begins or ends with free text, and so derives nearly any span.
        edges = self.witness[:1] + self.witness[-1:]
        self.is_text = any(isinstance(piece, Leaf) and piece.is_text for piece in edges)
        self.leaf = body[0] if body and isinstance(body[0], Leaf) else None
        # Its *ends*: a slot there can be read as a part of what stands next to the rule.
        self.left = body[0] if body and isinstance(body[0], Slot) else None
        self.right = body[-1] if body and isinstance(body[-1], Slot) else None
        self.ends = [slot for slot in (self.left, self.right) if slot]
        for at, symbol in enumerate(body):
            if isinstance(symbol, Slot) and not symbol.fits:
                symbol.context = self.context_of(at, at + 1)

    def context_of(self, start: int, stop: int) -> Context:
        """Of a part of its body."""
        left, right = phrase_of(self.body[:start]), phrase_of(self.body[stop:])
        return Context(self.context.left + left, right + self.context.right)

    @property
    def in_text(self) -> bool:
        return self.leaf.is_text if self.leaf else self.home is not None and self.home.takes_text

    def filled(self, fillers: dict[Slot, Phrase]) -> Phrase:
        return phrase_of(self.body, fillers)


def shape(symbols: Iterable[Symbol]) -> tuple[object, ...]:
    """The symbols, with all slots alike and all gaps alike."""
    return tuple(type(one) if isinstance(one, Slot | Gap) else one for one in symbols)


class Table:
    def __init__(self) -> None:
        self.start = Slot(())
        self.top = Rule([self.start], None)
        self.empty = Rule([], None)  # it makes a slot optional
        self.rules: list[Rule] = [self.empty]
        self.seams: list[Seam] = [(WORD, WORD)]
        self.blanks: dict[str, bool] = {}  # whether a gap may hold a tab, and a carriage return
        self.keywords: dict[str, Literal] = {}  # by their text in lower case
        self._reader: Reader | None = None

    @property
    def slots(self) -> list[Slot]:
        return [slot for rule in (self.top, *self.rules) for slot in rule.slots]

    @property
    def leaves(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.leaf]

    @property
    def has_gaps(self) -> bool:
        return any(rule.has_gaps for rule in self.rules)

    def hosts(self, rule: Rule) -> list[Slot]:
        return [slot for slot in self.slots if slot.fits.get(rule) and rule in slot.row]

    def note_keywords(self, rule: Rule) -> None:
        for symbol in rule.body:
            if isinstance(symbol, Literal) and symbol.text.lstrip("_")[:1].isalpha():
                self.keywords.setdefault(symbol.text.lower(), symbol)

    def is_name(self, word: str) -> bool:
        """Whether a leaf of words has it, or would if it were not reserved."""
        leaves = (rule.leaf for rule in self.rules if rule.leaf and not rule.is_text)
        return any(re.fullmatch(leaf.pattern, word) for leaf in leaves)

    def owners(self) -> dict[Slot, Rule]:
        return {slot: rule for rule in (self.top, *self.rules) for slot in rule.slots}

    def spell(self, phrase: Phrase, avoiding: str = "") -> str:
        """The text of a phrase. Its fresh words differ, and few of them are in `avoiding`."""
        pieces, number, empty_gap = [""], 0, False
        for piece in phrase:
            if piece is None:
                empty_gap = True
                continue
            if isinstance(piece, Gap):
                piece = " "
            elif isinstance(piece, Leaf):
                while avoiding and number < 50 and piece.fresh(number) in avoiding:
                    number += 1
                piece, number = piece.fresh(number), number + 1
            if piece:
                if empty_gap and (side(pieces[-1][-1:]), side(piece[0])) in self.seams:
                    pieces.append(" ")
                pieces.append(piece)
                empty_gap = False
        return "".join(pieces)

    def changed(self) -> None:
        """Call after any change to a row, a body or a lexeme."""
        self._reader = None

    @property
    def reader(self) -> Reader:
        if self._reader is None:
            self._reader = Reader(self)
        return self._reader

    def derives(self, text: str) -> bool:
        return self.reader.derives(text)

    def drop_useless(self) -> None:
        """Drop the rules that derive nothing, and those that no sentence uses."""
        productive: set[Rule] = set()
        while new := [
            rule
            for rule in self.rules
            if rule not in productive
            and not any(productive.isdisjoint(slot.row) for slot in rule.slots)
        ]:
            productive.update(new)
        live, reached = {self.empty}, [self.top]
        for rule in reached:
            for slot in rule.slots:
                reached += (
                    new := [one for one in slot.row if one not in live and one in productive]
                )
                live.update(new)
        dead = [rule for rule in self.rules if rule not in live]
        self.rules = [rule for rule in self.rules if rule in live]
        for slot in self.slots if dead else ():
            slot.row = [rule for rule in slot.row if rule in live]
            for rule in dead:
                slot.fits.pop(rule, None)
