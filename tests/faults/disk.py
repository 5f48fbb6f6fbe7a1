"""A disk that fills up, and derived files that are damaged."""

import errno
import resource
import shutil
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

from streamlearn.protocol import Code, ProtocolError
from streamlearn.store import snapshots
from tests.faults.trial import failures, restless, stored_prefix
from tests.harness import Served, limited, objects, run, until


@contextmanager
def no_space(trial, pid=None):
    if not trial.small_disk:
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1 << 15, before[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
        return
    assert shutil.disk_usage(trial.small_disk).total < 256 << 20, "that disk is not small"
    with tempfile.TemporaryFile(dir=trial.small_disk, buffering=0) as ballast:
        try:
            while ballast.write(bytes(1 << 16)):
                pass
        except OSError as error:
            assert error.errno == errno.ENOSPC
        yield


def full_disk(trial):
    sentences = restless(trial.size(1500, 10_000), trial.seed)
    expected, third = failures(sentences), len(sentences) // 3
    with tempfile.TemporaryDirectory(dir=trial.small_disk or trial.folder) as folder:
        state = Path(folder, "state")
        with Served(state, beside=trial.folder) as daemon, daemon.client() as client:
            at = len(client.learn(sentences[:100], "s").verdicts)
            with no_space(trial, daemon.process.pid):
                try:
                    while at < third:
                        at += len(client.learn(sentences[at : at + 50], "s", at).verdicts)
                    raise AssertionError("the disk never filled")
                except ProtocolError as error:
                    assert error.code == Code.UNAVAILABLE and "journal.sqlite" in str(error)
                    said = str(error).rpartition(": ")[2]
                status = daemon.status()
                assert status["sentences"] == at and status["daemon"]["trouble"]
                assert client.check(sentences[:3]).verdicts == ["accepted"] * 3
                refused = run("send", "--state", state, "--wait", 0, input="a b", code=2)
                assert "cannot write" in refused.err and "cannot write" in daemon.said
            until(lambda: not daemon.status()["daemon"]["trouble"])
            client.learn(sentences[at:third], "s", at)
        assert stored_prefix(state, sentences, expected) == third

        run("learn", "--state", state, input=sentences[third : third + 1])
        limit = None if trial.small_disk else limited(resource.RLIMIT_FSIZE, 1 << 16)
        with no_space(trial) if trial.small_disk else nullcontext():
            rest = sentences[third + 1 :]
            cut = run("learn", "--state", state, "--json", input=rest, code=2, preexec_fn=limit)
            assert "journal.sqlite" in cut.err
            status = run("status", "--state", state, "--json", preexec_fn=limit).json[0]
            run("check", "--state", state, input=sentences[:3], preexec_fn=limit)
        stored = stored_prefix(state, sentences, expected)
        assert stored == status["sentences"] and all(one["n"] <= stored for one in cut.changes)
        run("learn", "--state", state, input=sentences[stored:])
        assert stored_prefix(state, sentences, expected) == len(sentences)
        copy = objects((state / "changes.jsonl").read_text())
        assert [line["n"] for line in copy if line["event"] == "hypothesis"] == expected
    return (
        f"serve refused with {said!r}, answered status and check, and went on by itself;"
        " learn exited with 2; both ended as an unbroken run"
    )


def damaged_files(trial):
    def flip(data):
        at = trial.random.randrange(len(data))
        return data[:at] + bytes([data[at] ^ 1 << trial.random.randrange(8)]) + data[at + 1 :]

    def tear(data):
        return data[: trial.random.randrange(len(data))]

    ways = trial.size([flip, tear], [flip, tear] * 10 + [lambda _: b"", lambda d: bytes(len(d))])
    sentences = restless(200 * (len(ways) + 1), trial.seed)
    expected, state = failures(sentences), trial.state
    run("learn", "--state", state, input=sentences[:200])
    for turn, damage in enumerate(ways, 1):
        for path in (state / "checkpoint", max(state.glob("snapshots/*"))):
            path.write_bytes(damage(path.read_bytes()))
        changes = state / "changes.jsonl"
        changes.write_bytes(tear(changes.read_bytes()))
        with Served(state) as daemon, daemon.client() as client:
            assert snapshots.loads(client.snapshot())["version"] == client.status()["version"]
            client.learn(sentences[200 * turn : 200 * turn + 200])
            daemon.stop()
            assert "checkpoint is not used" in daemon.said and "writing it again" in daemon.said
        stored = stored_prefix(state, sentences, expected)
        copy = [line["n"] for line in objects(changes.read_text()) if line["event"] == "hypothesis"]
        assert stored == 200 * turn + 200 and copy == [n for n in expected if n <= stored]
    return f"{len(ways)} times a damaged checkpoint, snapshot and log were reported and made again"
