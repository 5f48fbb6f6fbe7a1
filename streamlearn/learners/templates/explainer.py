"""Why a template takes a sentence. What none takes is for the wrapped learner to explain."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, product
from typing import Any, Self

from streamlearn.analysis.report.classes import CLASSES, Class, Member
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

LINES = 100_000  # that are sorted into templates for the report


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
        """Each template is a class of whole lines."""
        learner, taken = self.learner, dict[Phrase, list[int]]()
        for number in range(min(learner.folded, LINES)):
            if template := learner.template(learner.sentence(number)):
                taken.setdefault(template, []).append(number)
        own = []
        for template, numbers in sorted(taken.items(), key=lambda each: -len(each[1]))[:CLASSES]:
            lines = [self.line(number, learner.sentence(number), (), ()) for number in numbers[:3]]
            own.append(Class("template", len(numbers), [Member((self._spelled(template),), lines)]))
        found = self.inner.classes()
        return found._replace(listed=own + found.listed, total=len(own) + found.total)

    def _spelled(self, template: Phrase) -> str:
        return self.text(WORD if token == ANY else token for token in template)

    def _template(self, template: Phrase) -> Facts:
        fixed = set(template) - {ANY}
        taken = (
            number
            for number, sentence in enumerate(self.sentences())
            if fixed.issubset(sentence) and self.learner.templates.takes(template, sentence)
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
                if template and self.learner.templates.takes(template, sentence):
                    return self._template(template)
        return None


def _told(template: Facts) -> Iterator[str]:
    yield f"The template is  {template['text']}"
    yield "It was learned from lines such as:"
    yield from table([f"  #{one['n']}", one["sentence"]] for one in template["inputs"])
