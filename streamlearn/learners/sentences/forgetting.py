"""What a learner of sentences refuses to withdraw."""

from collections.abc import Callable, Container, Sequence

from streamlearn.errors import InputError
from streamlearn.grammar.table import Phrase


def require_fed(
    sentences: Sequence[Phrase], fed: Container[Phrase], join: Callable[[Phrase], str]
) -> None:
    for sentence in sentences:
        if sentence not in fed:
            raise InputError(
                f"{join(sentence)!r} is not among the sentences that were fed, so nothing was"
                " withdrawn; if it is accepted, `streamlearn why` says why"
            )
