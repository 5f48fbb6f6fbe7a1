"""What the core of either tree learner offers. It does no I/O."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from streamlearn.trees.ldg import DependencyGrammar
from streamlearn.trees.tree import Example, Tree

Answer = bool | None  # None: the oracle does not know


class Reason(StrEnum):
    FAILURE = "no derivation"  # of a given tree
    FRAGMENT = "fragment"
    RELATIONS = "relations"  # rules were read off the given trees
    EXPLAINED = "explained"  # rules have taken the place of an exception
    AUDIT = "audit"
    SIMPLER = "simpler"
    ANSWER = "late answer"
    CORRECTION = "correction"
    WITHDRAWN = "withdrawn"

    @property
    def resumed(self) -> Reason:
        """For the repairs that follow, once this has been published."""
        return Reason.EXPLAINED if self in (Reason.RELATIONS, Reason.WITHDRAWN) else self


class Publication(NamedTuple):
    taken: int  # how many trees the hypothesis has taken in
    tree: Tree  # the one that led to it
    member: bool  # what it says of that
    reason: Reason
    revision: tuple[Any, ...]  # how it differs from the last
    rules: int  # after the change
    states: int


class Language(Protocol):
    """A published hypothesis: rules, and the trees on which they are overruled."""

    exceptions: dict[Tree, bool]

    def accepts(self, tree: Tree) -> bool: ...

    def objection(self, example: Example) -> str | None:
        """Why this is not a sentence, or for a fragment not part of one. None if it is."""

    def grammar(self) -> DependencyGrammar:
        """With exactly this language."""

    def whole(self) -> tuple[Any, ...]:
        """Itself as a revision of the empty language."""


class Publishing(Protocol):
    changes: list[Publication]  # for the caller to take away
    states: int

    @property
    def hypothesis(self) -> Language:
        """The last that was published. It is revised in place."""

    def resume(self, hypothesis: Any, /) -> None:
        """Have the next change revise this hypothesis, whatever was published here before."""


class Core(Protocol):
    """After each call, `questions` and the publisher may hold news. A question is a number."""

    questions: dict[int, None]  # what is still unanswered of this round
    round: int
    resting: bool
    full_audit: bool

    @property
    def publisher(self) -> Publishing: ...

    @property
    def answers(self) -> Mapping[int, Answer]: ...

    @property
    def count(self) -> int:
        """How many trees it was ever given."""

    @property
    def auditing(self) -> bool:
        """Whether this round is the audit's, or needed."""

    @property
    def audit_finished(self) -> bool: ...

    def tree(self, question: int, /) -> Tree: ...

    def question(self, tree: Tree, /) -> int: ...

    def verdict(self, question: int, /) -> Answer:
        """What is known, by the sample or by an answer."""

    def add(self, example: Example, /) -> bool:
        """Give a projective tree. False if an oracle has refused it: that answer is now void."""

    def rest(self, *, full_audit: bool = False) -> None:
        """No more trees are coming for now."""

    def answer(self, question: int, member: Answer, /) -> object: ...

    def correct(self, question: int, member: Answer, /) -> object:
        """Answer, in place of any earlier answer. The hypothesis obeys at once."""

    def forget(self, examples: Sequence[Example], /) -> None:
        """Withdraw trees that were given. The next publication says so."""

    def to_data(self) -> dict[str, Any]:
        """Plain values for `from_data`, which stay valid only until the learner is next called."""
