"""Cut a span of a residue into the body of a new rule, with as few literals as can be.

A part is a slot only if the oracle lets something else stand there: a fresh word for a word, and
for a phrase that a rule derives, a phrase of a related rule. Each such test costs a query, so the
best cover is first sought as if all would pass, and only its own parts are tested.
"""

from typing import NamedTuple

from streamlearn.learners.strings.mining.fill import hardened
from streamlearn.learners.strings.mining.holes import Chart
from streamlearn.learners.strings.mining.leaves import LeafFinder
from streamlearn.learners.strings.mining.lexemes import Literal
from streamlearn.learners.strings.mining.table import Context, Phrase, Rule, Slot
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import QUOTES, is_operator

# Costs, in literals.
FURTHER_MARK = 0.4  # of an operator such as `<=`
SLOT = 0.02
BAD_CUT = 0.8  # at a blank, or within an operator
OPEN_WORD = 2.0  # a word is spelled out only once it has been found to be a keyword
NEIGHBOURS, LIKE_NEIGHBOURS = 1.7, 0.6  # two slots with no literal between; two for one rule
CLOSER = 0.3  # it comes with its opener
# A slot for a phrase of several tokens makes the rule more general if the phrase can give way to
# an unlike one. If not, the rule is better placed within that phrase.
GENERAL_SLOT = -0.2
OWN_SLOT = -0.25  # a phrase that holds its own kind is surely a phrase


Used = set[tuple[int, int, Rule]]


class Part(NamedTuple):
    start: int
    stop: int
    is_slot: bool


class Cover(NamedTuple):
    cost: float
    parts: tuple[Part, ...]


