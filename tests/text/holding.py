"""A notation that joins indented lines to the one above, and so always holds a text back."""

from streamlearn.text.lines import Lines
from streamlearn.text.notation import Framer, Notation


class Joining(Framer):
    def __init__(self):
        self._held = {}

    @property
    def unfinished(self):
        return bool(self._held)

    def feed(self, lines, last):
        for number, line in zip(lines.numbers, lines.texts, strict=True):
            if line.startswith(" ") and self._held:
                self._held[max(self._held)] += "\n" + line
            else:
                self._held[number] = line
        done = list(self._held)[: None if last else -1]
        return Lines(done, list(map(self._held.pop, done)), lines.refusals)

    def pause(self):
        return self.feed(Lines((), [], []), last=True)


HOLDING = Notation(str, Joining)
