"""Why a template takes a sentence. What none takes is for the wrapped learner to explain."""

from collections.abc import Container, Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, product
from typing import Any, Self

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase, RuleTable
from streamlearn.learners.sentences.explainer import EXAMPLES, Classes, Explainer
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.repairs import Fault
from streamlearn.learners.templates.learner import TemplateLearner
from streamlearn.learners.templates.rules import WORD
from streamlearn.learners.templates.templates import ANY
from streamlearn.text.columns import table
from streamlearn.wording import Facts


class TemplateExplainer(Explainer[TemplateLearner]):
    draws_unseen = False  # the templates do most of the work, and those on lines that were fed

    def __init__(
        self, hypothesis: SentenceHypothesis, learner: TemplateLearner, inner: Explainer[Any]
    ) -> None:
        super().__init__(hypothesis, learner)
        self.inner, self.only_grows = inner, inner.only_grows
        inner.numbers = learner.passed_on

    @cached_property
    def table(self) -> RuleTable:
        return self.inner.table

    @cached_property
    def known(self) -> list[str]:
        spelled = (token for one in self.learner.templates for token in one if token != ANY)
        return list(dict.fromkeys([*self.inner.known, *spelled]))

    def evidence(self, sentence: Phrase, accepted: bool) -> Facts:
        if not (template := self.learner.template(sentence)):
            return self.inner.evidence(sentence, accepted)
        # What the template does not spell out is in its slots; neighbouring ones count as one.
        blocks = SequenceMatcher(None, template, sentence, autojunk=False).get_opcodes()
        slots = [[start, stop] for kind, _, _, start, stop in blocks if kind != "equal"]
        return {"template": self._template(template), "slots": slots}

    def fault(self, sentence: Phrase) -> Fault:
        """The further of the places where the inner learner and the templates give up."""
        found, following, _ = self.inner.stop(sentence)
        place = found or 0
        for length in range(len(sentence), place - 1, -1):
            if (more := self.learner.templates.following(sentence[:length])) is not None:
                words = [WORD if token == ANY else token for token in sorted(more)]
                place, following = (
                    length,
                    list(dict.fromkeys(following * (length == found) + words)),
                )
                break
        # A slot takes a token that nobody has seen, so one is at fault only where it stops all.
        return Fault(place, following, set(sentence[place : place + 1]).difference(self.known))

    def alike(self, one: Phrase, other: Phrase) -> Facts:
        facts = self.inner.alike(one, other)
        return facts if facts["same_class"] else facts | {"template": self._shared(one, other)}

    def tell_accepted(self, facts: Facts, full: bool) -> Iterable[str]:
        if "template" in facts:
            return _told(facts["template"])
        return self.inner.tell_accepted(facts, full)

    def tell_rejected(self, facts: Facts, full: bool) -> Iterable[str]:
        return self.inner.tell_rejected(facts, full)

    def tell_alike(self, facts: Facts, full: bool) -> Iterator[str]:
        yield from self.inner.tell_alike(facts, full)
        if facts.get("template"):
            yield from ["", "But one open slot takes both.", *_told(facts["template"])]

    def joining(self, apart: Self, most: int | None) -> Facts:
        return self.inner.joining(apart.inner, most)

    def successors(self, own: Grammar, new: Self, theirs: Grammar) -> dict[int, int]:
        return self.inner.successors(own, new.inner, theirs)

    def classes(self) -> Classes:
        return self.inner.classes()

    def templates(self) -> list[Facts]:
        learner, counts = self.learner, dict.fromkeys(self.learner.templates, 0)
        with self.hypothesis.state.journal() as journal:
            repeats = journal.repeats()
            for first, run in journal.items():
                for number, sentence in enumerate(run, first):
                    if learner.seen(sentence) and (one := self._in_force(sentence, counts)):
                        counts[one] += 1 + repeats.get(number, 0)
        return [
            {"template_id": number, "template": self._spelled(template), "count": count}
            for number, (template, count) in enumerate(counts.items(), 1)
        ]

    def _in_force(self, sentence: Phrase, templates: Container[Phrase]) -> Phrase | None:
        taking = self.learner.templates.taking(sentence)
        return next((template for template in taking if template in templates), None)

    def _spelled(self, template: Phrase) -> str:
        return self.text(WORD if token == ANY else token for token in template)

    def _template(self, template: Phrase) -> Facts:
        fixed = set(template) - {ANY}
        taken = (
            number
            for number, sentence in enumerate(self.sentences())
            if fixed.issubset(sentence) and template in self.learner.templates.taking(sentence)
        )
        inputs = list(map(self.cite, islice(taken, EXAMPLES)))
        return {"text": self._spelled(template), "inputs": inputs}

    def _shared(self, one: Phrase, two: Phrase) -> Facts | None:
        """A template with a slot that one phrase has filled, and that takes the other too."""
        for sentence, (seen, put) in product(self.sentences(), [(one, two), (two, one)]):
            if (
                seen[0] in sentence
                and sentence[(at := sentence.index(seen[0])) :][: len(seen)] == seen
            ):
                template = self.learner.template(sentence[:at] + put + sentence[at + len(seen) :])
                if template and template in self.learner.templates.taking(sentence):
                    return self._template(template)
        return None


def _told(template: Facts) -> Iterator[str]:
    yield f"The template is  {template['text']}"
    yield "It was learned from lines such as:"
    yield from table([f"  #{one['n']}", one["sentence"]] for one in template["inputs"])
