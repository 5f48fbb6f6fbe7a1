"""The input of the tree learner: blocks of CoNLL-U and lines of brackets, in any mixture.

A text is one tree with the comments above it. A tree is taken whole or refused whole, so a line
that is refused takes the rest of its block along.
"""

import re
from collections.abc import Container
from heapq import merge

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text import brackets, conllu
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import BlockError, Framer, Notation
from streamlearn.text.tree_words import lowered
from streamlearn.trees.tree import Example, NotATree, Tree, Words, checked
from streamlearn.wording import abridged

_COMMENT = re.compile(r"#\s*(sent_id|fragment)\s*(?:[=:](.*))?", re.IGNORECASE)
_TRUTH = {"yes": True, "true": True, "": True, "no": False, "false": False}
# Rows that have lost their tabs count too, so that they get a message about that.
_ROW = re.compile(
    r'\s*"?[0-9][0-9.-]*"?(?:\t|(?:[ ,;]+[^ ,;]+){5}[ ,;]+[0-9_]+(?:[ ,;]+[^ ,;]+){3})'
    r"|(?:[^\t]*\t){9}"
)


def tree_notation(settings: Settings, plain: bool = False) -> Notation:
    """With `plain`, a line that has no brackets may also be a sentence: it gives `Words`."""

    def parse_one(text: str) -> Example | Words | None:
        return parse(text, settings, plain)

    def shown(text: str) -> dict[str, str]:
        item = parse_one(text)
        if isinstance(item, Words):
            return {"sentence": " ".join(item.words)}
        return tree_fields(item.tree, item.fragment) if item else {}

    def framer() -> Framer:
        return Blocks(settings.max_line, settings.label)

    return Notation(parse_one, framer, one_line=False, shown=shown)


def tree_fields(tree: Tree, fragment: bool = False) -> dict[str, str]:
    """A tree in a line of JSON."""
    return {"sentence": tree.sentence, "tree": brackets.spell(tree, fragment)}


def treebank_notation(settings: Settings) -> Notation:
    """The same input where every word must have a relation, and `dep` counts as one."""

    def parse_one(text: str) -> Example | Words | None:
        example = parse(text, settings, vague=("_",))
        if isinstance(example, Example) and not (example.relations and all(example.relations)):
            raise InputError("a treebank is CoNLL-U with each word's relation in the DEPREL column")
        return example

    return tree_notation(settings)._replace(parse_one=parse_one)


def parse(
    text: str, settings: Settings, plain: bool = False, vague: Container[str] = conllu.VAGUE
) -> Example | Words | None:
    """The projective tree in a text, or None if it has only comments."""
    lines = text.rstrip().split("\n")
    first = next((at for at, line in enumerate(lines) if not _is_comment(line)), None)
    if first is None:
        return None
    comments = _comments(lines)
    try:
        fragment = _fragment(comments)
        if first < len(lines) - 1 or _is_row(lines[first]):
            return _tree(conllu.parse(lines, first, settings.label), fragment, settings, vague)
        if plain and not fragment and (words := brackets.plain_words(lines[first])):
            return Words(_limited(words, settings))
        tree, marked, _ = brackets.parse(lines[first])
        rows = conllu.Rows(tree, [], [first] * len(tree.words))
        return _tree(rows, fragment or marked, settings, vague)
    except InputError as error:
        offset = error.offset if isinstance(error, BlockError) else first
        raise BlockError(_named(comments, str(error)), offset) from None


def _tree(rows: conllu.Rows, fragment: bool, settings: Settings, vague: Container[str]) -> Example:
    given = Tree(_limited(rows.tree.words, settings), rows.tree.heads)
    try:
        tree = checked(given, lift=settings.lift)
    except NotATree as error:
        raise BlockError(str(error), rows.offsets[error.word - 1]) from None
    # A second root that was lifted under the first has no relation to it.
    pairs = zip(rows.relations, tree.heads, strict=False)
    named = ["dep" if relation == "root" and head else relation for relation, head in pairs]
    relations = tuple(["" if relation in vague else relation for relation in named])
    # That the root is the root is no news to a learner.
    telling = "dep" not in vague or {*relations} - {"", "root"}
    return Example(tree, fragment, relations if telling else ())


