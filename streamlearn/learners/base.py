"""What every learner is to the rest of the program.

A `Kind` is a learner's entry point. It says how its input is written, and opens the other two.
A `Model` learns: it turns items into steps for the journal, and is opened again from those.
A `Hypothesis` is one version of its language, and answers every reading command.

A learner has to give `check` and `grammar`; all else about a hypothesis has a default that rests on
those. What only some learners can do is in abilities.py and asking.py.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.table import Phrase
from streamlearn.settings import Settings
from streamlearn.store.events import Quote
from streamlearn.store.journal import Journal, Step
from streamlearn.store.state import State
from streamlearn.text.escape import escape
from streamlearn.text.notation import Notation, sentence_notation
from streamlearn.text.tokens import can_be_typed, separator
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from random import Random

    from streamlearn.analysis.diff import Side
    from streamlearn.analysis.report.history import History
    from streamlearn.grammar.cfg import Grammar
    from streamlearn.grammar.parse_tree import ParseTree, TreeParser
    from streamlearn.learners.asking import QueryFormat

USUAL_LENGTH = 20  # of what is generated
FEWEST_SOUGHT, MOST_SOUGHT = 256, 100_000  # phrases, in one reading of the journal


@dataclass(frozen=True, eq=False)
class Verdict:
    """What a hypothesis says of an item. A subclass adds what else it knows, such as a score."""

    reason: str | None = None  # why the item is not accepted

    def details(self) -> Facts:
        """Further fields for `check --json`."""
        return {}


class NotTaken(Verdict):
    """The model has not taken the item at all, and `reason` says why."""


@cache
def verdict(reason: str | None) -> Verdict:
    """The plain verdict for a reason. There is one object for each, so a batch makes none."""
    return Verdict(reason)


ACCEPTED = verdict(None)


class Origin(NamedTuple):
    """Where some items came from, for an event that quotes one."""

    source: str = ""
    first: int = 1  # the number of the source's first line
    numbers: Sequence[int] = ()

    def quote(self, index: int, text: str) -> Quote:
        """`text` stands for the item at this index."""
        return Quote(text, self.source, self.numbers[index] + 1 - self.first if self.numbers else 0)


NOWHERE = Origin()


class Kind(ABC):
    takes: ClassVar[Collection[str]] = ()  # the language settings that it has a use for
    ends_with_grammar: ClassVar[bool] = True  # whether `learn` with no state prints one at the end

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def notation(self) -> Notation:
        return sentence_notation(self.settings)

    def phrase_notation(self) -> Notation:
        """For the two parts of items that `why` compares."""
        return self.notation()

    def check_notation(self) -> Notation:
        """For what `check`, `why` and `parse` read. It may have less structure than the sample."""
        return self.notation()

    def queries(self) -> QueryFormat[Any] | None:
        """How its queries are written, if its model is an `AskingModel`."""
        return None

    @abstractmethod
    def model(self, state: State | None) -> Model:
        """The learner as the journal left it, or a new one if there is no state."""

    @abstractmethod
    def hypothesis(self, state: State, version: int) -> Hypothesis:
        """A version that exists. This works while a daemon holds the state, and in any format."""

    def item(self, stored: Any) -> Any:
        """An item as the notation gives it, from what the journal has."""
        return stored

    def has_had(self, journal: Journal, model: Model) -> Callable[[Any], bool]:
        """A test of whether an item was ever fed, even if it has been withdrawn."""
        from streamlearn.store.hashes import Hashes

        return Hashes(self.item(one) for _, run in journal.items() for one in run).has

    def upgrade(self, state: State) -> Step:
        """What to store as a state of an older format is changed to the present one."""
        return Step()


class Model(ABC):
    """A learner with its bookkeeping. One thread at a time calls it.

    A method may raise StreamlearnError only before it has changed anything.
    """

    trouble: str | None = None  # why it refuses what it should learn; any thread may read this

    @property
    @abstractmethod
    def version(self) -> int: ...

    @property
    @abstractmethod
    def count(self) -> int:
        """How many items it has taken in its whole life, repeats included."""

    @abstractmethod
    def learn(self, items: Sequence[Any], origin: Origin) -> tuple[Step, Sequence[Verdict]]:
        """What to store, and the verdict that each item got when it came."""

    @abstractmethod
    def hypothesis(self) -> Hypothesis:
        """The present version. It is good until the model next changes."""

    @abstractmethod
    def snapshot(self) -> Facts:
        """The hypothesis as fields for msgpack. They must stay valid while learning goes on."""

    def finish(self) -> Step:
        """The input has come to its proper end."""
        return Step()

    def status(self) -> Facts:
        """Further fields for `status`. This is asked after every step, so it must be cheap."""
        return {}

    def checkpoint(self) -> None:  # noqa: B027
        """Save what makes a restart quick, if anything. The journal has all of its steps."""


class Hypothesis(ABC):
    """One version. With no state it has only `check`, `grammar`, `show` and `describe`."""

    def __init__(self, settings: Settings, state: State | None, version: int) -> None:
        self.settings, self._state, self.version = settings, state, version
        self.separator = separator(settings)
        self.title = f"version {version}"
        self._parser: TreeParser | None = None

    @property
    def state(self) -> State:
        assert self._state
        return self._state

    @abstractmethod
    def check(self, items: Sequence[Any]) -> Sequence[Verdict]: ...

    @abstractmethod
    def grammar(self, raw: bool = False) -> Grammar:
        """Its language in few rules; with `raw`, in the rules as they were learned."""

    def text(self, phrase: Iterable[str]) -> str:
        return self.separator.join(phrase)

    # For `parse`.

    def parse(self, items: Sequence[Any]) -> list[Facts]:
        """For each item `accepted`, `reason`, and the structure that it has: here, a `tree`."""
        return [
            {"accepted": not one.reason, "reason": one.reason, **one.details()}
            | {"tree": None if one.reason else self.parse_tree(item)}
            for item, one in zip(items, self.check(items), strict=True)
        ]

    def parse_tree(self, item: Any) -> ParseTree | None:
        """Of an accepted item, under `grammar`. None if it has too many readings to find one."""
        from streamlearn.grammar.parse_tree import TreeParser

        self._parser = self._parser or TreeParser(self.grammar())
        return self._parser.tree(item)

    def parsed_text(self, facts: Facts, brackets: bool, width: int) -> str:
        """A result of `parse`, ready to print. It also has its `line` and its `sentence`."""
        from streamlearn.text.drawn_trees import draw

        if not facts["accepted"]:
            lines = [f"rejected  {facts['sentence']}  [{facts['reason']}]"]
        elif not facts["tree"]:
            lines = [f"accepted  {facts['sentence']}  [too many readings to give one]"]
        else:
            lines = [facts["tree"].brackets()] if brackets else draw(facts["tree"], width)
        return "".join([escape(line) + "\n" for line in lines]) + "\n" * (not brackets)

    # For `show` and `export`.

    def export(self, form: str, raw: bool = False, masked: bool = False) -> list[str]:
        """In a format of `export`. With `masked`, a placeholder is a token like any other."""
        from streamlearn.text.exports import exported

        return exported(form, self.grammar(raw), self.settings, self.title, masked)

    def show(self, raw: bool = False) -> list[str]:
        from streamlearn.grammar.export import plain

        return plain.shown(self.grammar(raw), self.title, self.separator)

    def describe(self, raw: bool = False) -> Facts:
        """What `show` says, as JSON."""
        return self.exported_json(raw)

    def exported_json(self, raw: bool = False) -> Facts:
        from streamlearn.grammar.export.json import as_data
        from streamlearn.text.patterns import with_patterns

        return {
            "event": "grammar",
            "version": self.version,
            "tokens": self.settings.tokens,
            "lowercase": self.settings.lowercase,
            **as_data(with_patterns(self.grammar(raw), self.settings)),
        }

    # For `generate`.

    def generator(self) -> Grammar:
        """A grammar with one phrase for each item of the language."""
        return self.grammar()

    def made(self, rng: Random | None, longest: int | None) -> tuple[Iterator[Phrase], int]:
        """Its phrases, each once, at random or else the shortest first; and their most tokens."""
        from streamlearn.grammar.generate import at_random, shortest_first

        grammar = self.generator()
        longest = longest or max(USUAL_LENGTH, 2 * grammar.lengths().get(0, 0))
        made = at_random(grammar, rng, longest) if rng else shortest_first(grammar, longest)
        return filter(can_be_typed, made), longest

    def given(self) -> Iterator[Phrase]:
        """The phrase of each item that was ever fed."""
        with self.state.journal() as journal:
            for _, run in journal.items():
                yield from run

    def unseen(self, phrases: Iterable[Phrase]) -> Iterator[Phrase]:
        """Those that were never fed. There may be no end of input, so it is read, and not held."""
        rest, size = iter(phrases), FEWEST_SOUGHT
        while batch := list(islice(rest, size)):
            yield from filterfalse(set(batch).intersection(self.given()).__contains__, batch)
            size = min(8 * size, MOST_SOUGHT)

    def generated(self, phrase: Phrase) -> Facts:
        return {"sentence": self.text(phrase), "tokens": phrase}

    def generated_text(self, phrase: Phrase, number: int, terminal: bool) -> str:
        """Ready to print, with its line end."""
        return escape(self.text(phrase)) + "\n"

    # For `why`, `diff` and `report`. docs/explaining.md gives the fields.

    def why(self, item: Any) -> Facts:
        [found] = self.check([item])
        facts = {"accepted": not found.reason, "sentence": self.text(item), "tokens": item}
        return facts | {"version": self.version, "reason": found.reason, **found.details()}

    def why_alike(self, one: Any, other: Any) -> Facts:
        raise StreamlearnError("this learner has no classes of phrases; give `why` one input")

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        """An answer of `why` for people, below its heading. With `full`, nothing is shortened."""
        return [f"Reason: {facts['reason']}."] if facts["reason"] else []

    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]:
        return []

    def side(self) -> Side:
        """Itself as one side of a `diff`."""
        from streamlearn.analysis.diff import Side

        return Side(self)

    def sections(self, past: History) -> Facts:
        """The parts of the report in which it has more to say than any learner has."""
        return {"grammar": self.show()[1:]}
