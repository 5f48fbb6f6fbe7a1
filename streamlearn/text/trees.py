"""The input of the tree learner: blocks of CoNLL-U and lines of brackets, in any mixture.

A text is one tree with the comments above it. A tree is taken whole or refused whole, so a line
that is refused takes the rest of its block along.
"""

import re
from heapq import merge

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text import brackets, conllu
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import BlockError, Framer, Notation
from streamlearn.text.tree_words import lowered
from streamlearn.trees.tree import Annotated, Example, NotATree, Tree, checked
from streamlearn.wording import abridged

_COMMENT = re.compile(r"#\s*(sent_id|fragment)\s*(?:[=:](.*))?", re.IGNORECASE)
_TRUTH = {"yes": True, "true": True, "": True, "no": False, "false": False}
# Rows that have lost their tabs count too, so that they get a message about that.
_ROW = re.compile(
    r'\s*"?[0-9][0-9.-]*"?(?:\t|(?:[ ,;]+[^ ,;]+){5}[ ,;]+[0-9_]+(?:[ ,;]+[^ ,;]+){3})'
    r"|(?:[^\t]*\t){9}"
)


def tree_notation(settings: Settings) -> Notation:
    def parse_one(text: str) -> Example | None:
        annotated = parse(text, settings)
        return annotated.example if annotated else None

    def shown(text: str) -> dict[str, str]:
        example = parse_one(text)
        return tree_fields(*example) if example else {}

    return Notation(parse_one, lambda: Blocks(settings.max_line), one_line=False, shown=shown)


def tree_fields(tree: Tree, fragment: bool = False) -> dict[str, str]:
    """A tree in a line of JSON."""
    return {"sentence": tree.sentence, "tree": brackets.spell(tree, fragment)}


def treebank_notation(settings: Settings) -> Notation:
    """The same input, with the relations that the learner never sees."""

    def parse_one(text: str) -> Annotated | None:
        annotated = parse(text, settings)
        if annotated and ("_" in annotated.relations or not annotated.relations):
            raise InputError("a treebank is CoNLL-U with each word's relation in the DEPREL column")
        return annotated

    return tree_notation(settings)._replace(parse_one=parse_one)


def parse(text: str, settings: Settings) -> Annotated | None:
    """The projective tree in a text, or None if it has only comments."""
    lines = text.rstrip().split("\n")
    first = next((at for at, line in enumerate(lines) if not _is_comment(line)), None)
    if first is None:
        return None
    comments = _comments(lines)
    try:
        return _tree(lines, first, _fragment(comments), settings)
    except InputError as error:
        offset = error.offset if isinstance(error, BlockError) else first
        raise BlockError(_named(comments, str(error)), offset) from None


def _tree(lines: list[str], first: int, fragment: bool, settings: Settings) -> Annotated:
    if first == len(lines) - 1 and not _is_row(lines[first]):
        tree, marked = brackets.parse(lines[first])
        rows = conllu.Rows(tree, [], [first] * len(tree.words))
        fragment = fragment or marked
    else:
        rows = conllu.parse(lines, first, settings.label)
    tree = rows.tree
    if len(tree.words) > settings.max_tokens:
        raise InputError(
            f"the tree has {len(tree.words)} words, over the limit of {settings.max_tokens} "
            "(see --max-tokens)"
        )
    if settings.lowercase:
        tree = tree._replace(words=tuple(map(lowered, tree.words)))
    try:
        return Annotated(Example(checked(tree, lift=settings.lift), fragment), rows.relations)
    except NotATree as error:
        raise BlockError(str(error), rows.offsets[error.word - 1]) from None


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
    """Gathers lines into texts. A block ends at a blank line, or with a tree in brackets."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._begin()

    def _begin(self) -> None:
        self._lines: list[str] = []
        self._start = self._size = 0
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
            elif self._fits(number, line, refusals) and not _is_comment(line):
                self._has_rows = self._has_rows or _is_row(line)
                if not self._has_rows:
                    self._spoiled = False  # a refused line above was a tree of its own
                    self._end(texts)
        if last:
            self._end(texts)
        return Lines(list(texts), list(texts.values()), refusals)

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
