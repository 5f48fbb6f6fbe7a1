"""Step 4: choose between two entries that owe their yes to the same text.

`a = a + a` is accepted, and that reads both as `a + a` in the right slot of `=` and as `a = a` in
the left slot of `+`. Only one of these *rivals* is true. A rule that is on top is seen by the slot
above, and one below is hidden from it. So the rule on top must be the one that more slots refuse:
with `+` on top, `(a = a + a)` would be derived. If no slot tells the two apart, both may stay.
That is how precedence is learned, and only as much of it as the language shows.

The choice rests on the answers alone, never on bans, so one wrong ban can't spread.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from itertools import chain

from streamlearn.learners.strings.mining.reader import Reader
from streamlearn.learners.strings.mining.table import Entry, Rule, Slot, Table


def rival(owner: Rule, slot: Slot, rule: Rule) -> Entry | None:
    """The other way to read a rule in one of the owner's slots, if the oracle allows it."""
    other = rule.left if slot is owner.right else rule.right if slot is owner.left else None
    return (other, owner) if other and other.fits.get(owner) and owner not in other.banned else None


class Precedence:
    """A refusal is sure, and so is a yes that has no rival. Those judge first, and the entries
    that they leave standing judge the rest."""

    def __init__(self, table: Table) -> None:
        self.losers: set[Entry] = set()
        self._bits = bits = {slot: 1 << number for number, slot in enumerate(table.slots)}
        self._taken, self._refused = dict.fromkeys(table.rules, 0), dict.fromkeys(table.rules, 0)
        for slot, bit in bits.items():
            for rule, fits in slot.fits.items():
                if fits is not None and not (fits and rule in slot.banned):
                    (self._taken if fits else self._refused)[rule] |= bit
        pairs = [
            (first, second, first.right, second.left)
            for first in table.rules
            if first.right
            for second, fits in first.right.fits.items()
            if fits and second.left and second.left.fits.get(first)
        ]
        self._sure = dict(self._taken)
        self._drop_strays(table)
        for first, second, right, left in pairs:
            self._sure[second] &= ~bits[right]
            self._sure[first] &= ~bits[left]
        pairs = [
            one for one in pairs if one[1] not in one[2].banned and one[0] not in one[3].banned
        ]
        judges = self._sure
        while pairs:
            undecided, lost = [], []
            for pair in pairs:
                first, second, right, left = pair
                by_first = (judges[first] & self._refused[second]).bit_count()
                by_second = (judges[second] & self._refused[first]).bit_count()
                if by_first or by_second:
                    lost.append((right, second) if by_first > by_second else (left, first))
                else:
                    undecided.append(pair)
            for slot, rule in lost:
                self._taken[rule] &= ~bits[slot]
                self._refused[rule] |= bits[slot]
            self.losers.update(lost)
            pairs, judges = undecided if lost or judges is self._sure else [], self._taken

    def _drop_strays(self, table: Table) -> None:
        """A rule for a narrow place, such as a list of names, has no rival under an operator
        that its own slots refuse. It loses all the same if it is what the operator would hide."""
        for owner in table.rules:
            for slot in owner.ends if owner.home else ():
                for rule, fits in slot.fits.items():
                    facing = rule.left if slot is owner.right else rule.right
                    if (
                        fits
                        and facing
                        and facing.fits.get(owner) is False
                        and owner.home
                        and owner.home.fits.get(rule)
                        and rule.home is not slot
                        and self._taken[owner] & self._refused[rule]
                    ):
                        self.losers.add((slot, rule))

    def excess(self, upper: Rule, lower: Rule) -> tuple[int, ...]:
        """By how many slots the upper rule hides the lower more than the other way round."""
        return tuple(
            (judges[upper] & self._refused[lower]).bit_count()
            - (judges[lower] & self._refused[upper]).bit_count()
            for judges in (self._sure, self._taken)
        )


def order(table: Table) -> None:
    """Set every row from the answers and the bans."""
    losers = Precedence(table).losers
    for slot in table.slots:
        fits, banned = slot.fits, slot.banned
        slot.row = [
            rule
            for rule in table.rules
            if fits.get(rule)
            and rule not in banned
            and ((slot, rule) not in losers or rule in slot.needed)
        ]
    table.drop_useless()
    spreads = Counter(chain.from_iterable(slot.row for slot in table.slots))
    for rule in table.rules:
        rule.spread = spreads[rule]
    table.changed()


def drop_misreadings(table: Table, block: Callable[[Slot, Rule], Hashable]) -> None:
    """Drop the entries with no rival that still may owe their yes to another reading.

    `a, (b)` once seemed to be a call of `a,`. When the rule for lists is there, it is not.
    """
    owners = table.owners()
    doubtful = [
        (slot, rule)
        for slot, owner in owners.items()
        if slot in owner.ends and owner is not table.top
        for rule in slot.row
        if rule.ends and rule not in slot.needed and not rival(owner, slot, rule)
    ]
    reader = Reader(table, doubtful)
    derived: dict[Hashable, bool] = {}
    for slot, rule in doubtful:
        if (key := block(slot, rule)) not in derived:
            derived[key] = reader.derives(table.spell(slot.context.around(*rule.witness)))
        if derived[key]:
            slot.fits[rule] = None
    if any(derived.values()):
        order(table)
