"""The learner for logs: a line is news unless a template takes it and its values are usual.

A line that is not news changes only counts and histories, so memory grows with templates and not
with lines. Invariants:

- Each line is counted for one template, so the counts add up to the lines.
- An id belongs to one kind of line for good. Merged templates keep the oldest of their ids.
- What happens next follows from the rows of the templates alone, so a restart changes nothing.
- No secret gets into a template. Looking for secrets is slow, so a line is first tried as it is:
  if a template takes it then, none of its text is kept or shown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from streamlearn.errors import InputError
from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.engine.matcher import Matcher, Template
from streamlearn.learners.logs.secrets import hide_secrets
from streamlearn.learners.logs.spelling import SLOT, STRETCH, Spelling, Token

if TYPE_CHECKING:
    from streamlearn.learners.logs.slots import Recent

NEW_KIND, NEW_VALUE, NEW_LEVEL = "new kind", "new value", "new level"
UNSEEN = (0, 0, 0, 0, 0, ())  # what follows a template's shape in its row, before any line


class Advice(NamedTuple):
    """What the user has said of words, for all templates."""

    matters: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()


class Reading(NamedTuple):
    """What the templates make of one line."""

    text: str  # with no secret
    tokens: list[Token]
    level: str | None
    template: Template | None
    reason: str | None  # why it is news
    place: int = -1  # of the slot whose value is
    spans: Sequence[tuple[int, int]] = ()  # where the value of each slot is
    stand_in: Template | None = None  # that makes it no news, though it does not take this text

    def spelling(self) -> Spelling:
        return Spelling.of_line(self.text, self.tokens)

    def slot(self) -> int | None:
        """The number, from 1, of the slot whose value is news."""
        if self.template is None or self.place < 0:
            return None
        return sum(place <= self.place for place in spelling_of(self.template).places())


class News(NamedTuple):
    reading: Reading
    n: int
    template: Template | None  # that has the line now; None if there was no room for one
    merged: Sequence[Template] = ()  # that went into it and gave up their ids
    unknown: Sequence[str] = ()  # the words that no template had


class Miner:
    """`enough` different words open the slot of a plain word.

    `inherits` says whether a line that no template takes is of a kind that an older release knew.
    """

    def __init__(
        self, rows: Iterable[tuple[int, Any]], enough: int, advice: Advice, names: Sequence[str]
    ) -> None:
        self.templates = {id: Template(id, row) for id, row in rows}
        self.enough, self.count = enough, 0
        self.last_id = max(self.templates, default=0)
        self.room: int | None = None  # for how many templates
        self.forgotten: dict[str, int] = {}  # the ids of patterns that may come back
        self.inherits: Callable[[Reading], Template | None] | None = None
        # For the caller to store and clear: those with another count, and another shape or none.
        self.counted: set[Template] = set()
        self.reshaped: set[int] = set()
        self.heed(advice, names)

    def heed(self, advice: Advice, names: Sequence[str]) -> None:
        """`names` are the placeholders of masks."""
        self.advice = advice
        self.matcher = Matcher(self.templates.values(), advice.matters, advice.ignore, names)

    def read(self, text: str) -> Reading:
        reading = self._read(hidden := hide_secrets(text))
        if reading.reason and hidden != text and (template := self.matcher.usual(text)):
            return Reading(hidden, reading.tokens, reading.level, None, None, stand_in=template)
        return reading

    def _read(self, text: str) -> Reading:
        matcher = self.matcher
        template = matcher.match(text)
        tokens, level = list(map(Token._make, matcher.tokens())), matcher.level()
        if template is None:
            reading = Reading(text, tokens, level, None, NEW_KIND)
            known = (self.inherits and self.inherits(reading)) or self._variant(reading)
            return reading._replace(reason=None, stand_in=known) if known else reading
        if _is_graver(level, template):
            return Reading(text, tokens, level, template, NEW_LEVEL, -1, matcher.spans(template))
        place, spans = matcher.news(template), matcher.spans(template)
        return Reading(
            text, tokens, level, template, NEW_VALUE if place >= 0 else None, place, spans
        )

    def _variant(self, reading: Reading) -> Template | None:
        """A template of the line's message, if the line only combines its optional parts anew."""
        if "=" not in reading.text and " (" not in reading.text:
            return None
        from streamlearn.learners.logs.optional import has_bad_outcome, only_recombines, parts_of

        line = reading.spelling()
        if line.pattern in self.forgotten or has_bad_outcome(reading.text, reading.tokens):
            return None
        parts = parts_of(line.pattern, line.layout)
        alike = [self.templates[id] for id in self._recent.like(line)]
        variants = {
            one: theirs
            for one in alike
            if (theirs := parts_of(one.pattern, one.layout)).core == parts.core
            and not _is_graver(reading.level, one)
        }
        is_known = only_recombines(parts, list(variants.values()), self.enough)
        return next(iter(variants)) if is_known else None

    def learn(self, texts: list[str], time: int) -> Iterator[tuple[int, News]]:
        """By their index, the lines that may have changed a template. Those with a reason alert."""
        before, index = self.count, 0
        while (index := self.matcher.take(texts, index, before, time, self.counted)) < len(texts):
            self.count = before + index + 1
            yield index, self._take(self._read(hide_secrets(texts[index])), time)
            index += 1
        self.count = before + len(texts)

    def forget(self, texts: Sequence[str]) -> list[Template]:
        """Drop the template of each line, or raise InputError and drop none."""
        found = {}
        for reading in map(self.read, texts):
            template = reading.template or reading.stand_in
            if not template:
                raise InputError(f"no template takes {reading.text[:200]!r}; nothing was withdrawn")
            found[template.id] = template
        for template in found.values():
            self.remove(template)
            self.forgotten[template.pattern] = template.id
        return list(found.values())

    def add(self, id: int, spelling: Spelling, members: Sequence[Template]) -> Template:
        """A template in place of `members`, with all that they have seen."""
        from streamlearn.learners.logs.merging import take_over

        template = Template(id, _row(spelling))
        for member in members:
            take_over(template, spelling, member, spelling_of(member))
            self.remove(member)
        template.text = spelling.text(template.levels)
        self._recent.add(id, spelling)
        self.templates[id] = template
        self.matcher.add(template)
        self.reshaped.add(id)
        return template

    def remove(self, template: Template) -> None:
        self._recent.remove(template.id, spelling_of(template))
        del self.templates[template.id]
        self.matcher.remove(template)
        self.counted.discard(template)
        self.reshaped.add(template.id)

    def having(self, pattern: str) -> Template | None:
        return self.templates.get(self._recent.patterns.get(pattern, 0))

    @cached_property
    def _recent(self) -> Recent:
        from streamlearn.learners.logs.slots import Recent

        return Recent(self.enough, {id: one.pattern for id, one in self.templates.items()})

    def _take(self, reading: Reading, time: int) -> News:
        template, merged, unknown = reading.template, list[Template](), list[str]()
        if template is None:
            unknown = self._recent.lacking([token.word for token in reading.tokens if token.word])
            if self.room is not None and len(self.templates) >= self.room:
                return News(reading, self.count, None, (), unknown)
            template, merged = self._new_template(reading, time)
            self.matcher.match(reading.text)
        tokens = list(map(Token._make, self.matcher.tokens()))
        if self.matcher.outgrows(template):
            self._respell(template, reading, tokens)
            reading = reading._replace(spans=self.matcher.spans(template))
        if SLOT in reading.text:
            for place in _places_of_hidden(reading.text, tokens):
                template.history(place).free()  # so that not even a hash of a secret is kept
        self.matcher.record(template, self.count, time)
        self.counted.add(template)
        return News(reading, self.count, template, merged, unknown)

    def _new_template(self, reading: Reading, time: int) -> tuple[Template, list[Template]]:
        from streamlearn.learners.logs.slots import placed, widened

        spelling = line = reading.spelling()
        members: list[Template] = []
        if reading.reason:  # a change that nobody is told of merges nothing
            alike = [self.templates[id] for id in self._recent.like(line)]
            others = list(map(spelling_of, alike))
            spelling = widened(line, others, self.enough)
            if spelling is not line:
                pairs = zip(alike, others, strict=True)
                members = [one for one, other in pairs if placed(spelling, other) is not None]
                is_taken = self.having(spelling.pattern) not in (None, *members)
                if is_taken or not self.matcher.takes(Template(0, _row(spelling)), reading.text):
                    spelling, members = line, []
        if members:
            return self.add(members[0].id, spelling, members), members[1:]
        return self._born(spelling, time), []

    def _born(self, spelling: Spelling, time: int) -> Template:
        id = self.forgotten.pop(spelling.pattern, self.last_id + 1)
        self.last_id = max(self.last_id, id)
        template = self.add(id, spelling, ())
        template.first_n, template.first_time = self.count, time
        return template

    def _respell(self, template: Template, reading: Reading, tokens: list[Token]) -> None:
        """Have the template show the line's level, and a slot wherever the line has a value."""
        line = Spelling.of_line(reading.text, tokens)
        literal = [token.is_literal for token in tokens if token.word]
        spelling = spelling_of(template).showing(line, literal)
        if reading.level and reading.level not in template.levels:
            template.levels += (reading.level,)
        template.layout, template.text = spelling.layout, spelling.text(template.levels)
        self.reshaped.add(template.id)


def spelling_of(template: Template) -> Spelling:
    return Spelling.unpack(template.pattern, template.layout)


def _row(spelling: Spelling) -> tuple[Any, ...]:
    return spelling.pattern, "", spelling.layout, (), False, *UNSEEN


def _severity(level: str | None) -> int:
    return lexicon.SEVERITY.get((level or "").lower(), 0)


def _is_graver(level: str | None, template: Template) -> bool:
    return _severity(level) > max(map(_severity, template.levels), default=0)


def _places_of_hidden(text: str, tokens: Sequence[Token]) -> Iterator[int]:
    stretch = rank = 0
    for token in tokens:
        if not token.is_literal:
            if rank < STRETCH and SLOT in text[token.start : token.end]:
                yield stretch * STRETCH + rank
            rank += 1
        elif token.word:
            stretch, rank = stretch + 1, 0
