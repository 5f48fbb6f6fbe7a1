"""The classes of a sentence learner, each member with the input that puts it there."""

from collections.abc import Iterator
from typing import NamedTuple

from streamlearn.analysis.regrouping import implied
from streamlearn.analysis.subject import Facts, Subject
from streamlearn.analysis.why import template_text
from streamlearn.grammar.table import Phrase
from streamlearn.learners.templates.learner import OpenLearner

CLASSES = 1000
MEMBERS = 20
LARGE = 10  # so many of the largest classes list more, for a search to find any common word
MANY_MEMBERS = 1500
LINES = 100_000  # that are sorted into templates

# A place in the stream, and a sentence in three parts of which the middle one is the point.
Line = tuple[str, str, str, str]


class Member(NamedTuple):
    phrase: Phrase
    evidence: list[Line]


class Class(NamedTuple):
    label: str
    size: int
    members: list[Member]

    def facts(self, subject: Subject) -> Facts:
        members = [(subject.text(phrase), evidence) for phrase, evidence in self.members]
        return {"label": self.label, "size": self.size, "members": members}


def of_graph(subject: Subject) -> tuple[list[Class], int]:
    """The most basic classes, which are those with the shortest phrases; and how many there are."""
    graph, sample = subject.learner.graph, subject.sample
    sizes = graph.classes()
    shortest = graph.phrases(sizes, 2)
    start = graph.class_of(sample.sentence(graph.sentences()[0])) if sizes else None
    chosen: list[int] = []
    for symbol in sorted(sizes, key=lambda s: (s != start, len(shortest[s][0]), -sizes[s])):
        if len(chosen) < CLASSES and (symbol == start or not implied(subject, *shortest[symbol])):
            chosen.append(symbol)
    members = graph.phrases(chosen, MEMBERS)
    members |= graph.phrases(sorted(chosen, key=sizes.__getitem__)[-LARGE:], MANY_MEMBERS)
    edges = graph.neighbours(phrase for phrases in members.values() for phrase in phrases)

    def member(phrase: Phrase) -> Member:
        before, left, right, after, numbers = sample.link(edges[phrase])
        pairs = zip(numbers, (left, right), strict=True)
        return Member(phrase, [_line(subject, number, before, own, after) for number, own in pairs])

    classes = [
        Class("sentences" * (symbol == start), sizes[symbol], list(map(member, members[symbol])))
        for symbol in chosen
    ]
    return classes, len(sizes)


def of_words(subject: Subject) -> list[Class]:
    """The cautious learner's. A word's evidence is where it came first."""
    first: dict[str, list[Line]] = {}
    for number, sentence in enumerate(subject.sentences()):
        for at, token in enumerate(sentence):
            if token not in first:
                first[token] = [_line(subject, number, sentence[:at], (token,), sentence[at + 1 :])]
    return [
        Class("", len(words), [Member((word,), first[word]) for word in words[:MANY_MEMBERS]])
        for words in sorted(subject.learner.word_classes().members().values(), key=len)[::-1]
    ]


def of_templates(subject: Subject, learner: OpenLearner) -> Iterator[Class]:
    """Each template as a class of whole lines."""
    taken: dict[Phrase | None, list[int]] = {}
    for number in range(min(learner.folded, LINES)):
        taken.setdefault(learner.template(learner.sentence(number)), []).append(number)
    taken.pop(None, None)
    for template, numbers in sorted(taken.items(), key=lambda each: -len(each[1]))[:CLASSES]:
        lines = [_line(subject, number, learner.sentence(number), (), ()) for number in numbers[:3]]
        yield Class(
            "template", len(numbers), [Member((template_text(subject, template or ()),), lines)]
        )


def _line(subject: Subject, number: int, before: Phrase, phrase: Phrase, after: Phrase) -> Line:
    text = subject.text
    return f"#{subject.arrivals[number]}", text(before), text(phrase), text(after)
