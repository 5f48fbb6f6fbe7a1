"""What the tree learners have in common to the rest of the program: their input and queries."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from streamlearn import diagnostics
from streamlearn.errors import InputError
from streamlearn.learners.asking import Member, QueryFormat
from streamlearn.learners.base import Kind, Model
from streamlearn.learners.dependency.core import Language
from streamlearn.learners.dependency.given import Given, revisions
from streamlearn.settings import Settings
from streamlearn.store.journal import Journal, Step
from streamlearn.store.state import State
from streamlearn.text import arcs, brackets, ldg
from streamlearn.text.files import numbered_lines, read_texts, source_name
from streamlearn.text.notation import Notation, TextReader
from streamlearn.text.tree_words import is_word, lowered
from streamlearn.text.trees import tree_fields, tree_notation, treebank_notation
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, read_off
from streamlearn.trees.tree import Example, Tree, checked, example_of
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.dependency.hypothesis import TreeHypothesis
    from streamlearn.learners.dependency.model import TreeModel

LONGEST_CORRECTION = 20_000  # words


class TreeKind(Kind):
    takes = ("trees", "label", "lift", "lowercase")

    def notation(self) -> Notation:
        return tree_notation(self.settings)

    def check_notation(self) -> Notation:
        return tree_notation(self.settings, plain=True)

    @abstractmethod
    def model(self, state: State | None, version: int | None = None) -> TreeModel[Any]: ...

    @abstractmethod
    def language(self, revisions: Iterable[Sequence[Any]]) -> Language:
        """What these make of the empty language."""

    @abstractmethod
    def of_language(self, language: Any, state: State | None, version: int) -> TreeHypothesis: ...

    def hypothesis(self, state: State, version: int) -> TreeHypothesis:
        return self.of_language(self.language(revisions(state, version)), state, version)

    def replay(self, old: State, without: Sequence[Any], model: Model) -> Iterator[Step]:
        """A tree is erased whatever relations it was stored with."""
        from streamlearn.learners.replay import from_items

        with old.journal() as journal:
            stored = Given.read(journal).examples
            erased = [[one for one in stored if one[:2] == w[:2]] or [w] for w in without]
            yield from from_items(journal, example_of, list(chain(*erased)), model)

    def has_had(self, journal: Journal, model: Model) -> Callable[[Any], bool]:
        trees = {example_of(one)[:2] for _, run in journal.items() for one in run}
        return lambda example: example[:2] in trees

    def queries(self) -> TreeQueries:
        return TreeQueries(self.settings)


class TreeQueries(QueryFormat[Tree]):
    fields = Tree._fields
    instructions = (
        "Say whether each tree is a whole, correct sentence, with its arcs as drawn: from head to",
        "dependent.",
    )

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def make(self, *values: Any) -> Tree:
        return Tree(*map(tuple, values))

    def checked(self, *values: Any, lift: bool = False) -> Tree:
        words, heads = values
        if not (isinstance(words, list) and all(type(w) is str and is_word(w) for w in words)):
            raise InputError("the words are an array of strings, none blank or with a line break")
        if not (isinstance(heads, list) and all(type(head) is int for head in heads)):
            raise InputError("the heads are an array of whole numbers")
        if len(words) > LONGEST_CORRECTION:
            raise InputError(f"a tree has up to {LONGEST_CORRECTION} words here")
        return checked(self.make([normalize("NFC", word) for word in words], heads), lift=lift)

    def typed(self, text: str) -> Tree:
        written = tree_notation(self._settings)
        match written.parse_all(written.receive([text], 0, self._settings.max_line)):
            case [Example(tree, False)]:
                return tree
        raise InputError("an answer is about a whole tree, such as '[[the] dog] barks'")

    def text(self, query: Tree) -> str:
        return brackets.spell(query)

    def shown(self, query: Tree) -> Facts:
        return tree_fields(query)

    def draw(self, query: Tree, width: int) -> list[str]:
        return arcs.draw(query, width)

    def teacher(self, form: str, path: str) -> Callable[[Tree], Member]:
        read = read_grammar if form == "grammar" else read_treebank
        return Recogniser(read(path, self._settings)).accepts


def read_grammar(path: str, settings: Settings) -> DependencyGrammar:
    grammar = ldg.parse(numbered_lines(path, settings), source_name(path))
    if settings.lowercase:
        rules = [rule._replace(word=lowered(rule.word)) for rule in grammar.rules]
        return grammar._replace(rules=tuple(rules))
    return grammar


def read_treebank(path: str, settings: Settings) -> DependencyGrammar:
    """Its trees are read as the learner's are, and one that is refused there is left out here."""
    notation, refusals = treebank_notation(settings), diagnostics.Refusals()
    trees: list[Example] = []
    for lines, _ in read_texts(path, TextReader(notation, settings)):
        parsed = notation.parse(lines)
        refusals.report(source_name(path), parsed.refusals)
        trees += parsed.items
    refusals.sum_up()
    if not trees:
        raise InputError(f"{source_name(path)} has no tree to read a grammar off")
    return read_off(trees)
