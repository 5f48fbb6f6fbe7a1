"""The cautious learner's reasons: the classes of words, and the joints between those classes."""

from collections import Counter
from itertools import pairwise

from streamlearn.analysis.subject import Facts, Subject
from streamlearn.grammar.table import END_MARK, START_MARK, Phrase
from streamlearn.learners.cautious.word_classes import Grade

EXAMPLES = 5


def joints(subject: Subject, sentence: Phrase) -> Facts:
    """Joint i comes before token i. Nothing, if a token is unknown."""
    classes = subject.learner.word_classes()
    kind = classes.class_of.get
    if None in map(kind, sentence):
        return {}
    found, shape = classes.joints(sentence), tuple(map(kind, sentence))
    examples, same_shape = _precedents(subject, sentence)
    rows, last = [], Grade.STRONG
    for joint, example in zip(found, examples, strict=True):
        rows.append(
            {
                "tokens": [subject.text([joint.first]), subject.text([joint.second])],
                "grade": joint.grade.name.lower(),
                "seen": joint.seen,
                "expected": round(joint.expected, 1),
                "fault": joint.grade < last.needs,
                "example": example,
            }
        )
        last = joint.grade
    members = classes.members()
    return {
        "joints": rows,
        "word_classes": [_class(members[each or 0]) for each in shape],
        "same_shape": None if same_shape is None else subject.cite(same_shape),
    }


def alike(subject: Subject, one: Phrase, other: Phrase) -> Facts:
    """Phrases are alike here if their words are in the same classes, in the same order."""
    classes = subject.learner.word_classes()
    kind, members = classes.class_of.get, classes.members()
    shapes = [list(map(kind, phrase)) for phrase in (one, other)]
    same = one == other or (shapes[0] == shapes[1] and None not in shapes[0])
    differing = [pair for pair in zip(one, other, strict=True) if len({*pair}) > 1] if same else []
    return {
        "same_class": same,
        "words": [
            {"token": token, **_class(members.get(kind(token) or 0, []))}
            for token in dict.fromkeys(one + other)
        ],
        "company": [_company(subject, *pair) for pair in dict.fromkeys(differing)],
    }


def _class(members: list[str]) -> Facts:
    return {"size": len(members), "examples": members[:EXAMPLES]}


def _precedents(subject: Subject, sentence: Phrase) -> tuple[list[Facts | None], int | None]:
    """An input for each joint, with the very tokens if any has them; and one of the same shape."""
    kind = subject.learner.word_classes().class_of.get  # a slot may hold unknown tokens
    pairs = list(pairwise((START_MARK, *sentence, END_MARK)))
    shape, same_shape = list(map(kind, sentence)), None
    wanted = {(kind(first), kind(second)) for first, second in pairs}
    found: dict[tuple[object, object], tuple[int, tuple[str, str]]] = {}
    for number, seen in enumerate(subject.sentences()):
        padded = (START_MARK, *seen, END_MARK)
        kinds = list(map(kind, padded))
        if seen == sentence or (same_shape is None and kinds[1:-1] == shape):
            same_shape = number
        for pair, joint in zip(pairwise(padded), pairwise(kinds), strict=True):
            if joint in wanted and pair not in found:
                found[pair] = found[joint] = number, pair
    examples = [found.get(pair) or found.get((kind(pair[0]), kind(pair[1]))) for pair in pairs]
    cited = [one and {**subject.cite(one[0]), "phrase": subject.text(one[1])} for one in examples]
    return cited, same_shape


def _company(subject: Subject, one: str, other: str) -> Facts:
    """The tokens that both words have had just before them, and just after."""
    sides = {word: (Counter[str](), Counter[str]()) for word in (one, other)}
    for sentence in subject.sentences():
        if one in sentence or other in sentence:
            for first, second in pairwise(sentence):
                if second in sides:
                    sides[second][0][first] += 1
                if first in sides:
                    sides[first][1][second] += 1
    before, after = (
        [token for token, _ in (mine & theirs).most_common(EXAMPLES)]
        for mine, theirs in zip(sides[one], sides[other], strict=True)
    )
    return {"tokens": [one, other], "before": before, "after": after}
