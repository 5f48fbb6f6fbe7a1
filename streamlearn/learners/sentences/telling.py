"""What `why` tells people of any sentence learner. #17 is the input that came 17th."""

import shutil
from collections.abc import Iterable, Iterator, Sequence

from streamlearn.text.columns import columns
from streamlearn.text.escape import escape
from streamlearn.wording import Facts, counted, indented, listed, quoted, unknown_token

ROOM = 36  # characters of context on each side of a phrase


def rejected(facts: Facts, separator: str, cause: Iterable[str]) -> Iterator[str]:
    """`cause` says what is wrong at the place."""
    place, tokens = facts["place"], facts["tokens"]
    if facts["reason"] == "undecided":
        yield "The check went over its limit, so it counts as rejected (see --max-work)."
        return
    if not facts["version"]:
        yield "Version 0 is the empty language."
        return
    if place is None:
        yield "It has no derivation, and finding the place would take too long."
    else:
        yield from _pointer(tokens, place, separator)
        yield from (unknown_token(one["token"], one["like"]) for one in facts["unknown"])
        yield from cause
    if facts["repairs"]:
        yield from ["", "One change away, and accepted:", *indented(facts["repairs"])]


def _pointer(tokens: Sequence[str], place: int, separator: str) -> Iterator[str]:
    """Under the heading, or under an excerpt if the heading is too long for one line."""
    before = escape("".join(token + separator for token in tokens[:place]))
    rest, margin = escape(separator.join(tokens[place:])), " " * 8
    if columns(before + rest) + 10 > shutil.get_terminal_size().columns:
        before = "…" * (len(before) > ROOM) + before[-ROOM:]
        yield margin + before + rest[:ROOM] + "…" * (len(rest) > ROOM)
    size = columns(escape(tokens[place])[:ROOM]) if place < len(tokens) else 1
    yield margin + " " * (columns(before) if before else 0) + "^" * size


def expected(facts: Facts, separator: str, full: bool) -> Iterator[str]:
    place, tokens = facts["place"], facts["tokens"]
    right = separator.join(tokens[:place])
    if place == len(tokens):
        yield "Sentences begin like this, but none ends here."
    elif not facts["unknown"] and place:
        right = right if full or len(right) <= 2 * ROOM else "…" + right[-2 * ROOM :]
        yield f"No sentence that begins {quoted(right)} goes on with {quoted(tokens[place])}."
    elif not facts["unknown"]:
        yield f"No sentence begins with {quoted(tokens[0])}."
    if facts["expected"]:
        yield f"Expected here: {listed(facts['expected'], facts['expected_count'])}"
    elif not facts["unknown"] and place < len(tokens):
        yield "Expected here: the end of the sentence"


def membership(phrase: str, own: Facts, noun: str) -> str:
    if own["size"] < 2:
        where = "a class of its own" if own["size"] else "no input sentence"
        return f"{quoted(phrase) if phrase else 'It'} is in {where}."
    members = f"{counted(own['size'], noun)}: {listed(own['examples'], own['size'])}"
    return f"{quoted(phrase)} is in a class of {members}" if phrase else f"The class has {members}"
