"""The examples in the pages on commands, the daemon, the protocol and the state."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.harness import Served, environment

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def steps(page):
    return re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)


def follow(steps, folder):
    env = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for command, shown in steps:
        done = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True)
        assert (done.stdout.decode(), done.stderr) == (shown, b"")
    assert len(steps) >= 3


def test_commands(tmp_path):
    follow(steps("commands.md"), tmp_path)


def test_daemon(tmp_path):
    (serve, _), *rest = steps("daemon.md")
    _, _, _, state, *flags = shlex.split(serve)
    with Served(tmp_path / state, *flags, cwd=tmp_path):
        follow(rest, tmp_path)


def test_python_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with Served(tmp_path / "my-state") as daemon:
        for example in blocks("protocol.md", "python"):
            exec(example, {})
        daemon.stop()
    exec(*blocks("state.md", "python"), {})
    assert re.fullmatch(r"(\d+ -> \d+ \d+\n){2,}", capsys.readouterr().out)
