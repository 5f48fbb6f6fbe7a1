"""What the writers share: names that a format can take, comments, and the layout of a rule."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.cfg import Grammar, Nonterminal

WIDTH = 100
LONGEST_NAME = 40
LONGEST_EXAMPLE = 60
_WORD = re.compile(r"[a-z0-9]+")


class ExportError(StreamlearnError):
    """The format can't express the grammar."""


def identifiers(
    grammar: Grammar, start: str, joiner: str, reserved: Iterable[str] = ()
) -> list[str]:
    """For each nonterminal a name of its own, of small ASCII letters, digits and `joiner`."""
    taken = dict.fromkeys([start, *reserved], 1)
    names = [start]
    for nonterminal in grammar.nonterminals[1:]:
        name = stem = joiner.join(_ascii_words(nonterminal.name))
        while name in taken:
            taken[stem] += 1
            name = f"{stem}{joiner}{taken[stem]}"
        taken[name] = 1
        names.append(name)
    return names


def _ascii_words(name: str) -> list[str]:
    coded = unicodedata.normalize("NFKD", name)
    if not coded.isascii():
        bare = "".join([c for c in coded if not unicodedata.combining(c)])
        # Any other script is spelled by its code points, so that the name still lasts.
        coded = re.sub(r"[^\W\x00-\x7f]", lambda letter: f"u{ord(letter[0]):x}", bare)
    words = _WORD.findall(coded.lower()[:LONGEST_NAME])
    words = words or _WORD.findall(unicodedata.name((name + "x")[0], "x").lower())
    return words if words[0][0].isalpha() else ["n" + words[0], *words[1:]]


def printable(text: str) -> str:
    """For people only: `text` with whatever can't be seen spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str) -> str:
    return printable('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"')


def examples(nonterminal: Nonterminal, separator: str, comment: str) -> list[str]:
    """A comment with some of its phrases, unless its bodies are just phrases themselves."""
    if not nonterminal.examples or all(
        isinstance(symbol, str) for body in nonterminal.bodies for symbol in body
    ):
        return []
    texts = [separator.join(phrase) for phrase in nonterminal.examples]
    short = [t if len(t) <= LONGEST_EXAMPLE else t[:LONGEST_EXAMPLE] + "…" for t in texts]
    return [printable(f"{comment} e.g. " + "  ".join([f"“{text}”" for text in short]))]


def rows(alternatives: Sequence[str], indent: int) -> Iterator[str]:
    """The alternatives in lines. Single symbols share a line, and so do all if they fit."""
    room = WIDTH - indent
    if sum(map(len, alternatives)) + 3 * len(alternatives) <= room:
        yield " | ".join(alternatives)
        return
    row = ""
    for alternative in alternatives:
        if row and (" " in alternative or len(row) + 3 + len(alternative) > room):
            yield row
            row = ""
        row = f"{row} | {alternative}" if row else alternative
    yield row


def with_leading_bars(head: str, alternatives: Sequence[str]) -> Iterator[str]:
    """A rule. `head` ends with its arrow."""
    lead, bar = head + " ", "| ".rjust(min(len(head), 24) + 1)
    for row in rows(alternatives, len(head) + 1):
        yield lead + row
        lead = bar
