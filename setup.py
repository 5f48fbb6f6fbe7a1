"""Compile the hot Python modules with Cython. Everything else is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

HOT = [
    path
    for path in sorted(Path("streamlearn").rglob("*.py"))
    if "\nimport cython\n" in path.read_text(encoding="utf-8")
]

setup(
    packages=[*find_packages(include=["streamlearn*"]), "streamlearn.config"],
    package_dir={"streamlearn.config": "config"},
    package_data={"": ["py.typed", "*.toml", "*.service", "*.html", "*.css", "*.js"]},
    ext_modules=cythonize(
        [Extension(".".join(path.with_suffix("").parts), [str(path)]) for path in HOT],
        build_dir="build",
    ),
)
