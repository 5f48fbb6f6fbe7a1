"""What every compiled sentence learner does alike: batches in, changes out, and saving its memory.

A subclass brings its hypothesis and its loop, through the methods that come first below. Those that
take tokens get a sentence that is padded with its marks and is not in the sample.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import cython
import msgpack

from streamlearn.compiled.sentence_set import SentenceSet
from streamlearn.compiled.vector import Done, Vector
from streamlearn.compiled.vocabulary import END, Vocabulary
from streamlearn.grammar.table import Phrase, RuleTable
from streamlearn.learners.sentences.changes import Change, Lesson, Merge, Reason

from .verdicts import ACCEPTED, BATCH, REASONS, Verdict

# Raise this whenever the meaning of a record changes, so that older checkpoints are not loaded.
LAYOUT = 6
BYTES_PER_WORD = cython.declare(cython.int, 160)

Progress: Any = cython.struct(
    folded=cython.int,  # sentences of the sample, from the first
    known=cython.int,  # tokens in those
    merged=cython.int,  # times that two classes have merged
    memory=cython.longlong,  # bytes that the hypothesis holds
    fold_cost=cython.longlong,  # and that folding the other sentences will add
)
# A fold, and the sentence of the batch that caused it.
Fold: Any = cython.struct(index=cython.int, verdict=cython.int, before=Progress, after=Progress)


@cython.cclass
class Batches:
    vocabulary: Vocabulary
    sample: SentenceSet
    numbers: Vector  # for each sentence of the last batch, its number in the sample less one
    folds: Vector  # those of the last batch
    version: int = cython.declare(cython.longlong, visibility="public")
    count: int = cython.declare(cython.longlong, visibility="public")

    def __init__(self, k: int, l: int) -> None:
        self.vocabulary, self.sample = Vocabulary(k, l), SentenceSet()
        self.numbers = Vector(cython.sizeof(cython.int), 0)
        self.folds = Vector(cython.sizeof(Fold), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def learn_one(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        """Add a sentence to the sample. Any verdict but ACCEPTED says that it caused a fold."""
        raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check_one(self, tokens: cython.p_int, length: cython.int) -> Verdict:
        raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def fold_pending(self) -> Done:
        raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def quote(self, tokens: cython.p_int, length: cython.int) -> cython.longlong:
        """The most bytes that it would add to the cost of the next fold."""
        raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def charge(self) -> Done:
        """The sentence last quoted is about to join the sample."""

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def progress(self) -> Progress:
        return Progress(0, 0, 0, 0, 0)

    @cython.cfunc
    def vectors(self) -> dict[str, Vector]:
        """All of the hypothesis that has to be kept between batches."""
        raise NotImplementedError

    @cython.cfunc
    def merges(self, first: cython.int, stop: cython.int) -> tuple[Merge, ...]:
        """Those to show, of the merges numbered from `first` up to `stop`."""
        return ()

    def rules(self, needed_only: bool) -> RuleTable:
        raise NotImplementedError

    def phrases(self, symbols: Iterable[int], most: int) -> dict[int, list[Phrase]]:
        """Examples for some nonterminals of `rules`, if the learner keeps any."""
        return {symbol: [] for symbol in symbols}

    def limit_work(self, steps: int) -> None:
        """For a learner whose checks can take long."""

    def settle(self) -> bool:
        """For a learner whose language can shrink."""
        return False

    def sizes(self) -> tuple[int, int, int, int]:
        """Distinct sentences, those folded, bytes held and the cost of folding the rest."""
        now = self.progress()
        return self.sample.size(), now.folded, self.memory(now), now.fold_cost

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def memory(self, now: Progress) -> cython.longlong:
        words: cython.longlong = now.known
        vocabulary = words * BYTES_PER_WORD + self.vocabulary.characters
        return vocabulary + self.sample.memory() + now.memory

    def learn(self, sentences: list[Any], checked: cython.bint, room: cython.longlong) -> Lesson:
        self.prepare_to_change()
        vocabulary = self.vocabulary
        known: cython.int = len(vocabulary.words)
        distinct = self.sample.size()
        start = self.sample.text.count
        try:
            vocabulary.encode(sentences, True)
            with cython.nogil:
                self.take(checked, room)
        finally:
            # Sentences that were not taken leave no words behind.
            for index in range(start, self.sample.text.count):
                known = max(known, self.sample.text.ints()[index] + 1)
            vocabulary.truncate(known)
        numbers, fresh = array("i"), []
        numbers.frombytes(self.numbers)  # type: ignore[arg-type]
        for index in range(self.numbers.count):
            if self.numbers.ints()[index] == distinct:
                fresh.append(tuple(sentences[index]))
                distinct += 1
        changes = [
            self.change(self.fold_at(index), tuple(sentences[self.fold_at(index).index]))
            for index in range(self.folds.count)
        ]
        self.count += self.numbers.count
        return Lesson(numbers, fresh, changes)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take(self, checked: cython.bint, room: cython.longlong) -> Done:
        """Take the sentences last encoded, up to the first new one that there is no room for."""
        self.numbers.count = self.folds.count = 0
        ends = self.vocabulary.ends.ints()
        for index in range(self.vocabulary.ends.count - 1):
            tokens = self.vocabulary.text.ints() + ends[index]
            length = ends[index + 1] - ends[index]
            sentence = self.sample.find(tokens, length)
            if not sentence:
                before = self.progress()
                if self.memory(before) + before.fold_cost + self.quote(tokens, length) > room:
                    break
                self.charge()
                if not checked:
                    self.sample.add(tokens, length)
                elif (verdict := self.learn_one(tokens, length)) != ACCEPTED:
                    self.note_fold(index, verdict, before)
                sentence = self.sample.size()
            self.numbers.append(sentence - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def note_fold(self, index: cython.int, verdict: Verdict, before: Progress) -> Done:
        place = self.folds.push()
        self.fold_at(place)[0] = Fold(index, verdict, before, self.progress())

    @cython.final
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fold_at(self, place: cython.int) -> cython.pointer[Fold]:
        return cython.cast(cython.pointer[Fold], self.folds.data) + place

    def fold(self) -> Change:
        self.prepare_to_change()
        self.folds.count = self.numbers.count = 0
        self.numbers.append(self.sample.size() - 1)
        with cython.nogil:
            before = self.progress()
            self.fold_pending()
            self.note_fold(0, BATCH, before)
        last = self.sentence(self.sample.size() - 1)
        return self.change(self.fold_at(0), last)._replace(n=self.count)

    def check(self, sentences: Iterable[Sequence[str]]) -> list[Reason | None]:
        self.vocabulary.encode(sentences, False)
        ends = self.vocabulary.ends.ints()
        verdicts = Vector(cython.sizeof(cython.int), self.vocabulary.ends.count - 1)
        with cython.nogil:
            for index in range(verdicts.count):
                tokens = self.vocabulary.text.ints() + ends[index]
                length = ends[index + 1] - ends[index]
                seen = self.sample.find(tokens, length)
                verdicts.ints()[index] = ACCEPTED if seen else self.check_one(tokens, length)
        return [REASONS[verdicts.ints()[index]] for index in range(verdicts.count)]

    def cost(self, sentence: Sequence[str]) -> int:
        self.vocabulary.encode([sentence], False)
        return self.quote(self.vocabulary.text.ints(), self.vocabulary.text.count)

    def seen(self, sentence: Sequence[str]) -> bool:
        vocabulary = self.vocabulary
        vocabulary.encode([sentence], False)
        return self.sample.find(vocabulary.text.ints(), vocabulary.text.count) != 0

    @cython.ccall
    def sentence(self, number: cython.int) -> Phrase:
        sample, vocabulary = self.sample, self.vocabulary
        if not 0 <= number < sample.size():
            raise IndexError(f"there is no sentence {number}")
        length = sample.length(number + 1) - vocabulary.k - vocabulary.l
        return vocabulary.decode(sample.tokens(number + 1) + vocabulary.k, length)

    @cython.cfunc
    def change(self, fold: cython.pointer[Fold], sentence: Phrase) -> Change:
        number = self.numbers.ints()[fold.index]
        unknown = []
        for place in range(self.sample.length(number + 1) if fold.verdict != BATCH else 0):
            token = self.sample.tokens(number + 1)[place]
            if token >= fold.before.known and token > END:
                unknown.append(self.vocabulary.words[token])
        self.version += 1
        fields = (
            self.version,
            self.count + fold.index + 1,
            sentence,
            REASONS[fold.verdict],
            tuple(dict.fromkeys(unknown) if len(unknown) > 1 else unknown),
            fold.after.merged - fold.before.merged,
            self.merges(fold.before.merged, fold.after.merged),
            fold.after.folded,
        )
        return tuple.__new__(Change, fields)  # quicker than its own constructor

    @cython.cfunc
    def prepare_to_change(self) -> Done:
        vector: Vector
        for vector in self.saved().values():
            if vector.views:
                raise BufferError("the learner can't change while its dump is held")
            vector.own()

    @cython.cfunc
    def saved(self) -> dict[str, Vector]:
        return {**self.sample.vectors("sample"), **self.vectors()}

    @cython.cfunc
    def layout(self) -> list[object]:
        vector: Vector
        widths = {name: vector.width for name, vector in self.saved().items()}
        return [LAYOUT, array("i", [1]).tobytes(), widths]

    def dump(self) -> dict[str, memoryview]:
        counts = [self.version, self.count]
        facts = msgpack.packb([self.layout(), counts, self.vocabulary.words[END + 1 :]])
        return {name: memoryview(part) for name, part in {"facts": facts, **self.saved()}.items()}

    def load(self, parts: Mapping[str, memoryview]) -> None:
        """Make a new engine the same as the one that was dumped."""
        layout, counts, words = msgpack.unpackb(parts["facts"])
        if layout != self.layout():
            raise ValueError("the dump has another layout")
        self.version, self.count = counts
        for word in words:
            self.vocabulary.add(word)
        vector: Vector
        for name, vector in self.saved().items():
            vector.borrow(memoryview(parts[name]))
