"""Results on standard output: JSON Lines, or the same facts for people."""

import os
from collections.abc import Iterable
from itertools import islice

from streamlearn.store.events import decode, encode
from streamlearn.text.escape import escape
from streamlearn.wording import Facts, counted

SHOWN_LINES = 12  # that continue a line of a log
BATCH = 2000  # lines


def write(data: bytes) -> None:
    """Print at once, unbuffered, from any thread."""
    left = memoryview(data)
    while left:
        try:
            left = left[os.write(1, left) :]
        except BlockingIOError:  # whoever shares our output has made it non-blocking
            import select

            select.select([], [1], [])


def write_lines(lines: Iterable[str]) -> None:
    """Print lines that may hold users' text."""
    write_as_they_are(map(escape, lines))


def write_as_they_are(lines: Iterable[str]) -> None:
    left = iter(lines)
    while batch := list(islice(left, BATCH)):
        write(("\n".join(batch) + "\n").encode())


def write_json(objects: Iterable[Facts]) -> None:
    write(encode(objects))


def write_log(lines: bytes, as_json: bool) -> None:
    """Print encoded events."""
    if as_json:
        write(lines)
    else:
        write_lines([line for event in decode(lines) for line in describe(event)])


def describe(event: Facts) -> list[str]:
    """An event for people. Any but a hypothesis has a `message`."""
    if event["event"] == "hypothesis":
        return _hypothesis(event)
    return [f"{event['event']}: {line}" for line in str(event.get("message", "")).split("\n")]


def _alert(event: Facts) -> list[str]:
    """The line as it was logged, if the event has that, and else its template."""
    place = f"{event['source']}:{event['line']}" if "logged" in event else f"#{event['n']}"
    first, *rest = str(event.get("logged", event["text"])).expandtabs(4).split("\n")
    why = event["reason"] + (f" in slot {event['slot']}" if event["slot"] else "")
    if event["template_id"]:
        why = f"template {event['template_id']}" + f": {why}" * (why != "new kind")
    if event["merged_ids"]:
        why += ", merged with " + ", ".join(map(str, event["merged_ids"]))
    if len(rest) > SHOWN_LINES:
        rest[SHOWN_LINES - 2 : -1] = [f"... {len(rest) - SHOWN_LINES + 1} more lines"]
    return [f"v{event['version']}  {place}  {first}  [{why}]", *(f"    {one}" for one in rest)]


def _hypothesis(event: Facts) -> list[str]:
    if "template_id" in event and "withdrawn" not in event:
        return _alert(event)
    if "text" in event and "withdrawn" not in event:  # a line of a log speaks for itself
        return [f"v{event['version']}  #{event['n']}  {event['text']}"]
    why = event.get("reason", "")
    if "member" in event and why in ("audit", "late answer", "correction"):
        why += ": a sentence" if event["member"] else ": not a sentence"
    if unknown := event.get("unknown"):
        why += " " + ", ".join([f'"{token}"' for token in unknown[:3]])
        why += f" and {len(unknown) - 3} more" if len(unknown) > 3 else ""
    if len(withdrawn := event.get("withdrawn", ())) > 1:
        why += f", with {len(withdrawn) - 1} more"
    if merges := event.get("merges"):
        why += "; merged " + ", ".join([f'"{one["left"]}" ~ "{one["right"]}"' for one in merges])
        if event["merged"] > len(merges):
            why += f" and {event['merged'] - len(merges)} more"
    if "slips" in event:
        why += (
            "; reviewed" * (why not in ("review", "batch")) + f": {counted(event['rules'], 'rule')}"
        )
        why += f", {event['slips']:,} set aside" * bool(event["slips"])
    line = f"v{event['version']}  #{event['n']}  {event.get('tree') or event['sentence']}"
    return [f"{line}  [{why}]" if why else line]