def _limited(words: tuple[str, ...], settings: Settings) -> tuple[str, ...]:
    if len(words) > settings.max_tokens:
        raise InputError(
            f"the tree has {len(words)} words, over the limit of {settings.max_tokens} "
            "(see --max-tokens)"
        )
    return tuple(map(lowered, words)) if settings.lowercase else words


def _is_comment(line: str) -> bool:
    return line.lstrip()[:1] in ("#", "")


def _is_row(line: str) -> bool:
    return bool(_ROW.match(line)) and (line.count("\t") > 4 or "[" not in line)


def _comments(lines: list[str]) -> dict[str, str]:
    matches = [_COMMENT.fullmatch(line.strip()) for line in lines if "#" in line]
    return {match[1].lower(): (match[2] or "").strip() for match in matches if match}


def _fragment(comments: dict[str, str]) -> bool:
    value = comments.get("fragment", "no")
    if value.lower() not in _TRUTH:
        raise InputError(f"the comment `fragment` says {abridged(value)!r}, not yes or no")
    return _TRUTH[value.lower()]


def _named(comments: dict[str, str], cause: str) -> str:
    name = comments.get("sent_id")
    return f"sentence {abridged(name, 200)}: {cause}" if name else cause


class Blocks(Framer):
    """Gathers lines into texts. A block ends at a blank line, or with a tree in brackets.

    The rows of CoNLL-U Plus get CoNLL-U's columns here, so that each text can be read on its own.
    """

    has_header = True

    def __init__(self, limit: int, label: str) -> None:
        self._limit, self._label = limit, label
        self._columns: conllu.Columns | None = None
        self._begin()

    def _begin(self) -> None:
        self._lines: list[str] = []
        self._start = self._size = self._rows = 0
        self._has_rows = self._spoiled = False

    @property
    def unfinished(self) -> bool:
        return self._has_rows

    def feed(self, lines: Lines, last: bool) -> Lines:
        texts: dict[int, str] = {}
        refusals = []
        refused = {refusal.line: refusal.cause for refusal in lines.refusals}
        for number, line in merge(zip(lines.numbers, lines.texts, strict=True), refused.items()):
            if number in refused:
                refusals.append(self._spoil(number, refused[number]))
            elif not line.strip():
                self._end(texts)
            elif self._has_rows and not self._columns and line[0] != "#":
                self._fits(number, line, refusals)
            else:
                self._add(number, line, texts, refusals)
        if last:
            self._end(texts)
        return Lines(list(texts), list(texts.values()), refusals)

    def _add(self, number: int, line: str, texts: dict[int, str], refusals: list[Refusal]) -> None:
        comment = _is_comment(line) and not (self._columns and self._columns.is_row(line))
        if comment:
            self._columns = conllu.Columns.declared(line, self._label) or self._columns
        elif self._columns and "\t" in line:
            self._rows += 1
            self._has_rows = True
            try:
                line = self._columns.standard(line, self._rows)
            except InputError as error:
                refusals += [] if self._spoiled else [self._spoil(number, str(error))]
                return
        if self._fits(number, line, refusals) and not comment:
            self._has_rows = self._has_rows or _is_row(line)
            if not self._has_rows:
                self._spoiled = False  # a refused line above was a tree of its own
                self._end(texts)

    def _fits(self, number: int, line: str, refusals: list[Refusal]) -> bool:
        """Add a line to the block, which is refused if it grows too long."""
        if self._size + len(line) > self._limit:
            if not self._spoiled:
                cause = f"the sentence is longer than {self._limit} bytes (see --max-line)"
                refusals.append(self._spoil(number, cause))
            self._spoiled, self._lines, self._size = True, [], 0
            return False
        self._start = self._start if self._lines else number
        self._lines.append(line)
        self._size += len(line) + 1
        return True

    def _spoil(self, number: int, cause: str) -> Refusal:
        refusal = Refusal(number, _named(_comments(self._lines), cause))
        self._spoiled, self._lines, self._size = True, [], 0
        return refusal

    def _end(self, texts: dict[int, str]) -> None:
        if self._lines and not self._spoiled:
            texts[self._start] = "\n".join(self._lines)
        self._begin()
