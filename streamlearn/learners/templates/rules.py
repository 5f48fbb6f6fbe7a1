"""Templates as rules, joined to the grammar of the paper's hypothesis."""

from __future__ import annotations

from collections.abc import Sequence

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Pattern, substitute, token_of
from streamlearn.grammar.table import Phrase
from streamlearn.learners.templates.templates import ANY, JOINERS, Templates

WORD = "<word>"  # stands for any word where there are no patterns

# Steps for finding the rules that say nothing more than the templates. Past it they are kept.
BUDGET = 3_000_000


def with_templates(grammar: Grammar, templates: Templates) -> Grammar:
    """A grammar for the sentences of both. Masked tokens stay plain terminals."""
    listed = list(templates)
    if not listed:
        return grammar
    old = grammar.nonterminals or (Nonterminal("S", ()),)
    slot, run, moved = len(old), len(old) + 1, len(old) + 2
    # The old start symbol moves, as its rules may use it and must not come to use the templates.
    kept = [one._replace(bodies=substitute(one.bodies, {0: moved})) for one in old]
    finite = _Finite(grammar)
    own = [body for body in old[0].bodies if not finite.within(body, templates)]
    start = kept[0]._replace(bodies=substitute(listed, {ANY: slot}) + substitute(own, {0: moved}))
    runs: list[Body] = [
        (*before, placeholder)
        for placeholder in templates.placeholders
        for before in ((), (run,), *((run, joiner) for joiner in JOINERS))
    ]
    names = {one.name for one in old}
    return Grammar(
        (
            start,
            *kept[1:],
            Nonterminal(_unused("Any", names), ((Pattern(WORD, templates.word),), (run,))),
            Nonterminal(_unused("Masked", names), tuple(runs)),
            kept[0]._replace(name=_unused("Sentence", names)),
        )
    ).trimmed()


def _unused(name: str, names: set[str]) -> str:
    return _unused(name + "_", names) if name in names else name


class _Finite:
    """Lists the phrases of nonterminals that have few."""

    DEEPEST = 100

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._phrases: dict[int, list[Phrase] | None] = {}
        self._budget = BUDGET

    def within(self, body: Body, templates: Templates) -> bool:
        phrases = self._of_body(body, 0)
        return phrases is not None and all(map(templates.match, phrases))

    def _of_body(self, body: Body, depth: int) -> Sequence[Phrase] | None:
        phrases: list[Phrase] = [()]
        for symbol in body:
            ends = self._of(symbol, depth) if isinstance(symbol, int) else [(token_of(symbol),)]
            if ends is None:
                return None
            cost = len(phrases) * len(ends)
            if cost > self._budget // 100:
                return None
            self._budget -= cost
            phrases = [phrase + end for phrase in phrases for end in ends]
        return phrases

    def _of(self, head: int, depth: int) -> list[Phrase] | None:
        if head not in self._phrases and depth < self.DEEPEST:
            self._phrases[head] = None  # which is the answer if it is recursive
            found: list[Phrase] = []
            for body in self._grammar.nonterminals[head].bodies:
                phrases = self._of_body(body, depth + 1)
                if phrases is None:
                    return None
                found += phrases
            self._phrases[head] = found
        return self._phrases.get(head)
