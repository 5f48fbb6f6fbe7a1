"""The files that a command reads."""

import os
from collections.abc import Sequence
from os.path import dirname

from streamlearn import diagnostics
from streamlearn.cli.options import Given
from streamlearn.errors import StreamlearnError
from streamlearn.text.files import STDIN, can_follow, check_paths, source_name


def followed_paths(files: Sequence[str], given: Given) -> list[str]:
    """The files of --follow, each once. One that is missing may be yet to be written."""
    if given.get("whole_files"):
        raise StreamlearnError("--whole-files needs each file to end, and with --follow none does")
    if not any(map(can_follow, files)):
        check_paths(files)
        raise StreamlearnError("--follow needs the name of a file; a pipe is read without it")
    for path in files:
        if can_follow(path) and not os.path.exists(path) and os.path.isdir(dirname(path) or "."):
            diagnostics.warning(f"{source_name(path)} does not exist; waiting for it")
        else:
            check_paths([path])
    return list({os.path.realpath(path): path for path in reversed(files)}.values())[::-1]


def input_paths(files: Sequence[str]) -> list[str]:
    """The files, or else standard input. Waiting there in silence would look like a hang."""
    paths = check_paths(files)
    if STDIN in paths and os.isatty(0) and os.isatty(2):
        diagnostics.info("reading what you type; Ctrl-D ends it")
    return paths
