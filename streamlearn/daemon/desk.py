"""Where oracles fetch queries and hand in answers: the broker, joined to the pipeline.

It runs on the event loop. A new round is handed out as soon as the learner poses it, while the
answers that led to it are still on their way to the disk: only acknowledgements wait for that.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any
from weakref import WeakKeyDictionary

from streamlearn.daemon.broker import Broker, Oracle
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.errors import InputError
from streamlearn.store.model import Step
from streamlearn.store.trees import Reply, Round, TreeModel
from streamlearn.trees.forest import Node
from streamlearn.trees.tree import Tree

PAUSE = 1.0  # seconds without a new tree, after which a daemon's audit begins


class Desk:
    def __init__(self, pipeline: Pipeline, timeout: float, *, rest_at_pauses: bool) -> None:
        """Make it before the pipeline has work. Without `rest_at_pauses`, the caller says when."""
        model = pipeline.model
        assert isinstance(model, TreeModel)
        self.broker = Broker(timeout)
        self._pipeline, self._loop = pipeline, asyncio.get_running_loop()
        self._tree_of = model.learner.forest.tree  # safe from here, as a forest only grows
        self._trees = WeakKeyDictionary[Oracle, dict[Node, Tree]]()  # what each holds
        self._news = asyncio.Event()
        self._answering = 0  # batches that the learner has yet to take
        self._rest_at_pauses = rest_at_pauses
        self._pause: asyncio.TimerHandle | None = None
        self._closed = False
        for node, names in model.doubts.items():
            self.broker.doubted(node, names)
        # Even a state that was at rest is told so again: it may have another --audit now.
        self._round = Round([], True, False, -1)
        self._pose(model.round()._replace(resting=False))
        model.listener = self._heard

    def join(self, name: str) -> Oracle:
        oracle = self.broker.join(name)
        self._trees[oracle] = {}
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

    async def queries(self, oracle: Oracle, limit: int, stay: bool) -> list[dict[str, Any]] | None:
        """Wait for some queries. Unless the oracle will `stay`, [] says that none is left.

        None says that the oracle has left, or the desk has closed.
        """
        while oracle in self.broker.oracles and not self._closed:
            news = self._news
            if nodes := self.broker.lend(oracle, limit, self._loop.time()):
                return self._written(oracle, nodes)
            busy = self.broker.open or oracle.held or self._answering
            if not stay and self._round.resting and not busy:
                await self._apply(lambda _: Step())  # so that all is durable, and was heard of
                if news is self._news:
                    return []
                continue
            deadline = self.broker.deadline(oracle)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline if deadline < inf else None):
                    await news.wait()
        return None

    def answer(
        self, oracle: Oracle, answers: Sequence[Sequence[Any]]
    ) -> asyncio.Future[dict[str, int]]:
        """Take pairs of id and member, all or none. The future is done once they are durable."""
        held, members = self._trees[oracle], {node: member for node, member in answers}  # noqa: C416
        if strange := members.keys() - held.keys():
            raise InputError(f"query {min(strange)} was not sent here, or has been answered")
        nodes = list(members)
        replies = [Reply(node, held.pop(node), member) for node, member in members.items()]
        self.broker.answered(oracle, nodes, self._loop.time())
        self._answering += 1

        def give(model: TreeModel) -> Step:
            step = model.answer(oracle.name, replies)
            doubted = [node for node in nodes if node in model.doubts] if model.doubts else []
            self._loop.call_soon_threadsafe(self._taken, oracle.name, nodes, doubted)
            return step

        return asyncio.create_task(self._progress(self._apply(give)))

    async def correct(
        self, name: str, tree: Tree, member: bool | None, oracle: Oracle | None
    ) -> None:
        """If it comes from an `oracle`, what that holds is taken back: it may now be needless."""

        def give(model: TreeModel) -> Step:
            step = model.correct(name, tree, member)
            node = model.learner.forest.add(tree)
            doubted = [node] if member is None else []
            self._loop.call_soon_threadsafe(self._taken, name, [node], doubted)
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

    def _apply(self, action: Any) -> asyncio.Future[Step]:
        return asyncio.wrap_future(self._pipeline.apply(self, action))

    async def _progress(self, stored: asyncio.Future[Step]) -> dict[str, int]:
        await stored
        head = self._pipeline.head
        audit = head.status["audit"]
        return {"version": head.version, "audited": audit["audited"], "cells": audit["cells"]}

    def _written(self, oracle: Oracle, nodes: list[Node]) -> list[dict[str, Any]]:
        trees, needed = (
            list(map(self._tree_of, nodes)),
            self._round.needed and bool(self.broker.open),
        )
        self._trees[oracle].update(zip(nodes, trees, strict=True))
        if len(self.broker.oracles) > 1:
            self._tell()  # the others have a new deadline to watch
        return [
            {"id": node, "words": words, "heads": heads, "needed": needed}
            for node, (words, heads) in zip(nodes, trees, strict=True)
        ]

    def _heard(self, round: Round) -> None:
        """This comes on the learner's thread."""
        self._loop.call_soon_threadsafe(self._pose, round)

    def _pose(self, round: Round) -> None:
        if self._rest_at_pauses and round.trees != self._round.trees and not self._closed:
            if self._pause:
                self._pause.cancel()
            rest = partial(self._rest, round.trees)
            self._pause = self._loop.call_later(PAUSE, self._pipeline.apply, self, rest)
        self._round = round
        self.broker.pose(round.questions)
        self._tell()

    def _rest(self, trees: int | None, model: TreeModel) -> Step:
        return model.finish() if trees in (None, model.learner.count) else Step()

    def _taken(self, name: str, nodes: list[Node], doubted: list[Node]) -> None:
        self._answering -= 1
        self.broker.stored(nodes)
        self.broker.settled(set(nodes).difference(doubted))
        for node in doubted:
            self.broker.doubted(node, [name])
        self._tell()

    def _tell(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
