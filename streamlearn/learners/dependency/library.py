"""The tree learners for Python programs, with a function as the oracle. docs/trees.md has more."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Grammar
from streamlearn.learners.asking_library import AskingLearner
from streamlearn.learners.dependency.kind import TreeQueries
from streamlearn.learners.dependency.model import TreeModel
from streamlearn.library import Inputs, several
from streamlearn.settings import Settings
from streamlearn.text import brackets
from streamlearn.text.files import read_texts
from streamlearn.text.notation import TextReader
from streamlearn.text.tree_words import lowered
from streamlearn.trees.ldg import Rule
from streamlearn.trees.tree import Example, Tree, Words


class Parse(NamedTuple):
    tree: Tree
    relations: tuple[str, ...]
    log_probability: float


@dataclass(frozen=True)
class ShownGrammar:
    """It prints as `show` does, and draws itself in a notebook."""

    start: str
    rules: tuple[Rule, ...]
    words: Grammar  # of its sentences' words, with the dependencies forgotten
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.lines)

    __repr__ = __str__

    def _repr_svg_(self) -> str:
        return self.words._repr_svg_()


class TreeLearner(AskingLearner):
    """Learns a dependency grammar from trees and an oracle.

    A tree is a `Tree`, a pair of words and heads, or a string in brackets or CoNLL-U. The oracle
    gets a `Tree` and returns True, False, or None for "don't know". Settings are those of the
    command, as in `TreeLearner(oracle, label="upos", lift=True)`.
    """

    opens = ("roles", "table")
    input = "trees"
    _model: TreeModel[Any]

    def learn(self, tree: Any) -> None:
        """Take a tree, and ask the oracle until no question is left."""
        self._learn([self._trees.one(tree)])

    def learn_many(self, trees: Iterable[Any]) -> None:
        """The same for many trees, which takes fewer questions than one at a time."""
        self._learn(self._trees.to_learn(trees))

    def learn_file(self, path: Any) -> None:
        """The same for all the trees of a file. If one is refused, none is taken."""
        written, settings, items = self._kind.notation(), self._kind.settings, []
        for lines, _ in read_texts(str(path), TextReader(written, settings)):
            parsed = written.parse(lines)
            for line, cause, offset in parsed.refusals:
                raise InputError(f"{path}:{line + offset}: {cause}")
            items += parsed.items
        self._learn(items)

    def correct(self, tree: Any, member: bool | None) -> None:
        """Answer about any tree, in place of an earlier answer. It holds at once."""
        example = self._trees.one(tree)
        if example.fragment:
            raise InputError("an answer is about a whole tree, not a fragment")
        self._correct(example.tree, member)

    def forget(self, tree: Any) -> None:
        self._model.forget([self._trees.one(tree)])

    def accepts(self, given: Any) -> bool:
        """Of a tree, or of a plain sentence whether it has any."""
        return not self._model.hypothesis().objection(self._anything.one(given))

    def parse(self, sentence: Any) -> Parse | None:
        """The likeliest tree of a string or a list of words."""
        [facts] = self._model.hypothesis().parse([self._anything.one(sentence)])
        return _parse(facts) if facts["accepted"] else None

    def parse_all(self, sentence: Any) -> list[Parse]:
        """Its trees, up to a thousand, the likeliest first."""
        [facts] = self._model.hypothesis().parse_all([self._anything.one(sentence)])
        return list(map(_parse, facts["trees"]))

    def grammar(self) -> ShownGrammar:
        hypothesis = self._model.hypothesis()
        rules, start = hypothesis.shown
        return ShownGrammar(start, rules, hypothesis.shown.cfg(), tuple(hypothesis.show()))

    def _argument(self, query: Tree) -> Tree:
        return query

    def _set_up(self, settings: Settings) -> None:
        super()._set_up(settings)
        self._trees = Inputs(self._kind.notation(), settings, self._example)
        self._anything = Inputs(self._kind.check_notation(), settings, self._item)

    def _example(self, given: Any) -> Example:
        fields = given.tree if isinstance(given, Parse | Example) else given
        if not (isinstance(fields, list | tuple) and len(fields) == 2):
            fields = None, None
        if not all(isinstance(field, list | tuple) for field in fields):
            raise InputError(
                f"a tree is a string such as {brackets.EXAMPLE!r}, or a pair of words and heads,"
                f" not {given!r:.60}"
            )
        settings = self._kind.settings
        tree = TreeQueries(settings).checked(*map(several, fields), lift=settings.lift)
        if settings.lowercase:
            tree = tree._replace(words=tuple(map(lowered, tree.words)))
        return given._replace(tree=tree) if isinstance(given, Example) else Example(tree)

    def _item(self, given: Any) -> Example | Words:
        if isinstance(given, list | tuple) and all(isinstance(word, str) for word in given):
            return Words(tuple(map(lowered, given) if self._kind.settings.lowercase else given))
        return self._example(given)


def _parse(facts: dict[str, Any]) -> Parse:
    tree = Tree(facts["words"], facts["heads"])
    return Parse(tree, tuple(facts["relations"]), facts["log_probability"])
