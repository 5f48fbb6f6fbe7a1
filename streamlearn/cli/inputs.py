"""The inputs of a command that reads them to their end."""

import os
from collections.abc import Sequence

from streamlearn import diagnostics
from streamlearn.text.files import STDIN, check_paths


def input_paths(files: Sequence[str]) -> list[str]:
    """The files, or else standard input. Waiting there in silence would look like a hang."""
    paths = check_paths(files)
    if STDIN in paths and os.isatty(0) and os.isatty(2):
        diagnostics.info("reading what you type; Ctrl-D ends it")
    return paths
