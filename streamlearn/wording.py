"""Counts and quotations, as messages give them."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def abridged(text: str, room: int = 40) -> str:
    return text if len(text) <= room else text[: room - 1] + "…"
