"""The engine as Python sees it: batches of sentences in, changes out, and its memory as buffers."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import cython
import msgpack

from streamlearn.compiled.sample import shared_ends
from streamlearn.compiled.vector import Done, Vector
from streamlearn.compiled.vocabulary import END
from streamlearn.grammar.table import Phrase
from streamlearn.learners.substitution.changes import Change, Lesson, Merge, Reason

from .joints import Joints
from .loop import ACCEPTED, BATCH, NO_DERIVATION, REVIEW, UNDECIDED, UNKNOWN_TOKEN, Fold, Loop
from .view import GraphView

# Raise this whenever the meaning of a record changes, so that older checkpoints are not loaded.
LAYOUT = 4
__all__ = ["Engine", "GraphView", "Joints"]

REASONS: Any = {
    ACCEPTED: None,
    UNKNOWN_TOKEN: Reason.UNKNOWN_TOKEN,
    NO_DERIVATION: Reason.NO_DERIVATION,
    UNDECIDED: Reason.UNDECIDED,
    BATCH: Reason.BATCH,
    REVIEW: Reason.REVIEW,
}


@cython.final
@cython.cclass
class Engine:
    loop: Loop
    view: GraphView = cython.declare(GraphView, visibility="readonly")
    version: int = cython.declare(cython.longlong, visibility="public")
    count: int = cython.declare(cython.longlong, visibility="public")

    def __init__(self, k: int, l: int, work_limit: int, caution: int) -> None:
        self.loop = Loop(k, l, work_limit, caution)
        self.view = GraphView(self.loop)

    def sizes(self) -> tuple[int, int, int, int]:
        """Distinct sentences, those folded, bytes held and bytes owed."""
        return (
            self.loop.sample.size(),
            self.loop.folded,
            self.loop.memory(),
            self.loop.owed(),
        )

    def limit_work(self, steps: int) -> None:
        self.loop.recogniser.work_limit = steps

    def word_classes(self) -> tuple[Joints, list[str]]:
        """The cautious hypothesis, and the tokens by their numbers."""
        return self.loop.joints, self.loop.vocabulary.words

    def learn(self, sentences: list[Any], checked: cython.bint, room: cython.longlong) -> Lesson:
        self.prepare_to_change()
        loop, vocabulary = self.loop, self.loop.vocabulary
        known: cython.int = len(vocabulary.words)
        distinct = loop.sample.size()
        start = loop.sample.text.count
        try:
            vocabulary.encode(sentences, True)
            with cython.nogil:
                loop.learn(checked, room)
        finally:
            # Sentences that were not taken leave no words behind.
            for index in range(start, loop.sample.text.count):
                known = max(known, loop.sample.text.ints()[index] + 1)
            vocabulary.truncate(known)
        numbers, fresh = array("i"), []
        numbers.frombytes(loop.numbers)  # type: ignore[arg-type]
        for index in range(loop.numbers.count):
            if loop.numbers.ints()[index] == distinct:
                fresh.append(tuple(sentences[index]))
                distinct += 1
        changes = [self.change(index) for index in range(loop.folds.count)]
        self.count += loop.numbers.count
        return Lesson(numbers, fresh, changes)

    def fold(self) -> Change:
        self.prepare_to_change()
        self.loop.folds.count = self.loop.numbers.count = 0
        self.loop.numbers.append(self.loop.sample.size() - 1)
        with cython.nogil:
            self.loop.fold(0, BATCH)
        return self.change(0)._replace(n=self.count)

    def check(self, sentences: Iterable[Sequence[str]]) -> list[Reason | None]:
        loop = self.loop
        loop.vocabulary.encode(sentences, False)
        ends = loop.vocabulary.ends.ints()
        verdicts = Vector(cython.sizeof(cython.int), loop.vocabulary.ends.count - 1)
        with cython.nogil:
            for index in range(verdicts.count):
                tokens = loop.vocabulary.text.ints() + ends[index]
                length = ends[index + 1] - ends[index]
                seen = loop.sample.find(tokens, length)
                verdicts.ints()[index] = ACCEPTED if seen else loop.check(tokens, length)
        return [REASONS[verdicts.ints()[index]] for index in range(verdicts.count)]

    def seen(self, sentence: Sequence[str]) -> bool:
        vocabulary = self.loop.vocabulary
        vocabulary.encode([sentence], False)
        return self.loop.sample.find(vocabulary.text.ints(), vocabulary.text.count) != 0

    @cython.ccall
    def sentence(self, number: cython.int) -> Phrase:
        sample, vocabulary = self.loop.sample, self.loop.vocabulary
        if not 0 <= number < sample.size():
            raise IndexError(f"there is no sentence {number}")
        length = sample.length(number + 1) - vocabulary.k - vocabulary.l
        return vocabulary.decode(sample.tokens(number + 1) + vocabulary.k, length)

    @cython.cfunc
    def change(self, index: cython.int) -> Change:
        fold = cython.cast(cython.pointer[Fold], self.loop.folds.data) + index
        number = self.loop.numbers.ints()[fold.index]
        unknown = []
        for place in range(self.loop.sample.length(number + 1) if fold.verdict != BATCH else 0):
            token = self.loop.sample.tokens(number + 1)[place]
            if token >= fold.known and token > END:
                unknown.append(self.loop.vocabulary.words[token])
        merges: dict[object, Merge] = {}
        for rank in range(min(fold.merged, 3)):
            union = fold.largest[rank]
            left, right = self.view.phrase(union.left), self.view.phrase(union.right)
            one, other = self.view.tokens(union.left), self.view.tokens(union.right)
            ends = shared_ends(one, len(left), other, len(right))
            core = (
                left[ends.before : len(left) - ends.after],
                right[ends.before : len(right) - ends.after],
            )
            if core not in merges:
                merges[core] = Merge(left, right, union.left_size, union.right_size)
        self.version += 1
        return Change(
            self.version,
            self.count + fold.index + 1,
            self.sentence(number),
            REASONS[fold.verdict],
            tuple(dict.fromkeys(unknown)),
            fold.merged,
            tuple(merges.values()),
            fold.folded,
        )

    @cython.cfunc
    def prepare_to_change(self) -> Done:
        vector: Vector
        for vector in self.loop.vectors().values():
            if vector.views:
                raise BufferError("the learner can't change while its dump is held")
            vector.own()

    @cython.cfunc
    def layout(self) -> list[object]:
        vector: Vector
        widths = {name: vector.width for name, vector in self.loop.vectors().items()}
        return [LAYOUT, array("i", [1]).tobytes(), widths]

    def dump(self) -> dict[str, memoryview]:
        loop = self.loop
        counts = [self.version, self.count, loop.folded]
        facts = msgpack.packb([self.layout(), counts, loop.vocabulary.words[END + 1 :]])
        return {name: memoryview(part) for name, part in {"facts": facts, **loop.vectors()}.items()}

    def load(self, parts: Mapping[str, memoryview]) -> None:
        """Make a new engine the same as the one that was dumped."""
        layout, counts, words = msgpack.unpackb(parts["facts"])
        if layout != self.layout():
            raise ValueError("the dump has another layout")
        self.version, self.count, self.loop.folded = counts
        for word in words:
            self.loop.vocabulary.add(word)
        vector: Vector
        for name, vector in self.loop.vectors().items():
            vector.borrow(memoryview(parts[name]))