class Coverer:
    def __init__(
        self, chart: Chart, teacher: Teacher, finder: LeafFinder, used: Used, flat: bool
    ) -> None:
        """`used` are the fillers of earlier covers. Those did not last, so they are left out. If
        `flat`, only words become slots."""
        self._chart, self._teacher, self._finder = chart, teacher, finder
        self._table, self._tokens = chart.table, chart.tokens
        self._rules: dict[tuple[int, int], list[Rule]] = {}
        self._fillers: dict[tuple[int, int, Rule | None], Rule | None] = {}
        self._particular: set[tuple[int, int]] = set()  # the spans that were found not general
        tokens = self._tokens
        for start, stop in tokens.spans(list(range(len(tokens) + 1))):
            if not tokens.is_blank(start) and not tokens.is_blank(stop - 1):
                one_word = stop == start + 1 and self._may_be_word(start)
                rules = [
                    rule
                    for rule in chart.rules(start, stop)
                    if self.is_plausible(rule, start)
                    if not rule.is_text or one_word or not self._tokens.is_quoted(start)
                    if rule.leaf or not (flat or (start, stop, rule) in used)
                ]
                if rules or one_word:
                    self._rules[start, stop] = rules

    def _may_be_word(self, at: int) -> bool:
        tokens = self._tokens
        in_text = self._table.start.takes_text and tokens.level[at] >= 0
        return tokens.is_word(at) or tokens.is_quoted(at) or in_text

    def is_plausible(self, rule: Rule, start: int) -> bool:
        """Free text derives any span. It is believed only after what it followed at birth."""
        if not rule.is_text or rule in self._table.start.row or self._tokens.is_quoted(start):
            return True
        before = self._table.spell(rule.context.left).rstrip()[-1:]
        return before != "" and not before.isalnum() and before in self._tokens.between(0, start)

    def context(self, start: int, stop: int) -> Context:
        tokens = self._tokens
        return Context((tokens.between(0, start),), (tokens.between(stop, len(tokens)),))

    def _is_piece(self, piece: Rule | None, start: int, stop: int) -> bool:
        return piece is not None and self._chart.matches(piece.body, start, stop)

    def filler(self, part: Part, piece: Rule | None) -> Rule | None:
        """The rule for a slot of a cover that has been tested."""
        own = self._fillers.get((part.start, part.stop, piece))
        return own or self._fillers.get((part.start, part.stop, None))

    def best(self, start: int, stop: int, piece: Rule | None) -> Cover:
        """By what is known so far. `piece` is a rule that factoring would make."""
        tokens = self._tokens
        # For each cut, the best cover of the rest that begins with a literal, and with a slot.
        best: dict[int, list[Cover]] = {stop: [Cover(0, ())]}
        for at in reversed(range(start, stop)):
            literals = [
                Cover(rest.cost + self._cost(at, rest), (Part(at, at + 1, False), *rest.parts))
                for rest in best[at + 1]
            ]
            if tokens.is_blank(at):
                best[at] = literals  # both, since what comes before may care which follows
                continue
            slots = []
            for end in range(at + 1, stop + 1):
                whole = (at, end) == (start, stop)
                own = not whole and self._is_piece(piece, at, end)
                own = own and self._fillers.get((at, end, piece), True) is not None
                other = (at, end) in self._rules and (not whole or end == at + 1)
                if own or (other and self._fillers.get((at, end, None), True) is not None):
                    for rest in best[end]:
                        solid = [one for one in rest.parts[:2] if not tokens.is_blank(one.start)]
                        cost = rest.cost + SLOT
                        cost += BAD_CUT * sum(
                            self.splits_operator(cut) for cut in {at, end} - {start, stop}
                        )
                        if solid and solid[0].is_slot:
                            cost += self._touching((at, end), solid[0][:2], piece)
                        if own:
                            cost += OWN_SLOT
                        else:
                            sign = -1 if (at, end) in self._particular else 1
                            cost += sign * GENERAL_SLOT * (1 - 1 / (end - at))
                        slots.append(Cover(cost, (Part(at, end, True), *rest.parts)))
            best[at] = [min(covers) for covers in (literals, slots) if covers]
        return min(best[start])

    def _touching(self, one: tuple[int, int], other: tuple[int, int], piece: Rule | None) -> float:
        """The cost of two slots with no literal between."""
        left, right = (self._rules.get(span, []) for span in (one, other))
        if self._table.start.takes_text or self._tokens.is_quoted(one[0]):
            # Markup within text is usual. Two texts would be one, but for a condition on them.
            plain = all(any(rule.leaf for rule in rules) for rules in (left, right))
            return 2 * OPEN_WORD if plain else LIKE_NEIGHBOURS
        pieces = self._is_piece(piece, *one) and self._is_piece(piece, *other)
        return LIKE_NEIGHBOURS if pieces or any(rule in right for rule in left) else NEIGHBOURS

    def _cost(self, at: int, rest: Cover) -> float:
        if self._tokens.is_blank(at):
            return 0
        if self._tokens.partner.get(at, at) < at:
            return CLOSER
        if (at, at + 1) in self._rules and self._fillers.get((at, at + 1, None), True):
            word = self._tokens.words[at]
            is_text = any(rule.leaf and rule.is_text for rule in self._rules[at, at + 1])
            if is_text or (self._tokens.is_word(at) and word.lower() not in self._table.keywords):
                return OPEN_WORD
        follows = rest.parts and not rest.parts[0].is_slot
        return FURTHER_MARK if follows and self.is_operator(at) and self.is_operator(at + 1) else 1

    def splits_operator(self, cut: int) -> bool:
        return (
            0 < cut < len(self._tokens)
            and not self._table.start.takes_text
            and self.is_operator(cut - 1)
            and self.is_operator(cut)
        )

    def is_operator(self, at: int) -> bool:
        return is_operator(self._tokens.words[at])

    def tested(self, start: int, stop: int, piece: Rule | None) -> Dialogue[Cover]:
        whole: Phrase = (self._tokens.between(start, stop),)
        while True:
            cover = self.best(start, stop, piece)
            for a, b, _ in (part for part in cover.parts if part.is_slot):
                if (a, b) != (start, stop) and self._is_piece(piece, a, b):
                    if (a, b, piece) not in self._fillers:
                        nests = yield from self._takes(a, b, whole)
                        self._fillers[a, b, piece] = piece if nests else None
                        if not nests:
                            break
                    if self._fillers[a, b, piece]:
                        continue
                if (a, b, None) not in self._fillers:
                    self._fillers[a, b, None] = yield from self._filler(a, b, whole)
                    if self._fillers[a, b, None] is None or (a, b) in self._particular:
                        break
            else:
                return cover

    def _takes(self, start: int, stop: int, phrase: Phrase) -> Dialogue[bool]:
        phrase = self.context(start, stop).around(None, *phrase, None)
        text = self._table.spell(phrase, avoiding=self._tokens.text)
        return (yield from self._teacher.accepts(text))

    def _filler(self, start: int, stop: int, whole: Phrase) -> Dialogue[Rule | None]:
        if leaf := (yield from self._leaf(start, stop)):
            return leaf
        for rule in [rule for rule in self._rules[start, stop] if not rule.leaf][:2]:
            if (yield from self._is_phrase(start, stop, rule, whole)):
                place = Slot(())
                place.context = self.context(start, stop)
                phrases = [hardened(place, rule), *_variations(rule)] if rule.slots else []
                for phrase in phrases:
                    if not (yield from self._takes(start, stop, phrase)):
                        break
                else:
                    return rule
        return None

    def _is_phrase(self, start: int, stop: int, rule: Rule, whole: Phrase) -> Dialogue[bool]:
        tokens = self._tokens
        kin = {other: None for slot in self._table.hosts(rule) for other in slot.row}
        others = sorted((one for one in kin if one is not rule and one.body), key=lambda r: r.size)
        edges = [0] * (start > 0) + [-1] * (stop < len(tokens))
        unlike = [one for one in others if all(_is_unlike(one, rule, at) for at in edges)][:2]
        for other in unlike:
            if not (yield from self._takes(start, stop, other.witness)):
                break
        else:
            if unlike:
                return True
        if rule.right and (yield from self._has_clause(stop)):
            return True
        self._particular.add((start, stop))
        if tokens.words[start] in QUOTES and tokens.partner.get(start) == stop - 1:
            return True  # a string is one token
        for phrase in [*(one.witness for one in (*unlike, *others[:1])), whole]:
            if (yield from self._takes(start, stop, phrase)):
                return True
        return bool(rule.slots) and not others

    def _has_clause(self, cut: int) -> Dialogue[bool]:
        """Whether what follows belongs to the whole phrase before it, as `FROM b` does to
        `SELECT a`. If it belonged to the last word, it could be repeated or put in brackets."""
        tokens = self._tokens
        end = tokens.partner.get(tokens.level[cut], len(tokens))
        last, clause = tokens.words[cut - 1], tokens.between(cut, end)
        if not clause.strip() or not tokens.is_word(cut - 1):
            return False
        for phrase in ((last, clause, None, clause), ("(", last, clause, ")")):
            if (yield from self._takes(cut - 1, end, phrase)):
                return False
        return True

    def _leaf(self, start: int, stop: int) -> Dialogue[Rule | None]:
        table, finder, tokens = self._table, self._finder, self._tokens
        word, context = tokens.between(start, stop), self.context(start, stop)
        known = [(rule, rule.leaf) for rule in self._rules[start, stop] if rule.leaf]
        is_word = stop == start + 1 and self._may_be_word(start)
        # A name fits in a comment too. But free text runs up to a quote, or is the last word.
        is_last = not any(map(tokens.is_word, range(stop, len(tokens))))
        may_be_text = is_word and (is_last or tokens.is_quoted(start))
        has_words = not all(leaf.is_text for _, leaf in known)
        if may_be_text and has_words and (yield from finder.takes_text(context)):
            known = [one for one in known if one[1].is_text]
        for rule, leaf in sorted(known, key=lambda one: -len(one[1].middle)):
            other = next(
                one for one in (leaf.hardest(), leaf.fresh(0), leaf.fresh(1), "") if one != word
            )
            # Text with every mark may pass for a mark that the place requires, as `=` after a key.
            plain = not leaf.is_text or (yield from self._takes(start, stop, (leaf,)))
            if plain and (yield from self._takes(start, stop, (other,))):
                return rule
        if not is_word or (word.lower() in table.keywords and not known and table.is_name(word)):
            return None
        if not (yield from finder.is_open(context, word)):
            return None
        found = yield from finder.find(context, word)
        return Rule([found], None) if found and found.matches(word) else None


def _variations(rule: Rule) -> list[Phrase]:
    """Its witness, with each of a few other closed fillers."""
    return [
        rule.filled({slot: other.witness})
        for slot in rule.slots
        for other in [
            one for one in slot.row if one.body and not one.ends and one.witness != slot.default
        ][-2:]
    ][-3:]


def _is_unlike(other: Rule, rule: Rule, edge: int) -> bool:
    """Whether the other is closed at that edge, and by something else."""
    symbol = other.body[edge]
    return isinstance(symbol, Literal) and symbol.text != rule.witness[edge]
