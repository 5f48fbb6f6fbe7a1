import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from tests.harness import environment, until

PAGE = Path(__file__).parents[2] / "docs" / "logs.md"


def test_watching_a_growing_log(tmp_path):
    blocks = "".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(), re.DOTALL))
    make, follow, *steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", blocks, re.MULTILINE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = {"shell": True, "cwd": tmp_path, "env": environment(PATH=path), "text": True}

    def output(command, check=False):
        return subprocess.run(command, **shell, capture_output=True, check=check).stdout

    output(make[0], check=True)
    with subprocess.Popen(
        follow[0], **shell, stdout=subprocess.PIPE, start_new_session=True
    ) as daemon:
        try:
            for command, shown in steps:
                if command.startswith("streamlearn log"):  # `tail` takes its time
                    until(lambda: output(command).count("\n") >= shown.count("\n"))  # noqa: B023
                assert output(command, check=True) == shown
        finally:
            os.killpg(daemon.pid, signal.SIGINT)
        assert daemon.stdout.read() == output("streamlearn log --state watch")
    assert len(steps) > 5
