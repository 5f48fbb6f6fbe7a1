"""The RPC methods that every daemon has. docs/protocol.md describes them."""

import asyncio
import os
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import aclosing
from functools import partial
from typing import Any, BinaryIO, TypeVar
from weakref import WeakKeyDictionary

from streamlearn import __version__, protocol
from streamlearn.daemon.batches import Outcome
from streamlearn.daemon.connection import Connection, Handler, Service, whole_number
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.streams import Resend, Sending
from streamlearn.daemon.subscribers import Changes, taken
from streamlearn.diagnostics import Refusals
from streamlearn.learners.abilities import amend, withdraw
from streamlearn.learners.base import Model, Origin
from streamlearn.protocol import Code, ProtocolError
from streamlearn.store import snapshots
from streamlearn.store.events import decode, encode
from streamlearn.store.state import State
from streamlearn.text.lines import Lines

T = TypeVar("T")

SNAPSHOT_PIECE = 1 << 18
LONGEST_STREAM_NAME = 100
STREAMS_AT_ONCE = 100  # on one connection


class Session:
    """What is remembered about one connection."""

    def __init__(self) -> None:
        self.sent = 0  # texts
        self.streams: dict[str, Sending] = {}  # those last used
        self.turned_away: dict[str, int] = {}  # for a stream, where it has to take up again
        self.snapshot: tuple[int, BinaryIO] | None = None  # open, as its name may be pruned

    def sending(self, stream: str, pipeline: Pipeline) -> Sending:
        self.streams[stream] = sending = self.streams.pop(stream, None) or Sending(pipeline)
        if len(self.streams) > STREAMS_AT_ONCE:
            del self.streams[next(iter(self.streams))]
        return sending

    def hold(self, snapshot: tuple[int, BinaryIO] | None = None) -> None:
        if self.snapshot:
            self.snapshot[1].close()
        self.snapshot = snapshot


