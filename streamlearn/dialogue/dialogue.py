"""Where oracles fetch queries and hand in answers: the broker, joined to a model.

It runs on the event loop. A new round is handed out as soon as the learner poses it, while the
answers that led to it are still on their way to the disk: only acknowledgements wait for that.
"""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from streamlearn.dialogue.broker import Broker, Oracle
from streamlearn.errors import InputError
from streamlearn.learners.asking import AskingModel, Member, Round
from streamlearn.learners.base import Model
from streamlearn.settings import Settings
from streamlearn.store.journal import Head, Step
from streamlearn.wording import Facts

PAUSE = 1.0  # seconds without a new item, after which a daemon's audit begins


class Runner(Protocol):
    """Runs actions on the model's thread, and stores their steps."""

    model: Model

    @property
    def head(self) -> Head: ...

    def apply(self, lane: Hashable, action: Callable[[Any], Step]) -> Future[Step]: ...


class Dialogue:
    def __init__(self, pipeline: Runner, settings: Settings, *, rest_at_pauses: bool) -> None:
        """Make it before the pipeline has work. Without `rest_at_pauses`, the caller says when."""
        model = pipeline.model
        assert isinstance(model, AskingModel)
        self._model, self.written = model, model.written
        self.broker = Broker(settings.oracle_timeout, settings.max_queries or inf)
        self._pipeline, self._loop = pipeline, asyncio.get_running_loop()
        self._held = WeakKeyDictionary[Oracle, dict[int, Any]]()  # each one's queries
        self._news = asyncio.Event()
        self._answering = 0  # batches that the learner has yet to take
        self._rest_at_pauses = rest_at_pauses
        self._pause: asyncio.TimerHandle | None = None
        self._closed = False
        for number, names in model.doubts.items():
            self.broker.doubted(number, names)
        # Even a state that was at rest is told so again: it may have another --audit now.
        self._round = Round([], True, False, -1)
        self._pose(model.round()._replace(resting=False))
        model.listener = self._heard

    def join(self, name: str) -> Oracle:
        oracle = self.broker.join(name)
        self._held[oracle] = {}
        return oracle

    def leave(self, oracle: Oracle) -> None:
        self.broker.leave(oracle)
        self._tell()

    def close(self) -> None:
        """Nobody is kept waiting for queries any longer. Answers are still taken."""
        self._closed = True
        if self._pause:
            self._pause.cancel()
        self._tell()

    async def queries(self, oracle: Oracle, limit: int, stay: bool) -> list[Facts] | None:
        """Wait for some queries. Unless the oracle will `stay`, [] says that none is left.

        None says that the oracle has left, or the dialogue is closed.
        """
        while oracle in self.broker.oracles and not self._closed:
            news = self._news
            if numbers := self.broker.lend(oracle, limit, self._loop.time()):
                return self._written(oracle, numbers)
            busy = (self.broker.open and not self.broker.spent) or oracle.held or self._answering
            if not stay and self._round.resting and not busy:
                # So that all is durable, and was heard of.
                await self._apply(lambda _: Step())
                if news is self._news:
                    return []
                continue
            deadline = self.broker.deadline(oracle)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline if deadline < inf else None):
                    await news.wait()
        return None

    def answer(self, oracle: Oracle, answers: Sequence[Sequence[Any]]) -> asyncio.Future[Facts]:
        """Take pairs of id and member, all or none. The future is done once they are durable."""
        held, members = self._held[oracle], {number: member for number, member in answers}  # noqa: C416
        if strange := members.keys() - held.keys():
            raise InputError(f"query {min(strange)} was not sent here, or has been answered")
        numbers = list(members)
        replies = [(number, held.pop(number), member) for number, member in members.items()]
        self.broker.answered(oracle, numbers, self._loop.time())
        self._answering += 1
        spent = self.broker.spent

        def give(model: AskingModel[Any]) -> Step:
            step = model.answer(oracle.name, replies)
            if spent:
                step = step.then(model.conclude())
            doubted = (
                [number for number in numbers if number in model.doubts] if model.doubts else []
            )
            self._loop.call_soon_threadsafe(self._taken, oracle.name, numbers, doubted)
            return step

        return asyncio.create_task(self._progress(self._apply(give)))

    async def correct(self, name: str, query: Any, member: Member, oracle: Oracle | None) -> None:
        """If it comes from an `oracle`, what that holds is taken back: it may now be needless."""

        def give(model: AskingModel[Any]) -> Step:
            step = model.correct(name, query, member)
            number = model.number(query)
            doubted = [number] if member is None else []
            self._loop.call_soon_threadsafe(self._taken, name, [number], doubted)
            self._heard(model.round())
            return step

        self._answering += 1
        try:
            await self._apply(give)
        except InputError:
            self._taken(name, [], [])
            raise
        if oracle:
            self.broker.release(oracle)
            self._tell()

    async def rest(self) -> None:
        """The input has ended, so the audit may begin."""
        await self._apply(partial(self._rest, None))

    async def conclude(self) -> None:
        """The oracle has stopped for now, so its last answers should count."""
        await self._apply(lambda model: model.conclude())

    def _apply(self, action: Any) -> asyncio.Future[Step]:
        def act(model: Model) -> Any:
            if model is not self._model:
                raise InputError("the state has been written again since; connect once more")
            return action(model)

        return asyncio.wrap_future(self._pipeline.apply(self, act))

    async def _progress(self, stored: asyncio.Future[Step]) -> Facts:
        await stored
        head = self._pipeline.head
        progress = {"version": head.version, **self._model.progress(head.status)}
        if (left := self.broker.left) < progress.get("remaining", inf):
            progress["remaining"] = left
        return progress

    def _written(self, oracle: Oracle, numbers: list[int]) -> list[Facts]:
        queries, fields = list(map(self._model.query, numbers)), self.written.fields
        needed = self._round.needed and bool(self.broker.open)
        self._held[oracle].update(zip(numbers, queries, strict=True))
        if len(self.broker.oracles) > 1:
            self._tell()  # the others have a new deadline to watch
        return [
            {"id": number, **dict(zip(fields, query, strict=True)), "needed": needed}
            for number, query in zip(numbers, queries, strict=True)
        ]

    def _heard(self, round: Round) -> None:
        """This comes on the learner's thread."""
        self._loop.call_soon_threadsafe(self._pose, round)

    def _pose(self, round: Round) -> None:
        if self._rest_at_pauses and round.items != self._round.items and not self._closed:
            if self._pause:
                self._pause.cancel()
            rest = partial(self._rest, round.items)
            self._pause = self._loop.call_later(PAUSE, self._pipeline.apply, self, rest)
        self._round = round
        self.broker.pose(round.questions)
        self._tell()

    def _rest(self, items: int | None, model: AskingModel[Any]) -> Step:
        return model.finish() if items in (None, model.distinct) else Step()

    def _taken(self, name: str, numbers: list[int], doubted: list[int]) -> None:
        self._answering -= 1
        self.broker.stored(numbers)
        self.broker.settled(set(numbers).difference(doubted))
        for number in doubted:
            self.broker.doubted(number, [name])
        self._tell()

    def _tell(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
