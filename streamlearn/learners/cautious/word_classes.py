"""Questions about the cautious learner's hypothesis, and the same hypothesis as a grammar."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from streamlearn.grammar.table import END_MARK, MARKS, START_MARK, RuleTable

if TYPE_CHECKING:
    from streamlearn.learners.cautious.engine.joints import Joints

_START, _END = range(len(MARKS))  # the marks' classes


class Grade(IntEnum):
    """How well the sample supports one class right after another."""

    BARRED = 0
    WEAK = 1
    PLAIN = 2
    STRONG = 3

    @property
    def needs(self) -> int:
        """The least grade of a joint beside one of this grade."""
        return 2 * Grade.PLAIN - self


class Joint(NamedTuple):
    """Two neighbouring tokens or marks, and what is known of their classes in that order."""

    first: str
    second: str
    grade: Grade
    seen: int
    expected: float  # how often it would be seen if tokens came in random order


class WordClasses:
    """One version's classes and joints. It is good until the learner next changes."""

    def __init__(self, joints: Joints, words: Sequence[str]) -> None:
        self._joints = joints
        self.class_of: dict[str, int] = dict(zip(words, joints.kinds(), strict=False))

    def members(self) -> dict[int, list[str]]:
        """The tokens of each class, in their order of arrival. The marks are left out."""
        found: dict[int, list[str]] = {}
        for token, kind in self.class_of.items():
            if kind > _END:
                found.setdefault(kind, []).append(token)
        return found

    def joints(self, sentence: Sequence[str]) -> list[Joint]:
        """Those of a sentence of known tokens, from the start mark to the end mark."""
        found = []
        for first, second in pairwise((START_MARK, *sentence, END_MARK)):
            grade, seen, expected = self._joints.joint(self.class_of[first], self.class_of[second])
            found.append(Joint(first, second, Grade(grade), seen, expected))
        return found

    def rules(self) -> RuleTable:
        """A right-linear grammar. The classes are its first nonterminals.

        Each of the others is the rest of a sentence: either from some class on, given the least
        grade that the next joint may have, or the end of a shape that the joints do not allow.
        """
        if not self.class_of:
            return RuleTable(None, 0, [], array("i"), array("i"), array("i"), array("i"))
        kinds = sorted(set(self.class_of.values()))
        followers = {first: self._followers(first, kinds) for first in kinds}
        start = size = kinds[-1] + 1
        rests: dict[tuple[int, int], int] = {(_END, grade): _END for grade in Grade}
        heads = [(start, _START, Grade.WEAK)]
        for kind in kinds[_END + 1 :]:
            for least in (Grade.STRONG, Grade.PLAIN, Grade.WEAK):
                if least in followers[kind].values():
                    rests[kind, least] = size = size + 1
                    heads.append((size, kind, least))
                elif (kind, least + 1) in rests:
                    rests[kind, least] = rests[kind, least + 1]
        rules = dict.fromkeys(
            (head, kind, rests[second, grade.needs])
            for head, kind, least in heads
            for second, grade in followers[kind].items()
            if grade >= least and (second, grade.needs) in rests
        )
        endings: dict[tuple[int, int], int] = {}
        for shape in self._joints.misfits():
            rest = _END
            for kind in reversed(shape[1:-1]):
                head = endings.setdefault((kind, rest), size + 1 + len(endings))
                rules[head, kind, rest], rest = None, head
            rules[start, _START, rest] = None
        return RuleTable(
            start,
            size + 1 + len(endings),
            list(self.class_of),
            array("i", self.class_of.values()),
            *(array("i", column) for column in zip(*rules, strict=True)),
        )

    def _followers(self, first: int, kinds: Sequence[int]) -> dict[int, Grade]:
        grades = {second: self._joints.joint(first, second)[0] for second in kinds}
        return {second: Grade(grade) for second, grade in grades.items() if grade}