class CommonMethods(Service):
    def __init__(
        self,
        state: State,
        pipeline: Pipeline,
        changes: Changes,
        refusals: Refusals,
        status: Callable[[], dict[str, Any]],
    ) -> None:
        self._state, self._settings, self._pipeline = state, state.settings, pipeline
        self._changes, self._refusals, self._status = changes, refusals, status
        self._sessions: WeakKeyDictionary[Connection, Session] = WeakKeyDictionary()
        self._writing: set[asyncio.Future[Any]] = set()
        self._subscribers: set[Connection] = set()
        self._trouble: str | None = None

    def methods(self) -> Mapping[str, Handler]:
        return {
            "hello": self.hello,
            "learn": self.learn,
            "check": self.check,
            "forget": self.forget,
            "adjust": self.adjust,
            "status": self.report,
            "snapshot": self.snapshot,
            "subscribe": self.subscribe,
        }

    def troubled(self, cause: str | None) -> None:
        self._trouble = cause
        for waiting in self._writing:
            if cause and not waiting.done():
                waiting.set_exception(self._unavailable())

    def rewritten(self) -> None:
        for session in self._sessions.values():
            session.hold(None)
            for sending in session.streams.values():
                sending.look_up.cache_clear()

    def status(self) -> dict[str, Any]:
        return {"subscribers": len(self._subscribers)}

    async def hello(self, _: Connection, version: Any, _token: Any = None) -> dict[str, Any]:
        if whole_number(version, "the protocol version") != protocol.VERSION:
            raise ProtocolError(
                Code.UNSUPPORTED, f"this daemon speaks protocol {protocol.VERSION}, not {version}"
            )
        newer = self._settings.language()
        first = {name: newer.pop(name) for name in protocol.FIRST_SETTINGS}
        return {
            "protocol": protocol.VERSION,
            "release": __version__,
            "state": self._state.id,
            "kind": self._settings.input,
            "settings": first,
            "more_settings": newer,
            "max_message": self._settings.max_message,
        }

    async def report(self, _: Connection) -> dict[str, Any]:
        return self._status()

    async def learn(
        self, connection: Connection, texts: Any, stream: Any = None, start: Any = 0
    ) -> dict[str, Any]:
        session = self._session(connection)
        start = session.sent if stream is None else whole_number(start, "start")
        lines, resend = self._lines(texts, start), None
        if stream is not None:
            self._keep_order(session, stream, start)
            streams = self._pipeline.recorder.streams
            resend = Resend(streams, stream, start, texts, session.sending(stream, self._pipeline))
        session.sent += len(texts)
        origin = Origin(connection.name, first=0)
        outcome = await self._durable(
            lambda: self._pipeline.learn(connection, lines, resend, origin)
        )
        counted_from_one = (one._replace(line=one.line + 1, below=0) for one in outcome.refusals)
        self._refusals.report(connection.name, counted_from_one)
        head = self._pipeline.head
        verdicts = _verdicts(outcome, range(start, start + len(texts)))
        counts = {"version": head.version, "sentences": head.sentences}
        return {**counts, **verdicts, "unchecked": resend.unchecked if resend else 0}

    async def check(self, connection: Connection, texts: Any) -> dict[str, Any]:
        outcome = await asyncio.wrap_future(self._pipeline.check(connection, self._lines(texts, 0)))
        return {"version": outcome.version, **_verdicts(outcome, range(len(texts)))}

    async def forget(
        self, connection: Connection, texts: Any, erase: Any = False
    ) -> dict[str, Any]:
        lines, notation = self._lines(texts, 0), self._pipeline.notation
        if type(erase) is not bool:
            raise ProtocolError(Code.INVALID, "erase has to be true or false")
        if erase:
            items = partial(notation.parse_all, lines)
            return await self._durable(lambda: self._pipeline.erase(connection, items))
        step = await self._durable(
            lambda: self._pipeline.apply(
                connection, lambda model: withdraw(model, notation.parse_all(lines)), settled=True
            )
        )
        return decode(encode(step.events))[0]

    async def adjust(
        self, connection: Connection, matters: Any, ignore: Any = (), masks: Any = ()
    ) -> dict[str, Any]:
        said = matters, ignore, masks
        if not all(isinstance(one, list | tuple) and set(map(type, one)) <= {str} for one in said):
            raise ProtocolError(Code.INVALID, "each param has to be an array of strings")
        step = await self._durable(
            lambda: self._pipeline.apply(connection, lambda model: amend(model, *said))
        )
        return decode(encode(step.events))[0]

    async def subscribe(
        self, connection: Connection, since: Any = 0, stay: Any = True
    ) -> dict[str, Any]:
        since = whole_number(since, "since")
        if connection in self._subscribers:
            raise ProtocolError(Code.INVALID, "this connection has subscribed already")
        self._subscribers.add(connection)
        connection.on_close.callback(self._subscribers.discard, connection)
        connection.spawn(self._publish(connection, since, bool(stay)))
        return {"version": self._pipeline.head.version}

    async def snapshot(
        self, connection: Connection, version: Any = None, offset: Any = 0
    ) -> dict[str, Any]:
        session, offset = self._session(connection), whole_number(offset, "offset")
        if version is None:
            version = await self._fresh_snapshot(connection)
        version = whole_number(version, "the version")
        if not session.snapshot or session.snapshot[0] != version:
            opened = await asyncio.to_thread(snapshots.open_whole, self._state.snapshots, version)
            session.hold((version, opened))
        assert session.snapshot
        descriptor = os.dup(session.snapshot[1].fileno())  # a later request may close the file
        try:
            size = os.fstat(descriptor).st_size
            data = await asyncio.to_thread(os.pread, descriptor, SNAPSHOT_PIECE, offset)
        finally:
            os.close(descriptor)
        if offset + len(data) >= size:
            session.hold(None)
        return {"version": version, "size": size, "offset": offset, "data": data}

    def _session(self, connection: Connection) -> Session:
        if connection not in self._sessions:
            self._sessions[connection] = session = Session()
            connection.on_close.callback(session.hold, None)
        return self._sessions[connection]

    def _lines(self, texts: Any, start: int) -> Lines:
        if not isinstance(texts, list) or not set(map(type, texts)) <= {str}:
            raise ProtocolError(Code.INVALID, "the first param has to be an array of strings")
        return self._pipeline.notation.receive(texts, start, self._settings.max_line)

    def _keep_order(self, session: Session, stream: Any, start: int) -> None:
        """A batch that was sent behind one that we turned away must not overtake its resend."""
        if not isinstance(stream, str) or not 0 < len(stream) <= LONGEST_STREAM_NAME:
            raise ProtocolError(
                Code.INVALID, f"a stream's name has 1 to {LONGEST_STREAM_NAME} characters"
            )
        due = session.turned_away.pop(stream, start)
        if self._trouble or start > due:
            session.turned_away[stream] = min(start, due)
            raise self._unavailable(f"send the stream again from position {due}")

    def _unavailable(self, otherwise: str = "") -> ProtocolError:
        return ProtocolError(Code.UNAVAILABLE, self._trouble or otherwise)

    async def _durable(self, submit: Callable[[], Future[T]]) -> T:
        """Do a job that writes. If the journal cannot be written, say so rather than wait."""
        if self._trouble:
            raise self._unavailable()
        waiting: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        def pass_on(done: asyncio.Future[T]) -> None:
            if (error := done.exception()) and self._pipeline.broken:
                error = self._unavailable(f"the daemon is stopping: {error}")
            if waiting.done():
                return
            if error:
                waiting.set_exception(error)
            else:
                waiting.set_result(done.result())

        asyncio.wrap_future(submit()).add_done_callback(pass_on)
        self._writing.add(waiting)
        try:
            return await waiting
        finally:
            self._writing.discard(waiting)

    async def _fresh_snapshot(self, connection: Connection) -> int:
        def write(model: Model) -> tuple[int, Future[None] | None]:
            assert self._pipeline.saver
            return model.version, self._pipeline.saver.snapshot_now()

        version, written = await asyncio.wrap_future(self._pipeline.ask(connection, write))
        if written and not written.done():
            await self._durable(lambda: written)
        return int(version)

    async def _publish(self, connection: Connection, since: int, stay: bool) -> None:
        erased = self._changes.erased
        async with aclosing(self._changes.follow(since, stay)) as runs:
            async for lines in runs:
                connection.notify("events", decode(lines))
                if connection.peer.behind:
                    await taken(connection.peer.drain(), connection.name)
                if connection.peer.gone:
                    return
        if erased != self._changes.erased:
            connection.peer.stop()  # the versions that it knows are gone
        elif not stay:
            self._subscribers.discard(connection)
            connection.notify("end")


def _verdicts(outcome: Outcome, numbers: range) -> dict[str, Any]:
    verdicts, reasons = outcome.verdicts, outcome.reasons
    for refusal in outcome.refusals:
        verdicts[refusal.line], reasons[refusal.line] = "refused", refusal.reason
    return {
        "verdicts": [verdicts.get(number, "blank") for number in numbers],
        "reasons": list(map(reasons.get, numbers)),
        **({"details": list(map(outcome.details.get, numbers))} if outcome.details else {}),
    }
