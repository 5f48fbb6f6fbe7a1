"""Why a sentence learner accepts or rejects a sentence, and why two phrases share a class."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, product

from streamlearn.analysis import cautious, rejections
from streamlearn.analysis.derivations import derive
from streamlearn.analysis.subject import Facts, Subject
from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.learners.templates.learner import OpenLearner
from streamlearn.learners.templates.rules import WORD
from streamlearn.learners.templates.templates import ANY

EXAMPLES = 5
SURROUNDINGS = 3  # in which two phrases share a class, with k + l > 0


def why(subject: Subject, sentence: Phrase) -> Facts:
    learner = subject.learner
    [reason] = learner.check_many([sentence])
    facts: Facts = {
        "accepted": not reason,
        "sentence": subject.text(sentence),
        "tokens": sentence,
        "version": subject.version,
        "reason": reason,
    }
    if learner.caution:
        facts |= cautious.joints(subject, sentence)
    if reason:
        return facts | rejections.fault(subject, sentence, reason, facts.get("joints"))
    if isinstance(learner, OpenLearner) and (template := learner.template(sentence)):
        # What the template does not spell out is in its slots; neighbouring ones count as one.
        blocks = SequenceMatcher(None, template, sentence, autojunk=False).get_opcodes()
        slots = [[start, stop] for kind, _, _, start, stop in blocks if kind != "equal"]
        return facts | {"template": _template(subject, learner, template), "slots": slots}
    return facts if learner.caution else facts | _derivation(subject, sentence)


def why_alike(subject: Subject, one: Phrase, other: Phrase) -> Facts:
    facts: Facts = {"phrases": [subject.text(one), subject.text(other)], "version": subject.version}
    if subject.learner.caution:
        return facts | cautious.alike(subject, one, other)
    subject.sample.afresh()
    class_of = subject.learner.graph.class_of
    same = one == other or (class_of(one) is not None and class_of(one) == class_of(other))
    facts |= {"same_class": same, "classes": [_class(subject, one), _class(subject, other)]}
    if same:
        return facts | {"chain": subject.chain(one, other)}
    facts["within"] = [
        {
            "before": subject.text(before),
            "after": subject.text(after),
            "at_start": unmarked(before) != before,
            "at_end": unmarked(after) != after,
            "chain": subject.chain(before + one + after, before + other + after),
        }
        for before, after in islice(_surroundings(subject, one, other), SURROUNDINGS)
    ]
    if isinstance(subject.learner, OpenLearner):
        facts["template"] = _shared_slot(subject, subject.learner, one, other)
    return facts


def template_text(subject: Subject, template: Phrase) -> str:
    return subject.text(WORD if token == ANY else token for token in template)


def _derivation(subject: Subject, sentence: Phrase) -> Facts:
    derived = derive(subject.sample, subject.padded(sentence))
    if derived is None:  # it was fed, and parsing it is over the work limit
        return {}
    number, steps = derived
    substitutions = []
    for before, old, new, after, length in steps:
        final = subject.padded(sentence)[: len(before) + length]
        substitutions.append(
            {
                "from": subject.text(old),
                "to": subject.text(new),
                "before": subject.text(before),
                "after": subject.text(after),
                "span": [len(unmarked(before)), len(unmarked(final))],
                "chain": subject.chain(old, new),
            }
        )
    return {"start": subject.cite(number), "substitutions": substitutions}


def _template(subject: Subject, learner: OpenLearner, template: Phrase) -> Facts:
    fixed = set(template) - {ANY}
    taken = (
        number
        for number, sentence in enumerate(subject.sentences())
        if fixed.issubset(sentence) and learner.templates.takes(template, sentence)
    )
    inputs = list(map(subject.cite, islice(taken, EXAMPLES)))
    return {"text": template_text(subject, template), "inputs": inputs}


def _shared_slot(subject: Subject, learner: OpenLearner, one: Phrase, two: Phrase) -> Facts | None:
    """A template with a slot that one of the phrases has filled, and that takes the other too."""
    for sentence, (seen, put) in product(subject.sentences(), [(one, two), (two, one)]):
        if seen[0] in sentence and sentence[(at := sentence.index(seen[0])) :][: len(seen)] == seen:
            template = learner.template(sentence[:at] + put + sentence[at + len(seen) :])
            if template and learner.templates.takes(template, sentence):
                return _template(subject, learner, template)
    return None


def _class(subject: Subject, phrase: Phrase) -> Facts:
    graph = subject.learner.graph
    symbol = graph.class_of(phrase)
    if symbol is None:
        seen = any(_holds(sentence, phrase) for sentence in subject.sentences())
        return {"size": int(seen), "examples": [subject.text(phrase)] * seen}
    examples = graph.phrases([symbol], EXAMPLES)[symbol]
    return {"size": graph.size(symbol), "examples": list(map(subject.text, examples))}


def _holds(sentence: Phrase, phrase: Phrase) -> bool:
    return phrase[0] in sentence and any(
        sentence[at : at + len(phrase)] == phrase for at in range(len(sentence))
    )


def _surroundings(subject: Subject, one: Phrase, other: Phrase) -> Iterator[tuple[Phrase, Phrase]]:
    """Up to k tokens before and l after, with which the two are in one class after all."""
    learner, sample = subject.learner, subject.sample
    class_of, tried = learner.graph.class_of, set()
    for number, at in sample.occurrences(one) if learner.k + learner.l else ():
        sentence, stop = sample.sentence(number), at + len(one)
        around = sentence[max(at - learner.k, 0) : at], sentence[stop : stop + learner.l]
        if around not in tried:
            tried.add(around)
            symbol = class_of(around[0] + one + around[1])
            if symbol is not None and symbol == class_of(around[0] + other + around[1]):
                yield around
