"""`streamlearn oracle`."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import NamedTuple

import click

from streamlearn import diagnostics
from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.reach import daemon
from streamlearn.cli.render import write_json
from streamlearn.cli.teaching import ProgramOracle, query_format, sum_up
from streamlearn.client.aio import AsyncClient
from streamlearn.client.common import Disconnected
from streamlearn.client.sender import RETRY, STARTING
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.running import opened, run
from streamlearn.daemon.sources import Stop
from streamlearn.dialogue.dialogue import Dialogue
from streamlearn.dialogue.oracles import Local, QuerySource, Remote, answer_with, drop
from streamlearn.settings import Settings, recall
from streamlearn.text.files import check_paths, source_name
from streamlearn.wording import abridged


class Oracle(NamedTuple):
    name: str
    answer: Callable[[QuerySource, bool], Awaitable[int]]


@click.command()
@with_settings("state", "connecting", "token", "language", "input", "asking")
@click.option("--grammar", metavar="FILE", help="For trees: answer by a grammar like `show`'s.")
@click.option("--treebank", metavar="FILE", help="For trees: answer by a CoNLL-U file's grammar.")
@click.option(
    "--exec", "command", metavar="CMD", help="Start a program once, and speak JSON with it."
)
@click.option(
    "--run", "each", metavar="CMD", help="Start a program for each query; status 0 is yes."
)
@click.option("--name", help="Sign the answers so. What one name does not know, others are asked.")
@click.option("--until-idle", is_flag=True, help="End when no query is left.")
@click.option("--no-daemon", is_flag=True, help="Run the learner here, until no query is left.")
@json_option
def oracle(
    given: Given,
    grammar: str | None,
    treebank: str | None,
    command: str | None,
    each: str | None,
    name: str | None,
    until_idle: bool,
    no_daemon: bool,
    as_json: bool,
) -> None:
    """Answer the queries of a learner of trees or strings: yourself, or by a program.

    For trees, a grammar or a treebank can answer too. Without --no-daemon it answers a running
    `serve`. With --json, a last line says how many answers it gave.

    \b
    Example:
      printf '%s\\n' '[[the] dog] barks' '[[the] dogs] bark' > trees.txt
      streamlearn learn --trees --state my-trees trees.txt
      streamlearn oracle --state my-trees --no-daemon
    """
    if [grammar, treebank, command, each].count(None) < 3:
        raise click.UsageError("Give just one of --grammar, --treebank, --exec and --run.")
    if as_json and [grammar, treebank, command, each].count(None) == 4:
        raise click.UsageError("Questions to a person are not JSON; a program gets them by --exec.")

    def choose(settings: Settings) -> Oracle:
        chosen = _choose(settings, grammar, treebank, ProgramOracle.chosen(command, each))
        return chosen._replace(name=name or chosen.name)

    if no_daemon:
        count = _here(given, choose(open_state(given).settings))
    else:
        count = asyncio.run(_at_daemon(given, choose, stay=not until_idle))
        diagnostics.info(f"{count:,} answers were stored")
    if as_json:
        write_json([{"event": "answered", "answers": count}])


async def _at_daemon(given: Given, choose: Callable[[Settings], Oracle], stay: bool) -> int:
    async with await _connect(given) as client:
        name, answer = choose(recall(given, client.hello.settings))
        return await answer(Remote(client, name), stay)


async def _connect(given: Given) -> AsyncClient:
    deadline = monotonic() + STARTING
    while True:
        try:
            return await AsyncClient.open(daemon(given))
        except Disconnected as error:
            if monotonic() > deadline:
                hint = "" if given.get("connect") else ", and --no-daemon does without"
                raise Disconnected(f"{error}{hint}") from None
        await asyncio.sleep(RETRY)


def _here(given: Given, oracle: Oracle) -> int:
    count = 0

    async def job(pipeline: Pipeline, stop: Stop) -> None:
        nonlocal count
        dialogue = Dialogue(pipeline, pipeline.kind.settings, rest_at_pauses=False)
        learner = Local(dialogue, oracle.name)
        await dialogue.rest()
        answering = asyncio.ensure_future(oracle.answer(learner, False))
        answering.add_done_callback(lambda _: stop.set())
        await stop.event.wait()
        if answering.done():
            count = answering.result()
        drop(answering)
        if count:
            await dialogue.conclude()

    with opened(given) as held:
        caught = run(held, Observer(), job)
        sum_up(held)
    if caught:
        sys.exit(128 + caught)
    return count


def _choose(
    settings: Settings, grammar: str | None, treebank: str | None, program: ProgramOracle | None
) -> Oracle:
    written = query_format(settings)
    if program:

        async def relay(learner: QuerySource, stay: bool) -> int:
            async with program.started(settings) as answering:
                return await answering.answer(learner, stay)

        return Oracle(program.name, relay)
    if grammar is None and treebank is None:
        from streamlearn.cli.person import Person

        return Oracle("person", lambda learner, stay: Person(learner, written).answer(stay))
    (path,) = check_paths([grammar or treebank or ""])
    form = "grammar" if grammar else "treebank"
    accepts = written.teacher(form, path)
    name = abridged(f"{form} {source_name(path)}", 200)
    return Oracle(name, lambda learner, stay: answer_with(accepts, written, learner, stay))
