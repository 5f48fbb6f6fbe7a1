"""Compile the hot Python modules with Cython. Everything else is in pyproject.toml.

A module is hot if it imports `cython`. One that imports another with `from .x import`, or
one of a package named `compiled`, takes it in: they are compiled as one unit, named after the
module that no other imports. That lets them share C types and inline each other's calls, with no
declaration files to keep in step.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

BUILD = Path("build/cython")
TAKEN_IN = re.compile(
    r"^from (streamlearn[\w.]*\.compiled)?\.(\w+) import (?:\([^)]*\)|.*)$", re.MULTILINE
)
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
    needed = [
        part
        for shared, name in TAKEN_IN.findall(hot[path])
        for part in parts(Path(shared.replace(".", "/") or path.parent, f"{name}.py"))
    ]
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
            write(BUILD / part, TAKEN_IN.sub("", hot[part]))
            lines.append(f'include "{os.path.relpath(part, path.parent)}"')
        write(source, "\n".join(lines) + "\n")
    name = ".".join(path.with_suffix("").parts)
    level = os.environ.get("OPTIMISE", "3")  # 0 compiles quickly, for a build that is only tried
    return Extension(name, [str(source)], extra_compile_args=[f"-O{level}", "-g0"])


class Build(build_ext):
    """Name what is missing, which the compiler's own errors do not."""

    def run(self) -> None:
        compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
        if not shutil.which(compiler):
            sys.exit(
                f"streamlearn needs a C compiler, and there is no {compiler!r}. Install one"
                " (Debian: apt install gcc), or name yours with CC."
            )
        if not Path(sysconfig.get_path("include"), "Python.h").exists():
            sys.exit("streamlearn needs Python's C headers (Debian: apt install python3-dev).")
        self.parallel = True
        super().run()


taken_in = {part for path in hot for part in parts(path)[:-1]}
taken_in |= {path for path in hot if path.parent.name == "compiled"}
setup(
    cmdclass={"build_ext": Build},
    packages=[*find_packages(include=["streamlearn*"]), "streamlearn.config"],
    package_dir={"streamlearn.config": "config"},
    package_data={"": ["py.typed", "*.toml", "*.service", "*.html", "*.css", "*.js"]},
    ext_modules=cythonize(
        [extension(path) for path in hot if path not in taken_in],
        build_dir="build",
        compiler_directives=DIRECTIVES,
    ),
)
