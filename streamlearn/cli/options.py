"""Flags for the settings, and their order: flag, variable, `--config`, `--preset`, default."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streamlearn.cli.config import read_config, read_preset
from streamlearn.cli.values import Place, Version, value_type
from streamlearn.settings import ABOUT, DEFAULTS, Group, flag, names

if TYPE_CHECKING:
    from streamlearn.store.state import State

Given = dict[str, Any]  # the settings that the user has set, by any means
Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
version_option = click.option(
    "--version", type=Version(), metavar="V", help="Use this version, not the last."
)
follow_option = click.option(
    "--follow", is_flag=True, help="Go on as the files grow or are rotated, and keep the place."
)
files_argument = click.argument("files", nargs=-1, metavar="[FILE]...")


def with_settings(*groups: Group) -> Callable[[Command], Command]:
    """Give a command the flags of these groups. It gets the result as its first argument."""
    wanted = names(*groups)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def resolved(config: str | None, preset: str | None, **arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in wanted}
            given = read_preset(preset) if preset else {}
            _overlay(given, read_config(Path(config)) if config else {})
            _overlay(given, {name: one for name, one in flags.items() if one not in (None, ())})
            # One file serves all commands, and each takes its own part of it.
            command({name: given[name] for name in wanted if name in given}, **arguments)

        options = [
            *map(_option, wanted),
            _plain_option("config", "FILE", "Read settings from a TOML file.", Place()),
            _plain_option("preset", "NAME", "Start from a ready-made set of settings."),
        ]
        decorated: Command = resolved
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _overlay(given: Given, layer: Given) -> None:
    for name, value in layer.items():
        adds = ABOUT[name].adds
        given[name] = tuple(dict.fromkeys(value + given.get(name, ()))) if adds else value


def decoded(arguments: Sequence[str]) -> list[str]:
    """Texts from the command line, with U+FFFD for any bytes that are not UTF-8."""
    return [text.encode(errors="surrogateescape").decode(errors="replace") for text in arguments]


def open_state(given: Given) -> "State":
    """The state that a reading command is to use."""
    from streamlearn.store.state import State

    return State(state_path(given), given)


def state_path(given: Given) -> str:
    if not given.get("state"):
        raise click.UsageError("Say where the learner lives, with --state DIR.")
    return str(given["state"])


class _Setting(click.Option):
    def get_help_extra(self, ctx: click.Context) -> Any:
        default = getattr(DEFAULTS, self.name or "")
        if ABOUT[self.name or ""].metavar == "SIZE" and default and not default % (1 << 20):
            default = f"{default >> 20}M"
        return {"default": str(default)} if default else {}

    def get_error_hint(self, ctx: click.Context | None) -> str:
        source = ctx and ctx.get_parameter_source(self.name or "")
        by_variable = source is click.core.ParameterSource.ENVIRONMENT
        return str(self.envvar) if by_variable else super().get_error_hint(ctx)

    def value_from_envvar(self, ctx: click.Context) -> Any:
        # A repeatable setting has one value a line: a pattern or a path may hold spaces.
        value = os.environ.get(str(self.envvar)) or None
        return value.splitlines() if value and self.multiple else value


def _option(name: str) -> Callable[[Command], Command]:
    about, default = ABOUT[name], getattr(DEFAULTS, name)
    spelling = flag(name)
    details: dict[str, Any] = {"type": value_type(name), "multiple": isinstance(default, tuple)}
    if isinstance(default, bool):
        spelling, details = f"{spelling}/--no-{spelling[2:]}", {"default": None}
    elif not about.choices:
        details["metavar"] = about.metavar or "N"
    variable = f"STREAMLEARN_{name.upper()}"
    return click.option(spelling, name, cls=_Setting, envvar=variable, help=about.help, **details)


def _plain_option(
    name: str, metavar: str, help: str, kind: Any = str
) -> Callable[[Command], Command]:
    return click.option(
        f"--{name}", type=kind, metavar=metavar, envvar=f"STREAMLEARN_{name.upper()}", help=help
    )
