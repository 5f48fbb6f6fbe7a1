"""Step 3: find out which rules fit the new slots, and which slots take the new rules.

`x . a - b` is accepted, and yet `a - b` is no attribute: the yes is owed to `a`. So a rule is
tested in a slot with *hard* fillers, closed ones that the slot itself refuses: `x . 0 - b`.

Slots with equal answers so far form a *class*, and rules with equal answers a *kind*. One test
speaks for a class and a kind, and the other cells are guessed from it. Samples refute a wrong yes,
and examples a wrong no. Either splits the class or the kind, and its guesses are made again.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from streamlearn.learners.strings.mining.kinship import Kinship, Likeness
from streamlearn.learners.strings.mining.lexemes import Leaf, Literal
from streamlearn.learners.strings.mining.order import drop_misreadings, order, rival
from streamlearn.learners.strings.mining.table import Entry, Phrase, Rule, Slot, Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher


def _hard_fillers(slot: Slot, inner: Slot) -> list[Rule]:
    return [one for one in inner.row if one.body and not one.ends and slot.refuses(one)]


def hardened(slot: Slot, rule: Rule) -> Phrase:
    """A phrase of the rule that is hard for the slot."""
    if rule.leaf:
        return (rule.leaf.hardest(),)
    fillers: dict[Slot, Phrase] = {}
    is_token = slot.is_tight or (rule.home is not None and rule.home.is_tight)
    for inner in rule.slots:
        if is_token and (texts := [one for one in inner.row if one.leaf and one.is_text]):
            fillers[inner] = hardened(slot, texts[0])
        elif hard := [one for one in _hard_fillers(slot, inner) if not inner.is_rarity(one)]:
            fillers[inner] = min(hard, key=lambda one: (one in inner.guessed, one.size)).witness
    return rule.filled(fillers)


def _hardness(slot: Slot, rule: Rule) -> int:
    return sum(bool(_hard_fillers(slot, end)) for end in rule.ends)


class Filler:
    def __init__(self, table: Table, teacher: Teacher) -> None:
        self._table, self._teacher = table, teacher

    def fill(self) -> Dialogue[None]:
        table = self._table
        yield from self._fill_blocks()
        everything: list[Slot | Rule] = [*table.slots, *table.rules]
        new = [one for one in everything if one.is_new]
        for one in new:
            one.is_new = False
        # No sample can refute a wrong no. It is likeliest for what turns out like nothing else.
        like = Likeness(table).of
        sizes = Counter(like.values())
        kinship = Kinship(table)
        odd = {one for one in new if one in like and sizes[like[one]] == 1}
        yield from self.verify(
            (slot, rule)
            for slot in table.slots
            for rule, fits in slot.fits.items()
            if fits is False and (slot in odd or rule in odd) and kinship.is_related(slot, rule)
        )
        drop_misreadings(table, Likeness(table).block)

    def copy(self, model: Rule, twin: Rule) -> Dialogue[None]:
        """Enter a rule that differs from the model only in its operator, and guess that it
        behaves alike. Only refusals are tested: samples will see to the rest."""
        table = self._table
        table.rules.append(twin)
        for old, new in zip(model.slots, twin.slots, strict=True):
            new.fits, new.banned, new.hardness = (
                dict(old.fits),
                dict(old.banned),
                dict(old.hardness),
            )
            new.guessed, new.takes_text, new.is_new = set(old.fits), old.takes_text, False
        for slot in table.slots:
            if model in slot.fits:
                slot.fits[twin], slot.hardness[twin] = slot.fits[model], slot.hardness.get(model, 0)
                slot.guessed.add(twin)
                slot.banned |= {twin: slot.banned[model]} if model in slot.banned else {}
        twin.is_new = False
        order(table)
        home = twin.home.row if twin.home else []
        likeness = Likeness(table)
        cells = [
            (slot, rule) for slot in twin.slots for rule in home if slot.fits.get(rule) is False
        ]
        yield from self.verify({likeness.block(*cell): cell for cell in cells}.values())

    def verify(self, cells: Iterable[Entry]) -> Dialogue[bool]:
        """Test those of the cells that were guessed. True if a guess was wrong."""
        guesses = {(slot, rule): slot.takes(rule) for slot, rule in cells if rule in slot.guessed}
        likeness = Likeness(self._table) if guesses else None
        yield from self._test([[cell] for cell in guesses])
        wrong = [
            (slot, rule)
            for (slot, rule), guess in guesses.items()
            if rule in slot.fits and slot.takes(rule) != guess
        ]
        if likeness and wrong:
            yield from self.guess_again(wrong, likeness)
        elif guesses:
            order(self._table)
        return bool(wrong)

    def guess_again(self, wrong: list[Entry], likeness: Likeness) -> Dialogue[None]:
        """Test the rows and columns of these cells within their blocks, and guess the rest anew."""
        blocks = {likeness.block(*cell) for cell in wrong}
        crossing = {one for cell in wrong for one in cell}
        cells = [
            (slot, rule)
            for slot in self._table.slots
            for rule in slot.fits
            if rule in slot.guessed and rule in likeness.of and slot in likeness.of
            if likeness.block(slot, rule) in blocks
        ]
        yield from self._test([[cell] for cell in cells if not crossing.isdisjoint(cell)])
        groups: dict[Hashable, list[Entry]] = {}
        likeness = Likeness(self._table)
        for slot, rule in cells:
            if crossing.isdisjoint((slot, rule)) and rule in likeness.of and slot in likeness.of:
                groups.setdefault(likeness.block(slot, rule), []).append((slot, rule))
        yield from self._test(list(groups.values()))
        order(self._table)

    def _fill_blocks(self) -> Dialogue[None]:
        def stage(rule: Rule) -> tuple[bool, bool]:
            # Closed rules come first, since they are the hard fillers of the others. A new rule
            # comes last, since it has its own fillers only then.
            return rule.is_new and bool(rule.slots), bool(rule.ends)

        table = self._table
        due = list(self._due())
        while due:
            first, likeness = min(stage(rule) for _, rule in due), Likeness(table)
            groups: dict[Hashable, list[Entry]] = {}
            for slot, rule in due:
                if stage(rule) == first:
                    groups.setdefault(likeness.block(slot, rule), []).append((slot, rule))
            yield from self._test(list(groups.values()), patient=True)
            order(table)
            due = list(self._due())

    def _due(self) -> Iterator[Entry]:
        """The cells with no answer, and those whose test could now be harder."""
        table, kinship = self._table, Kinship(self._table)
        closed = [rule for rule in table.rules if rule.body and not rule.ends]
        fillers = {end: set(end.row) for rule in table.rules for end in rule.ends}
        for slot in table.slots:
            fits = slot.fits
            refused = {rule for rule in closed if slot.refuses(rule)}
            for rule in table.rules:
                if rule not in fits:
                    if kinship.is_worth_testing(slot, rule):
                        yield slot, rule
                elif (
                    fits[rule]
                    and slot.hardness.get(rule, 0) < len(rule.ends)
                    and rule not in slot.banned
                ):
                    hardness = 0
                    for end in rule.ends:
                        hardness += not refused.isdisjoint(fillers[end])
                    if hardness > slot.hardness.get(rule, 0) and slot is not rule.home:
                        yield slot, rule

    def _test(self, groups: list[list[Entry]], *, patient: bool = False) -> Dialogue[None]:
        """Put the first cell of each group to the oracle, and guess the others from it."""
        table, owners = self._table, self._table.owners()
        groups = [one for one in groups if one[0][0] in owners and one[0][1] in table.rules]
        verdicts: dict[Entry, bool | None] = {}
        questions: dict[Entry, Phrase] = {}
        for slot, rule in (group[0] for group in groups):
            if question := self._question(owners[slot], slot, rule):
                questions[slot, rule] = question
            else:
                verdicts[slot, rule] = self._unasked(owners[slot], slot, rule)
        if patient and any(len(owners[slot].slots) > 1 and slot.is_new for slot, _ in questions):
            # The answers may give a sibling the filler that makes a telling question of the rest.
            groups = [one for one in groups if one[0] in questions or one[0][1].ends]
        answers = yield from self._teacher.ask(map(table.spell, questions.values()))
        verdicts |= zip(questions, map(bool, answers), strict=True)
        partly = yield from self._fit_partly([one[0] for one in groups if verdicts[one[0]]])
        for group in groups:
            for slot, rule in group:
                slot.hardness[rule] = _hardness(slot, rule)
                is_asked = (slot, rule) in questions
                if is_asked or rule not in slot.needed:
                    slot.fits[rule] = verdicts[group[0]]
                    (slot.guessed.discard if is_asked else slot.guessed.add)(rule)
                    if group[0] in partly:
                        slot.ban(rule, final=(slot, rule) == group[0])

    def _fit_partly(self, cells: list[Entry]) -> Dialogue[list[Entry]]:
        """Those that are refused with hard fillers, though the rule's own home takes them so."""
        table, teacher = self._table, self._teacher
        hard = {
            (slot, rule): hardened(slot, rule) for slot, rule in cells if rule.slots or rule.is_text
        }
        cells = [cell for cell in hard if hard[cell] != cell[1].witness]
        fitting = yield from teacher.each(
            cells, lambda one: table.spell(one[0].context.around(*hard[one]))
        )
        cells = [cell for cell in cells if cell not in fitting]
        return (
            yield from teacher.each(
                cells, lambda one: table.spell(one[1].context.around(*hard[one]))
            )
        )

    def _question(self, owner: Rule, slot: Slot, rule: Rule) -> Phrase | None:
        """A text that is derived already tells nothing. With other fillers it may not be."""
        table = self._table
        if rule not in slot.needed and self._is_swallowed(slot, rule):
            return None
        if rule.leaf and rule.is_text:
            return slot.context.around(*rule.witness)
        for phrase in _variants(owner, slot, rule):
            text = table.spell(phrase)
            if slot.fits.get(rule) or self._teacher.told(text) is False or not table.derives(text):
                return phrase
            if rival(owner, slot, rule):
                break  # it would derive them all
        return None

    def _unasked(self, owner: Rule, slot: Slot, rule: Rule) -> bool | None:
        """The verdict on an entry that adds nothing. It may be what is really true if it has a
        rival, or if it is closed. Then it keeps the rows regular."""
        if not rule.body or self._is_swallowed(slot, rule):
            return None
        if rule.ends:
            return True if rival(owner, slot, rule) or rule is owner else None
        return None if slot.is_tight and self._table.has_gaps else True

    def _is_swallowed(self, slot: Slot, rule: Rule) -> bool:
        """Whether a leaf of the slot takes the rule's text, so that its marks mean nothing here."""
        if not any(isinstance(symbol, Literal | Leaf) for symbol in rule.body):
            return False
        word = rule.leaf.hardest() if rule.leaf else self._table.spell(rule.witness)
        return any(one.leaf and one is not rule and one.leaf.matches(word) for one in slot.row)


def _variants(owner: Rule, slot: Slot, rule: Rule) -> Iterator[Phrase]:
    def newest(inner: Slot) -> list[Phrase]:
        return [one.witness for one in inner.row if one.body and one.witness != inner.default][-2:]

    phrase = (rule.leaf.hardest(),) if rule.leaf else rule.witness
    yield slot.context.around(*phrase)
    for inner in rule.slots:
        yield from (slot.context.around(*rule.filled({inner: other})) for other in newest(inner))
    for sibling in owner.slots:
        for other in newest(sibling) if sibling is not slot else ():
            yield owner.context.around(*owner.filled({slot: phrase, sibling: other}))
