"""Counts, quotations and lists, as messages give them."""

from collections.abc import Iterable, Sequence
from typing import Any

Facts = dict[str, Any]  # a JSON object, of a kind that the manual describes


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def abridged(text: str, room: int = 40) -> str:
    return text if len(text) <= room else text[: room - 1] + "…"


def quoted(text: str) -> str:
    return f'"{text}"' if text else "nothing"


def listed(texts: Sequence[str], count: int = 0) -> str:
    """Some of `count` phrases."""
    more = f" and {count - len(texts):,} more" if count > len(texts) else ""
    return ", ".join(map(quoted, texts)) + more


def unknown_token(token: str, like: Sequence[str]) -> str:
    hint = f" Did you mean {' or '.join(map(quoted, like))}?" if like else ""
    return f"{quoted(token)} is an unknown token.{hint}"


def indented(lines: Iterable[str], by: int = 2) -> list[str]:
    return [" " * by + line if line else "" for line in lines]
