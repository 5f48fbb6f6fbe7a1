"""Find the class of words that may stand where one word does.

A word is *open* if a fresh one of the same build can replace it, and otherwise a keyword. Group
tests then show which characters and escapes its class has, and where in a word.
"""

import string
from collections.abc import Callable, Sequence
from itertools import product

from streamlearn.learners.strings.mining.lexemes import (
    ANY_LETTER,
    ANY_SIGN,
    CODES,
    Leaf,
    Literal,
)
from streamlearn.learners.strings.mining.numbers import find_range
from streamlearn.learners.strings.mining.table import Context, Rule, Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import CLOSERS, Tokens

# Characters that are taken to behave alike, by the two that are tested for them.
GROUPS = {
    "qz": string.ascii_lowercase[6:],
    "cd": "abcdef",
    "QZ": string.ascii_uppercase[6:],
    "CD": "ABCDEF",
    "19": "123456789",
    "00": "0",
    "__": "_",
}
JUNK = "~,@!,"  # means nothing in any notation, so only free text takes it
# Closers come first, so that no pair forms by chance.
MARKS = [*")]}>", *"!$%&*+,-./:;=?@^|~ #<([{"]
DELIMITERS = "\"'`\\\n\t\r"  # each can hide what follows it, so they are tested one by one
LONGEST = 40  # a word that may be this long may be of any length
MOST_WORDS = 64  # of one example that are screened at a time

Text = Callable[[str], str]  # the question for a word


