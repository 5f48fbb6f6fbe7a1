"""The RPC methods of a daemon whose learner asks an oracle. docs/trees.md describes them."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from streamlearn.daemon.connection import Connection, Handler, Service, whole_number
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.dialogue.broker import Oracle
from streamlearn.dialogue.dialogue import Dialogue
from streamlearn.protocol import Code, ProtocolError
from streamlearn.settings import Settings

MOST_QUERIES = 1024  # in one reply
LONGEST_NAME = 200


class OracleMethods(Service):
    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self._new_dialogue = partial(Dialogue, pipeline, settings, rest_at_pauses=True)
        self._dialogue, self._stopping = self._new_dialogue(), False
        self._oracles = WeakKeyDictionary[Connection, Oracle]()
        self._gone = WeakSet[Connection]()  # a request may start after its connection has ended

    def methods(self) -> Mapping[str, Handler]:
        return {"queries": self.queries, "answer": self.answer, "correct": self.correct}

    def left(self, connection: Connection) -> None:
        self._gone.add(connection)
        if oracle := self._oracles.get(connection):
            self._dialogue.leave(oracle)

    def rewritten(self) -> None:
        """The numbers of queries have lost their meaning, so oracles have to connect again."""
        for connection in self._oracles:
            self._gone.add(connection)
            connection.peer.stop()
        self._oracles.clear()
        self._dialogue.close()
        if not self._stopping:
            self._dialogue = self._new_dialogue()

    def stopping(self) -> None:
        self._stopping = True
        self._dialogue.close()

    def status(self) -> dict[str, Any]:
        return {"oracles": len(self._dialogue.broker.oracles)}

    async def queries(
        self, connection: Connection, limit: Any = 100, name: Any = "oracle", stay: Any = True
    ) -> list[dict[str, Any]] | None:
        limit = min(max(1, whole_number(limit, "the limit")), MOST_QUERIES)
        if connection in self._gone:
            return None
        if connection not in self._oracles:
            self._oracles[connection] = self._dialogue.join(_name(name))
        return await self._dialogue.queries(self._oracles[connection], limit, bool(stay))

    async def answer(self, connection: Connection, answers: Any) -> dict[str, int]:
        if not isinstance(answers, list) or not all(map(_is_answer, answers)):
            raise _invalid("answers are an array of [id, member], with member true, false or nil")
        if connection not in self._oracles:
            raise _invalid("no query was sent here; call `queries` first")
        return await self._dialogue.answer(self._oracles[connection], answers)

    async def correct(self, connection: Connection, *params: Any) -> None:
        written = self._dialogue.written
        size = len(written.fields)
        if not size < len(params) <= size + 2 or not _is_answer([0, params[size]]):
            raise _invalid(
                f"correct takes {', '.join(written.fields)}, member (true, false or nil) and a name"
            )
        query, (member, name, *_) = written.checked(*params[:size]), (*params[size:], "person")
        await self._dialogue.correct(_name(name), query, member, self._oracles.get(connection))


def _is_answer(pair: Any) -> bool:
    return (
        type(pair) is list
        and len(pair) == 2
        and type(pair[0]) is int
        and (pair[1] is None or type(pair[1]) is bool)
    )


def _name(name: Any) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= LONGEST_NAME:
        raise _invalid(f"an oracle's name has 1 to {LONGEST_NAME} characters")
    return name


def _invalid(message: str) -> ProtocolError:
    return ProtocolError(Code.INVALID, message)
