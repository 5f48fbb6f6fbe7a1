"""What the learners that ask an oracle share: how a query is written, and how answers are kept.

A query is a named tuple. Its fields are those that oracles see and that the journal stores. Between
a model and the broker it goes by a number, which holds only for as long as that model lives.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.learners.base import Model
from streamlearn.store.answers import ANSWERS
from streamlearn.store.events import Contradiction
from streamlearn.store.journal import Step
from streamlearn.wording import Facts, abridged

Q = TypeVar("Q", bound=tuple[Any, ...])

Member = bool | None  # None is "don't know"


class Round(NamedTuple):
    """What the learner wants to know now."""

    questions: list[int]  # the most useful first
    needed: bool  # or the audit's
    resting: bool  # whether it has been told that the input has paused
    items: int  # distinct, so far


class Remark(NamedTuple):
    message: str
    warning: bool = False


class QueryFormat(ABC, Generic[Q]):
    fields: ClassVar[tuple[str, ...]]
    instructions: ClassVar[tuple[str, ...]]  # for a person who is about to answer
    is_any_text: ClassVar[bool] = False  # so that a query may look like the number of an answer

    @abstractmethod
    def make(self, *values: Any) -> Q:
        """From the fields of one of the learner's own queries."""

    @abstractmethod
    def checked(self, *values: Any) -> Q:
        """From fields that a client sent. Raises InputError."""

    @abstractmethod
    def typed(self, text: str) -> Q:
        """From what a person typed, as `text` spells it. Raises InputError."""

    @abstractmethod
    def text(self, query: Q) -> str: ...

    def read(self, sent: Facts) -> Q:
        """From a query as an oracle gets it."""
        return self.make(*map(sent.__getitem__, self.fields))

    def input(self, query: Q) -> str:
        """What a program that is started for this query reads."""
        return self.text(query) + "\n"

    def shown(self, query: Q) -> Facts:
        """The fields that stand for it in an event."""
        return {"sentence": self.text(query)}

    def draw(self, query: Q, width: int) -> list[str]:
        return self.text(query).split("\n")

    def teacher(self, form: str, path: str) -> Callable[[Q], Member]:
        """An oracle that answers by a file, which is a "grammar" or a "treebank"."""
        raise StreamlearnError(f"--{form} is not for this learner; give a program as its oracle")


class AskingModel(Model, Generic[Q]):
    """The first yes or no about a query stands, and a given item stands above any answer.

    Its `status` has the number of `pending` items, and `queries`: the numbers `answered`,
    `not_known`, `needed` and `audit`.
    """

    def __init__(self, written: QueryFormat[Q]) -> None:
        self.written = written
        self.doubts: dict[int, set[str]] = {}  # the oracles that did not know, while nobody does
        self.listener: Callable[[Round], None] = lambda _: None  # called on the learner's thread

    @property
    @abstractmethod
    def distinct(self) -> int:
        """How many items the journal has."""

    @abstractmethod
    def round(self) -> Round: ...

    @abstractmethod
    def query(self, number: int) -> Q:
        """Of any round so far. This is called on another thread, also while the model works."""

    @abstractmethod
    def number(self, query: Q) -> int: ...

    @abstractmethod
    def known(self, number: int) -> Member:
        """What a given item or an answer says of a query."""

    @abstractmethod
    def is_given(self, query: Q) -> bool: ...

    @abstractmethod
    def take(self, number: int, member: Member, correction: bool) -> None:
        """Take an answer about what is not known, or a correction about what was not given."""

    @abstractmethod
    def changes(self) -> Step:
        """What has changed since the last call. If there is a new round, `listener` hears of it."""

    def trial(self) -> tuple[list[Q], list[Q]]:
        """Queries to try a program on before its first answer is kept: some that it must accept,
        and some of which it must refuse one. This is called on another thread."""
        return [], []

    def conclude(self) -> Step:
        """No more answers are to be had for now: publish the best that those so far allow."""
        return Step()

    def progress(self, status: Facts) -> Facts:
        """What of a `status` an oracle is told when its answers are stored."""
        return {}

    def sum_up(self) -> list[Remark]:
        """Where the dialogue stands when no query waits."""
        counts = "{answered:,} answered, {not_known:,} not known".format(**self.status()["queries"])
        return [Remark(f"no query is left: {counts}")]

    def answer(self, oracle: str, replies: Iterable[tuple[int, Q, Member]]) -> Step:
        rows, overruled = [], []
        for number, query, member in replies:
            known = self.known(number)
            if known is None:
                rows.append((*query, member))
                self.note_doubt(number, oracle, member)
                self.take(number, member, correction=False)
            elif member is not None and member != known:
                overruled.append(query)
        notes = [(ANSWERS, (self.distinct, oracle, False, rows))] if rows else []
        return Step(notes=notes).then(self.changes(), self.contradictions(overruled))

    def correct(self, oracle: str, query: Q, member: Member) -> Step:
        number = self.number(query)
        if not self.is_given(query):
            self.note_doubt(number, oracle, member)
            self.take(number, member, correction=True)
        elif member is False:
            raise InputError(
                f"{self.written.text(query)} was given as a sentence, and no answer overrules that"
            )
        note = ANSWERS, (self.distinct, oracle, True, [(*query, member)])
        return Step(notes=[note]).then(self.changes())

    def note_doubt(self, number: int, oracle: str, member: Member) -> None:
        if member is None:
            self.doubts.setdefault(number, set()).add(oracle)
        else:
            self.doubts.pop(number, None)

    def contradictions(self, overruled: Sequence[Q]) -> Step:
        return Step(events=list(map(self._contradiction, overruled)))

    def _contradiction(self, query: Q) -> Contradiction:
        text = self.written.text(query)
        if self.is_given(query):
            message = f"an oracle refused {text}, which was given as input; the input stands"
        else:
            message = f"two oracles disagree about {text}; the first answer stands"
        return Contradiction(version=self.version, message=message, **self.written.shown(query))


def judge_trial(
    written: QueryFormat[Q], members: Sequence[Q], others: Sequence[Q], answers: Sequence[Member]
) -> None:
    """Raise if the answers about the queries of `AskingModel.trial` show a useless oracle."""
    if members and not any(own := answers[: len(members)]):
        what = "refused" if False in own else "did not know or timed out on"
        raise StreamlearnError(
            f"the oracle {what} the examples that it was tried on, such as"
            f" {abridged(written.text(members[0]), 60)!r}, so nothing was learned from it; check"
            " that it reads its input as you expect, and that it accepts your examples"
        )
    if others and all(answers[len(members) :]):
        raise StreamlearnError(
            f"the oracle accepts everything, even {written.text(others[0])!r}, so nothing was"
            " learned from it; it has to refuse bad input (a program that is run for each query,"
            " with an exit status other than 0)"
        )
