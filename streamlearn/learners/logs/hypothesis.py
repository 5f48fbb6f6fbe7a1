"""One version of the templates, for the commands that only read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis, Verdict
from streamlearn.learners.logs.engine.matcher import Template
from streamlearn.learners.logs.learner import NEW_LEVEL, Reading, spelling_of
from streamlearn.learners.logs.secrets import hide_secrets
from streamlearn.learners.logs.spelling import SLOT, tokens_of
from streamlearn.learners.logs.watch import Watch
from streamlearn.text.escape import escape
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.analysis.diff import Side
    from streamlearn.analysis.report.history import History
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.store.state import State


@dataclass(frozen=True, eq=False)
class LineVerdict(Verdict):
    template_id: int | None = None
    sentence: str | None = None  # the line, if it has to be shown with masks that came later

    def details(self) -> Facts:
        shown = {} if self.sentence is None else {"sentence": self.sentence}
        return {"template_id": self.template_id, **shown}


_verdict = lru_cache(4096)(LineVerdict)


class LogHypothesis(Hypothesis):
    def __init__(self, watch: Watch, state: State | None, version: int) -> None:
        super().__init__(watch.settings, state, version)
        self._watch, self._learner = watch, watch.learner

    def check(self, items: Sequence[Any]) -> list[Verdict]:
        usual, verdicts = self._learner.matcher.usual, list[Verdict]()
        for record, text in zip(items, self._watch.messages.judged_all(items), strict=True):
            reason, template = None, usual(text)
            if template is None:
                reading = self._learner.read(text)
                reason, template = reading.reason, reading.template or reading.stand_in
            verdicts.append(_verdict(reason, template and template.id, self._shown(record)))
        return verdicts

    def templates(self) -> list[Facts]:
        """An older version has no counts."""
        from datetime import UTC, datetime

        @lru_cache(None)
        def when(time: int) -> str | None:
            return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}" if time else None

        return [
            {
                "template_id": one.id,
                "template": one.text,
                "count": one.count or None,
                "first_seen": when(one.first_time),
                "last_seen": when(one.last_time),
                "first_n": one.first_n or None,
                "last_n": one.last_n or None,
            }
            for one in self._in_order()
        ]

    def parse(self, items: Sequence[Any]) -> list[Facts]:
        results, matcher = [], self._learner.matcher
        for record, text in zip(items, self._watch.messages.judged_all(items), strict=True):
            if template := matcher.usual(hidden := hide_secrets(text)):
                spans = matcher.spans(template)
                facts = _facts(Reading(hidden, [], None, template, None, -1, spans))
            else:
                facts = _facts(self._learner.read(text))
            if (shown := self._shown(record)) is not None:
                facts["sentence"] = shown
            results.append(facts)
        return results

    def parsed_text(self, facts: Facts, brackets: bool, width: int) -> str:
        if facts["template"] is None:
            word = "accepted" if facts["accepted"] else "rejected"
            return (
                escape(f"{word}  {facts['sentence']}  [{facts['reason'] or 'no template'}]") + "\n"
            )
        cells = [str(facts["template_id"]), facts["template"], *facts["values"]]
        return (
            "\t".join(map(escape, cells + [f"[{facts['reason']}]"] * bool(facts["reason"]))) + "\n"
        )

    def grammar(self, raw: bool = False) -> Grammar:
        """One rule for each template, whose tokens are what lies between its spaces."""
        from streamlearn.grammar.cfg import Grammar, Nonterminal

        bodies = tuple(dict.fromkeys(filter(None, map(self._example, self._in_order()))))
        return Grammar((Nonterminal("S", bodies),) if bodies else ())

    def given(self) -> Iterator[Phrase]:
        return iter(())  # lines are not stored

    def show(self, raw: bool = False) -> list[str]:
        count = len(self._learner.templates)
        width = len(str(max(self._learner.templates, default=0)))
        heading = f"# version {self.version}: {count:,} template{'s' * (count != 1)}"
        return [heading, *[f"{one.id:{width}}  {one.text}" for one in self._in_order()]]

    def describe(self, raw: bool = False) -> Facts:
        listed = [{"template_id": one.id, "template": one.text} for one in self._in_order()]
        return {**super().describe(raw), "templates": listed}

    def export(self, form: str, raw: bool = False, masked: bool = False) -> list[str]:
        if form not in ("lark", "gbnf"):
            return super().export(form, raw, masked)
        from streamlearn.learners.logs.export import exported

        return exported(form, self._in_order(), self.version, self.settings.lowercase)

    def why(self, item: Any) -> Facts:
        reading = self._watch.read(item)
        facts = {**_facts(reading), "sentence": self._watch.messages.shown(item)}
        tokens, slots = _in_tokens(reading)
        facts |= {"version": self.version, "tokens": tokens, "slots": slots, "slot": reading.slot()}
        if template := reading.template or reading.stand_in:
            return facts | {
                "template": {"text": template.text, "inputs": [], "count": template.count}
            }
        return facts | {"nearest": self._nearest(reading)}

    def why_alike(self, one: Any, other: Any) -> Facts:
        raise InputError("a log has templates and no classes of phrases; give `why` one line")

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        if template := facts["template"]:
            yield f"Template {facts['template_id']} is  {template['text']}"
            for number, value in enumerate(facts["values"], 1):
                news = "  <- this slot has had few values, and never this one"
                yield f"  slot {number}: {value}" + news * (number == facts["slot"])
            if facts["reason"] == NEW_LEVEL:
                yield "It has never had so severe a level."
        elif nearest := facts["nearest"]:
            yield f"No template takes it. The nearest is {nearest['template_id']}:"
            yield f"  {nearest['template']}"
            for whose, words in ("line", nearest["extra"]), ("template", nearest["missing"]):
                yield from [f"Only the {whose} has: {' '.join(words)}"] * bool(words)
        else:
            yield "No template takes it, and none has half of its words."

    def side(self) -> Side:
        from streamlearn.learners.logs.diff import LogSide

        return LogSide(self)

    def sections(self, past: History) -> Facts:
        return {"templates": self.templates(), "charts": [past.versions()], "grammar": None}

    def _in_order(self) -> list[Template]:
        return [template for _, template in sorted(self._learner.templates.items())]

    def _shown(self, record: str) -> str | None:
        return self._watch.messages.shown(record) if self._learner.advice.mask else None

    def _example(self, template: Template) -> Phrase:
        """A line that `check` accepts and that reads like the template, if there is one."""
        text = spelling_of(template).text(template.levels[:1])
        for line in text, text.replace(SLOT, "00:00:00", 1):
            if self._learner.matcher.match(line) is template:
                return tuple(line.split())
        return ()

    def _nearest(self, reading: Reading) -> Facts | None:
        words = [token.word for token in reading.tokens if token.word]
        scores = {
            one: len(set(one.pattern.split()).intersection(words)) for one in self._in_order()
        }
        best = max(scores, key=lambda one: (scores[one], -len(one.pattern)), default=None)
        if best is None or 2 * scores[best] < max(len(set(words)), 1):
            return None
        own = [word for word in best.pattern.split(" ") if word > " "]
        return {
            "template_id": best.id,
            "template": best.text,
            "extra": [word for word in words if word not in own],
            "missing": [word for word in own if word not in words],
        }


def _facts(reading: Reading) -> Facts:
    template = reading.template or reading.stand_in
    return {
        "accepted": not reading.reason,
        "reason": reading.reason,
        "template_id": template and template.id,
        "template": template and template.text,
        "values": [reading.text[start:end] for start, end in reading.spans],
    }


def _in_tokens(reading: Reading) -> tuple[list[str], list[list[int]]]:
    """The line in tokens, and the range of them that fills each slot."""
    tokens, ranges, place = list[str](), {}, 0
    for start, end in sorted(spans := reading.spans):
        tokens += tokens_of(reading.text[place:start])
        first, place = len(tokens), end
        tokens += tokens_of(reading.text[start:end])
        ranges[start, end] = [first, len(tokens)]
    return [*tokens, *tokens_of(reading.text[place:])], [ranges[span] for span in spans]
