"""Sentences from prose, in which a line may end anywhere and a blank line ends a paragraph."""

from bisect import bisect_right
from itertools import accumulate

from sentencex import segment

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text.fields import as_record, field_text, is_record
from streamlearn.text.lines import Lines, Refusal
from streamlearn.text.notation import Framer
from streamlearn.text.scripts import is_unspaced

HELD = 1 << 16  # characters of a paragraph after which its complete sentences are let go

Numbered = tuple[int, str]


class Prose(Framer):
    """With --field, each text is a document of its own, and each sentence of it a record again."""

    has_header = True  # a sentence may begin within a line, so no line is a place to begin at

    def __init__(self, settings: Settings) -> None:
        self._language = settings.prose_language
        self._field = "" if settings.plain else settings.field
        self._held: list[Numbered] = []
        self._size = 0
        self._damaged = False  # whether a line of this paragraph was refused

    @property
    def unfinished(self) -> bool:
        return bool(self._held)

    def feed(self, lines: Lines, last: bool) -> Lines:
        refusals, found = list(lines.refusals), list[Numbered]()
        gaps = {refusal.line for refusal in refusals}
        numbered = [*zip(lines.numbers, lines.texts, strict=True), *((line, "") for line in gaps)]
        for number, text in sorted(numbered):
            if number in gaps:
                self._damaged = self._damaged or bool(self._held) or not self._field
            elif self._field and is_record(text):
                found += self._take(number, "", refusals) + self._of_record(number, text)
            else:
                found += self._take(number, text, refusals)
        found += self._take(0, "", refusals) if last else []
        return Lines([number for number, _ in found], [text for _, text in found], refusals)

    def _of_record(self, number: int, record: str) -> list[Numbered]:
        try:
            text = field_text(record, self._field) or ""
        except InputError:
            return [(number, record)]  # to be refused where records are read
        found = [one for line in [*text.splitlines(), ""] for one in self._take(number, line, [])]
        return [(number, as_record(sentence, self._field)) for _, sentence in found]

    def _take(self, number: int, line: str, refusals: list[Refusal]) -> list[Numbered]:
        """The sentences that this line completes."""
        if line := line.strip():
            joined = self._held and is_unspaced(self._held[-1][1][-1] + line[0])
            self._held.append((number, line if joined else " " + line))
            self._size += len(line)
            if self._size < HELD:
                return []
        sentences = self._sentences()
        if self._damaged and sentences:
            refusals.append(Refusal(sentences[0][0], "its paragraph has a line that was refused"))
            sentences = []
        # The last may go on. One that is all of what was held goes, to be refused as too long.
        self._held = [sentences.pop()] if line and sentences[1:] else []
        self._size, self._damaged = 0, self._damaged and bool(line)
        return sentences

    def _sentences(self) -> list[Numbered]:
        """Of the lines held, each with the line at which it begins."""
        paragraph = "".join([text for _, text in self._held])
        ends = list(accumulate(len(text) for _, text in self._held))
        found, place = [], 0
        for sentence in filter(None, map(str.strip, segment(self._language, paragraph))):
            place = paragraph.index(sentence, place)
            found.append((self._held[bisect_right(ends, place)][0], sentence))
            place += len(sentence)
        return found