class LeafFinder:
    def __init__(self, table: Table, teacher: Teacher) -> None:
        self._table, self._teacher = table, teacher
        self._tested: set[tuple[Rule, Literal]] = set()
        self._names: set[str] = set()  # words that were found to be open

    def _in(self, context: Context) -> Text:
        return lambda word: self._table.spell(context.around(word), avoiding=word)

    def is_open(self, context: Context, word: str) -> Dialogue[bool]:
        return (yield from self._teacher.accepts(self._in(context)(_like(word))))

    def takes_text(self, context: Context) -> Dialogue[bool]:
        return (yield from self._teacher.accepts(self._in(context)(f"q{JUNK}q")))

    def takes_mark(self, context: Context, word: str, mark: str) -> Dialogue[bool]:
        """Whether the mark is a letter here. An operator can't be trebled and end a word, and
        the start of a comment would hide junk."""
        text, plain = self._in(context), word[-1]
        if not (
            yield from self._teacher.accepts(text(word + mark + plain + 3 * mark + plain + mark))
        ):
            return False
        return (yield from self._teacher.refuses(text(word + 3 * mark + JUNK)))

    def find(self, context: Context, word: str, marks: Sequence[str] = ()) -> Dialogue[Leaf | None]:
        """The class of an open word. `marks` are known to be letters here."""
        text, teacher, probe = self._in(context), self._teacher, _like(word)
        if (yield from self.takes_text(context)):
            return (yield from self._text(text))
        if not (yield from teacher.accepts(text(probe + probe[-1] * LONGEST))):
            if word.isdigit() and not (yield from teacher.accepts(text(probe[:-1] + "c"))):
                numbers = yield from find_range(teacher, text, probe)
                if numbers and numbers.matches(word):
                    return numbers
            return (yield from self._bounded(text, probe))
        head, tail, groups = probe[0], probe[-1], list(GROUPS)
        kin = [group for group in groups if group.isdigit() == tail.isdigit() and group != "__"]
        middle = yield from teacher.sift(kin, lambda some: text(probe + "".join(some) + tail))
        others = [group for group in groups if group not in kin]
        middle += yield from teacher.sift(others, lambda some: text(probe + "".join(some) + tail))
        if marks:
            for mark in [*MARKS, ANY_LETTER]:
                if mark in marks or (yield from self.takes_mark(context, probe, mark)):
                    middle.append(mark)
        # A later test of a digit group must not pass as an exponent or a suffix, so it is doubled.
        last = yield from teacher.each(middle, lambda group: text(probe + group))
        starts = list(dict.fromkeys([_group_of(head), *middle]))
        rest = "".join(group for group in middle if group in GROUPS) + tail
        first = yield from teacher.each(starts, lambda group: text(group[0] + probe[1:] + rest))
        starts = first + ["00"] * (head.isdigit() and "00" not in first)
        alone = yield from teacher.each(starts, lambda group: text(group[0]))
        least = 2
        while not alone and least < len(probe):
            if (yield from teacher.accepts(text(head + tail * (least - 1)))):
                break
            least += 1
        if not first or not last:
            return None
        return Leaf(_members(alone), _members(first), _members(middle), _members(last), least)

    def _bounded(self, text: Text, probe: str) -> Dialogue[Leaf | None]:
        """A class whose words can't be long: single letters, or codes such as `#c0ffee`."""
        teacher, size = self._teacher, len(probe)
        least = most = size
        while most < LONGEST and (
            yield from teacher.accepts(text(probe.ljust(most + 1, probe[-1])))
        ):
            most += 1
        while least > 1 and (yield from teacher.accepts(text(probe[: least - 1]))):
            least -= 1
        alone: list[str] = []
        if least == 1:
            # A digit that fits as a letter does is most likely a number, which has its own leaf.
            kin = [one for one in GROUPS if most > 1 or one.isdigit() == probe.isdigit()]
            groups = yield from teacher.each(kin, lambda group: text(group[0]))
            alone = yield from teacher.each(_members(groups), text)
        if most == 1:
            return Leaf(alone, [], [], []) if len(alone) > 2 else None
        word = probe.ljust(2, probe[-1])
        first = yield from teacher.each(list(GROUPS), lambda one: text(one[-1] + word[1:]))
        last = yield from teacher.each(list(GROUPS), lambda one: text(word[:-1] + one[-1]))
        if not first or not last:
            return None
        return Leaf(alone, _members(first), _members(last), _members(last), max(least, 2), most)

    def _text(self, text: Text) -> Dialogue[Leaf]:
        teacher = self._teacher

        def holding(units: Sequence[str]) -> str:
            return text(
                "q"
                + "".join(f"{unit}q{unit * (2 if unit in DELIMITERS else 3)}q" for unit in units)
            )

        # The bracket that ends the text would pass, since what follows it is text again.
        opener = text("\0").partition("\0")[0].strip()[-1:]
        marks = [mark for mark in MARKS if mark != CLOSERS.get(opener)]
        units = _members(list(GROUPS)) + (yield from teacher.sift(marks, holding))
        units += yield from teacher.each([*DELIMITERS, ANY_SIGN], lambda unit: holding([unit]))
        if "\\" in units and not (yield from teacher.accepts(text("q\\"))):
            units.remove("\\")
        doubled = [2 * quote for quote in "\"'" if quote not in units]
        if "\\" not in units and (yield from teacher.accepts(holding(["\\\\"]))):
            for escaped in (string.ascii_letters + string.digits, string.punctuation + " "):
                units += yield from teacher.sift(["\\" + one for one in escaped], holding)
            doubled = []
        codes = [code for code in CODES if code[0] not in units and code[:2] not in units]
        units += yield from teacher.each(doubled + codes, lambda unit: holding([unit]))
        return Leaf(units, units[:], units[:], units[:], is_text=True)

    def screen(self, tokens: Tokens) -> Dialogue[None]:
        """Find the keywords of an example before they pass for names."""
        table = self._table
        names = [rule.leaf for rule in table.leaves if rule.leaf and not rule.is_text]
        self._names.update(leaf.fresh(number) for leaf in names for number in range(16))
        places: dict[str, list[int]] = {}
        for at, word in enumerate(tokens.words):
            is_new = (
                word.isalpha() and word not in self._names and word.lower() not in table.keywords
            )
            if is_new and not tokens.is_quoted(at) and any(leaf.matches(word) for leaf in names):
                places.setdefault(word, []).append(at)

        def renamed(some: Sequence[str]) -> str:
            words = tokens.words[:]
            for word in some:
                for at in places[word]:
                    words[at] = word[:-1] + _like(word[-1])
            return "".join(words)

        words = list(places)[:MOST_WORDS]
        self._names.update((yield from self._teacher.sift(words, renamed)))
        for word in words:
            if word not in self._names:
                at = places[word][0]
                context = Context((tokens.between(0, at),), (tokens.between(at + 1, len(tokens)),))
                table.keywords[word.lower()] = yield from self.keyword(context, word)
        yield from self.reserve()

    def reserve(self) -> Dialogue[None]:
        """A keyword is reserved if it can't stand where a name can, at home or in a strict slot."""
        table = self._table
        cases = [
            (rule.leaf, keyword, context)
            for rule in table.leaves
            if rule.leaf and not rule.leaf.is_text
            for strictest in sorted(table.hosts(rule), key=lambda slot: len(slot.row))[:1]
            for keyword in table.keywords.values()
            if rule.leaf.matches(keyword.text)
            for context in (rule.context, strictest.context)
            if (rule, keyword) not in self._tested
        ]
        self._tested.update(product(table.leaves, table.keywords.values()))
        answers = yield from self._teacher.ask(self._in(one[2])(one[1].text) for one in cases)
        for (leaf, keyword, _), answer in zip(cases, answers, strict=True):
            if answer is False and keyword not in leaf.reserved:
                leaf.reserved.append(keyword)
                leaf.changed()
                table.changed()

    def keyword(self, context: Context, word: str) -> Dialogue[Literal]:
        """A literal for this word, in any letter case if the oracle agrees."""
        text, keywords = self._in(context), self._table.keywords
        if known := keywords.get(word.lower()):
            return known if known.any_case else Literal(word)
        if len(keywords) > 2 and not any(other.any_case for other in keywords.values()):
            return Literal(word)
        mixed = word[0].swapcase() + word[1:]
        any_case = (
            word.isascii()
            and word.swapcase() != word
            and (yield from self._teacher.accepts(text(mixed)))
            and (yield from self._teacher.accepts(text(word.swapcase())))
            # Where any name can stand, that proves nothing.
            and (
                any(other.any_case for other in keywords.values())
                or not (yield from self.is_open(context, word))
            )
        )
        return Literal(word, any_case)


def _group_of(character: str) -> str:
    return next((group for group, members in GROUPS.items() if character in members), "qz")


def _like(word: str) -> str:
    """Another word of the same length, each character from its own group."""
    groups = ["19" if character == "0" else _group_of(character) for character in word]
    groups = groups if word.strip("_") else ["qz"] * len(word)
    like = "".join(group[0] for group in groups)
    return like if like != word else like[:-1] + groups[-1][1].replace("9", "2")


def _members(groups: Sequence[str]) -> list[str]:
    return [member for group in groups for member in GROUPS.get(group, group)]
