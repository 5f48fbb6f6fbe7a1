"""A context-free grammar as a plain value. Both learners make one, and every exporter reads it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from streamlearn.grammar.bodies import least, reached, terminals
from streamlearn.grammar.bodies import span as span
from streamlearn.grammar.bodies import spell as spell
from streamlearn.grammar.bodies import substitute as substitute
from streamlearn.grammar.table import Phrase


class Pattern(NamedTuple):
    """A terminal that stands for every token that `regex`, in Python's syntax, matches in full.

    `token` is what stands for it where there are no patterns: in `show`, `generate` and NLTK.
    """

    token: str
    regex: str


Terminal = str | Pattern
Symbol = int | Terminal  # an int is a nonterminal, by its place in Grammar.nonterminals
Body = tuple[Symbol, ...]
Bodies = list[Sequence[Body]]  # those of each nonterminal


class Nonterminal(NamedTuple):
    name: str  # any text, but unique in its grammar; each exporter respells it as it must
    bodies: tuple[Body, ...]  # the right-hand sides of its rules; none is empty
    examples: tuple[Phrase, ...] = ()
    origin: Phrase | None = None  # with its marks: a phrase of the class that it stands for
    counts: tuple[int, ...] = ()  # in a weighted grammar, how often each body was used


@dataclass(frozen=True)
class Grammar:
    """Nonterminal 0 is the start symbol. The empty language has no nonterminals.

    Exporters expect every nonterminal to be useful; `trimmed` makes it so.
    """

    nonterminals: tuple[Nonterminal, ...] = ()
    # How it is printed.
    title: str = field(default="", compare=False)
    separator: str = field(default=" ", compare=False)
    page: str = field(default="", compare=False)  # if its learner has more to say than the rules

    def __str__(self) -> str:
        from streamlearn.grammar.export import plain

        return self.page or "\n".join(plain.shown(self, self.title, self.separator))

    def __repr__(self) -> str:
        from streamlearn.grammar.export import plain

        return f"<Grammar: {plain.size(self)}>"

    def _repr_svg_(self) -> str:
        from streamlearn.grammar.export import svg

        return svg.draw(self)

    @property
    def bodies(self) -> Bodies:
        return [nonterminal.bodies for nonterminal in self.nonterminals]

    @property
    def rule_count(self) -> int:
        return sum(len(nonterminal.bodies) for nonterminal in self.nonterminals)

    def rules(self) -> Iterator[tuple[int, Body]]:
        for head, nonterminal in enumerate(self.nonterminals):
            for body in nonterminal.bodies:
                yield head, body

    @property
    def weighted(self) -> bool:
        """Whether every rule has a count. Only `trimmed` and `renumbered` keep the counts true."""
        own = self.nonterminals
        return bool(own) and all(len(one.counts) == len(one.bodies) for one in own)

    def probabilities(self) -> list[float]:
        """Of each rule of a weighted grammar, given its head, in the order of `rules`."""
        totals = [(one.counts, sum(one.counts)) for one in self.nonterminals]
        return [count / total for counts, total in totals for count in counts]

    def terminals(self) -> list[Terminal]:
        """Each terminal once, in order of first use."""
        return [*self._terminals]

    def lengths(self) -> dict[int, int]:
        """The length of the shortest phrase of each nonterminal that has a phrase."""
        return {**self._lengths}

    @cached_property
    def _terminals(self) -> list[Terminal]:
        return terminals(self.bodies)

    @cached_property
    def _lengths(self) -> dict[int, int]:
        return least(self.bodies, span)

    def shortest(self) -> dict[int, Phrase]:
        """The least phrase, by length and then by tokens, of each nonterminal that has a phrase."""

        def measure(body: Body, found: Mapping[int, tuple[int, Phrase]]) -> tuple[int, Phrase]:
            phrase = spell(body, lambda child: found[child][1])
            return len(phrase), phrase

        return {head: phrase for head, (_, phrase) in least(self.bodies, measure).items()}

    def trimmed(self) -> Grammar:
        """The same language without the nonterminals that no sentence uses."""
        productive = self.lengths()
        if 0 not in productive:
            return Grammar()
        barren = set(range(len(self.nonterminals))) - productive.keys()
        if not barren:
            return self.reachable()

        def pruned(one: Nonterminal) -> Nonterminal:
            kept = list(map(barren.isdisjoint, one.bodies))
            bodies, counts = compress(one.bodies, kept), compress(one.counts, kept)
            return one._replace(bodies=tuple(bodies), counts=tuple(counts))

        return Grammar(tuple(map(pruned, self.nonterminals))).reachable()

    def reachable(self) -> Grammar:
        """Without the nonterminals that the start symbol does not lead to."""
        kept = sorted(reached(self.bodies))
        return self if len(kept) == len(self.nonterminals) else self.renumbered(kept)

    def renumbered(self, order: Sequence[int]) -> Grammar:
        """With these nonterminals only, in this order."""
        places: dict[Symbol, Symbol] = {old: new for new, old in enumerate(order)}
        kept = map(self.nonterminals.__getitem__, order)
        return Grammar(tuple(one._replace(bodies=substitute(one.bodies, places)) for one in kept))


def token_of(terminal: Terminal) -> str:
    return terminal if isinstance(terminal, str) else terminal.token
