"""Reading the examples out of the manual, and running them as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.harness import environment

ROOT = Path(__file__).parents[2]
STEP = re.compile(r"^\$ (.*\n(?:>.*\n)*)((?:[^$\n].*\n|\n)*)", re.MULTILINE)


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def steps(page):
    """Each command of the console blocks, and what it is shown to print."""
    found = STEP.findall("".join(blocks(page, "console")))
    return [(typed.replace("\n> ", "\n").rstrip("\n"), shown) for typed, shown in found]


def shell(folder):
    """Arguments for `subprocess` that run a line there, with this checkout's commands."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {"shell": True, "cwd": folder, "env": environment(PATH=path), "encoding": "utf-8"}


def follow(steps, folder, quiet=True):
    assert len(steps) >= 3
    for command, shown in steps:
        done = subprocess.run(command, **shell(folder), capture_output=True)
        assert done.stdout == shown, command
        assert done.returncode < 2 and not (quiet and done.stderr), done.stderr
