"""What `why` says of a rejected sentence, given where it goes wrong."""

from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.wording import Facts

SHOWN = 8  # of the tokens that could have come
REPAIRS = 3
REACH = 10  # how many tokens from the place a repair may be
GUESSED = 5  # unknown tokens for which like ones are looked up


class Fault(NamedTuple):
    place: int | None  # how many tokens are right so far; None if that can't be told
    following: list[str]  # what could have come there
    unknown: set[str]


def rejection(
    sentence: Phrase,
    fault: Fault,
    known: Collection[str],
    accepted: Callable[[Sequence[Phrase]], list[Phrase]],
    text: Callable[[Phrase], str],
) -> Facts:
    """`accepted` picks the repairs from some candidates, the best first."""
    place, following = fault.place, list(unmarked(fault.following))
    like = {
        token: get_close_matches(token, known, 3, 0.65) if rank < GUESSED else []
        for rank, token in enumerate(sorted(fault.unknown, key=sentence.index))
    }
    tokens = list(filter(known.__contains__, following[:SHOWN]))
    edits = _edits(sentence, len(sentence) if place is None else place, tokens, like)
    repairs = accepted([edit for edit in dict.fromkeys(edits) if edit and edit != sentence])
    return {
        "place": place,
        "unknown": [{"token": token, "like": near} for token, near in like.items()],
        "expected": following[:SHOWN],
        "expected_count": len(following),
        "repairs": list(map(text, repairs[:REPAIRS])),
    }


def _edits(
    sentence: Phrase, place: int, following: list[str], like: dict[str, list[str]]
) -> Iterator[Phrase]:
    """The likeliest first."""
    if like:
        yield tuple(like[token][0] if like.get(token) else token for token in sentence)
    nearby = range(max(place - REACH, 0), min(place + REACH, len(sentence)))
    for at in sorted(nearby, key=lambda at: abs(at - place + 0.25)):
        yield sentence[:at] + sentence[at : at + 2][::-1] + sentence[at + 2 :]
        yield sentence[:at] + sentence[at + 1 :]
    for skipped in (0, 1):
        for token in following:
            yield (*sentence[:place], token, *sentence[place + skipped :])
