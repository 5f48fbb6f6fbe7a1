"""Where a rejected sentence goes wrong, and the small changes that would put it right."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from streamlearn.analysis.prefixes import beginning
from streamlearn.analysis.subject import Facts, Subject
from streamlearn.grammar.table import Phrase, padded, unmarked
from streamlearn.learners.sentences.changes import Reason
from streamlearn.learners.templates.learner import OpenLearner
from streamlearn.learners.templates.rules import WORD
from streamlearn.learners.templates.templates import ANY

SHOWN = 8  # of the tokens that could have come
REPAIRS = 3
REACH = 10  # how many tokens from the place a repair may be
GUESSED = 5  # unknown tokens for which like ones are looked up


def fault(
    subject: Subject, sentence: Phrase, reason: Reason, joints: Sequence[Facts] | None
) -> Facts:
    """`place` is the number of tokens that are right so far, or None if that can't be told."""
    learner = subject.learner
    if reason is Reason.UNDECIDED:
        return {"place": None}
    table = learner.rules()
    known = list(unmarked(table.tokens))
    unknown = set(sentence).difference(known)
    place: int | None = None
    following: list[str] = []
    if joints:
        place = next(at for at, joint in enumerate(joints) if joint["fault"])
    elif not unknown or isinstance(learner, OpenLearner):
        k, l = (1, 1) if learner.caution else (learner.k, learner.l)
        if found := beginning(table, padded(sentence, k, l)):
            place, following = min(max(found.length - k, 0), len(sentence)), found.following
    if isinstance(learner, OpenLearner):
        # A slot takes a token that nobody has seen, so one is at fault only where it stops all.
        place, following = _with_templates(learner, sentence, place, following)
        known = list(dict.fromkeys([*known, *(t for each in learner.templates for t in each)]))
        unknown = set(sentence[place : place + 1]).difference(known)
    elif unknown:
        place = min(map(sentence.index, unknown))
    following = list(unmarked(following))
    like = {
        token: get_close_matches(token, known, 3, 0.65) if rank < GUESSED else []
        for rank, token in enumerate(sorted(unknown, key=sentence.index))
    }
    edits = _edits(sentence, len(sentence) if place is None else place, following, like)
    tried = [edit for edit in dict.fromkeys(edits) if edit and edit != sentence]
    repairs = [one for one, yes in zip(tried, subject.quick_verdicts(tried), strict=True) if yes]
    return {
        "place": place,
        "unknown": [{"token": token, "like": near} for token, near in like.items()],
        "expected": [WORD if token == ANY else token for token in following[:SHOWN]],
        "expected_count": len(following),
        "repairs": list(map(subject.text, repairs[:REPAIRS])),
    }


def _with_templates(
    learner: OpenLearner, sentence: Phrase, place: int | None, following: list[str]
) -> tuple[int, list[str]]:
    """The further of the places where the graph and the templates give up."""
    for length in range(len(sentence), (place or 0) - 1, -1):
        if (more := learner.templates.following(sentence[:length])) is not None:
            return length, list(dict.fromkeys(following * (length == place) + sorted(more)))
    return place or 0, following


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
        for token in following[:SHOWN]:
            if token != ANY:
                yield (*sentence[:place], token, *sentence[place + skipped :])
