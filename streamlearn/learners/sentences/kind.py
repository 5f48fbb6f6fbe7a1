"""What the learners of the paper's loop have in common to the rest of the program.

They check a sentence, hold it if it is accepted, and fold all that they hold at a failure. So one
model stores any of them, and a version is rebuilt from the sentences alone (versions.py).
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from streamlearn.grammar.table import Phrase, RuleTable
from streamlearn.learners.base import Kind, Model
from streamlearn.learners.sentences.changes import Change, Lesson, Merge, Reason
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.learner import WORK_LIMIT
from streamlearn.learners.sentences.places import Places
from streamlearn.learners.sentences.versions import Rebuilt
from streamlearn.store.snapshots import column
from streamlearn.store.state import State
from streamlearn.store.withdrawals import withdrawn_by
from streamlearn.text.notation import Notation
from streamlearn.text.tokens import tokenizer
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.learners.sentences.explainer import Explainer


class Folding(Protocol):
    """A `SentenceLearner`, or something that wraps one."""

    k: int
    l: int
    version: int
    count: int
    work_limit: int

    @property
    def distinct(self) -> int: ...
    @property
    def folded(self) -> int: ...
    @property
    def memory(self) -> int: ...
    @property
    def fold_cost(self) -> int: ...
    def cost(self, sentence: Phrase) -> int: ...
    def learn_many(self, sentences: Iterable[Phrase], room: int | None = None) -> Lesson: ...
    def add(self, sentences: Iterable[Phrase], room: int | None = None) -> Lesson: ...
    def fold(self) -> Change: ...
    def settle(self) -> bool: ...
    def check_many(self, sentences: Iterable[Phrase]) -> list[Reason | None]: ...
    def seen(self, sentence: Phrase) -> bool: ...
    def sentence(self, number: int) -> Phrase: ...
    def grammar(self, *, raw: bool = False) -> Grammar: ...
    def dump(self) -> dict[str, memoryview]: ...


L = TypeVar("L", bound=Folding)


class SentenceKind(Kind, Generic[L]):
    takes: ClassVar[Collection[str]] = (
        "tokens",
        "lowercase",
        "field",
        "message",
        "mask",
        "mask_token",
    )
    view = SentenceHypothesis
    first_notice = 0  # distinct sentences before which nobody is told of over-generalisation

    @property
    def work_limit(self) -> int:
        return self.settings.max_work or WORK_LIMIT

    @abstractmethod
    def new_learner(self) -> L: ...

    @abstractmethod
    def load_learner(self, dump: Mapping[str, memoryview]) -> L:
        """Raises ValueError for the dump of another release."""

    @abstractmethod
    def snapshot(self, learner: L) -> Facts: ...

    @abstractmethod
    def explainer(self, hypothesis: SentenceHypothesis, learner: L) -> Explainer[Any]: ...

    def largest_merges(self, learner: L, most: int) -> Sequence[tuple[Merge, Phrase, Phrase]]:
        """Each with the two sentences where its phrases stand."""
        return ()

    def phrase_notation(self) -> Notation:
        """A phrase is no whole line, to pick a message from."""
        return self.notation()._replace(parse_one=tokenizer(self.settings))

    def model(self, state: State | None) -> Model:
        from streamlearn.learners.sentences.model import SentenceModel

        return SentenceModel(self, state)

    def hypothesis(self, state: State, version: int) -> SentenceHypothesis:
        return self.view(self, state, version)

    def trained(
        self, counts: Mapping[Phrase, int], room: int | None
    ) -> tuple[SentenceHypothesis, int]:
        learner = self.new_learner()
        learner.add(list(counts), room)
        learner.fold()
        return self.view(self, None, Rebuilt(learner, [], Places())), learner.distinct

    def sample(self, state: State) -> Iterator[tuple[Phrase, int]]:
        with state.journal() as journal:
            gone = set(withdrawn_by(journal, journal.head().version))
            repeats = journal.repeats()
            for first, run in journal.items():
                for number, sentence in enumerate(run, first):
                    if number not in gone:
                        yield sentence, 1 + repeats.get(number, 0)


def rule_fields(table: RuleTable) -> Facts:
    """The rules as a snapshot has them."""
    columns = {
        name: column(getattr(table, name)) for name in ("lexicon", "heads", "lefts", "rights")
    }
    return {"start": table.start, "size": table.size, "tokens": table.tokens, **columns}
