"""Flags for the settings, and their order: flag, variable, `--config`, `--preset`, default."""

import os
import re
from collections.abc import Callable
from functools import wraps
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streamlearn.errors import StreamlearnError
from streamlearn.settings import ABOUT, DEFAULTS, Group, flag, names

if TYPE_CHECKING:
    from streamlearn.store.state import State

Given = dict[str, Any]  # the settings that the user has set, by any means
Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
version_option = click.option(
    "--version", type=click.IntRange(0), metavar="V", help="Use this version, not the last."
)
files_argument = click.argument("files", nargs=-1, metavar="[FILE]...")


def with_settings(*groups: Group) -> Callable[[Command], Command]:
    """Give a command the flags of these groups. It gets the result as its first argument."""
    wanted = names(*groups)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def resolved(config: str | None, preset: str | None, **arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in wanted}
            given = _read_preset(preset) if preset else {}
            _overlay(given, _read_config(Path(config)) if config else {})
            _overlay(given, {name: one for name, one in flags.items() if one not in (None, ())})
            # One file serves all commands, and each takes its own part of it.
            command({name: given[name] for name in wanted if name in given}, **arguments)

        options = [
            *map(_option, wanted),
            _plain_option("config", "FILE", "Read settings from a TOML file."),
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


def open_state(given: Given) -> "State":
    """The state that a reading command is to use."""
    from streamlearn.store.state import State

    return State(state_path(given), given)


def state_path(given: Given) -> str:
    if not given.get("state"):
        raise click.UsageError("Say where the learner lives, with --state DIR.")
    return str(given["state"])


class Size(click.ParamType):  # type: ignore[type-arg]
    name = "size"

    def __init__(self, within: click.IntRange) -> None:
        self._within = within

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([KMGT]?)(?:i?B)?", str(value), re.IGNORECASE)
        if not match:
            self.fail(f"{value!r} is not a size such as 4096, 64K, 500M or 2G.", param, ctx)
        size = int(float(match[1]) * 1024 ** " KMGT".index(match[2].upper() or " "))
        return self._within.convert(size, param, ctx)


class Real(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


def _type(name: str) -> Any:
    about, default = ABOUT[name], getattr(DEFAULTS, name)
    if about.choices:
        return click.Choice(about.choices)
    if isinstance(default, bool):
        return click.BOOL
    if isinstance(default, int):
        within = click.IntRange(int(about.least), int(about.most or 10**18))
        return Size(within) if about.metavar == "SIZE" else within
    if isinstance(default, float):
        return Real(about.least, about.most or 1e9)
    return click.STRING


class _Setting(click.Option):
    def get_help_extra(self, ctx: click.Context) -> Any:
        default = getattr(DEFAULTS, self.name or "")
        if ABOUT[self.name or ""].metavar == "SIZE" and default and not default % (1 << 20):
            default = f"{default >> 20}M"
        return {"default": str(default)} if default else {}

    def value_from_envvar(self, ctx: click.Context) -> Any:
        # A repeatable setting has one value a line: a pattern or a path may hold spaces.
        value = os.environ.get(str(self.envvar)) or None
        return value.splitlines() if value and self.multiple else value


def _option(name: str) -> Callable[[Command], Command]:
    about, default = ABOUT[name], getattr(DEFAULTS, name)
    spelling = flag(name)
    details: dict[str, Any] = {"type": _type(name), "multiple": isinstance(default, tuple)}
    if isinstance(default, bool):
        spelling, details = f"{spelling}/--no-{spelling[2:]}", {"default": None}
    elif not about.choices:
        details["metavar"] = about.metavar or "N"
    variable = f"STREAMLEARN_{name.upper()}"
    return click.option(spelling, name, cls=_Setting, envvar=variable, help=about.help, **details)


def _plain_option(name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(
        f"--{name}", metavar=metavar, envvar=f"STREAMLEARN_{name.upper()}", help=help
    )


def _read_preset(name: str) -> Given:
    from importlib.resources import files

    presets = {path.stem: path for path in Path(str(files("streamlearn.config"))).glob("*.toml")}
    if name not in presets:
        raise StreamlearnError(f"there is no preset {name!r}; try {' or '.join(sorted(presets))}")
    return _read_config(presets[name])


def _read_config(path: Path) -> Given:
    import tomllib

    try:
        table = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise StreamlearnError(f"{path} is not UTF-8, as TOML has to be") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # Spelled out, as the fault may be a no-break space or a curly quote.
        at = re.search(r"at line (\d+)", str(error))
        line = ": " + ascii(text.split("\n")[int(at[1]) - 1][:100]) if at else ""
        raise StreamlearnError(f"{path} is not valid TOML: {error}{line}") from None
    return dict(_checked(path, key, value) for key, value in table.items())


def _checked(path: Path, key: str, value: Any) -> tuple[str, Any]:
    name = key.replace("-", "_")
    if name not in ABOUT:
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, ABOUT, 1))
        if isinstance(value, dict):
            hint = "; settings stand at the top, in no [table]"
        raise StreamlearnError(f"{path}: there is no setting {key!r}{hint}")
    default = getattr(DEFAULTS, name)
    values = value if isinstance(value, list) and isinstance(default, tuple) else [value]
    kind = _type(name)
    try:
        if not all(
            isinstance(one, str if kind is click.STRING else str | int | float) for one in values
        ):
            raise click.BadParameter(f"{value!r} is not a {kind.name.split()[0]} value.")
        converted = tuple(kind.convert(str(one), None, None) for one in values)
    except click.BadParameter as error:
        raise StreamlearnError(f"{path}: {key}: {error.message}") from None
    return name, converted if isinstance(default, tuple) else converted[0]
