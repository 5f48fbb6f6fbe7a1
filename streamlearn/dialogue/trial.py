"""Try an oracle before anything is learned from it, since its answers are kept for good."""

import asyncio
from typing import Any

from streamlearn.dialogue.oracles import Answers, Query, QuerySource
from streamlearn.learners.asking import AskingModel, Member, judge_trial

FIRST_ID = 1 << 30  # no learner comes near it with its first queries


class OnTrial:
    """Before the learner's first queries it hands out the trial's, whose answers it keeps to
    itself. If they are wrong, the next call for queries raises."""

    def __init__(self, learner: QuerySource, model: AskingModel[Any]) -> None:
        self._learner, self._model = learner, model
        self._held: list[Query] | None = None  # the learner's first queries
        self._trial: tuple[list[Any], list[Any]] | None = None
        self._members: dict[int, Member] = {}
        self._answered = asyncio.Event()

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        if self._trial is None:
            return asyncio.create_task(self._first(limit, stay))
        return (
            asyncio.create_task(self._second())
            if self._held
            else self._learner.queries(limit, stay)
        )

    async def _first(self, limit: int, stay: bool) -> list[Query] | None:
        queries = await self._learner.queries(limit, stay)
        self._trial = members, others = self._model.trial() if queries else ([], [])
        if not members:
            return queries
        self._held, fields = queries, self._model.written.fields
        return [
            {"id": FIRST_ID + at, **dict(zip(fields, query, strict=True)), "needed": True}
            for at, query in enumerate(members + others)
        ]

    async def _second(self) -> list[Query] | None:
        assert self._trial
        await self._answered.wait()
        answers = [member for _, member in sorted(self._members.items())]
        judge_trial(self._model.written, *self._trial, answers)
        held, self._held = self._held, None
        return held

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        if not self._held or not self._trial:
            return self._learner.answer(answers)
        self._members.update((number, member) for number, member in answers)
        if len(self._members) == sum(map(len, self._trial)):
            self._answered.set()
        return asyncio.create_task(asyncio.sleep(0))

    def correct(self, query: Any, member: Member) -> asyncio.Future[Any]:
        return self._learner.correct(query, member)
