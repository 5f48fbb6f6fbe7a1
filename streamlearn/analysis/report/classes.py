"""Classes as the page lists them: each member with the input that puts it there."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from streamlearn.grammar.table import Phrase
from streamlearn.wording import Facts

CLASSES = 1000
MEMBERS = 20
MANY_MEMBERS = 1500

# A place in the stream, and a sentence in three parts of which the middle one is the point.
Line = tuple[str, str, str, str]


class Member(NamedTuple):
    phrase: Phrase
    evidence: list[Line]


class Class(NamedTuple):
    label: str
    size: int
    members: list[Member]

    def facts(self, text: Callable[[Phrase], str], names: Mapping[Phrase | None, str]) -> Facts:
        """`names` has those of the nonterminals, by their origins."""
        name = next((names[phrase] for phrase, _ in self.members if phrase in names), None)
        members = [(text(phrase), evidence) for phrase, evidence in self.members]
        return {"label": self.label, "name": name, "size": self.size, "members": members}
