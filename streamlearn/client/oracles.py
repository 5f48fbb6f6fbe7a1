"""Ready-made oracles: a function of a tree, such as a grammar's, and a relay to a program.

Both ask for the next queries while they work on the last, and send answers without waiting for
each to be stored.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from streamlearn.client.aio import AsyncClient
from streamlearn.trees.tree import Tree

Query = dict[str, Any]  # id, words, heads, needed
Answers = Sequence[Sequence[Any]]  # pairs of id and member

BATCH = 512
UNACKNOWLEDGED = 64  # batches


class Learner(Protocol):
    """An oracle's view of the learner, whether that is in a daemon or in this process."""

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        """Some queries, as soon as there are any. [] if none is left and the oracle will not
        `stay` for more trees; None if the learner is stopping."""

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        """Once they are durable: the `version`, and how many `cells` have been `audited`."""

    def correct(self, tree: Tree, member: bool | None) -> asyncio.Future[Any]: ...


class Remote:
    def __init__(self, client: AsyncClient, name: str) -> None:
        self._client, self._name = client, name

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        return self._client.call("queries", limit, self._name, stay)

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        return self._client.call("answer", answers)

    def correct(self, tree: Tree, member: bool | None) -> asyncio.Future[Any]:
        return self._client.call("correct", *tree, member, self._name)


class Outbox:
    """Answers on their way. `stored` counts those that have been acknowledged."""

    def __init__(self, learner: Learner) -> None:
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


async def answer_with(judge: Callable[[Tree], bool | None], learner: Learner, stay: bool) -> int:
    """Answer until the learner stops or, unless we `stay`, has no query left. Returns how many."""
    outbox, asking = Outbox(learner), learner.queries(BATCH, stay)
    try:
        while queries := await asking:
            asking = learner.queries(BATCH, stay)
            await outbox.send([(q["id"], judge(Tree(q["words"], q["heads"]))) for q in queries])
        await outbox.flush()
    finally:
        drop(asking)
        outbox.abandon()
    return outbox.stored
