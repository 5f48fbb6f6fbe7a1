"""Leaves that are too narrow. A slot may take more words than the leaf that it was given."""

from copy import deepcopy
from itertools import product

from streamlearn.learners.strings.mining.leaves import MARKS, LeafFinder
from streamlearn.learners.strings.mining.lexemes import ANY_LETTER, Leaf
from streamlearn.learners.strings.mining.numbers import Range
from streamlearn.learners.strings.mining.order import order
from streamlearn.learners.strings.mining.samples import derivation
from streamlearn.learners.strings.mining.table import Rule, Slot, Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import Tokens


class Widener:
    def __init__(self, table: Table, teacher: Teacher, finder: LeafFinder) -> None:
        self._table, self._teacher, self._finder = table, teacher, finder
        self._probed: set[Slot] = set()
        self._tried: set[tuple[Slot, str]] = set()

    def widen(self, residue: str) -> Dialogue[bool]:
        """Explain a residue such as `a-b` by a mark that is a letter there, if it is."""
        table = self._table
        tokens = Tokens(residue, table)
        if (yield from self._widen_text(residue)):
            return True
        for at, mark in enumerate(tokens.words):
            if not mark.isascii():
                mark = ANY_LETTER
            elif len(mark) > 1 or mark.isalnum() or mark.isspace() or at in tokens.partner:
                continue
            text = tokens.between(0, at) + "qjq" + tokens.between(at + 1, len(tokens))
            tree = derivation(table, text)
            for _, node, word in tree.texts() if tree else ():
                slot, leaf = node.slot, node.rule.leaf
                if leaf and not leaf.is_text and "qjq" in word and (slot, mark) not in self._tried:
                    self._tried.add((slot, mark))
                    if (yield from self._finder.takes_mark(slot.context, leaf.fresh(0), mark)):
                        wider = yield from self._finder.find(slot.context, leaf.fresh(0), [mark])
                        if (yield from self._enter(slot, wider)):
                            return True
        return False

    def _widen_text(self, residue: str) -> Dialogue[bool]:
        """Explain a residue by a unit that a leaf of text lacks. A mark that can't stand just
        anywhere may do so at an end, or together with its neighbours, as in `0-9`."""
        table = self._table
        failure = table.reader.reach(residue) or 0
        marks = [at for at in (failure, failure - 1) if 0 <= at < len(residue)]
        for at, (start, stop) in product(marks, ((0, 1), (-1, 2))):
            start, stop = at + start, at + stop
            unit = residue[max(start, 0) : stop]
            tree = (
                derivation(table, residue[:start] + "qjq" + residue[stop:])
                if len(unit) == stop - start
                else None
            )
            for _, node, word in tree.texts() if tree else ():
                leaf = node.rule.leaf
                if (
                    not (leaf and leaf.is_text and "qjq" in word)
                    or (node.slot, unit) in self._tried
                ):
                    continue
                if node.slot is not node.rule.home or residue[at] not in leaf.refuted:
                    continue
                self._tried.add((node.slot, unit))
                words = [unit, f"{unit}z", f"z{unit}0{unit}{unit}z", f"z{unit}"]
                texts = (table.spell(node.slot.context.around(one)) for one in words)
                places = [
                    one
                    for one, answer in zip(
                        leaf.places, (yield from self._teacher.ask(texts)), strict=True
                    )
                    if answer
                ]
                for place in places:
                    place += [unit] * (unit not in place)
                leaf.changed()
                table.changed()
                if table.derives(residue):
                    return True
        return False

    def find_text(self) -> Dialogue[None]:
        """Find out which of the new slots take free text."""
        table = self._table
        has_text = any(rule.is_text for rule in table.leaves)
        for slot in table.slots:
            leaves = [rule for rule in slot.row if rule.leaf] if slot.is_new else []
            is_doubtful = has_text or any(rule.home is not slot for rule in leaves)
            if any(rule.is_text for rule in leaves):
                slot.takes_text = True
            elif slot.is_new and slot.is_tight and is_doubtful:
                slot.takes_text = yield from self._finder.takes_text(slot.context)

    def widen_slots(self) -> Dialogue[bool]:
        """Probe each new slot that may be a part of a token, as the digits after a point are."""
        widened, owners = False, self._table.owners()
        for slot in self._table.slots:
            leaves = [rule for rule in slot.row if rule.leaf]
            if slot in self._probed or not leaves:
                continue
            self._probed.add(slot)
            has_text = any(rule.is_text for rule in leaves)
            if slot is owners[slot].left and leaves[0].is_text and owners[slot].has_literals:
                yield from self._narrow_end(slot, leaves[0])
            elif (
                has_text
                and slot not in owners[slot].ends
                and (yield from self._takes_marks(slot, leaves))
            ):
                leaf = yield from self._finder.find(slot.context, "q")
                widened |= yield from self._enter(slot, leaf)
            if has_text:
                continue
            only_words = not any(rule.slots for rule in slot.row)
            if slot.takes_text or (
                only_words
                and not any(one.home is slot for one in leaves)
                and slot.needed & set(leaves)
            ):
                word = self._table.spell(leaves[0].witness)
                if slot.takes_text or (yield from self._takes_more(slot, leaves)):
                    leaf = yield from self._finder.find(slot.context, word)
                    widened |= yield from self._enter(slot, leaf)
        return widened

    def _narrow_end(self, slot: Slot, rule: Rule) -> Dialogue[None]:
        """A mark that follows free text binds to its last unit, and may not take every unit.
        Samples would find those one by one."""
        table, leaf = self._table, deepcopy(rule.leaf)
        assert leaf
        odd = [unit for unit in leaf.last if not unit.isalnum()]
        fine = yield from self._teacher.each(
            odd, lambda unit: table.spell(slot.context.around("q" + unit))
        )
        if refused := set(odd).difference(fine):
            for place in (leaf.alone, leaf.last):
                place[:] = [unit for unit in place if unit not in refused]
            leaf.changed()
            table.rules.append(narrower := Rule([leaf], slot))
            slot.ban(rule)
            slot.admit(narrower)
            narrower.is_new = False
            order(table)

    def _takes_marks(self, slot: Slot, leaves: list[Rule]) -> Dialogue[bool]:
        """Whether a slot takes marks that the text it has from elsewhere does not."""
        if any(rule.home is slot for rule in leaves):
            return False
        marks = [
            one
            for one in MARKS
            if not any(rule.leaf and one in rule.leaf.middle for rule in leaves)
        ]
        texts = [self._table.spell(slot.context.around(f"q{3 * mark}q")) for mark in marks]
        return any((yield from self._teacher.ask(texts)))

    def _takes_more(self, slot: Slot, leaves: list[Rule]) -> Dialogue[bool]:
        """Whether the slot takes a word that is just outside its leaves."""
        word = self._table.spell(leaves[0].witness)
        words = [one for odd in "0_Qq" for one in (odd + word, word + odd + word[-1])]
        if isinstance(leaf := leaves[0].leaf, Range):
            words = [str(int(leaf.words[-1]) + 1), "0" * len(leaf.words[-1])]
        words = [
            one for one in words if not any(rule.leaf and rule.leaf.matches(one) for rule in leaves)
        ]
        for other in words[:3]:
            if (yield from self._teacher.accepts(self._table.spell(slot.context.around(other)))):
                return True
        return False

    def _enter(self, slot: Slot, leaf: Leaf | None) -> Dialogue[bool]:
        table = self._table
        if leaf is None or any(rule.leaf and rule.leaf.includes(leaf) for rule in slot.row):
            return False
        for other in slot.row:
            if other.leaf and (leaf.is_text or leaf.includes(other.leaf)):
                slot.fits[other] = None if leaf.includes(other.leaf) else False
        rule = next(
            (
                one
                for one in table.leaves
                if one.leaf and one.leaf.pattern == leaf.pattern and one not in slot.banned
            ),
            None,
        )
        if rule is None:
            table.rules.append(rule := Rule([leaf], slot))
        slot.admit(rule)
        order(table)
        yield from self._finder.reserve()
        return True
