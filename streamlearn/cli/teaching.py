"""An oracle in the same process as the learner, for the commands that need no daemon."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol

import click

from streamlearn import diagnostics
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.running import Opened
from streamlearn.daemon.sources import Stop
from streamlearn.dialogue.dialogue import Dialogue
from streamlearn.dialogue.oracles import Local, QuerySource, drop
from streamlearn.dialogue.program import Program
from streamlearn.dialogue.relay import started
from streamlearn.dialogue.runs import running
from streamlearn.dialogue.trial import OnTrial
from streamlearn.errors import StreamlearnError
from streamlearn.learners.asking import AskingModel, QueryFormat
from streamlearn.learners.registry import kind_of
from streamlearn.settings import Settings
from streamlearn.store.state import state_flag
from streamlearn.wording import abridged


def query_format(settings: Settings) -> QueryFormat[Any]:
    kind = kind_of(settings)
    if written := kind.queries():
        return written
    raise StreamlearnError(
        f"this state learns from {settings.input} alone; an oracle needs one made with --trees"
        " or --strings"
    )


class Answering(Protocol):
    async def answer(self, learner: QuerySource, stay: bool) -> int: ...


class ProgramOracle(NamedTuple):
    """A program that is fed all queries as lines of JSON or, with `each`, is started for each."""

    command: str
    each: bool

    @classmethod
    def chosen(cls, relayed: str | None, each: str | None) -> "ProgramOracle | None":
        if relayed is not None and each is not None:
            raise click.UsageError("Give one program as the oracle, not two.")
        if each is not None:
            Program(each, 0)  # one that can't be started should not leave a state behind
            return cls(each, True)
        return None if relayed is None else cls(relayed, False)

    @property
    def name(self) -> str:
        name = f"{'run' if self.each else 'exec'} {self.command}"
        return abridged(name.encode(errors="replace").decode(), 200)

    def started(self, settings: Settings) -> AbstractAsyncContextManager[Answering]:
        if not self.each:
            return started(self.command, settings.oracle_timeout, diagnostics.warning)
        program = Program(self.command, settings.oracle_timeout)
        return running(program, query_format(settings), settings.state, diagnostics.warning)


async def teach_by_program(
    oracle: ProgramOracle,
    pipeline: Pipeline,
    stop: Stop,
    feed: Callable[[], Awaitable[None]],
    ends: bool,
) -> None:
    """Feed the input and relay queries until none is left. `ends`: the input is regular files."""
    dialogue = Dialogue(pipeline, pipeline.kind.settings, rest_at_pauses=False)
    model = pipeline.model
    assert isinstance(model, AskingModel)
    learner = OnTrial(Local(dialogue, oracle.name), model)
    async with oracle.started(pipeline.kind.settings) as relay:
        if ends:  # then no item of the input is asked about, however fast the oracle is
            await feed()
        answering = asyncio.create_task(relay.answer(learner, stay=False))
        answering.add_done_callback(lambda _: stop.set())
        try:
            if not ends:
                await feed()
            if not stop.event.is_set():
                await dialogue.rest()
            await stop.event.wait()
            if answering.done():
                answering.result()
        finally:
            drop(answering)


def sum_up(learner: Opened) -> None:
    """Say where the dialogue stands, after a command that held the learner."""
    model, state = learner.model, learner.kind.settings.state
    assert isinstance(model, AskingModel)
    status = model.status()
    if not status["queries"]["needed"] and not status["queries"]["audit"]:
        for message, warning in model.sum_up() if model.distinct else ():
            (diagnostics.warning if warning else diagnostics.info)(message)
        return
    how = (
        f"answer with `streamlearn oracle {state_flag(state)} --no-daemon`, or run `serve`"
        if state
        else "give --oracle-exec CMD, or --state DIR to answer later"
    )
    if status["queries"]["needed"]:
        pending = f"pending {learner.kind.settings.input}: {status['pending']:,}"
        diagnostics.info(f"queries wait for an oracle ({pending}); {how}")
    else:
        diagnostics.info(f"only the audit waits for an oracle; {how}")
