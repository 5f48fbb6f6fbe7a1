"""The RPC methods of a daemon that learns from trees. docs/trees.md describes them."""

from collections.abc import Mapping
from typing import Any
from unicodedata import normalize
from weakref import WeakKeyDictionary, WeakSet

from streamlearn.daemon.broker import Oracle
from streamlearn.daemon.connection import Connection, Handler, Service, whole_number
from streamlearn.daemon.desk import Desk
from streamlearn.daemon.pipeline import Pipeline
from streamlearn.protocol import Code, ProtocolError
from streamlearn.settings import Settings
from streamlearn.text.tree_words import is_word
from streamlearn.trees.tree import Tree, checked

MOST_QUERIES = 1024  # in one reply
LONGEST_NAME = 200
LONGEST_CORRECTION = 20_000  # words


class OracleMethods(Service):
    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self._desk = Desk(pipeline, settings.oracle_timeout, rest_at_pauses=True)
        self._oracles = WeakKeyDictionary[Connection, Oracle]()
        self._gone = WeakSet[Connection]()  # a request may start after its connection has ended

    def methods(self) -> Mapping[str, Handler]:
        return {"queries": self.queries, "answer": self.answer, "correct": self.correct}

    def left(self, connection: Connection) -> None:
        self._gone.add(connection)
        if oracle := self._oracles.get(connection):
            self._desk.leave(oracle)

    def stopping(self) -> None:
        self._desk.close()

    def status(self) -> dict[str, Any]:
        return {"oracles": len(self._desk.broker.oracles)}

    async def queries(
        self, connection: Connection, limit: Any = 100, name: Any = "oracle", stay: Any = True
    ) -> list[dict[str, Any]] | None:
        limit = min(max(1, whole_number(limit, "the limit")), MOST_QUERIES)
        if connection in self._gone:
            return None
        if connection not in self._oracles:
            self._oracles[connection] = self._desk.join(_name(name))
        return await self._desk.queries(self._oracles[connection], limit, bool(stay))

    async def answer(self, connection: Connection, answers: Any) -> dict[str, int]:
        if not isinstance(answers, list) or not all(map(_is_answer, answers)):
            raise _invalid("answers are an array of [id, member], with member true, false or nil")
        if connection not in self._oracles:
            raise _invalid("no query was sent here; call `queries` first")
        return await self._desk.answer(self._oracles[connection], answers)

    async def correct(
        self, connection: Connection, words: Any, heads: Any, member: Any, name: Any = "person"
    ) -> None:
        if not (isinstance(words, list) and all(type(w) is str and is_word(w) for w in words)):
            raise _invalid("the words are an array of strings, none blank or with a line break")
        if not (isinstance(heads, list) and all(type(head) is int for head in heads)):
            raise _invalid("the heads are an array of whole numbers")
        if len(words) > LONGEST_CORRECTION or not _is_answer([0, member]):
            raise _invalid(f"member is true, false or nil, of up to {LONGEST_CORRECTION} words")
        tree = Tree(tuple(normalize("NFC", word) for word in words), tuple(heads))
        await self._desk.correct(_name(name), checked(tree), member, self._oracles.get(connection))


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
