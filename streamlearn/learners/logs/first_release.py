"""Templates from a state of release 0.1.0, which stored each distinct line with its values masked.

Those lines are learned again. But that release masked more than the scanner does, such as every
word that touches a digit, so a real line may have words that its template lacks. Such a line is
masked as that release would have, and tried again. If an inherited template takes it then, and
nothing telling was masked, it gets a template of its own without an alert.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.spelling import KEYED, SLOT, tokens_of
from streamlearn.text.log_text import log_text

if TYPE_CHECKING:
    from streamlearn.learners.logs.engine.matcher import Template
    from streamlearn.learners.logs.learner import Reading
    from streamlearn.learners.logs.watch import Watch

_PARTS = [re.compile(mask).sub for mask in lexicon.FIRST_MASKS[:3]]
_WHOLE = re.compile("|".join(lexicon.FIRST_MASKS[3:])).fullmatch
_TIME = ":".join([SLOT] * 3)


def relearn(watch: Watch, lines: Iterable[tuple[int, Sequence[str]]]) -> None:
    """`lines` are tokens, each with the place in the stream where it first came."""
    learner = watch.learner
    for n, tokens in lines:
        learner.count = n - 1
        text = watch.messages.laid_out(_as_line(tokens))
        for _ in learner.learn([text], 0):
            pass
    for template in learner.templates.values():
        template.inherited = True
        template.forget_values()  # they were all masked
    watch.honour_inherited()


def inherited_by(watch: Watch, reading: Reading) -> Template | None:
    """The inherited template that a line would have had, if that says as much as the line."""
    text = reading.text.partition("\n")[0]
    for mask in _PARTS:
        text = mask(SLOT, text)
    tokens = [SLOT if SLOT in token or _WHOLE(token) else token for token in tokens_of(text)]
    template = watch.learner.matcher.match(_as_line(tokens).replace(KEYED + " ", KEYED))
    if template is None or not template.inherited or not template.pattern:
        return None
    kept = {*template.pattern.split(" "), *template.levels}
    if lexicon.SEVERITY.get((reading.level or "").lower()) and reading.level not in kept:
        return None
    lost = [token for token in reading.tokens if token.word and token.word not in kept]
    telling = [one for one in lost if one.traits & lexicon.TROUBLE or not one.word.isascii()]
    return None if telling else template


def _as_line(tokens: Sequence[str]) -> str:
    """With something like a time where one stood, so that the header is known for one."""
    line = log_text(tuple(tokens))
    if line.startswith(f"{SLOT} {SLOT} {_TIME}"):
        line = "Jan" + line.removeprefix(SLOT)
    return line.replace(_TIME, "00:00:00", 1)
