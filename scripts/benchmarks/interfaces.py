"""Every way in to a learner against the plain one. A daemon is always timed by the clock."""

import os
import shutil
import socket
import statistics
import subprocess
import sys
from functools import partial
from time import perf_counter, sleep

from benchmarks.measure import Run, row
from benchmarks.reading import last_version
from streamlearn.protocol import request
from tests.harness import COMMAND, Served, read_to_end

TOKENS = "--tokens", "whitespace"


def best(action, runs, before=lambda: None):
    times = []
    for _ in range(runs):
        before()
        started = perf_counter()
        action()
        times.append(perf_counter() - started)
    return Run(min(times), 0, True, "")


def command(*arguments, input=b""):
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=input, stdout=subprocess.DEVNULL)
    assert done.returncode < 2


def by_send(state, corpus):
    with Served(state, *TOKENS, wait=False, stdout=subprocess.DEVNULL) as daemon:
        command("send", "--state", state, corpus)
        daemon.stop()


def by_text(state, corpus):
    flags = *TOKENS, "--listen-text", f"unix:{state}.text"
    with Served(state, *flags, stdout=subprocess.DEVNULL) as daemon:
        with daemon.socket("listen_text") as lines:
            lines.sendall(corpus.read_bytes())
            lines.shutdown(socket.SHUT_WR)
            read_to_end(lines)
        daemon.stop()


def restart(state):
    with Served(state):
        pass


def delays(state, folder):
    """Median seconds from a new sentence to its change at a subscriber, and of a bare commit."""
    changes, commits = [], []
    with (
        Served(state, stdout=subprocess.DEVNULL) as daemon,
        daemon.client() as subscriber,
        daemon.socket() as sender,
        open(folder / "commits", "wb", buffering=0) as file,
    ):
        events = subscriber.subscribe(subscriber.status()["version"])
        for n in range(100):
            sleep(0.03)
            started = perf_counter()
            sender.sendall(request(n, "learn", [[f"the new-word-{n} is here ."]]))
            next(event for event in events if event["event"] == "hypothesis")
            changes.append(perf_counter() - started)
            sender.recv(1000)
            sleep(0.03)
            started = perf_counter()
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
            commits.append(perf_counter() - started)
    return statistics.median(changes), statistics.median(commits)


def interfaces(bench):
    """sockets, a restart and old versions against `learn`; quick commands against bare Python"""
    state, runs = bench.state, bench.runs

    def fresh():
        shutil.rmtree(state, ignore_errors=True)

    for path in bench.files("sentences", ["tanaka"]):
        text = path.read_bytes()
        sent, served = (best(partial(by, state, path), runs, fresh) for by in (by_send, by_text))
        learn = partial(command, "learn", "--state", state, "--json", *TOKENS, input=text)
        piped = best(learn, runs, fresh)
        row("serve and send", sent, piped)
        row("serve and --listen-text", served, piped)
        row("restart", best(partial(restart, state), runs), piped)
        one, last = text[: text.index(b"\n")], last_version(bench)
        for name, version in (("last", last), ("middle", last // 2), ("last but one", last - 1)):
            check = partial(command, "check", "--state", state, "--version", version, input=one)
            row(f"check, {name} version", best(check, runs), piped)
        bare = best(partial(subprocess.run, [sys._base_executable, "-c", "pass"]), 5 * runs)
        for name in ("--help", "status", "log --json", "log"):
            words = name.split() + ["--state", state] * (name != "--help")
            row(name, best(partial(command, *words), 3 * runs), bare)


def latency(bench):
    """from one sentence to its change at a subscriber, against a bare commit to the disk"""
    states = {"a new state": bench.folder / "new"}
    for path in bench.files("sentences", ["tanaka"]):
        bench.learn(path)
        states[path.stem] = bench.state
    for name, state in states.items():
        change, commit = delays(state, bench.folder)
        print(f"  {name:34}{1000 * change:7.2f} ms | {1000 * commit:7.2f} ms")
