"""Find where white space may go in a new rule, and of what kind."""

from collections.abc import Sequence

from streamlearn.grammar.lexical import side
from streamlearn.learners.strings.mining.leaves import JUNK
from streamlearn.learners.strings.mining.lexemes import Gap, Leaf, Literal
from streamlearn.learners.strings.mining.table import Context, Symbol, Table, phrase_of
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import QUOTES

LINES = "\n\n "


def _is_blank(symbol: Symbol) -> bool:
    return isinstance(symbol, Literal) and not symbol.text.strip(" \t")


def with_gaps(
    table: Table, teacher: Teacher, context: Context, body: Sequence[Symbol], *, ends: bool = False
) -> Dialogue[list[Symbol]]:
    """The body with a gap at each joint that takes more white space. It replaces the blanks that
    stood there. With `ends`, the two ends are tried too."""
    solid = [symbol for symbol in body if not _is_blank(symbol)]
    blanks = [""] * (len(solid) + 1)  # before each solid symbol, and after the last
    at = 0
    for symbol in body:
        if isinstance(symbol, Literal) and _is_blank(symbol):
            blanks[at] += symbol.text
        else:
            at += 1

    def text(joints: Sequence[int], filling: str, *, instead: bool = False) -> str:
        phrase: list[str | Leaf | Gap | None] = []
        for at, blank in enumerate(blanks):
            phrase.append((blank * (not instead) + filling) if at in joints else blank)
            phrase += phrase_of(solid[at : at + 1])
        return table.spell(context.around(*phrase))

    def is_seam(at: int) -> bool:
        before, after = (table.spell(phrase_of(part)) for part in (solid[:at], solid[at:]))
        return (side(before[-1:]), side(after[:1])) in table.seams

    # Two words that touch, as in `1e5`, are one token, whatever they would be apart.
    joints = [at for at in range(len(blanks)) if ends or 0 < at < len(solid)]
    joints = [at for at in joints if blanks[at] or not is_seam(at)]
    if joints and "\r" in table.blanks and (yield from teacher.accepts(text(joints, LINES))):
        soft = joints  # as is usual where line ends are white space
    else:
        soft = yield from teacher.sift(joints, lambda some: text(some, "  "))
    # Inside free text a space is a character like any other.
    phrase = context.around(*phrase_of(body))
    if not any(isinstance(one, Gap) for one in context.left[-1:] + context.right[:1]) or any(
        one in QUOTES if isinstance(one, str) else isinstance(one, Leaf) and one.is_text
        for one in phrase
    ):
        inside = yield from teacher.each(soft, lambda at: text([at], f" {JUNK} "))
        soft = [at for at in soft if at not in inside]
    # A gap takes all the white space that it can, so it must leave a line end to its literal.
    free = [at for at in soft if not table.spell(phrase_of(solid[at : at + 1])).isspace()]
    lines = yield from teacher.sift(free, lambda some: text(some, LINES))
    for character, joints in (("\t", soft), ("\r", lines)):
        if joints and character not in table.blanks:
            table.blanks[character] = yield from teacher.accepts(text(joints, character + " "))
    blank = " " + "\t" * table.blanks.get("\t", False)
    line_end = "\n" + "\r" * table.blanks.get("\r", False)

    spaced = [at for at in soft if blanks[at] and not is_seam(at)]
    closed = yield from teacher.sift(spaced, lambda some: text(some, "", instead=True))
    result: list[Symbol] = []
    for at, old in enumerate(blanks):
        if at in soft:
            result.append(
                Gap(blank + line_end * (at in lines), required=at in spaced and at not in closed)
            )
        elif old:
            result.append(Literal(old))
        result += solid[at : at + 1]
    return result
