"""Settings from a TOML file: the user's own, or a preset."""

import re
from pathlib import Path
from typing import Any

import click

from streamlearn.cli.values import value_type
from streamlearn.errors import StreamlearnError
from streamlearn.settings import ABOUT, DEFAULTS


def read_preset(name: str) -> dict[str, Any]:
    from importlib.resources import files

    presets = {path.stem: path for path in Path(str(files("streamlearn.config"))).glob("*.toml")}
    if name not in presets:
        raise StreamlearnError(f"there is no preset {name!r}; try {' or '.join(sorted(presets))}")
    return read_config(presets[name])


def read_config(path: Path) -> dict[str, Any]:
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
    kind = value_type(name)
    allowed = str if kind.name in ("text", "path") else str | int | float
    try:
        if not all(isinstance(one, allowed) for one in values):
            raise click.BadParameter(f"{value!r} is not a valid {kind.name}.")
        converted = tuple(kind.convert(str(one), None, None) for one in values)
    except click.BadParameter as error:
        raise StreamlearnError(f"{path}: {key}: {error.message}") from None
    return name, converted if isinstance(default, tuple) else converted[0]
