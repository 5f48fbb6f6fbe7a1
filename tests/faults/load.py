"""Many clients, a busy learner, endless repeats, and more pending than memory can fold."""

import asyncio
import resource
import subprocess
import threading
import time
from pathlib import Path

from streamlearn.client.aio import AsyncClient
from tests.faults.trial import restless
from tests.harness import Served, limited, run, start, until

MiB = 1 << 20


def peak_memory(daemon):
    rows = Path(f"/proc/{daemon.process.pid}/status").read_text().splitlines()
    return next(int(row.split()[1]) * 1024 for row in rows if row.startswith("VmHWM"))


def crowd(trial):
    """Each client sends small batches without pause, while a large file is being read."""
    clients, rounds, size = trial.size(100, 200), trial.size(8, 20), 10
    sentences = restless(clients * rounds * size, trial.seed)
    flood = trial.folder / "flood.txt"
    flood.write_text("".join(f"{line}\n" for line in trial.sentences(trial.size(5000, 50_000))))
    served, waits = [0] * clients, []

    async def one(index, client):
        async with client:
            for turn in range(rounds):
                at, asked = (turn * clients + index) * size, time.monotonic()
                await client.learn(sentences[at : at + size])
                waits.append(time.monotonic() - asked)
                served[index] += 1
        return min(served)

    async def everyone():
        connected = await asyncio.gather(*[AsyncClient.connect(trial.state) for _ in served])
        return await asyncio.gather(*map(one, range(clients), connected))

    with Served(trial.state, flood) as daemon:
        slowest = min(asyncio.run(everyone()))
        total = len(sentences) + flood.read_text().count("\n")
        until(lambda: daemon.status()["sentences"] == total, 600)
    assert slowest >= rounds // 2, f"one client was done while another had had {slowest} turns"
    return (
        f"{clients} clients beside a file: when the first had all {rounds} batches stored, the"
        f" slowest had {slowest}; the longest wait was {max(waits):.2f} s"
    )


def status_under_load(trial):
    sentences = trial.sentences(trial.size(5000, 300_000))
    (trial.folder / "in").write_text("\n".join(sentences))
    with Served(trial.state) as daemon, daemon.client() as client:
        sender, times, seen = start("send", "--state", trial.state, trial.folder / "in"), [], set()
        while sender.poll() is None:
            asked = time.perf_counter()
            seen.add(client.status()["sentences"])
            times.append(1000 * (time.perf_counter() - asked))
            time.sleep(0.002)
        assert sender.returncode == 0 and len(seen) > 2
    times.sort()
    slow = times[len(times) * 99 // 100]
    return (
        f"{len(times):,} requests while {len(sentences):,} sentences were learned: median"
        f" {times[len(times) // 2]:.1f} ms, 99th percentile {slow:.1f} ms, most {times[-1]:.1f} ms"
    )


def repeats(trial):
    known, tenth = restless(1000, trial.seed), trial.size(20, 1000)
    lines = "".join(f"{line}\n" for line in known).encode()

    def journal_size():
        return (trial.state / "journal.sqlite").stat().st_size

    run("learn", "--state", trial.state, input=known)
    before, memory = journal_size(), []
    with Served(trial.state, stdin=subprocess.PIPE) as daemon:
        for part in range(1, 11):
            daemon.process.stdin.writelines([lines] * tenth)
            daemon.process.stdin.flush()
            total = len(known) * (1 + part * tenth)
            until(lambda total=total: daemon.status()["sentences"] == total)
            memory.append(daemon.status()["daemon"]["memory_bytes"] / MiB)
        daemon.stop()
    grown, sent = journal_size() - before, 10 * tenth * len(known)
    assert memory[-1] - memory[0] < 4 and grown < sent / 10, (memory, grown)
    return (
        f"{sent:,} repeats: {memory[0]:.1f} MiB after the first tenth and {memory[-1]:.1f} MiB at"
        f" the end; the journal grew by {grown} bytes"
    )


def late_failure(trial):
    """Palindromes are accepted at no cost, until one junk line has them all folded."""
    count, limit = trial.size(4000, 10_000), trial.size(200 * MiB, 2_000_000_000)
    palindromes = dict.fromkeys(["c", "a c a", "b c b"])
    while len(palindromes) < count:
        half = trial.random.choices("ab", k=trial.random.randint(20, 100))
        palindromes[" ".join([*half, "c", *half[::-1]])] = None
    sentences, flags = list(palindromes), ["--max-memory", limit]
    cap = None if trial.quick else limited(resource.RLIMIT_AS, limit)
    waits, over = [], threading.Event()

    def keep_asking(client):
        while not over.wait(0.01):
            asked = time.monotonic()
            client.status()
            waits.append(time.monotonic() - asked)

    with (
        Served(trial.state, *flags, preexec_fn=cap) as daemon,
        daemon.client(timeout=600) as client,
        daemon.client() as asker,
    ):
        asking = threading.Thread(target=keep_asking, args=(asker,))
        asking.start()
        try:
            for at in range(0, count, 1000):
                assert "refused" not in client.learn(sentences[at : at + 1000]).verdicts
            assert client.learn(["junk"]).verdicts == ["failed"]
            assert asking.is_alive()
        finally:
            over.set()
            asking.join()
        assert client.check(sentences[-3:]).verdicts == ["accepted"] * 3
        status, peak = client.status(), peak_memory(daemon)
        assert status["sentences"] == count + 1 and peak < limit
    # The dearest state that this could come to has all folded. Open it with and without help.
    run("learn", "--batch", "--state", trial.state, *flags, preexec_fn=cap, timeout=600)
    restarts = []
    for _ in range(2):
        started = time.monotonic()
        with Served(trial.state, *flags, preexec_fn=cap) as daemon, daemon.client(600) as client:
            restarts.append(time.monotonic() - started)
            assert client.status()["distinct"] == status["distinct"]
            assert client.check(sentences[-3:]).verdicts == ["accepted"] * 3
            assert client.learn(sentences[:1]).verdicts == ["accepted"]
            assert "not used" not in daemon.said
            peak = max(peak, peak_memory(daemon))
        (trial.state / "checkpoint").unlink(missing_ok=True)
    assert peak < limit
    return (
        f"under {limit // MiB:,} MiB, {status['set_aside']:,} of {count:,} palindromes were set"
        f" aside and the junk line was learned; peak {peak // MiB:,}"
        f" MiB; status took at most {1000 * max(waits):.0f} ms; with all folded, a restart"
        f" took {restarts[0]:.1f} s from the checkpoint and {restarts[1]:.1f} s from the journal"
    )
