"""`forget --erase` for logs: the history is written again without some kinds of line.

Lines are not stored, so they cannot be learned again. What a line may have left is the words of a
template. So every template that has ever taken it goes, with all that were merged with those.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from streamlearn.errors import InputError
from streamlearn.learners.logs.engine.matcher import Template
from streamlearn.learners.logs.learner import UNSEEN
from streamlearn.learners.logs.model import status
from streamlearn.learners.logs.secrets import hide_secrets
from streamlearn.learners.logs.stored import (
    ADVICE,
    FIRST_OWN,
    FORGOTTEN,
    LAST_ID,
    TEMPLATES,
    load,
)
from streamlearn.learners.logs.watch import Watch
from streamlearn.settings import Settings
from streamlearn.store.journal import Head, Journal, Key, Step
from streamlearn.store.state import State
from streamlearn.wording import Facts


class _Stored(Facts):
    """An event that is read from a journal."""

    _quote = None


def without(settings: Settings, state: State, records: Sequence[str]) -> Step:
    """All of the state, less those records. The history under release 0.1.0 goes too."""
    watch = load(settings, state, state.chosen_version(None))
    miner = watch.learner
    with state.journal() as journal:
        events = list(journal.events(max(dict(journal.entries(FIRST_OWN)).get("", 0) - 1, 0)))
        gone = _with_merged(set(_takers(watch, journal, records)), events)
        events = [event for event in events if gone.isdisjoint(_ids(event))]
        kept = {event["version"] for event in events if event["event"] == "hypothesis"}
        new = list(accumulate(version in kept for version in range(journal.head().version + 1)))
        notes = [(ADVICE, (new[version], said)) for _, (version, said) in journal.notes(ADVICE)]
        for _, (version, shapes) in journal.notes(TEMPLATES):
            notes.append((TEMPLATES, (new[version], [one for one in shapes if one[0] not in gone])))
    erased = [miner.templates.pop(id) for id in gone & miner.templates.keys()]
    fewer, first = sum(one.count for one in erased), min((one.first_n for one in erased), default=0)

    def earlier(n: int) -> int:
        """Exact before the first erased line and after the last; between them, only in order."""
        return max(min(n, first or 1), n - fewer)

    for template in miner.templates.values():
        template.first_n, template.last_n = earlier(template.first_n), earlier(template.last_n)
    for event in events:
        event["version"] = int(new[event["version"]])
        if "n" in event:
            event["n"] = min(earlier(event["n"]), miner.count - fewer)
    entries: dict[tuple[str, Key], object] = {(LAST_ID, ""): miner.last_id}
    entries |= {(TEMPLATES, id): template.row() for id, template in miner.templates.items()}
    entries |= {(FORGOTTEN, key): id for key, id in miner.forgotten.items() if id not in gone}
    return Step(
        notes=notes,
        entries=entries,
        events=list(map(_Stored, events)),  # type: ignore[arg-type]
        head=Head(int(new[-1]), miner.count - fewer, 0, status(watch)),
    )


def _takers(watch: Watch, journal: Journal, records: Sequence[str]) -> Iterator[int]:
    shapes = (one for _, (_, changed) in journal.notes(TEMPLATES) for one in changed)
    templates = [Template(id, (*shape, *UNSEEN)) for id, shape in shapes if shape]
    # A mask or advice that was added since may make the line look like another.
    said = [None, *(advice for _, (_, advice) in journal.notes(ADVICE))]
    readers = [Watch(watch.settings, (), advice) for advice in said]
    for number, record in enumerate(records, 1):
        ids = [stand_in.id] if (stand_in := watch.read(record).stand_in) else []
        for reader in readers:
            text, takes = hide_secrets(reader.messages.judged(record)), reader.learner.matcher.takes
            ids += [one.id for one in templates if takes(one, text)]
        if not ids:
            raise InputError(f"no template has ever taken input {number}, so nothing was erased")
        yield from ids


def _with_merged(ids: set[int], events: Sequence[Facts]) -> set[int]:
    groups = [
        {event["template_id"], *event["merged_ids"]} for event in events if event.get("merged_ids")
    ]
    groups += [set(pair) for event in events for pair in event.get("merged_into", ())]
    while joined := [group for group in groups if group & ids and not group <= ids]:
        ids = ids.union(*joined)
    return ids


def _ids(event: Facts) -> set[int]:
    return {event.get("template_id", 0), *event.get("withdrawn_ids", ())}
