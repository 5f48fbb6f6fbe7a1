"""Running a command for its time and peak memory, and printing the comparison."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tests.harness import COMMAND, environment

# A child's peak memory starts from its parent's, so a bare interpreter stands between.
TIMER = """
import os, resource, signal, sys, time
patience, cap, report, *command = sys.argv[1:]
started = time.perf_counter()
if not (child := os.fork()):
    if int(cap):
        resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))
    os.execvp(command[0], command)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.alarm(int(patience))
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - started
processor = usage.ru_utime + usage.ru_stime
with open(report, "w") as file:
    print(seconds, processor, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=file)
"""
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    megabytes: float  # 0 if it was not measured
    finished: bool  # if not, the figures are lower bounds
    out: str

    def __str__(self):
        time = f"{' ' if self.finished else '>'}{self.seconds:7.2f} s"
        return f"{time} {self.megabytes:6.0f} MB" if self.megabytes else time


@dataclass
class Bench:
    folder: Path
    corpora: Path | None
    rival: list[str] | None
    runs: int
    patience: int
    cpu: bool  # whether times are the processor's, not the clock's
    only: list[str] | None  # the corpora to use
    disagreed: bool = False

    @property
    def state(self):
        return self.folder / "state"

    def files(self, kind, names="*"):
        """The corpora of a kind, or those of them that are named."""
        found = sorted((self.corpora / kind).glob("*.txt")) if self.corpora else []
        found = [path for path in found if not self.only or path.stem in self.only]
        return [path for path in found if names == "*" or path.stem in names]

    def write(self, name, sentences):
        path = self.folder / f"{name}.txt"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
        return path

    def time(self, *command, cap=0, before=lambda: None, patience=None, fine=(0,)):
        runs = []
        out, report = self.folder / "out", self.folder / "report"
        timer = [sys.executable, "-S", "-c", TIMER, patience or self.patience, cap, report]
        for _ in range(self.runs):
            before()
            with out.open("wb") as file:
                done = subprocess.run(
                    map(str, [*timer, *command]),
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=subprocess.PIPE,
                    env=environment(),
                    check=True,
                )
            wall, processor, peak, code = map(float, report.read_text().split())
            seconds = processor if self.cpu else wall
            if code not in (*fine, -9):
                sys.exit(f"{command} failed with status {code:.0f}:\n{done.stderr.decode()}")
            text = out.read_text("utf-8", "replace")
            runs.append(Run(seconds, peak * RSS_UNIT / 2**20, code != -9, text))
        return min(runs)

    def learn(self, path, *flags, cap=0):
        """Learn a file into a new state."""
        flags = flags if "--preset" in flags else ("--tokens", "whitespace", *flags)
        return self.time(
            *(*COMMAND, "learn", "--state", self.state, "--json", *flags, path),
            cap=cap,
            before=lambda: shutil.rmtree(self.state, ignore_errors=True),
        )

    def read(self, command, *arguments, before=lambda: None):
        """Run a command on the state. Its status is 1 if it rejects a sentence."""
        words = *COMMAND, command, "--state", self.state, *arguments
        return self.time(*words, before=before, fine=(0, 1))

    def race(self, name, path, *flags):
        """Learn a file beside the rival, if there is one. Returns the ratio of the times."""
        ours = self.learn(path, *flags)
        if not self.rival:
            return row(name, ours)
        theirs = self.time(*self.rival, *flags, path)
        return row(name, ours, theirs, self.compare(ours, theirs))

    def compare(self, ours, theirs):
        marks = theirs.out.partition("\n")[0]
        if not (ours.finished and theirs.finished and marks and set(marks) <= set("F.")):
            return ""
        events = map(json.loads, ours.out.split("\n")[:-1])
        failures = [event["n"] for event in events if event["event"] == "hypothesis"]
        return self.agreement(failures == [n for n, mark in enumerate(marks, 1) if mark == "F"])

    def agreement(self, same):
        self.disagreed |= not same
        return "same verdicts" if same else "DIFFERENT VERDICTS"


def row(name, ours, theirs=None, remark=""):
    line, ratio = f"  {name:34}{ours}", None
    if theirs:
        ratio = ours.seconds / theirs.seconds
        line += f" | {theirs} | time {ratio:5.3f}"
        line += f" memory {ours.megabytes / theirs.megabytes:4.2f}" if ours.megabytes else ""
    print(line, remark, flush=True)
    return ratio
