"""One sentence of CoNLL-U, the format of the Universal Dependencies treebanks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from streamlearn.errors import InputError
from streamlearn.text.notation import BlockError
from streamlearn.trees.tree import Tree
from streamlearn.wording import abridged

NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
COLUMNS = len(NAMES)
LABELS = {"form": 1, "lemma": 2, "upos": 3}
VAGUE = ("_", "dep")  # relations that say nothing
_ID, _FORM, _UPOS, _HEAD, _DEPREL = 0, 1, 3, 6, 7
_UNSET = "_"
_NUMBER = re.compile(r"[0-9]{1,9}")
_NO_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token, or an empty node
_USUAL = re.compile(r"(?:\S+\t){6}[0-9]{1,9}(?:\t\S+){3}")  # a row that needs no closer look
_DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)")


class Columns(NamedTuple):
    """The columns of a CoNLL-U Plus file, which may be any, in any order."""

    names: list[str]

    @classmethod
    def declared(cls, comment: str, label: str) -> "Columns | None":
        match = _DECLARATION.match(comment)
        names = match[1].upper().split() if match else []
        for needed in (label.upper(), "HEAD") if match else ():
            if needed not in names:
                hint = "; see --label" * (needed != "HEAD")
                raise InputError(f"the line global.columns names no {needed} column{hint}")
        return cls(names) if match else None

    def is_row(self, line: str) -> bool:
        """Where the first column holds words, a row may begin with #."""
        return self.names[0] != "ID" and line.count("\t") >= len(self.names) - 1

    def standard(self, line: str, number: int) -> str:
        """The row as CoNLL-U has it. `number` is its ID if it has none."""
        cells = line.strip().split("\t")
        if len(cells) != len(self.names):
            if len(cells) == COLUMNS:  # plain CoNLL-U may follow in the same stream
                return line
            raise InputError(
                f"the line has {len(cells)} columns, and global.columns names {len(self.names)}"
            )
        row = {"ID": str(number), **dict(zip(self.names, cells, strict=True))}
        return "\t".join([row.get(name, _UNSET) for name in NAMES])


class Rows(NamedTuple):
    """The words of a sentence, not yet known to make a tree."""

    tree: Tree
    relations: list[str]
    offsets: list[int]  # of each word's line in the block


def parse(lines: list[str], first: int, label: str) -> Rows:
    """The sentence in a block of lines, whose rows begin at `first`."""
    rows: list[list[str]] = []
    offsets = []
    for offset, line in enumerate(lines[first:], first):
        if line.startswith("#"):
            continue
        row = line.split("\t")
        usual = row[_ID] == str(len(rows) + 1) and _USUAL.fullmatch(line)
        if usual and (row[_UPOS] != _UNSET or label != "upos"):
            rows.append(row)
            offsets.append(offset)
            continue
        row = [cell.strip() or cell for cell in line.strip().split("\t")]
        if cause := _fault(row, len(rows) + 1, label):
            raise BlockError(cause, offset)
        if not _NO_WORD.fullmatch(row[_ID]):
            rows.append(row)
            offsets.append(offset)
    if not rows:
        raise BlockError("there are only multiword tokens and empty nodes, and no word", first)
    words = [row[LABELS[label]] for row in rows]
    if label == "lemma":
        # Treebanks leave out the lemma of the odd word, such as the second half of a split one.
        forms = [row[_FORM] for row in rows]
        if set(words) == {_UNSET} != set(forms):
            raise BlockError("the LEMMA column is not filled in; try --label form", first)
        words = [form if word == _UNSET else word for word, form in zip(words, forms, strict=True)]
    tree = Tree(tuple(words), tuple(int(row[_HEAD]) for row in rows))
    return Rows(tree, [row[_DEPREL] for row in rows], offsets)


def _fault(row: list[str], expected: int, label: str) -> str | None:
    if len(row) == 1:
        return f"the line has no tabs, and CoNLL-U has {COLUMNS} columns with a tab between each"
    if len(row) != COLUMNS:
        return f"the line has {len(row)} columns, and CoNLL-U has {COLUMNS}"
    if row[_ID] != str(expected):
        if _NO_WORD.fullmatch(row[_ID]):
            return None
        hint = "; a blank line must stand between sentences" if row[_ID] == "1" else ""
        return f"the ID column has {abridged(row[_ID])!r} where {expected} is due{hint}"
    if not _NUMBER.fullmatch(row[_HEAD]):
        return f"the HEAD column has {abridged(row[_HEAD])!r}, not the number of a word or 0"
    if not row[_FORM].strip() or not row[LABELS[label]].strip():
        return f"the {label.upper() if row[_FORM].strip() else 'FORM'} column is empty"
    if label == "upos" and row[LABELS[label]] == _UNSET:
        return "the UPOS column is not filled in; try --label form"
    return None


def spell(tree: Tree, name: str, label: str = "form", relations: Sequence[str] = ()) -> list[str]:
    """The lines of a sentence, with the blank one that ends it.

    UD's validator wants every word to have a part of speech, so one that is not known is X.
    """
    lines = [f"# sent_id = {name}", f"# text = {tree.sentence}"]
    for place, (word, head) in enumerate(zip(*tree, strict=True)):
        row = [_UNSET] * COLUMNS
        row[_ID], row[_HEAD], row[_UPOS] = str(place + 1), str(head), "X"
        row[_DEPREL] = (relations[place] if relations else "dep") if head else "root"
        row[_FORM] = row[LABELS[label]] = word
        lines.append("\t".join(row))
    return [*lines, ""]
