"""Make one change to the table, if the oracle agrees to what follows from it.

One yes can be right for the wrong reason. So a change has to hold with other fillers in the rule
around it too, and with that rule in other slots.
"""

from collections.abc import Sequence

from streamlearn.learners.strings.mining.cover import Cover, Coverer
from streamlearn.learners.strings.mining.fill import Filler, hardened
from streamlearn.learners.strings.mining.gaps import with_gaps
from streamlearn.learners.strings.mining.holes import Chart, Hole
from streamlearn.learners.strings.mining.kinship import Likeness
from streamlearn.learners.strings.mining.leaves import LeafFinder
from streamlearn.learners.strings.mining.lexemes import Gap, Literal
from streamlearn.learners.strings.mining.order import order, rival
from streamlearn.learners.strings.mining.table import (
    Context,
    Entry,
    Phrase,
    Rule,
    Slot,
    Symbol,
    Table,
    phrase_of,
    shape,
)
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import Tokens, is_operator

MOST_HOSTS = 3


class Changer:
    def __init__(self, table: Table, teacher: Teacher, finder: LeafFinder, filler: Filler) -> None:
        self._table, self._teacher, self._finder, self._filler = table, teacher, finder, filler

    def may_admit(self, hole: Hole, rule: Rule) -> bool:
        slot, parent = hole.slot, hole.rule
        if not rule.body:  # an optional end would make the rule's ends uncertain
            inner = hole.low > 0 and hole.high < len(parent.body)
            if not hole.part or not (inner or parent is self._table.top):
                return False
        if slot is None:
            return True
        if rule.is_sentence or (
            slot.takes_text
            and parent.has_literals
            and slot is parent.left
            and not rule.has_literals
            and rule.slots
        ):
            return False
        if slot.takes_text and rule.has_gaps and rule.ends and not rule.in_text:
            return False
        if rule in slot.row or slot.banned.get(rule):
            return False
        return slot.fits.get(rule) is not False or rule in slot.guessed

    def make(
        self,
        hole: Hole,
        piece: Rule | None,
        what: Rule | Cover,
        chart: Chart,
        coverer: Coverer,
    ) -> Dialogue[bool]:
        """Make the change, if the oracle agrees to all that follows from it."""
        table, parent = self._table, hole.rule
        slot = hole.slot or Slot(phrase_of(hole.part))
        new_part: list[Symbol] = [slot]
        if not hole.slot:
            slot.context = parent.context_of(hole.low, hole.high)
            if not hole.part and isinstance(gap := parent.body[hole.low - 1], Gap):
                new_part.append(Gap(gap.characters))
                slot.context = slot.context._replace(right=(gap, *slot.context.right))
        entries: list[Entry] = []
        if isinstance(what, Rule):
            rule = what
        elif len(what.parts) == 1 and (only := coverer.filler(what.parts[0], piece)):
            rule = only
        else:
            if not (built := (yield from self._build(slot, what, piece, chart, coverer))):
                return False
            rule, entries = built
        if rule in table.rules:
            if hole.slot and not self.may_admit(hole, rule):
                return False
            if (rule.is_text or not rule.leaf) and not (
                yield from self._accepts(slot.context.around(*rule.witness))
            ):
                slot.fits[rule] = False
                slot.guessed.discard(rule)
                return False
            if not (yield from self._accepts(slot.context.around(*hardened(slot, rule)))):
                slot.ban(rule)
                return False
        elif rule.leaf and not (
            yield from self._accepts(slot.context.around(*hardened(slot, rule)))
        ):
            return False
        if not (yield from self._holds_around(hole, new_part[1:], rule.witness)):
            return False
        if not (yield from self._holds_in_a_chain(hole, rule.witness)):
            return False
        if not (yield from self._holds_above(hole, chart.tokens)):
            return False
        if not hole.slot:
            parent.set_body([*parent.body[: hole.low], *new_part, *parent.body[hole.high :]])
            twins = (one for one in table.rules if not one.slots and one.body == hole.part)
            twin = next(twins, piece or table.empty)
            entries = [(host, twin if one is piece else one) for host, one in entries]
            entries.insert(0, (slot, twin))
        elif not slot.row:
            slot.default = rule.witness
        likeness = Likeness(table) if rule in slot.guessed and not slot.fits[rule] else None
        yield from self.enter([(slot, rule), *entries])
        if likeness:
            yield from self._filler.guess_again([(slot, rule)], likeness)
        return True

    def _accepts(self, phrase: Phrase, avoiding: str = "") -> Dialogue[bool]:
        return self._teacher.accepts(self._table.spell(phrase, avoiding))

    def _build(
        self, home: Slot, cover: Cover, piece: Rule | None, chart: Chart, coverer: Coverer
    ) -> Dialogue[tuple[Rule, list[Entry]] | None]:
        """A new rule, and the entries of its slots."""
        body: list[Symbol] = []
        entries: list[Entry] = []
        texts: dict[Slot, Phrase] = {}
        for part in cover.parts:
            text = chart.tokens.between(part.start, part.stop)
            if part.is_slot and (filler := coverer.filler(part, piece)):
                body.append(slot := Slot(filler.witness))
                entries.append((slot, filler))
                texts[slot] = (text,)
            elif chart.tokens.is_word(part.start):
                context = coverer.context(part.start, part.stop)
                if home.takes_text and (yield from self._finder.is_open(context, text)):
                    return None  # to spell out free text would never end
                body.append((yield from self._finder.keyword(context, text)))
            else:
                body.append(Literal(text))
        if not (yield from self._accepts(home.context.around(*phrase_of(body)))):
            if home.takes_text:
                return None
            for slot, text_ in texts.items():
                slot.default = text_
            if not (yield from self._accepts(home.context.around(*phrase_of(body)))):
                return None
        if not self._table.start.takes_text:
            body = yield from with_gaps(self._table, self._teacher, home.context, body)
        return Rule(body, home), entries

    def _other_hosts(self, rule: Rule) -> list[Slot]:
        """A few that are surely right to take it: they take most of what its home does, and
        the entry has no rival."""
        owners = self._table.owners()
        home = set(rule.home.row if rule.home else ())
        closed = {one for one in home if not one.ends and one.body}
        slots = [
            slot
            for slot in self._table.hosts(rule)
            if 2 * sum(map(slot.refuses, closed)) < len(closed)
            and not rival(owners[slot], slot, rule)
        ]
        hosts = {tuple(slot.row): slot for slot in slots if slot is not rule.home}
        ranked = sorted(hosts.values(), key=lambda slot: len(slot.row))
        return ranked[: MOST_HOSTS - 1] + ranked[-1:]

    def _holds_in_a_chain(self, hole: Hole, phrase: Phrase) -> Dialogue[bool]:
        """Whether a rule that forms lists, with the phrase in it, can still be a part of one."""
        parent, slot = hole.rule, hole.slot
        ends = [end for end in parent.ends if parent in end.row]
        if not slot or len(ends) < 2:
            return True
        inner = parent.filled({slot: phrase})
        for end in sorted(ends, key=lambda one: one is not slot):
            if (yield from self._accepts(end.context.around(*inner))):
                return True
        return False

    def _holds_above(self, hole: Hole, tokens: Tokens) -> Dialogue[bool]:
        """Whether the rules further up still fit their slots with the new phrase inside."""
        for rule, start, stop in hole.above:
            span = tokens.between(start, stop)
            for slot in self._other_hosts(rule)[-2:] if not rule.ends else ():
                if not (yield from self._accepts(slot.context.around(span), span)):
                    return False
        return True

    def _holds_around(self, hole: Hole, gap: list[Symbol], phrase: Phrase) -> Dialogue[bool]:
        table, parent = self._table, hole.rule
        before, after = parent.body[: hole.low], (*gap, *parent.body[hole.high :])
        cases: list[tuple[Context, dict[Slot, Phrase]]] = []
        cases += [(slot.context, {}) for slot in self._other_hosts(parent)]
        for sibling in (one for one in (*before, *after) if isinstance(one, Slot)):
            others = [one for one in sibling.row if one.body and one.witness != sibling.default]
            if others:
                other = min(others, key=lambda rule: rule.size)
                cases.append((parent.context, {sibling: other.witness}))
        answers = yield from self._teacher.ask(
            table.spell(
                context.around(*phrase_of(before, fillers), *phrase, *phrase_of(after, fillers))
            )
            for context, fillers in cases
        )
        for (context, fillers), answer in zip(cases, answers, strict=True):
            if not answer and (yield from self._accepts(context.around(*parent.filled(fillers)))):
                return False
        return True

    def enter(self, entries: list[Entry]) -> Dialogue[None]:
        table, born = self._table, []
        for slot, rule in entries:
            slot.admit(rule)
            if rule not in table.rules:
                rule.home, rule.context = slot, slot.context
                table.rules.append(rule)
                born.append(rule)
                table.note_keywords(rule)
        order(table)
        for rule in born:
            yield from self._factor_elsewhere(rule)
        yield from self._finder.reserve()

    def _factor_elsewhere(self, piece: Rule) -> Dialogue[None]:
        """An older rule may spell out what has only now become a rule, and so lack a slot."""
        table, wanted = self._table, shape(piece.body)
        kin = [one for one in piece.home.row if one is not piece and one.body] if piece.home else []
        if not kin or piece.leaf:
            return
        other = min(kin, key=lambda rule: rule.size)
        for rule in table.rules[:]:
            low = 0
            while len(rule.body) > len(wanted) and (high := low + len(wanted)) <= len(rule.body):
                context = rule.context_of(low, high)
                if (
                    shape(rule.body[low:high]) == wanted
                    and not (piece.ends and (low == 0 or high == len(rule.body)))
                    and not is_beside_a_slot(rule, low, high)
                    and not any(
                        _is_one_token(rule.body[max(at - 1, 0) : at + 1]) for at in (low, high)
                    )
                    and (yield from self._accepts(context.around(*other.witness)))
                    and (yield from self._accepts(context.around(*piece.witness)))
                ):
                    slot = Slot(phrase_of(rule.body[low:high]))
                    rule.set_body([*rule.body[:low], slot, *rule.body[high:]])
                    slot.admit(piece)
                    order(table)
                low += 1


def is_beside_a_slot(rule: Rule, low: int, high: int) -> bool:
    before, after = (
        [one for one in part if not isinstance(one, Gap)]
        for part in (rule.body[:low], rule.body[high:])
    )
    return any(isinstance(one, Slot) for one in before[-1:] + after[:1])


def _is_one_token(symbols: Sequence[Symbol]) -> bool:
    texts = [one.text for one in symbols if isinstance(one, Literal)]
    return len(texts) == 2 and (all(map(is_operator, texts)) or all(map(str.isalnum, texts)))
