"""One version of the string learner's grammar, for the reading commands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any, Self

from streamlearn.analysis.diff import Production, Side
from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern, Symbol
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.parse_tree import ParseTree
from streamlearn.grammar.parser import Failure, Node, Parse, TooAmbiguous
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import ACCEPTED, Hypothesis, Verdict
from streamlearn.learners.strings.ebnf import Writer, literal
from streamlearn.learners.strings.syntax import Syntax, is_blank
from streamlearn.settings import Settings
from streamlearn.store.journal import Journal
from streamlearn.store.state import State
from streamlearn.text.escape import escape
from streamlearn.text.exact import Text
from streamlearn.wording import Facts, abridged, counted

SYNTAX = "syntax"  # the topic of entries that hold each version, by its number
USUAL_LENGTH = 120  # of generated texts, in symbols
TRIED = 400  # generated texts that `diff` tries
SHOWN = 12  # rules or expected symbols that `why` names


def stored_syntax(journal: Journal, version: int) -> Syntax:
    data = dict(journal.entries(SYNTAX)).get(version)
    return Syntax.from_data(data) if data else Syntax()


def place(text: str, position: int) -> tuple[int, int]:
    """The line and the column, from 1."""
    return text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)


class StringHypothesis(Hypothesis):
    def __init__(
        self, settings: Settings, state: State | None, version: int, syntax: Syntax
    ) -> None:
        super().__init__(settings, state, version)
        self.syntax, self.separator = syntax, ""
        self._writer = Writer(syntax.whole, for_lark=False)

    def check(self, items: Sequence[Text]) -> list[Verdict]:
        return [self._verdict(text) for (text,) in items]

    def _verdict(self, text: str) -> Verdict:
        try:
            position = self.syntax.failure(text)
        except TooAmbiguous:
            return Verdict("too many readings")
        if position is None:
            return ACCEPTED
        if position == len(text) and self.version:
            return Verdict("ends too soon")
        line, column = place(text, position)
        return Verdict("fails at " + f"line {line}, " * ("\n" in text) + f"column {column}")

    def grammar(self, raw: bool = False) -> Grammar:
        """Groups have names here, and the empty literal stands for an empty body."""
        return Grammar(
            tuple(
                Nonterminal(
                    one.name or self._writer.symbol(head),
                    tuple(body or ("",) for body in one.bodies),
                )
                for head, one in enumerate(self.syntax.whole.nonterminals)
            )
        )

    def _parse(self, text: str) -> Parse | Failure | None:
        try:
            return self.syntax.parser.parse(text)
        except TooAmbiguous:
            return None

    def parse_tree(self, item: Text) -> ParseTree | None:
        parse = self._parse(item.text)
        return self.syntax.tree(parse.tree, item.text) if isinstance(parse, Parse) else None

    @property
    def size(self) -> str:
        rules = sum(bool(one.name) for one in self.syntax.whole.nonterminals)
        return f"{counted(rules, 'rule')}, {counted(self.syntax.alternatives, 'alternative')}"

    def show(self, raw: bool = False) -> list[str]:
        return [f"{self.title}: {self.size}", *self._writer.lines()]

    def export(self, form: str, raw: bool = False, masked: bool = False) -> list[str]:
        from streamlearn.learners.strings import exports

        heading = f"Learned by streamlearn. {self.title.capitalize()}: {self.size}."
        if form == "lark":
            return [f"// {heading}", *exports.lark(self.syntax)]
        if form == "gbnf":
            return [f"# {heading}", *exports.gbnf(self.syntax)]
        if form != "dot":
            raise ExportError(f"a grammar of plain text can't be written as {form}; try lark")
        return super().export(form)

    def exported_json(self, raw: bool = False) -> Facts:
        from streamlearn.grammar.export.json import as_data

        about = {"alternatives": self.syntax.alternatives, "seams": self.syntax.seams}
        return {"event": "grammar", "version": self.version, **about, **as_data(self.grammar())}

    def made(self, rng: Random | None, longest: int | None) -> tuple[Iterator[Phrase], int]:
        from streamlearn.learners.strings.generate import at_random, shortest

        syntax = self.syntax
        longest = longest or max(USUAL_LENGTH, 2 * syntax.whole.lengths().get(0, 0))
        return zip(at_random(syntax, rng, longest) if rng else shortest(syntax, longest)), longest

    def generated(self, phrase: Phrase) -> Facts:
        return {"sentence": phrase[0]}

    def why(self, item: Text) -> Facts:
        text, [verdict] = item.text, self.check([item])
        facts: Facts = {"accepted": not verdict.reason, "sentence": text, "version": self.version}
        facts |= {"reason": verdict.reason, "listed": text in self.syntax.listed}
        parse = self._parse(text)
        if isinstance(parse, Failure):
            line, column = place(text, parse.position)
            expected = [self._writer.symbol(one) for one in parse.expected if _is_solid(one)]
            facts |= {
                "position": parse.position,
                "line": line,
                "column": column,
                "expected": expected,
            }
        elif parse:
            facts["rules"] = list(self._uses(parse.tree, text))
        return facts

    def _uses(self, tree: Node, text: str) -> Iterator[Facts]:
        """Each rule of a parse once, with the first text that it derives there."""
        grammar, seen = self.syntax.whole, set[int]()
        rules = list(grammar.rules())
        for node in tree.walk():
            if isinstance(node, Node) and node.rule < len(rules) and node.rule not in seen:
                seen.add(node.rule)
                if name := grammar.nonterminals[node.head].name:
                    rule = f"{name}: {self._writer.body(rules[node.rule][1])}"
                    yield {"rule": rule, "text": text[node.start : node.end]}

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        most = None if full else SHOWN
        if facts["listed"]:
            yield "It was given as an example. No rule was found for it, so it is listed as itself."
        elif "position" in facts:
            line, column = facts["sentence"].split("\n")[facts["line"] - 1], facts["column"] - 1
            before = escape(line[max(column - 40, 0) : column])
            yield from (
                f"It {facts['reason']}:",
                "  " + before + escape(line[column : column + 30]),
            )
            yield "  " + " " * len(before) + "^"
            if expected := facts["expected"]:
                yield (
                    "Expected: " + " ".join(expected[:most]) + " …" * (expected[:most] != expected)
                )
        elif rules := facts.get("rules"):
            for one in rules[:most]:
                text = one["text"] if full else abridged(one["text"], 40)
                yield f"{literal(text)}  by  {one['rule']}"
            yield from [f"and {counted(len(rules) - SHOWN, 'more rule')}"] * (rules[:most] != rules)
        else:
            yield from super().tell(facts, full)

    def side(self) -> Side:
        return _Side(self)


def _is_solid(symbol: Symbol) -> bool:
    return not is_blank(symbol) and not (isinstance(symbol, Pattern) and not symbol.token)


class _Side(Side):
    hypothesis: StringHypothesis

    def spellings(self) -> Mapping[Symbol, str]:
        writer = Writer(self.grammar, for_lark=False)
        symbols: list[Any] = [*range(len(self.grammar.nonterminals)), *self.grammar.terminals()]
        return {symbol: writer.symbol(symbol) for symbol in symbols}

    def beyond(self, other: Self, rules: Sequence[Production], most: int) -> list[Facts]:
        texts = (islice(self.hypothesis.made(Random(0), size)[0], TRIED) for size in (12, 30, None))
        made = sorted({text for some in texts for text in some}, key=lambda one: (len(one[0]), one))
        return [{"sentence": text} for (text,) in other.rejected(iter(made), most)]
