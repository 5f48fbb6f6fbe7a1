"""The texts that make one token, as a regular expression that each format can write in its way."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from operator import or_
from re import _constants as code  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from streamlearn.grammar.cfg import Pattern
from streamlearn.grammar.characters import (
    EVERY,
    ONE_CHARACTER,
    Characters,
    characters,
    matched_by,
    matching,
)
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.export.spacing import Typing


class Series(NamedTuple):
    parts: "tuple[Expression, ...]"


class Choice(NamedTuple):
    parts: "tuple[Expression, ...]"


class Repeat(NamedTuple):
    part: "Expression"
    least: int
    most: int | None


class Look(NamedTuple):
    """No text, in a place where `part` stands just ahead or behind, or with `negated` does not."""

    part: "Expression"
    behind: bool = False
    negated: bool = False


Expression = Characters | Series | Choice | Repeat | Look

EMPTY = Series(())


def blanks() -> Characters:
    """White space within a line."""
    return matching(r"\s") & ~characters("\r\n")


def in_any_case(token: str) -> Expression:
    """Each text that `str.lower` turns into the token."""
    dotted = Choice((Series((characters("iI"), characters("\u0307"))), characters("İ")))
    pieces = re.findall("i\u0307|.", token, re.DOTALL)
    return Series(tuple(dotted if piece[1:] else _cases(piece) for piece in pieces))


@cache
def _cases(letter: str) -> Characters:
    # Lowering Σ depends on its place in the word, and ẞ is not the capital that ß gets.
    capitals = {"ς": "Σ", "ß": "ẞ"}.get(letter) or [
        other for other in (letter.upper(), letter.title()) if other.lower() == letter
    ]
    return characters([letter, *capitals])


def in_words(typing: Typing) -> Characters:
    """The characters that a token other than punctuation may hold."""
    return EVERY & ~matching(r"\s") & ~(0 if typing.inside_words else typing.marks)


def of_pattern(pattern: Pattern, typing: Typing) -> Expression:
    """The tokens that it matches in full. The writer sees to it that no mark is at their edges."""
    try:
        expression = of_regex(pattern.regex, in_words(typing))
    except ExportError as error:
        raise ExportError(f"the pattern {pattern.regex!r} has {error}") from None
    for _ in ("start", "end"):
        expression = mirrored(_at_start(expression))
    return expression


def of_regex(source: str, allowed: Characters = EVERY) -> Expression:
    """For texts of the `allowed` characters. Raises ExportError with what it has and must not."""
    parsed = _parser.parse(source)
    return _converted(parsed, parsed.state.flags, allowed)


def _converted(items: Any, flags: int, allowed: Characters) -> Expression:
    parts: list[Expression] = []
    for kind, value in items:
        if kind in ONE_CHARACTER:
            parts.append(matched_by(kind, value, flags) & allowed)
        elif kind is code.SUBPATTERN:
            parts.append(_converted(value[3], (flags | value[1]) & ~value[2], allowed))
        elif kind is code.BRANCH:
            parts.append(choice(_converted(one, flags, allowed) for one in value[1]))
        elif kind in (code.MAX_REPEAT, code.MIN_REPEAT):
            most = None if value[1] is code.MAXREPEAT else value[1]
            parts.append(repeat(_converted(value[2], flags, allowed), value[0], most))
        elif kind in (code.ASSERT, code.ASSERT_NOT):
            part, behind = _converted(value[1], flags, allowed), value[0] < 0
            if behind and looks(part):
                raise ExportError("an assertion within a look behind")
            parts.append(look(part, behind, negated=kind is code.ASSERT_NOT))
        elif kind is code.AT:
            parts.append(_anchor(value, matching(r"\w", flags & re.ASCII) & allowed, allowed))
        elif kind is code.FAILURE:
            parts.append(0)
        elif kind in (code.ATOMIC_GROUP, code.POSSESSIVE_REPEAT):
            raise ExportError("an atomic group or a possessive repeat, which no grammar has")
        else:
            raise ExportError("a reference to a group, which no grammar can express")
    return series(parts)


def _anchor(which: Any, word: Characters, allowed: Characters) -> Expression:
    if which not in (code.AT_BOUNDARY, code.AT_NON_BOUNDARY):
        return Look(allowed, which in (code.AT_BEGINNING, code.AT_BEGINNING_STRING), negated=True)
    differ = which is code.AT_BOUNDARY
    return Choice(
        tuple(
            Series((Look(word, True, no), Look(word, False, no != differ))) for no in (False, True)
        )
    )


# These four keep 0, which matches nothing, and the empty series from standing within anything.


def series(parts: Iterable[Expression]) -> Expression:
    flat = [one for part in parts for one in (part.parts if isinstance(part, Series) else [part])]
    return 0 if 0 in flat else flat[0] if len(flat) == 1 else Series(tuple(flat))


def choice(parts: Iterable[Expression]) -> Expression:
    possible = [part for part in parts if part != 0]
    kept = [part for part in possible if part != EMPTY]
    if not kept:
        return EMPTY if possible else 0
    either = kept[0] if len(kept) == 1 else Choice(tuple(kept))
    return either if len(kept) == len(possible) else Repeat(either, 0, 1)


def repeat(part: Expression, least: int, most: int | None) -> Expression:
    if part == EMPTY or most == 0 or (part == 0 and not least):
        return EMPTY
    return part if part == 0 or least == most == 1 else Repeat(part, least, most)


def look(part: Expression, behind: bool, negated: bool) -> Expression:
    if part in (0, EMPTY):
        return EMPTY if (part == 0) == negated else 0
    return Look(part, behind, negated)


def within(expression: Expression) -> Iterator[Expression]:
    """Itself and all of its parts, at any depth."""
    yield expression
    if isinstance(expression, Repeat | Look):
        yield from within(expression.part)
    elif not isinstance(expression, int):
        for part in expression.parts:
            yield from within(part)


def looks(expression: Expression) -> list[Look]:
    return [part for part in within(expression) if isinstance(part, Look)]


def mentioned(expression: Expression) -> Characters:
    """The characters that it can match or look for."""
    return reduce(or_, [part for part in within(expression) if isinstance(part, int)], 0)


def can_be_empty(expression: Expression) -> bool:
    if isinstance(expression, int | Look):
        return isinstance(expression, Look)
    if isinstance(expression, Repeat):
        return not expression.least or can_be_empty(expression.part)
    return (all if isinstance(expression, Series) else any)(map(can_be_empty, expression.parts))


def first(expression: Expression) -> Characters:
    """The characters with which its texts may begin."""
    if isinstance(expression, int | Look):
        return expression if isinstance(expression, int) else 0
    if isinstance(expression, Repeat):
        return first(expression.part)
    found = 0
    for part in expression.parts:
        found |= first(part)
        if isinstance(expression, Series) and not can_be_empty(part):
            break
    return found


def mirrored(expression: Expression) -> Expression:
    if isinstance(expression, int):
        return expression
    if isinstance(expression, Repeat):
        return expression._replace(part=mirrored(expression.part))
    if isinstance(expression, Look):
        return Look(mirrored(expression.part), not expression.behind, expression.negated)
    return type(expression)(tuple(map(mirrored, reversed(expression.parts))))


def _at_start(expression: Expression) -> Expression:
    """The same where the text begins, and so without looks at what comes before."""
    if isinstance(expression, Look):
        part, behind, negated = expression
        if not behind:
            return look(_at_start(part), behind, negated)
        return expression if can_be_empty(part) else look(0, behind, negated)
    if isinstance(expression, Choice):
        return choice(map(_at_start, expression.parts))
    if not isinstance(expression, Series):
        return expression
    parts = list(expression.parts)
    for at, part in enumerate(parts):
        parts[at] = _at_start(part)
        if first(part):
            break
    return series(parts)


def written(expression: Expression, atom: Callable[[Characters], str], group: str, gap: str) -> str:
    """In the notation of regular expressions. `group` opens one, and `gap` is put between parts."""

    def inner(part: Expression, tight: bool = False) -> str:
        text = written(part, atom, group, gap)
        bare = isinstance(part, int) or not (tight or isinstance(part, Choice))
        return text if bare else f"{group}{text})"

    if isinstance(expression, int):
        return atom(expression)
    if isinstance(expression, Look):
        sign = "<" * expression.behind + "=!"[expression.negated]
        return f"(?{sign}{written(expression.part, atom, group, gap)})"
    if isinstance(expression, Repeat):
        return inner(expression.part, True) + quantifier(expression.least, expression.most)
    joiner = gap if isinstance(expression, Series) else f"{gap}|{gap}"
    return joiner.join(map(inner, expression.parts))


def quantifier(least: int, most: int | None) -> str:
    count = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
    return {"{0,}": "*", "{1,}": "+", "{0,1}": "?", "{1}": ""}.get(count, count)
