"""An oracle in the same process as the learner, for the commands that need no daemon."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from streamlearn import diagnostics
from streamlearn.client.oracles import Answers, Query, drop
from streamlearn.client.relay import started
from streamlearn.daemon.desk import Desk
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.sources import Stop
from streamlearn.errors import StreamlearnError
from streamlearn.settings import DEFAULTS, Settings
from streamlearn.store.state import state_flag
from streamlearn.trees.tree import Tree
from streamlearn.wording import abridged


class Local:
    """What `Remote` is for a daemon."""

    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self.desk = Desk(pipeline, DEFAULTS.oracle_timeout, rest_at_pauses=False)
        self._oracle = self.desk.join(name)

    def queries(self, limit: int, stay: bool) -> asyncio.Future[list[Query] | None]:
        return asyncio.create_task(self.desk.queries(self._oracle, limit, stay))

    def answer(self, answers: Answers) -> asyncio.Future[Any]:
        return self.desk.answer(self._oracle, answers)

    def correct(self, tree: Tree, member: bool | None) -> asyncio.Future[Any]:
        return asyncio.create_task(self.desk.correct(self._oracle.name, tree, member, self._oracle))


def require_trees(settings: Settings) -> None:
    if not settings.trees:
        raise StreamlearnError("this state learns from sentences; that needs one made with --trees")


def program_name(command: str) -> str:
    return abridged(f"exec {command}".encode(errors="replace").decode(), 200)


async def teach_by_program(
    command: str, pipeline: Pipeline, stop: Stop, feed: Callable[[], Awaitable[None]], ends: bool
) -> None:
    """Feed the input and relay queries until none is left. `ends`: the input is regular files."""
    learner = Local(pipeline, program_name(command))
    async with started(command, diagnostics.warning) as relay:
        if ends:  # then no tree of the input is asked about, however fast the oracle is
            await feed()
        answering = asyncio.create_task(relay.answer(learner, stay=False))
        answering.add_done_callback(lambda _: stop.set())
        try:
            if not ends:
                await feed()
            if not stop.event.is_set():
                await learner.desk.rest()
            await stop.event.wait()
            if answering.done():
                answering.result()
        finally:
            drop(answering)


def sum_up(status: Mapping[str, Any], state: str) -> None:
    """Say where the dialogue stands, after a command that held the learner."""
    queries, audit, pending = status["queries"], status["audit"], status["pending"]
    if queries["needed"] or queries["audit"]:
        how = (
            f"answer with `streamlearn oracle {state_flag(state)} --no-daemon`, or run `serve`"
            if state
            else "give --oracle-exec CMD, or --state DIR to answer later"
        )
        if queries["needed"]:
            diagnostics.info(f"queries wait for an oracle (pending trees: {pending:,}); {how}")
        else:
            diagnostics.info(f"only the audit waits for an oracle; {how}")
    elif status["distinct"]:
        diagnostics.info(
            f"no query is left: {queries['answered']:,} answered, {queries['not_known']:,} not "
            f"known; audit {audit['progress']}, {audit['audited']:,} of {audit['cells']:,} cells"
        )
    if status["exceptions"] and not queries["needed"]:
        diagnostics.warning(
            f"the grammar lists some trees one by one ({status['exceptions']:,}), as no rule was "
            "found for them: the oracle did not know enough, or its answers fit no grammar"
        )
