"""A reduction system, a rule on each line."""

from collections.abc import Iterator

from streamlearn.grammar.export.common import quoted
from streamlearn.grammar.reduction_system import ReductionSystem
from streamlearn.grammar.table import Phrase

ARROW = "→"


def spell(phrase: Phrase, separator: str) -> str:
    """A token is quoted if it could be misread; with no separator, the whole phrase is."""
    return " ".join(
        quoted(text)
        if ARROW in text or " " in text or text[0] in '"#' or not text.isprintable()
        else text
        for text in (phrase if separator else ["".join(phrase)])
    )


def write(system: ReductionSystem, separator: str) -> Iterator[str]:
    yield f"# axiom: {spell(system.axiom, separator)}" if system.axiom else "# no axiom"
    for left, right in system.rules:
        yield f"{spell(left, separator)} {ARROW} {spell(right, separator)}"
