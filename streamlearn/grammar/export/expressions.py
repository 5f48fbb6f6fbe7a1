"""The texts that make one token, as a regular expression that each format can write in its way."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from operator import or_
from re import _constants as code  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from streamlearn.grammar.cfg import Pattern
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.export.spacing import Typing

Characters = int  # a set, with a bit for each code point


class Series(NamedTuple):
    parts: "tuple[Expression, ...]"


class Choice(NamedTuple):
    parts: "tuple[Expression, ...]"


class Repeat(NamedTuple):
    part: "Expression"
    least: int
    most: int | None


Expression = Characters | Series | Choice | Repeat

# NUL is in no input, and a surrogate in no valid text.
EVERY: Characters = (1 << sys.maxunicode + 1) - 2 - ((1 << 0xE000) - (1 << 0xD800))

_CATEGORIES = {
    members[0][1]: source
    for source, (kind, members) in _parser.CATEGORIES.items()
    if kind is code.IN
}


def characters(text: Iterable[str]) -> Characters:
    return reduce(or_, (1 << ord(character) for character in text), 0)


def ranges(members: Characters) -> Iterator[tuple[str, str]]:
    """The first and last character of each run."""
    for run in re.finditer("1+", f"{members:b}"[::-1]):
        yield chr(run.start()), chr(run.end() - 1)


def listed(members: Characters, spell: Callable[[str], str]) -> str:
    """The inside of a character class."""
    return "".join(
        spell(first) + "-" * (ord(last) - ord(first) > 1) + spell(last) * (first != last)
        for first, last in ranges(members)
    )


@cache
def _all_characters() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))


@cache
def matching(source: str, flags: int = 0) -> Characters:
    """The characters that Python finds in a character class."""
    runs = re.finditer(source + "+", _all_characters(), flags & (re.IGNORECASE | re.ASCII))
    return sum((1 << run.end()) - (1 << run.start()) for run in runs) & EVERY


def blanks() -> Characters:
    """White space within a line."""
    return matching(r"[^\S\r\n]")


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


def of_pattern(pattern: Pattern, typing: Typing) -> Expression:
    """The tokens that it matches. What it says of their surroundings is left out."""
    marks = characters(typing.punctuation)
    allowed = EVERY & ~matching(r"\s") & ~(0 if typing.inside_words else marks)
    parsed = _parser.parse(pattern.regex)
    try:
        expression = _converted(parsed, parsed.state.flags, allowed)
    except ExportError as error:
        raise ExportError(f"the pattern {pattern.regex!r} has {error}") from None
    for _ in ("start", "end"):
        expression = _mirrored(_starting_outside(expression, marks))
    return expression


def _converted(items: Any, flags: int, allowed: Characters) -> Expression:
    parts: list[Expression] = []
    for kind, value in items:
        if kind is code.SUBPATTERN:
            parts.append(_converted(value[3], (flags | value[1]) & ~value[2], allowed))
        elif kind is code.ATOMIC_GROUP:
            parts.append(_converted(value, flags, allowed))
        elif kind is code.BRANCH:
            parts.append(choice(_converted(one, flags, allowed) for one in value[1]))
        elif kind in (code.MAX_REPEAT, code.MIN_REPEAT, code.POSSESSIVE_REPEAT):
            most = None if value[1] is code.MAXREPEAT else value[1]
            parts.append(repeat(_converted(value[2], flags, allowed), value[0], most))
        elif kind is code.LITERAL and not flags & re.IGNORECASE:
            parts.append(1 << value & allowed)
        elif kind in (code.LITERAL, code.NOT_LITERAL, code.IN):
            parts.append(matching(_class_source(kind, value), flags) & allowed)
        elif kind is code.ANY:
            parts.append(allowed)
        elif kind not in (code.AT, code.ASSERT, code.ASSERT_NOT):
            raise ExportError("a reference to a group, which no grammar can express")
    return series(parts)


def _class_source(kind: Any, value: Any) -> str:
    if kind is not code.IN:
        return f"[{'^' * (kind is code.NOT_LITERAL)}\\U{value:08x}]"
    spell: dict[Any, Callable[[Any], str]] = {
        code.NEGATE: lambda _: "^",
        code.LITERAL: lambda point: f"\\U{point:08x}",
        code.RANGE: lambda ends: f"\\U{ends[0]:08x}-\\U{ends[1]:08x}",
        code.CATEGORY: _CATEGORIES.__getitem__,
    }
    return "[" + "".join(spell[member](detail) for member, detail in value) + "]"


# These three keep 0, which matches nothing, and the empty series from standing within anything.


def series(parts: Iterable[Expression]) -> Expression:
    flat = [one for part in parts for one in (part.parts if isinstance(part, Series) else [part])]
    return 0 if 0 in flat else flat[0] if len(flat) == 1 else Series(tuple(flat))


def choice(parts: Iterable[Expression]) -> Expression:
    possible = [part for part in parts if part != 0]
    kept = [part for part in possible if part != Series(())]
    if not kept:
        return Series(()) if possible else 0
    either = kept[0] if len(kept) == 1 else Choice(tuple(kept))
    return either if len(kept) == len(possible) else Repeat(either, 0, 1)


def repeat(part: Expression, least: int, most: int | None) -> Expression:
    if part == Series(()) or most == 0 or (part == 0 and not least):
        return Series(())
    return part if part == 0 or least == most == 1 else Repeat(part, least, most)


def _can_be_empty(expression: Expression) -> bool:
    if isinstance(expression, int):
        return False
    if isinstance(expression, Repeat):
        return not expression.least or _can_be_empty(expression.part)
    return (all if isinstance(expression, Series) else any)(map(_can_be_empty, expression.parts))


def _first(expression: Expression) -> Characters:
    if isinstance(expression, int):
        return expression
    if isinstance(expression, Repeat):
        return _first(expression.part)
    found = 0
    for part in expression.parts:
        found |= _first(part)
        if isinstance(expression, Series) and not _can_be_empty(part):
            break
    return found


def _starting_outside(expression: Expression, marks: Characters) -> Expression:
    """Its texts that have a first character, and not one of the marks."""
    if isinstance(expression, int):
        return expression & ~marks
    if not _first(expression) & marks and not _can_be_empty(expression):
        return expression
    if isinstance(expression, Repeat):
        part, least, most = expression
        rest = repeat(part, 0 if _can_be_empty(part) else max(least - 1, 0), most and most - 1)
        return series([_starting_outside(part, marks), rest])
    if isinstance(expression, Choice):
        return choice(_starting_outside(part, marks) for part in expression.parts)
    ways = []
    for at, part in enumerate(expression.parts):
        ways.append(series([_starting_outside(part, marks), *expression.parts[at + 1 :]]))
        if not _can_be_empty(part):
            break
    return choice(ways)


def _mirrored(expression: Expression) -> Expression:
    if isinstance(expression, int):
        return expression
    if isinstance(expression, Repeat):
        return expression._replace(part=_mirrored(expression.part))
    return type(expression)(tuple(map(_mirrored, reversed(expression.parts))))


def written(expression: Expression, atom: Callable[[Characters], str], group: str, gap: str) -> str:
    """In the notation of regular expressions. `group` opens one, and `gap` is put between parts."""

    def within(part: Expression, tight: bool = False) -> str:
        text = written(part, atom, group, gap)
        bare = isinstance(part, int) or not (tight or isinstance(part, Choice))
        return text if bare else f"{group}{text})"

    if isinstance(expression, int):
        return atom(expression)
    if isinstance(expression, Repeat):
        part, least, most = expression
        count = f"{{{least}}}" if least == most else f"{{{least},{most or ''}}}"
        return within(part, True) + {"{0,}": "*", "{1,}": "+", "{0,1}": "?"}.get(count, count)
    joiner = gap if isinstance(expression, Series) else f"{gap}|{gap}"
    return joiner.join(map(within, expression.parts))
