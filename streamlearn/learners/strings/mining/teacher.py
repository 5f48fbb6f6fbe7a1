"""The oracle as the steps see it: each text is asked once, and independent ones in one round."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

Answer = bool | None  # None is "don't know"
# It yields a round of questions, and is resumed once `Teacher.answers` has them all.
Dialogue = Generator[list[str], None, T]


class Teacher:
    """A "don't know" is no ground for widening the grammar, and none for narrowing it."""

    def __init__(self, answers: dict[str, Answer]) -> None:
        self.answers = answers
        # What the steps have been told, in order. They must not look at other answers, so that
        # a run over stored answers goes as the first run did.
        self.accepted: list[str] = []
        self.refused: list[str] = []
        self.step = ""
        self.asked: Counter[str] = Counter()  # by step
        self._told: dict[str, Answer] = {}

    def give(self, example: str) -> None:
        if not self._told.get(example):
            self._told[example] = True
            self.accepted.append(example)

    def told(self, text: str) -> Answer:
        return self._told.get(text)

    def ask(self, texts: Iterable[str]) -> Dialogue[list[Answer]]:
        texts = list(texts)
        new = [text for text in dict.fromkeys(texts) if text not in self._told]
        if unanswered := [text for text in new if text not in self.answers]:
            yield unanswered
        self.asked[self.step] += len(new)
        for text in new:
            answer = self._told[text] = self.answers[text]
            if answer is not None:
                (self.accepted if answer else self.refused).append(text)
        return [self._told[text] for text in texts]

    def accepts(self, text: str) -> Dialogue[bool]:
        return (yield from self.ask([text]))[0] is True

    def refuses(self, text: str) -> Dialogue[bool]:
        return (yield from self.ask([text]))[0] is False

    def each(self, items: Sequence[T], text_of: Callable[[T], str]) -> Dialogue[list[T]]:
        """The items whose texts are accepted."""
        answers = yield from self.ask(map(text_of, items))
        return [item for item, answer in zip(items, answers, strict=True) if answer]

    def sift(self, items: Sequence[T], text_of: Callable[[Sequence[T]], str]) -> Dialogue[list[T]]:
        """The same by group testing, for items that one text can hold and that mostly pass."""
        passed: list[T] = []
        groups = [items] if items else []
        while groups:
            answers = yield from self.ask(map(text_of, groups))
            failed = [one for one, answer in zip(groups, answers, strict=True) if not answer]
            passed += [item for group in groups if group not in failed for item in group]
            groups = [part for group in failed for part in _parts(group)]
        return [item for item in items if item in passed]


def _parts(group: Sequence[T]) -> list[Sequence[T]]:
    # Quarters cost about as many questions as halves do, in half as many rounds.
    size = -(-len(group) // 4)
    return [group[at : at + size] for at in range(0, len(group), size)] if len(group) > 1 else []
