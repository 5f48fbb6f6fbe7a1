"""Clients' named streams: how much of each is stored, and whether a resend is the same input.

The texts are not kept. A stream has *checksums* instead: for a few positions, the CRC-32 of all its
texts before that position. Those are the first positions and the powers of two, which soon expose
another input; the starts of the last batches, where a resend after a break begins; and its end.
Before its first checksum, as in a stream of format 1, each text is looked up in the state instead.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import Any
from zlib import crc32

from streamlearn.daemon.pipeline import Pipeline
from streamlearn.errors import InputError
from streamlearn.store.journal import STREAMS_KEPT, Step, Stream
from streamlearn.text.notation import Parsed

DENSE = 16  # each position up to here has a checksum, and so have as many starts of batches


def _is_fixed(position: int) -> bool:
    return position <= DENSE or position.bit_count() == 1


class Sending:
    """One connection's way along a stream."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self.look_up = pipeline, cache(self._look_up)
        self.position = -1
        self.checksum: int | None = None  # of the stream up to here, once a stored one is met
        self.compared = 0  # the last position at which it was found to be the same
        self.differs_from: int | None = None  # the start of a batch that was not

    def _look_up(self) -> tuple[Callable[[Any], bool], bool]:
        """A test of whether the state has had an item, and whether it has had any erased."""
        pipeline = self._pipeline
        assert pipeline.state
        with pipeline.state.journal() as journal:
            return pipeline.kind.has_had(journal, pipeline.model), bool(journal.erased())


class Resend:
    """A batch in a stream, as a bookmark for the pipeline. It is used on the learner's thread."""

    def __init__(
        self,
        streams: dict[str, Stream],
        name: str,
        start: int,
        texts: Sequence[str],
        sending: Sending,
    ) -> None:
        """`streams` has the least recently used first."""
        self._streams, self._name, self._sending = streams, name, sending
        self._start = self._reached = start
        self._texts = texts
        self.unchecked = 0  # how many texts at its end were skipped with nothing to compare them to

    def skipped(self, parsed: Parsed, following: int | None) -> Sequence[int]:
        numbers, position = parsed.numbers, self.stored(following)
        first_checksum = min((at for at, _ in self._stream().checksums), default=position)
        blind, stored = bisect_left(numbers, first_checksum), bisect_left(numbers, position)
        if not blind:
            return numbers[:stored]
        has_had, erased = self._sending.look_up()
        known = list(compress(numbers, map(has_had, parsed.items[:blind])))
        if erased and len(known) < blind:  # to learn the others might bring a secret back
            self._sending.position, self._sending.differs_from = -1, self._start
            raise InputError(
                f"the stream {self._name!r} has other input stored, or this holds what was erased,"
                " so it is not taken; send it under another name, or with none"
            )
        return [*known, *numbers[blind:stored]]

    def stored(self, following: int | None) -> int:
        """The stream's position, if the next slice agrees with the checksums."""
        stream, sending = self._stream(), self._sending
        if sending.differs_from is not None and self._start > sending.differs_from:
            raise self._other_input()  # it was sent behind that batch
        sending.differs_from = None
        if sending.position != self._reached:
            sending.position, sending.checksum = self._reached, None
        stop = min(self._stop(following), stream.position)
        checksums = dict(stream.checksums)
        for position in sorted(checksums):
            if sending.position <= position <= stop:
                if sending.checksum is not None and self._walk(position) != checksums[position]:
                    sending.position, sending.differs_from = -1, self._start
                    raise self._other_input()
                sending.position = sending.compared = position
                sending.checksum = checksums[position]
        if sending.position < stop:
            self._walk(stop)
        self.unchecked = 0 if sending.checksum is None else max(0, stop - sending.compared)
        return stream.position

    def advance(self, done: int, following: int | None, refused: int | None) -> Step:
        """A stream never passes a gap, such as a sentence refused for lack of memory.

        What lies beyond one is not known to be stored, so a resend of it is tried again.
        """
        stream, sending = self._stream(), self._sending
        begun, self._reached = self._reached, self._stop(following)
        stop = self._reached if refused is None else refused
        if begun <= stream.position < stop:
            sending.checksum = sending.checksum or 0
            checksums = dict(stream.checksums) | {stream.position: sending.checksum}
            if stream.position > self._start and not _is_fixed(stream.position):
                del checksums[stream.position]  # it was only where a slice ended
            first = stream.position + 1
            powers = [1 << bits for bits in range(first.bit_length() - 1, stop.bit_length())]
            for position in sorted({*range(first, min(stop, DENSE + 1)), *powers, stop}):
                if position >= first:
                    checksums[position] = self._walk(position) or 0
            for position in sorted(p for p in checksums if not _is_fixed(p))[: -DENSE - 1]:
                del checksums[position]
            stream, sending.compared = Stream(stop, tuple(checksums.items())), stop
        self._streams.pop(self._name, None)
        self._streams[self._name] = stream
        if len(self._streams) > STREAMS_KEPT:
            del self._streams[next(iter(self._streams))]
        return Step(streams={self._name: stream})

    def _stream(self) -> Stream:
        return self._streams.get(self._name) or Stream(self._reached, ())

    def _stop(self, following: int | None) -> int:
        return self._start + len(self._texts) if following is None else following

    def _walk(self, position: int) -> int | None:
        sending = self._sending
        texts = self._texts[sending.position - self._start : position - self._start]
        if sending.checksum is not None and texts:
            sending.checksum = crc32("\0".join([*texts, ""]).encode(), sending.checksum)
        sending.position = position
        return sending.checksum

    def _other_input(self) -> InputError:
        return InputError(
            f"the stream {self._name!r} has other input stored, so this is not taken;"
            " send it under another name, or with none"
        )
