"""Derivations of the table: drawn at random for the audit, or read off a text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from streamlearn.grammar import parser
from streamlearn.learners.strings.mining.kinship import Likeness
from streamlearn.learners.strings.mining.lexemes import Gap, Leaf, Literal
from streamlearn.learners.strings.mining.table import Entry, Phrase, Rule, Slot, Table, phrase_of

Path = tuple[int, ...]


class Tree(NamedTuple):
    """For each symbol of the rule a tree, a text, or None for its part of the witness."""

    slot: Slot
    rule: Rule
    children: tuple[Tree | str | None, ...]

    def phrase(self) -> Phrase:
        phrase: Phrase = ()
        for symbol, child in zip(self.rule.body, self.children, strict=True):
            if isinstance(child, Tree):
                phrase += child.phrase()
            else:
                phrase += phrase_of([symbol]) if child is None else (child or None,)
        return phrase

    def sentence(self) -> Phrase:
        return self.slot.context.around(*self.phrase())

    def nodes(self, path: Path = ()) -> Iterator[tuple[Path, Tree]]:
        yield path, self
        for at, child in enumerate(self.children):
            if isinstance(child, Tree):
                yield from child.nodes((*path, at))

    def texts(self) -> Iterator[tuple[Path, Tree, str]]:
        for path, node in self.nodes():
            for at, child in enumerate(node.children):
                if isinstance(child, str):
                    yield (*path, at), node, child

    def replaced(self, path: Path, new: Tree | str | None) -> Tree:
        at, old = path[0], self.children[path[0]]
        if path[1:] and isinstance(old, Tree):
            new = old.replaced(path[1:], new)
        elif path[1:]:
            return self
        return self._replace(children=(*self.children[:at], new, *self.children[at + 1 :]))

    def plain(self) -> Tree:
        """With fresh words and single spaces."""
        children = (one.plain() if isinstance(one, Tree) else None for one in self.children)
        return self._replace(children=tuple(children))


def derivation(table: Table, text: str) -> Tree | None:
    """For a short text."""
    reader = table.reader
    parse = reader.parser.parse(text)

    def tree(slot: Slot, node: parser.Node) -> Tree:
        rule = reader.rules[node.head]
        if rule.leaf:
            return Tree(slot, rule, (text[node.start : node.end],))
        children: list[Tree | str] = []
        for symbol, child in zip(rule.body, node.children, strict=True):
            if isinstance(symbol, Slot) and isinstance(child, parser.Node):
                [inner] = child.children
                assert isinstance(inner, parser.Node)
                children.append(tree(symbol, inner))
            else:
                children.append(text[child.start : child.end])
        return Tree(slot, rule, tuple(children))

    return tree(Slot(()), parse.tree) if isinstance(parse, parser.Parse) else None


class Sampler:
    """It favours the entries that no sample has tried, and fillers that are hard for the slot
    above, since that is where a table goes wrong."""

    def __init__(self, table: Table) -> None:
        self._table, self._rng = table, Random(0)
        self._tried: set[Entry] = set()
        self.words: Sequence[str] = ()  # of the examples; one of them may be a keyword

    def untried(self) -> list[Entry]:
        """One entry for each class of slots and kind of rules that no sample has tried."""
        like = Likeness(self._table).of
        tried = {(like.get(slot), like.get(rule)) for slot, rule in self._tried}
        entries = {
            (like[slot], like[rule]): (slot, rule)
            for slot in self._table.slots
            for rule in slot.row
        }
        return [entry for key, entry in entries.items() if key not in tried]

    def draw(self, size: int, untried: Sequence[Entry]) -> Tree:
        table, rng = self._table, self._rng
        if rng.random() < 0.4:
            return self._grow(Slot(()), table.top, size)
        # By rows, or the many operators of an expression would leave no turn to the rest.
        rows: dict[int, list[Entry]] = {}
        for entry in untried or [(slot, rng.choice(slot.row)) for slot in table.slots]:
            rows.setdefault(len(entry[0].row), []).append(entry)
        return self._grow(*rng.choice(rng.choice(list(rows.values()))), size)

    def _grow(self, slot: Slot, rule: Rule, size: int) -> Tree:
        rng = self._rng
        if size > len(rule.slots) or not rule.slots:  # bare fillers would prove little
            self._tried.add((slot, rule))
        children: list[Tree | str | None] = []
        # A slot of words can't use a share of the size.
        deep = [one for one in rule.slots if any(inner.slots for inner in one.row)]
        shares = Counter(rng.choices(deep, k=size - 1)) if deep and size > 1 else Counter()
        for symbol in rule.body:
            if isinstance(symbol, Slot):
                inner = self._choose(slot, symbol, shares[symbol]) if size >= 0 else None
                share = shares[symbol] - (size < 1)
                children.append(self._grow(symbol, inner, share) if inner else None)
            else:
                children.append(self._text(symbol))
        return Tree(slot, rule, tuple(children))

    def _choose(self, above: Slot, slot: Slot, size: int) -> Rule | None:
        rng = self._rng
        rules = [rule for rule in slot.row if bool(rule.slots) == (size > 0)]
        if (size > 0 and not rules) or rng.random() < 0.1 + 0.2 * (size == 0):
            rules = slot.row
        hard = [rule for rule in rules if above.refuses(rule)]
        rules = hard if hard and rng.random() < 0.5 else rules
        untried = [rule for rule in rules if (slot, rule) not in self._tried]
        return rng.choice(untried if untried and rng.random() < 0.7 else rules) if rules else None

    def _text(self, symbol: Literal | Gap | Leaf) -> str | None:
        rng = self._rng
        if isinstance(symbol, Literal):
            return symbol.text.swapcase() if symbol.any_case and rng.random() < 0.5 else None
        if isinstance(symbol, Gap):
            empty = not symbol.required and rng.random() < 0.6
            return "" if empty else rng.choice(symbol.characters)
        word = rng.choice(self.words) if self.words and rng.random() < 0.3 else ""
        if not word or not symbol.matches(word):
            word = "".join(symbol.draw(rng))
        return word if symbol.matches(word) else None
