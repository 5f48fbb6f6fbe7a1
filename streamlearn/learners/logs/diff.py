"""Templates as one side of a `diff`."""

from collections.abc import Sequence

from streamlearn.analysis.diff import Side
from streamlearn.grammar.table import Phrase


class LogSide(Side):
    def rejects(self, sentences: Sequence[Phrase]) -> list[bool]:
        verdicts = self.hypothesis.check(list(map(self.hypothesis.text, sentences)))
        return [bool(verdict.reason) for verdict in verdicts]
