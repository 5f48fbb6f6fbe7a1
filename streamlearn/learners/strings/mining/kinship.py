"""Which cells of the table need no query: those that are like another, and the hopeless ones."""

from collections.abc import Hashable
from functools import cache

from streamlearn.learners.strings.mining.table import Rule, Slot, Table
from streamlearn.learners.strings.mining.tokens import QUOTES


class Likeness:
    """The classes and kinds, by number. What is new is like nothing else."""

    def __init__(self, table: Table) -> None:
        numbers: dict[Hashable, int] = {}
        columns: dict[Rule, list[object]] = {
            rule: [rule.leaf, rule.left is None, rule.right is None, not rule.body, rule.in_text]
            for rule in table.rules
        }
        self.of: dict[Slot | Rule, int] = {}
        self._sides: dict[Slot, tuple[bool, bool]] = {}
        for slot, owner in table.owners().items():
            taken = [
                rule
                for rule in table.rules
                if slot.fits.get(rule) and (rule.ends or rule not in slot.banned)
            ]
            for rule in taken:
                columns[rule].append(slot)
            key = slot if slot.is_new or slot.takes_text else (slot.is_tight, *taken)
            self.of[slot] = numbers.setdefault(key, len(numbers))
            self._sides[slot] = slot is owner.left, slot is owner.right
        for rule, column in columns.items():
            self.of[rule] = numbers.setdefault(rule if rule.is_new else tuple(column), len(numbers))

    def block(self, slot: Slot, rule: Rule) -> Hashable:
        """What the cells have in common that one test speaks for."""
        if not rule.ends:
            return self.of[slot], self.of[rule]
        return self.of[slot], self._sides[slot], self.of[rule], *map(self.of.get, rule.ends)


class Kinship:
    """Most rules have no place in most slots. A cell that is left empty costs a query only if an
    example comes to need it."""

    def __init__(self, table: Table) -> None:
        self._table, self._owners = table, table.owners()
        self._has_gaps = table.has_gaps
        self._texts = cache(lambda slot: {one for one in slot.row if one.leaf and one.is_text})
        self._markup = {
            (rule.body[0], text)
            for slot in self._owners
            if slot.takes_text
            for rule in slot.needed
            if rule.body and not rule.leaf
            for text in self._texts(slot)
        }
        self._taken = cache(lambda slot: {rule for rule, fits in slot.fits.items() if fits})
        self._is_quoted = cache(
            lambda slot: (
                self._owners[slot].in_text
                and any(table.spell(slot.context.left).count(quote) % 2 for quote in QUOTES)
            )
        )
        self._near = cache(self._rules_near)
        self._beside = cache(self._rules_beside)

    def is_worth_testing(self, slot: Slot, rule: Rule) -> bool:
        if not rule.body:  # an optional end would leave it uncertain where a rule ends
            owner = self._owners[slot]
            return slot not in owner.ends or owner is self._table.top or owner.is_sentence
        if rule.is_sentence:
            return False
        if rule.ends and not self.is_related(slot, rule):
            return False
        if slot.takes_text:
            # Free text takes nearly anything, but not for what it is. Markup that an example has
            # shown in such a text, as an element, speaks for its like.
            if rule.leaf:
                return rule.in_text
            if self._table.start.takes_text:
                return self._is_worth_testing_in_prose(slot, rule)
            first = rule.body[0]
            return any((first, text) in self._markup for text in self._texts(slot)) or (
                rule.in_text
                and rule.home is not None
                and bool(self._texts(rule.home) & self._texts(slot))
            )
        if rule.in_text:
            return any(one.in_text for one in slot.row)
        if self._is_quoted(slot):  # whatever could hold a quote would fail here
            return rule.leaf is not None
        if slot.is_tight and self._has_gaps:  # a part of a token takes only its like
            if rule.has_gaps:
                return any(one.has_gaps for one in slot.row)
            return any(self._opening(one) == self._opening(rule) for one in slot.row if one.body)
        return True

    def _is_worth_testing_in_prose(self, slot: Slot, rule: Rule) -> bool:
        """For a language that is all free text and markup, and has no tokens."""
        start, owner = self._table.start, self._owners[slot]
        place = slot if slot not in owner.ends or not owner.home else owner.home
        if place is not start and any(one.home is place for one in self._texts(place)):
            return False  # brackets with a text of their own have their own markup
        if slot is start or slot not in owner.ends:
            return True
        if owner.has_literals and slot is owner.left and not owner.is_sentence:
            return not rule.ends  # a mark after it binds to one thing
        return not start.refuses(rule)

    def is_related(self, slot: Slot, rule: Rule) -> bool:
        """Whether the rule has a place next to something that the slot takes."""
        if rule.birth < slot.birth:
            return rule in self._beside(slot)
        return not self._near(rule).isdisjoint(self._taken(slot))

    def _opening(self, rule: Rule) -> tuple[bool, bool]:
        first = self._table.spell(rule.witness[:1])[:1]
        return first.isdigit(), first.isalpha()

    def _rules_near(self, rule: Rule) -> set[Rule]:
        """Those at its ends, and in its home."""
        slots = [*rule.ends, rule.home] if rule.home else rule.ends
        return {other for slot in slots for other in slot.row if other.body}

    def _rules_beside(self, slot: Slot) -> set[Rule]:
        """Those that fit where its own were born."""
        homes = {rule.home for rule in slot.row if rule.home}
        return set[Rule]().union(*map(self._taken, homes))
