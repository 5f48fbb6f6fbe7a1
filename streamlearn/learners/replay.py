"""A journal's input given to a new model again, less some of it. This is how `--erase` works.

The journal knows when each item first came and how often it came again, but not when. So repeats
fill the gaps between first arrivals, the oldest item first. Items that were withdrawn are left out
too. An oracle's stored answers stand in for the oracle.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from heapq import merge
from itertools import chain, groupby, islice, pairwise
from typing import Any, NamedTuple

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.learners.abilities import Batching, Replaying
from streamlearn.learners.asking import AskingModel
from streamlearn.learners.base import NOWHERE, Kind, Model, NotTaken
from streamlearn.store.answers import Answered, answers
from streamlearn.store.journal import Journal, Step
from streamlearn.store.state import State
from streamlearn.store.withdrawals import withdrawn_by

RUN = 2048  # items in one call of the model


class _Arrival(NamedTuple):
    item: Any
    counted: bool = True  # or it stands for a repeat of which the journal has no count


def replay(kind: Kind, old: State, without: Sequence[Any], model: Model) -> Iterator[Step]:
    """As `Replaying` has it, for any kind."""
    if isinstance(kind, Replaying):
        yield from kind.replay(old, without, model)
    else:
        with old.journal() as journal:
            yield from from_items(journal, kind.item, without, model)


def from_items(
    journal: Journal,
    item: Callable[[Any], Any],
    without: Sequence[Any],
    model: Model,
    pauses: Sequence[int] = (),
) -> Iterator[Step]:
    """`pauses` are places in the stream at which the model is told that the input has ended."""
    missing, gone = set(without), set(withdrawn_by(journal))
    erased = frozenset(without)
    for first, run in journal.items():
        for number, one in enumerate(map(item, run), first):
            if one in erased:
                gone.add(number)
                missing.discard(one)
    if missing:
        which = next(at for at, one in enumerate(without, 1) if one in missing)
        raise InputError(f"input {which} is not among those that were fed, so nothing was erased")
    arrivals, reached = _arrivals(journal, item, gone), 0
    for stop, as_batch in merge(_stretches(journal), [(stop, False) for stop in pauses]):
        if as_batch and isinstance(model, Batching):
            model.start_batch()
        yield from _learn(model, filter(None, islice(arrivals, stop - reached)))
        if as_batch or stop in pauses:
            yield model.finish()
        reached = stop
    if isinstance(model, AskingModel):
        yield from _answer(model, journal, gone, without)
    else:
        yield model.finish()


def _arrivals(
    journal: Journal, item: Callable[[Any], Any], gone: set[int]
) -> Iterator[_Arrival | None]:
    """One for each place in the stream, or None where it is left out."""
    firsts = chain.from_iterable(run for _, run in journal.arrival_runs(0))
    repeats, neighbours = journal.repeats(), pairwise(chain(firsts, [journal.head().sentences + 1]))
    owed, uncounted = deque[tuple[_Arrival | None, int]](), None
    for first, run in journal.items():
        for number, stored in enumerate(run, first):
            arrival = None if number in gone else _Arrival(item(stored))
            yield arrival
            if arrival and not uncounted:
                uncounted = arrival._replace(counted=False)
            if number in repeats:
                owed.append((arrival, repeats[number]))
            own, following = next(neighbours)
            gap = following - own - 1
            while gap > 0:
                arrival, times = owed.popleft() if owed else (uncounted, gap)
                yield from (arrival for _ in range(min(gap, times)))
                if times > gap:
                    owed.appendleft((arrival, times - gap))
                gap -= times


def _stretches(journal: Journal) -> Iterator[tuple[int, bool]]:
    """The place in the stream at which each ends, and whether it was learned as one batch."""
    stretches, before = [], 0
    for event in journal.events():
        if event["event"] == "hypothesis":
            if event["reason"] == "batch":
                stretches += [(before, False), (event["n"], True)]
            before = max(before, event["n"])
    yield from stretches
    yield journal.head().sentences, False


def _learn(model: Model, arrivals: Iterator[_Arrival]) -> Iterator[Step]:
    for counted, alike in groupby(arrivals, lambda arrival: arrival.counted):
        while items := [arrival.item for arrival in islice(alike, RUN)]:
            step, verdicts = model.learn(items, NOWHERE)
            for verdict in verdicts:
                if isinstance(verdict, NotTaken):
                    raise StreamlearnError(f"{verdict.reason}, so nothing was erased")
            yield step if counted else step._replace(repeats={})


def _answer(
    model: AskingModel[Any], journal: Journal, gone: set[int], erased: Sequence[Any]
) -> Iterator[Step]:
    """Answers that the new model does not ask for stay only if they owe nothing to what is erased.

    That is, if the remaining input has all of their words, and they quote no erased item.
    """
    stored = {one.query: one for one in answers(journal)}
    unused, asked = dict(stored), set[int]()

    def give(found: dict[int, Answered]) -> Iterator[Step]:
        for oracle, numbers in groupby(found, lambda number: found[number].oracle):
            replies = [(n, model.written.make(*found[n].query), found[n].member) for n in numbers]
            yield model.answer(oracle, replies)
        for one in found.values():
            unused.pop(one.query, None)

    def rounds() -> Iterator[Step]:
        while True:
            fresh = {n: model.query(n) for n in model.round().questions if n not in asked}
            if not (found := {n: stored[query] for n, query in fresh.items() if query in stored}):
                return
            asked.update(found)
            yield from give(found)

    yield from rounds()
    yield model.finish()
    yield from rounds()
    words = set[str]()
    for first, run in journal.items():
        words.update(_words([one for number, one in enumerate(run, first) if number not in gone]))
    quotes = [" ".join(["", *_words(one), ""]) for one in erased]
    kept = [
        one
        for one in unused.values()
        if words.issuperset(own := _words(one.query))
        and not any(quote in " ".join(["", *own, ""]) for quote in quotes)
    ]
    yield from give({model.number(model.written.make(*one.query)): one for one in kept})
    yield from rounds()
    if model.round().needed and model.round().questions:
        yield model.conclude()


def _words(value: Any) -> list[str]:
    """Of all the text in a value that msgpack can hold. Only white space ends a word."""
    if isinstance(value, str):
        return value.split()
    nested = isinstance(value, list | tuple)
    return [word for part in value for word in _words(part)] if nested else []
