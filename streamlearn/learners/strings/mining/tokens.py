"""Where a text may be cut. Brackets and quotes are only hints: the oracle has the last word."""

import re
from collections.abc import Iterator

from streamlearn.learners.strings.mining.table import Table

TOKEN = re.compile(r"\\[^\s]|[^\W\d_]+|[0-9]+|[ \t]+|\r\n|.", re.DOTALL)
NAME = re.compile(r"(?<![\w\\])[^\W\d]\w*")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
QUOTES = "\"'`"


def is_operator(token: str) -> bool:
    """Whether it is a mark that can be a part of a longer one, as `<` is of `<=`."""
    return len(token) == 1 and token in "!#$%&*+-./:<=>?@\\^|~"


class Tokens:
    """Runs of letters, of digits and of blanks, escapes, single marks, and known names.

    Cut `i` is before token `i`. `level[i]` is the token that opens the innermost pair around it.
    """

    def __init__(self, text: str, table: Table) -> None:
        self.text, self._all_text = text, table.start.takes_text
        cuts = dict.fromkeys(found.start() for found in TOKEN.finditer(text))
        names = [re.compile(one.leaf.regex) for one in table.leaves if one.leaf and not one.is_text]
        for found in NAME.finditer(text):
            if not found[0].isalpha() and any(name.fullmatch(found[0]) for name in names):
                for inside in range(found.start() + 1, found.end()):
                    cuts.pop(inside, None)
        self.cuts = [*cuts, len(text)]
        self.words = [text[a:b] for a, b in zip(cuts, self.cuts[1:], strict=True)]
        self.partner = self._pairs()
        self.level = [-1]
        for at in range(len(self.words)):
            other = self.partner.get(at, at)
            self.level.append(at if other > at else self.level[other])

    def __len__(self) -> int:
        return len(self.words)

    def _pairs(self) -> dict[int, int]:
        partner: dict[int, int] = {}
        stack: list[int] = []
        quote = ""  # the one that is open
        last = {word: at for at, word in enumerate(self.words) if word in QUOTES}
        for at, word in enumerate(self.words):
            if word == quote:
                while self.words[stack[-1]] != quote:
                    stack.pop()
            if stack and word == CLOSERS.get(opener := self.words[stack[-1]], opener):
                partner[at] = stack.pop()
                partner[partner[at]] = at
                quote = "" if word == quote else quote
            elif word in CLOSERS:
                stack.append(at)
            elif not quote and last.get(word, at) > at:
                stack.append(at)
                quote = word
        return partner

    def between(self, start: int, stop: int) -> str:
        return self.text[self.cuts[start] : self.cuts[stop]]

    def is_blank(self, at: int) -> bool:
        return self.words[at][0] in " \t" and not self._all_text

    def is_word(self, at: int) -> bool:
        return self.words[at][0].isalnum() or self.words[at][0] == "_"

    def is_quoted(self, cut: int) -> bool:
        while (cut := self.level[cut]) >= 0:
            if self.words[cut] in QUOTES:
                return True
        return False

    def spans(self, cuts: list[int]) -> Iterator[tuple[int, int]]:
        """Those between two of these cuts that part no pair."""
        earlier: dict[int, list[int]] = {}
        for stop in cuts:
            starts = earlier.setdefault(self.level[stop], [])
            yield from ((start, stop) for start in starts)
            starts.append(stop)
