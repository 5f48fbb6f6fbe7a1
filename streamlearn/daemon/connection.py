"""A client's msgpack-rpc connection: its requests become tasks, and a bounded number run at once.

While that bound is reached, or the client leaves its replies unread, its socket is not read. So a
fast or stalled client holds up only itself.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import ExitStack
from typing import Any

from streamlearn import diagnostics, protocol
from streamlearn.daemon.peer import Peer
from streamlearn.errors import StreamlearnError
from streamlearn.protocol import Code, Decoder, ProtocolError, Request

MOST_REQUESTS = 128
MOST_BYTES = 1 << 18  # of requests in hand; one request alone may be larger
HELLO_SIZE = 1024  # the longest message from a stranger

# Called with the connection and the request's params. Handlers start in the order of the requests.
Handler = Callable[..., Awaitable[Any]]


class Connection:
    """Also the name of its lane in the pipeline."""

    def __init__(self, peer: Peer, methods: Mapping[str, Handler], max_message: int) -> None:
        self.peer, self.name, self._methods = peer, peer.name, methods
        self._decoder, self._max_message = Decoder(HELLO_SIZE), max_message
        self._requests: dict[asyncio.Task[None], int] = {}  # with their sizes
        self._messages = self._read()
        self.tasks: set[asyncio.Task[None]] = set()  # that run for as long as it lasts
        self.on_close = ExitStack()
        self.on_close.callback(lambda: [task.cancel() for task in self.tasks])

    def notify(self, method: str, *params: Any) -> None:
        """Send at once. Whoever sends much should await `peer.drain` in between."""
        self.peer.write(protocol.notification(method, params))

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def greet(self, admits: Callable[[object], bool]) -> bool:
        """Demand `hello` with the token as the first request. False if the client just left."""
        if (first := await anext(self._messages, None)) is None:
            return False
        request = first[0]
        if request.method == "hello" and len(request.params) == 2 and admits(request.params[1]):
            await self._answer(request)
            return True
        wrong = request.method == "hello" and any(request.params[1:2])
        error = ProtocolError(
            Code.UNAUTHORIZED,
            "the token is wrong" if wrong else "on TCP the first request is hello, with the token",
        )
        self.peer.write(protocol.response(request.id, error))
        raise error

    async def serve(self) -> None:
        """Start each request until the input ends."""
        self._decoder.limit = self._max_message
        async for request, size in self._messages:
            task = asyncio.create_task(self._answer(request))
            self._requests[task] = size
            task.add_done_callback(self._requests.pop)
            while len(self._requests) >= MOST_REQUESTS or sum(self._requests.values()) > MOST_BYTES:
                await asyncio.wait(self._requests, return_when=asyncio.FIRST_COMPLETED)
            if self.peer.behind:
                await self.peer.drain()

    async def answered(self) -> None:
        if self._requests:
            await asyncio.wait(self._requests)

    async def _read(self) -> AsyncIterator[tuple[Request, int]]:
        while chunk := await self.peer.read():
            for message in self._decoder.feed(chunk):
                if isinstance(message, Request):
                    yield message, self._decoder.last_size
        if self._decoder.mid_message:
            why = "the daemon is stopping" if self.peer.stopped else "the connection was dropped"
            diagnostics.warning(f"{self.name}: a message was cut off, as {why}; none of it is used")

    async def _answer(self, request: Request) -> None:
        try:
            reply = protocol.response(request.id, None, await self._call(request))
        except ProtocolError as error:
            reply = protocol.response(request.id, error)
        except StreamlearnError as error:
            reply = protocol.response(request.id, ProtocolError(Code.INVALID, str(error)))
        except Exception as error:
            cause = f"{request.method} failed: {type(error).__name__}: {error}"
            diagnostics.error(f"{self.name}: {cause}")
            reply = protocol.response(request.id, ProtocolError(Code.UNAVAILABLE, cause))
        self.peer.write(reply)

    def _call(self, request: Request) -> Awaitable[Any]:
        if request.method not in self._methods:
            raise ProtocolError(
                Code.UNSUPPORTED,
                f"there is no method {request.method[:50]!r}; try {', '.join(self._methods)}",
            )
        try:
            return self._methods[request.method](self, *request.params)
        except TypeError:
            raise ProtocolError(
                Code.INVALID, f"{request.method} does not take {len(request.params)} params"
            ) from None


class Service:
    """Some RPC methods. All calls come on the event loop, so none may wait on learner or disk."""

    def methods(self) -> Mapping[str, Handler]:
        return {}

    def troubled(self, cause: str | None) -> None:
        """Commits have begun to fail for this reason; None when they work again."""

    def rewritten(self) -> None:
        """Input has been erased, and the pipeline has another model, which is at rest meanwhile."""

    def left(self, connection: Connection) -> None:
        """No more requests will come from it. A handler that waits for something must now end."""

    def stopping(self) -> None:
        """From now on no handler may wait for what a client has yet to send."""

    def status(self) -> dict[str, Any]:
        """Further fields for the `daemon` part of `status`."""
        return {}


def whole_number(value: Any, what: str) -> int:
    """A param, checked."""
    if type(value) is not int or not 0 <= value < 1 << 62:
        raise ProtocolError(Code.INVALID, f"{what} has to be a whole number, 0 or more")
    return value
