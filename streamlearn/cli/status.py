"""`streamlearn status`."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from streamlearn.cli.options import Given, json_option, open_state, with_settings
from streamlearn.cli.reach import running_daemon
from streamlearn.cli.render import write_json, write_lines
from streamlearn.settings import DEFAULTS, MiB

PATIENCE = 2.0  # seconds for a daemon that is still loading; then the journal answers


@click.command()
@with_settings("state", "connecting", "token")
@json_option
def status(given: Given, as_json: bool) -> None:
    """Say how far a learner has got, and how its daemon is doing if it has one.

    \b
    Example:
      streamlearn status --state my-state
    """
    if client := running_daemon(given, timeout=None if given.get("connect") else PATIENCE):
        with client:
            fields = client.status()
    else:
        fields = _from_journal(given)
    if as_json:
        write_json([fields])
    else:
        write_lines(_for_people(fields))


def _from_journal(given: Given) -> dict[str, Any]:
    from streamlearn.store.journal import FOLLOWED

    state = open_state(given)
    with state.journal() as journal:
        return {**state.status(journal.head(), dict(journal.entries(FOLLOWED))), "daemon": None}


def _for_people(fields: dict[str, Any]) -> list[str]:
    always = ("tokens", "k", "l") if fields["kind"] == "sentences" else ()
    settings = {
        name: value
        for name, value in fields["settings"].items()
        if name in always or (value and value != getattr(DEFAULTS, name, None))
    }
    sources = [f"{one['path']}:{one['line']}" for one in fields.get("sources", ())] or None
    daemon = fields["daemon"] or "none is answering"
    rows = list(_rows({**fields, "sources": sources, "settings": settings, "daemon": daemon}))
    width = max(len(name) for name, _ in rows)
    return [f"{name:{width}}  {value}".rstrip() for name, value in rows]


def _rows(fields: Mapping[str, Any], indent: str = "") -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        label = indent + name.removesuffix("_bytes").replace("_", " ")
        if isinstance(value, dict):
            yield label, ""
            yield from _rows(value, indent + "  ")
        elif value is not None and value != []:
            yield label, f"{value / MiB:,.1f} MiB" if name.endswith("_bytes") else _shown(value)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{round(value, 3):,}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_shown, value))
    return str(value)
