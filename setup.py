"""Compile the hot Python modules with Cython. Everything else is in pyproject.toml.

A module is hot if it imports `cython`. Hot modules that import one another with `from .x import`
are compiled as one unit, named after the one that no other imports. That lets them share C types
and inline each other's calls, with no declaration files to keep in step.
"""

import re
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

BUILD = Path("build/cython")
SIBLING = re.compile(r"^from \.(\w+) import .*$", re.MULTILINE)
DIRECTIVES = {"language_level": 3}
ENGINE_DIRECTIVES = {
    "infer_types": True,
    "cdivision": True,
    "boundscheck": False,
    "auto_pickle": False,
}

sources = {path: path.read_text("utf-8") for path in sorted(Path("streamlearn").rglob("*.py"))}
hot = {path: text for path, text in sources.items() if "\nimport cython\n" in text}


def parts(path: Path) -> list[Path]:
    """The module and all that it takes in, each after those that it needs."""
    needed = [part for name in SIBLING.findall(hot[path]) for part in parts(path.with_stem(name))]
    return list(dict.fromkeys([*needed, path]))


def write(path: Path, text: str) -> None:
    # An unchanged file keeps its date, so that it is not compiled again.
    if not path.exists() or path.read_text("utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")


def extension(path: Path) -> Extension:
    source = path
    if len(parts(path)) > 1:
        source = BUILD / path.with_suffix(".pyx")
        lines = [f"# cython: {name}={value}" for name, value in ENGINE_DIRECTIVES.items()]
        for part in parts(path):
            write(BUILD / part, SIBLING.sub("", hot[part]))
            lines.append(f'include "{part.name}"')
        write(source, "\n".join(lines) + "\n")
    name = ".".join(path.with_suffix("").parts)
    return Extension(name, [str(source)], extra_compile_args=["-O3", "-g0"])


taken_in = {part for path in hot for part in parts(path)[:-1]}
setup(
    packages=[*find_packages(include=["streamlearn*"]), "streamlearn.config"],
    package_dir={"streamlearn.config": "config"},
    package_data={"": ["py.typed", "*.toml", "*.service", "*.html", "*.css", "*.js"]},
    ext_modules=cythonize(
        [extension(path) for path in hot if path not in taken_in],
        build_dir="build",
        compiler_directives=DIRECTIVES,
    ),
)
