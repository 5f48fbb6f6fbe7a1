"""The cautious learner's reasons: the classes of words, and the joints between those classes."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import Self

from streamlearn.analysis.diff import summary
from streamlearn.analysis.report.classes import MANY_MEMBERS, Class, Line, Member
from streamlearn.grammar.table import END_MARK, START_MARK, Phrase, RuleTable
from streamlearn.learners.cautious.learner import CautiousLearner
from streamlearn.learners.cautious.word_classes import Grade
from streamlearn.learners.sentences.explainer import EXAMPLES, Classes, Explainer
from streamlearn.learners.sentences.repairs import Fault
from streamlearn.learners.sentences.telling import membership, rejected
from streamlearn.text.columns import table
from streamlearn.wording import Facts, listed, quoted


class JointExplainer(Explainer[CautiousLearner]):
    only_grows = False
    marks = 1, 1

    @cached_property
    def table(self) -> RuleTable:
        return self.learner.rules()

    def evidence(self, sentence: Phrase, accepted: bool) -> Facts:
        """Joint i comes before token i. Nothing, if a token is unknown."""
        classes = self.learner.word_classes()
        kind = classes.class_of.get
        if None in map(kind, sentence):
            return {}
        found, shape = classes.joints(sentence), tuple(map(kind, sentence))
        examples, same_shape = self._precedents(sentence)
        rows, last = [], Grade.STRONG
        for joint, example in zip(found, examples, strict=True):
            rows.append(
                {
                    "tokens": [self.text([joint.first]), self.text([joint.second])],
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
            "same_shape": None if same_shape is None else self.cite(same_shape),
        }

    def alike(self, one: Phrase, other: Phrase) -> Facts:
        """Phrases are alike here if their words are in the same classes, in the same order."""
        classes = self.learner.word_classes()
        kind, members = classes.class_of.get, classes.members()
        shapes = [list(map(kind, phrase)) for phrase in (one, other)]
        same = one == other or (shapes[0] == shapes[1] and None not in shapes[0])
        differing = (
            [pair for pair in zip(one, other, strict=True) if len({*pair}) > 1] if same else []
        )
        return {
            "same_class": same,
            "words": [
                {"token": token, **_class(members.get(kind(token) or 0, []))}
                for token in dict.fromkeys(one + other)
            ],
            "company": [self._company(*pair) for pair in dict.fromkeys(differing)],
        }

    def stop(self, sentence: Phrase) -> Fault:
        if joints := self.evidence(sentence, False).get("joints"):
            return Fault(next(at for at, joint in enumerate(joints) if joint["fault"]), [], set())
        return super().stop(sentence)

    def tell_accepted(self, facts: Facts, full: bool) -> Iterator[str]:
        yield from _joints(facts)
        if (twin := facts["same_shape"]) and twin["sentence"] == facts["sentence"]:
            yield from ["", f"It is input #{twin['n']}."]
        elif twin:
            yield from ["", f"Its classes are those of #{twin['n']}  {twin['sentence']}"]

    def tell_rejected(self, facts: Facts, full: bool) -> Iterable[str]:
        if "joints" not in facts:
            return super().tell_rejected(facts, full)
        rule = "A barred joint is never allowed, and a weak one only between strong ones."
        return rejected(facts, self.separator, [*_joints(facts), "", rule])

    def tell_alike(self, facts: Facts, full: bool) -> Iterator[str]:
        for word in facts["words"]:
            yield membership(word["token"], word, "word")
        for company in facts["company"]:
            pair = " and ".join(map(quoted, company["tokens"]))
            for side, verb in (("before", "follow"), ("after", "precede")):
                if company[side]:
                    yield f"{pair} both {verb} {listed(company[side])}"

    def joining(self, apart: Self, most: int | None) -> Facts:
        before, groups = apart.learner.word_classes().class_of, []
        for members in self.learner.word_classes().members().values():
            parts: dict[Hashable, list[str]] = {}
            for token in filter(before.__contains__, members):
                parts.setdefault(before[token], []).append(token)
            groups.append(list(parts.values()))
        return summary(groups, most)

    def classes(self) -> Classes:
        """A word's evidence is where it came first."""
        first: dict[str, list[Line]] = {}
        for number, sentence in enumerate(self.sentences()):
            for at, token in enumerate(sentence):
                if token not in first:
                    first[token] = [self.line(number, sentence[:at], (token,), sentence[at + 1 :])]

        def member(rank: int, word: str) -> Member:
            return Member((word,), first[word] if rank < MANY_MEMBERS else [])

        members = self.learner.word_classes().members()
        found = [
            Class("", len(words), list(map(member, range(len(words)), words)))
            for words in sorted(members.values(), key=len)[::-1]
        ]
        return Classes(found, len(found), "words", self._growth())

    def _growth(self) -> dict[int, int]:
        """Classes are made afresh as the sample grows, so their past has to be learned again."""
        learner, sizes = CautiousLearner(self.learner.caution), {}
        sentences, stop = self.sentences(), self.learner.folded
        while learner.distinct < stop:
            learner.add(islice(sentences, learner.distinct // 2 + 1))
            learner.fold()
            members = learner.word_classes().members().values()
            sizes[self.arrivals[learner.distinct - 1]] = max(map(len, members), default=0)
        return sizes

    def _precedents(self, sentence: Phrase) -> tuple[list[Facts | None], int | None]:
        """An input for each joint, with its very tokens if one has them; and one of its shape."""
        kind = self.learner.word_classes().class_of.get
        pairs = list(pairwise((START_MARK, *sentence, END_MARK)))
        shape, same_shape = list(map(kind, sentence)), None
        wanted = {(kind(first), kind(second)) for first, second in pairs}
        found: dict[tuple[object, object], tuple[int, tuple[str, str]]] = {}
        for number, seen in enumerate(self.sentences()):
            padded = (START_MARK, *seen, END_MARK)
            kinds = list(map(kind, padded))
            if seen == sentence or (same_shape is None and kinds[1:-1] == shape):
                same_shape = number
            for pair, joint in zip(pairwise(padded), pairwise(kinds), strict=True):
                if joint in wanted and pair not in found:
                    found[pair] = found[joint] = number, pair
        examples = [found.get(pair) or found.get((kind(pair[0]), kind(pair[1]))) for pair in pairs]
        cited = [one and {**self.cite(one[0]), "phrase": self.text(one[1])} for one in examples]
        return cited, same_shape

    def _company(self, one: str, other: str) -> Facts:
        """The tokens that both words have had just before them, and just after."""
        sides = {word: (Counter[str](), Counter[str]()) for word in (one, other)}
        for sentence in self.sentences():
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


def _class(members: list[str]) -> Facts:
    return {"size": len(members), "examples": members[:EXAMPLES]}


def _joints(facts: Facts) -> Iterator[str]:
    rows = [["  joint", "grade", "seen", "by chance", "for example"]]
    for joint in facts["joints"]:
        first, second = joint["tokens"]
        example = joint["example"]
        rows.append(
            [
                f"{'✗' if joint['fault'] else ' '} {first or '(start)'} + {second or '(end)'}",
                joint["grade"],
                f"{joint['seen']:,}",
                f"{joint['expected']:,}",
                f"{quoted(example['phrase'])} in #{example['n']}" if example else "",
            ]
        )
    yield "How often each word's class was seen right before the next one's:"
    yield from ["", *table(rows), ""]
    classes = dict(zip(facts["tokens"], facts["word_classes"], strict=True))
    yield from (membership(token, own, "word") for token, own in classes.items())
