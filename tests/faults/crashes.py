"""`kill -9` at random moments: while starting, learning, committing and stopping."""

import signal
import subprocess
import threading
import time
from contextlib import suppress
from itertools import count

from streamlearn.client.common import Disconnected
from streamlearn.protocol import ProtocolError
from streamlearn.store import snapshots
from tests.faults.trial import failures, logged, stored_prefix
from tests.harness import Served, objects, run, start, until

WHITESPACE = ("--tokens", "whitespace")


def kills(trial):
    sentences = trial.sentences(trial.size(6000, 40_000))
    expected, wanted = failures(sentences), trial.size(6, 200)
    done = busy = acknowledged = printed = 0
    for streams in count(1):
        stream = Stream(trial, trial.folder / f"state{streams}", sentences, expected)
        by_socket = streams % 3 != 0
        while stream.stored < len(sentences) and done < wanted:
            before = stream.stored
            killed = stream.serve_and_kill() if by_socket else stream.learn_and_kill()
            done += killed
            busy += killed and before < stream.stored < len(sentences)
        stream.finish(by_socket)
        acknowledged, printed = acknowledged + stream.acknowledged, printed + stream.printed
        if done >= wanted:
            return (
                f"{done} kills, {busy} of them in mid-stream, over {streams} streams of"
                f" {len(sentences):,}; all {acknowledged:,} acknowledged sentences and"
                f" {printed:,} printed versions were kept, and each stream ended as an unbroken run"
            )
    raise AssertionError


class Stream:
    def __init__(self, trial, state, sentences, expected):
        self.random, self.state = trial.random, state
        self.sentences, self.expected, self.failing = sentences, expected, set(expected)
        self.longest = trial.size(0.05, 0.3)
        self.stored = self.acknowledged = self.printed = 0
        self.wrong = []

    def serve_and_kill(self):
        with Served(self.state, *WHITESPACE, wait=False) as daemon:
            heard = []
            threads = [
                threading.Thread(target=self._send, args=(daemon,)),
                threading.Thread(target=self._listen, args=(daemon, heard)),
            ]
            if self.random.random() < 0.1:
                time.sleep(self.random.uniform(0.05, 0.4))  # most likely while it starts
                threads = []
            else:
                until(daemon.answers)
            for thread in threads:
                thread.start()
            killed = self._kill(daemon.process)
            for thread in threads:
                thread.join()
            self._verify(daemon.printed + heard)
        return killed

    def learn_and_kill(self):
        rest, out = self.state.with_suffix(".in"), self.state.with_suffix(".out")
        rest.write_text("\n".join(self.sentences[self.stored :]))
        with out.open("wb") as file:
            arguments = "learn", "--state", self.state, "--json", *WHITESPACE, rest
            process = start(*arguments, stdout=file, stderr=subprocess.DEVNULL)
        until(lambda: out.stat().st_size or process.poll() is not None)
        killed = self._kill(process)
        self._verify(objects(out.read_text(errors="replace")))
        return killed

    def finish(self, by_socket):
        if by_socket:
            with Served(self.state, *WHITESPACE) as daemon:
                self._send(daemon)
                daemon.stop()
        else:
            run("learn", "--state", self.state, input=self.sentences[self.stored :])
        self._verify([])
        assert self.stored == len(self.sentences)
        files = sorted(self.state.glob("changes.jsonl*"), reverse=True)
        copy = [line for file in files for line in objects(file.read_text())]
        assert [line for line in copy if line["event"] == "hypothesis"] == logged(self.state)
        kept = [snapshots.loads(file.read_bytes()) for file in self.state.glob("snapshots/*")]
        assert max(snapshot["version"] for snapshot in kept) == len(self.expected)

    def _kill(self, process):
        time.sleep(self.random.uniform(0, self.longest))
        if self.random.random() < 0.3:  # while it drains and writes its files, or just after
            process.terminate()
            time.sleep(self.random.uniform(0, self.longest))
        process.kill()
        return process.wait() == -signal.SIGKILL

    def _send(self, daemon):
        with suppress(Disconnected, ProtocolError), daemon.client() as client:
            while (start := self.acknowledged) < len(self.sentences):
                batch = self.sentences[start : start + self.random.choice([1, 30, 300, 1500])]
                verdicts = client.learn(batch, "the stream", start).verdicts
                self.acknowledged += len(batch)
                self.wrong += [
                    (n, verdict)
                    for n, verdict in enumerate(verdicts, start + 1)
                    if verdict not in ("resent", "failed" if n in self.failing else "accepted")
                ]

    def _listen(self, daemon, heard):
        with suppress(Disconnected), daemon.client() as client:
            for event in client.subscribe(client.status()["version"]):
                heard.append(event)

    def _verify(self, printed):
        if not (self.state / "journal.sqlite").exists():
            assert not printed and not self.acknowledged
            return
        self.stored = stored_prefix(self.state, self.sentences, self.expected)
        assert self.stored >= self.acknowledged and not self.wrong
        log = logged(self.state)
        changes = {one["version"]: one for one in printed if one["event"] == "hypothesis"}
        assert all(log[version - 1] == change for version, change in changes.items())
        self.printed += len(changes)
