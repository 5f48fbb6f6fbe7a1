"""One accepted socket, whichever protocol it speaks."""

import asyncio
import select
import socket
import struct
from contextlib import suppress

from streamlearn.daemon.output import PATIENCE
from streamlearn.protocol import CHUNK

# After a stop: more than the kernel and asyncio can hold, so all that had been sent is read.
LAST_BYTES = 1 << 20


class Peer:
    def __init__(
        self, name: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.name, self._reader, self._writer = name, reader, writer
        self.stopped = False
        self.finished = False  # whether the input came to the end that its sender gave it
        self._left = LAST_BYTES
        self._waiting: asyncio.Timeout | None = None
        self._end_with_reset(True)  # so that a crash cannot pass for a close in good order

    async def read(self) -> bytes:
        """The next chunk, or nothing at the end, however that came about."""
        await asyncio.sleep(0)  # a read from a full buffer would give no other peer a turn
        while self._left > 0:
            last_try = self.stopped and not self._kernel_has_input()
            try:
                async with asyncio.timeout(0 if last_try else None) as self._waiting:
                    chunk = await self._reader.read(CHUNK)
            except OSError:
                if last_try or not (self._waiting and self._waiting.expired()):
                    break
            else:
                self._left -= len(chunk) if self.stopped else 0
                self.finished = not chunk
                return chunk
            finally:
                self._waiting = None
        return b""

    def _kernel_has_input(self) -> bool:
        if self.gone:
            return False
        waiting = select.poll()
        waiting.register(self._writer.get_extra_info("socket"), select.POLLIN)
        return bool(waiting.poll(0))

    def write(self, data: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(data)

    @property
    def gone(self) -> bool:
        return self._writer.is_closing()

    @property
    def behind(self) -> bool:
        """Whether so much is unread that `drain` would wait."""
        transport = self._writer.transport
        return transport.get_write_buffer_size() > transport.get_write_buffer_limits()[1]

    async def drain(self) -> None:
        with suppress(OSError):
            await self._writer.drain()

    def stop(self) -> None:
        """Let the input end after what has arrived. On macOS, `SHUT_RD` would discard that."""
        self.stopped = True
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)

    async def refuse(self, last_words: bytes) -> None:
        """Say why we hang up. Closing on unread input would reset the socket and lose the words."""
        self.write(last_words)
        with suppress(OSError):  # a timeout is one too
            self._writer.write_eof()
            async with asyncio.timeout(PATIENCE):
                while await self.read():
                    pass

    async def close(self) -> None:
        """Close once what was written has gone out, or the peer has stalled."""
        self._end_with_reset(False)
        self._writer.close()
        with suppress(OSError):
            await asyncio.wait_for(self._writer.wait_closed(), PATIENCE)
        self.abort()

    def _end_with_reset(self, wanted: bool) -> None:
        with suppress(OSError):
            linger = struct.pack("ii", wanted, 0)
            self._writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, linger
            )

    def abort(self) -> None:
        self._writer.transport.abort()
