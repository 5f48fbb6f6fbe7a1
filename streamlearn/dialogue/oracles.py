"""What oracles share: how one reaches the learner, and one that answers by a function.

An oracle asks for the next queries while it works on the last, and sends answers without waiting
for each to be stored.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from streamlearn.client.aio import AsyncClient
from streamlearn.dialogue.dialogue import Dialogue
from streamlearn.learners.asking import Member, QueryFormat

Query = dict[str, Any]  # its id, its own fields, and whether it is needed
Answers = Sequence[Sequence[Any]]  # pairs of id and member

BATCH = 512
UNACKNOWLEDGED = 64  # batches


class QuerySource(Protocol):
    """An oracle's view of the learner, whether that is in a daemon or in this process."""

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        """Some queries, as soon as there are any. [] if none is left and the oracle will not
        `stay` for more input; None if the learner is stopping."""

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        """Once they are durable: the `version`, and the learner's own word on its progress."""

    def correct(self, query: Any, member: Member) -> asyncio.Future[Any]: ...


class Remote:
    def __init__(self, client: AsyncClient, name: str) -> None:
        self._client, self._name = client, name

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        return self._client.call("queries", limit, self._name, stay)

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        return self._client.call("answer", answers)

    def correct(self, query: Any, member: Member) -> asyncio.Future[Any]:
        return self._client.call("correct", *query, member, self._name)


class Local:
    """What `Remote` is for a daemon."""

    def __init__(self, dialogue: Dialogue, name: str) -> None:
        self._dialogue, self._oracle = dialogue, dialogue.join(name)

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        return asyncio.create_task(self._dialogue.queries(self._oracle, limit, stay))

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        return self._dialogue.answer(self._oracle, answers)

    def correct(self, query: Any, member: Member) -> asyncio.Future[Any]:
        oracle = self._oracle
        return asyncio.create_task(self._dialogue.correct(oracle.name, query, member, oracle))


class Outbox:
    """Answers on their way. `stored` counts those that have been acknowledged."""

    def __init__(self, learner: QuerySource) -> None:
        self.stored = 0
        self._learner = learner
        self._sent: deque[tuple[asyncio.Future[Any], int]] = deque()

    async def send(self, answers: Answers) -> None:
        self._sent.append((self._learner.answer(answers), len(answers)))
        await self.flush(UNACKNOWLEDGED)

    async def flush(self, keep: int = 0) -> None:
        while len(self._sent) > keep or (self._sent and self._sent[0][0].done()):
            acknowledgement, count = self._sent.popleft()
            await acknowledgement
            self.stored += count

    def abandon(self) -> None:
        for acknowledgement, _ in self._sent:
            drop(acknowledgement)


def drop(future: asyncio.Future[Any]) -> None:
    """Stop waiting. If it has failed too, the first failure has told why."""
    if not future.cancel() and not future.cancelled():
        future.exception()


async def answer_with(
    judge: Callable[[Any], Member], written: QueryFormat[Any], learner: QuerySource, stay: bool
) -> int:
    """Answer until the learner stops or, unless we `stay`, has no query left. Returns how many."""
    outbox, asking = Outbox(learner), learner.queries(BATCH, stay)
    try:
        while queries := await asking:
            asking = learner.queries(BATCH, stay)
            await outbox.send([(q["id"], judge(written.read(q))) for q in queries])
        await outbox.flush()
    finally:
        drop(asking)
        outbox.abandon()
    return outbox.stored
