import os
import re
import subprocess
import sys
from pathlib import Path

from tests.harness import environment

PAGE = Path(__file__).parents[2] / "docs" / "grammars.md"
STEP = re.compile(r"^\$ (.*\n(?:>.*\n)*)((?:[^$].*\n)*)", re.MULTILINE)


def test_the_commands_print_what_the_page_shows(tmp_path):
    steps = STEP.findall("".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(), re.DOTALL)))
    env = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for typed, shown in steps:
        command = typed.replace("\n> ", "\n")
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=env, capture_output=True)
        assert (done.stdout.decode(), done.stderr) == (shown, b"")
    assert len(steps) > 10
