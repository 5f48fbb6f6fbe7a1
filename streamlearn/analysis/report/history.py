"""The log of any learner, as a timeline and as curves."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from streamlearn.store.state import State
from streamlearn.wording import Facts, counted

VERSIONS = 10_000  # in the timeline: the first half and the last half of so many
POINTS = 500  # of a curve
BINS = 40
SMALLEST_BIN = 10

_KEPT = ("version", "n", "reason", "merged", "merges", "member")
_NOT_FAILURES = ("batch", "review", "withdrawn")


class History:
    def __init__(self, state: State, version: int, last: bool) -> None:
        self._state, self.version = state, version
        with state.journal() as journal:
            head = journal.head()
            events = list(takewhile(lambda event: event["version"] <= version, journal.events()))
            self.changes = [event for event in events if event["event"] == "hypothesis"]
            self.notices = [event for event in events if event["event"] == "notice"]
            self.status = head.status if last else {}
            self.count = head.sentences if last else max((e["n"] for e in self.changes), default=0)
        self.distinct = sum(1 for _ in self._arrivals(0))

    def _arrivals(self, after: int) -> Iterator[int]:
        """The n of each item when it first came. There may be too many to hold."""
        with self._state.journal() as journal:
            for _, run in journal.arrival_runs(0):
                yield from run[bisect_right(run, after) : bisect_right(run, self.count)]

    def counts(self, noun: str) -> Facts:
        """For the tiles: what `status` says, or for an old version what it would have said."""
        withdrawn = sum(len(event.get("withdrawn", ())) for event in self.changes)
        status = self.status or {"distinct": self.distinct - withdrawn, "withdrawn": withdrawn}
        return {
            noun: self.count,
            "distinct": status.get("distinct"),
            "pending": status.get("pending") or None,
            "withdrawn": status.get("withdrawn") or None,
            "versions": self.version,
            "queries_answered": status.get("queries", {}).get("answered"),
        }

    def waiting(self, noun: str) -> list[Facts]:
        """A notice, if the learner is held up for want of answers."""
        queries, pending = self.status.get("queries"), self.status.get("pending", 0)
        if not queries or not (pending or queries["needed"]):
            return []
        left = f" about {counted(pending, noun.removesuffix('s'))}" if pending else ""
        message = f"The learner awaits an oracle's answers{left}; streamlearn oracle gives them."
        return [{"message": message}]

    def timeline(self) -> Facts:
        changes, omitted = self.changes, max(len(self.changes) - VERSIONS, 0)
        if omitted:
            changes = changes[: VERSIONS // 2] + changes[-VERSIONS // 2 :]
        rows = [
            {key: event[key] for key in _KEPT if key in event}
            | {"text": event.get("tree") or event.get("text") or event["sentence"]}
            | {"unknown": unknown[:5], "unknown_count": len(unknown)}
            | {"withdrawn": len(event.get("withdrawn", ()))}
            for event in changes
            for unknown in [event.get("unknown", [])]
        ]
        return {"rows": rows, "omitted": omitted}

    def chart(
        self, title: str, note: str, points: Iterable[tuple[int, float]], **more: object
    ) -> Facts:
        """A value against the place in the stream. It holds from each point to the next."""
        curve = list(points)
        coarse = {x * POINTS // max(self.count, 1): (x, y) for x, y in curve}
        curve = curve if len(curve) <= POINTS else [curve[0], *coarse.values()]
        return {"title": title, "note": note, "points": curve, "end": self.count, **more}

    def versions(
        self, note: str = "Each version mends a mistake. A flat end is convergence."
    ) -> Facts:
        points = [(0, 0), *((event["n"], event["version"]) for event in self.changes)]
        return self.chart("Learning curve", note, points, unit="versions")

    def accepted(self) -> Facts:
        """Of the sentences that had never come before, the share that were no failure."""
        note = "New sentences that were already accepted when they came."
        failed = {event["n"] for event in self.changes if event["reason"] not in _NOT_FAILURES}
        # `learn --batch` checks none.
        start = max((event["n"] for event in self.changes if event["reason"] == "batch"), default=0)
        total, checked, points = sum(1 for _ in self._arrivals(start)), self._arrivals(start), []
        count = min(max(total // SMALLEST_BIN, 1), BINS) if total else 0
        for index in range(count):
            ns = list(islice(checked, total * (index + 1) // count - total * index // count))
            points.append((ns[-1], round(100 - 100 * len(failed.intersection(ns)) / len(ns))))
        return self.chart("Foreseen", note, points, unit="%", sampled=True)


def tiles(**values: int | str | None) -> list[tuple[str, int | str]]:
    return [(name.replace("_", " "), value) for name, value in values.items() if value is not None]
