"""From text to the value of a setting, whether a flag, a variable or a file gives it."""

import os
import re
from math import isnan
from typing import Any

import click

from streamlearn.settings import ABOUT, DEFAULTS


class Whole(click.IntRange):
    name = "whole number"


class Version(Whole):
    """Also takes a version as the log prints it: v3."""

    def __init__(self) -> None:
        super().__init__(0, 10**18)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        value = re.sub(r"^v(?=\d)", "", str(value))
        return super().convert(value, param, ctx)


class Place(click.ParamType):  # type: ignore[type-arg]
    """A path. No shell expands the ~ of a file of settings, or that of --state=~/mine."""

    name = "path"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not value:  # to take it as "none" would have `learn --state "$UNSET"` keep nothing
            self.fail("the path is empty.", param, ctx)
        return os.path.expanduser(value)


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
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


def value_type(name: str) -> Any:
    about, default = ABOUT[name], getattr(DEFAULTS, name)
    if about.choices:
        return click.Choice(about.choices)
    if isinstance(default, bool):
        return click.BOOL
    if isinstance(default, int):
        within = Whole(int(about.least), int(about.most or 10**18))
        return Size(within) if about.metavar == "SIZE" else within
    if isinstance(default, float):
        return Real(about.least, about.most or 1e9)
    return Place() if about.metavar in ("DIR", "FILE") else click.STRING
