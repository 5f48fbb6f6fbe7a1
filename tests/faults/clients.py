"""Clients that send garbage, vanish or stop reading. A good client is served all the while."""

import socket
import struct
import subprocess
from contextlib import suppress
from itertools import islice

import msgpack

from streamlearn import protocol
from tests.faults.trial import failures, logged, restless, stored_prefix
from tests.harness import Served, objects, read_to_end, until


def with_every_socket(trial, **more):
    tcp, text = "127.0.0.1:0", f"unix:{trial.folder}/text"
    flags = "--listen", tcp, "--listen-text", text, "--listen-text", tcp
    return Served(trial.state, *flags, **more)


def exchange(daemon, kind, index, data):
    with daemon.socket(kind, index) as raw:
        with suppress(ConnectionError):
            raw.sendall(data)
            raw.shutdown(socket.SHUT_WR)
        return read_to_end(raw)


def garbage(trial):
    rng, sentences = trial.random, restless(trial.size(5, 200), trial.seed)
    with with_every_socket(trial) as daemon, daemon.client() as good:
        hello = protocol.request(0, "hello", [1, (trial.state / "token").read_text().strip()])
        for sentence in sentences:
            noise = rng.randbytes(rng.choice([1, 10, 1000, 200_000]))
            bad = [b"\xc1" + noise, b"GET / HTTP/1.1\r\n\r\n", b"\x94" * 5000, b"\x94\x00\xc1"]
            bad += [msgpack.packb([0, 1, 2, noise]), b"\x94\x00\x01\xa1\xff\x90"]
            for index, opening in ((0, b""), (1, b""), (1, hello)):
                *_, last = _messages(exchange(daemon, "listen", index, opening + rng.choice(bad)))
                assert last[:2] == [2, "error"] and last[2][0]["message"]
            assert b"token" in exchange(daemon, "listen_text", 1, noise + b"\n")
            exchange(daemon, "listen_text", 0, b"\0" + noise.translate(None, b"\r\n") + b"\n")
            assert b"plain lines" in exchange(daemon, "listen_text", 0, hello)
            good.learn([sentence])
        daemon.stop()
        assert "text client" in daemon.said and "was refused" in daemon.said
    assert stored_prefix(trial.state, sentences, failures(sentences)) == len(sentences)
    return f"{6 * len(sentences)} bad connections on four sockets were refused, and left no trace"


def _messages(data):
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    return list(unpacker)


def vanishing(trial):
    sentences = restless(trial.size(4, 100), trial.seed)
    message = protocol.request(1, "learn", [["never to be learned"] * 20])
    with with_every_socket(trial) as daemon:
        token = (trial.state / "token").read_bytes()
        for n, sentence in enumerate(sentences, 1):
            with daemon.socket("listen", 0) as raw:
                raw.sendall(message[: trial.random.randrange(1, len(message))])
            with daemon.socket("listen_text", n % 2) as raw:
                raw.sendall(token * (n % 2) + f"{sentence}\nhalf a li".encode())
                until(lambda n=n: daemon.status()["sentences"] == n)
                raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        until(lambda: daemon.said.count("cut off") == 2 * len(sentences))
        until(lambda: daemon.status()["daemon"]["clients"] == 1)
        daemon.stop()
    assert stored_prefix(trial.state, sentences, failures(sentences)) == len(sentences)
    return f"{2 * len(sentences)} cut-off messages and lines were each reported, and none learned"


def stalls(trial):
    # Each is a failure with a long event, so that they are sure to fill a socket's buffers.
    sentences = [f"word {n:0100}" for n in range(trial.size(3000, 30_000))]
    expected = failures(sentences)
    with (
        Served(trial.state, stdout=subprocess.PIPE) as daemon,
        daemon.client() as asleep,
        daemon.client() as never_wakes,
        daemon.socket() as deaf,
        daemon.client() as good,
    ):
        events = asleep.subscribe(0)
        never_wakes.subscribe(0)
        deaf.sendall(protocol.request(1, "status", []) * 5000)
        good.learn(sentences)
        until(lambda: daemon.said.count("is not reading") == 3)
        assert "standard output" in daemon.said
        log = logged(trial.state)
        changes = (event for event in events if event["event"] == "hypothesis")
        assert list(islice(changes, len(log))) == log
        first = objects(b"".join(islice(daemon.process.stdout, 500)).decode())
        first = [event for event in first if event["event"] == "hypothesis"]
        assert first and first == log[: len(first)]
        daemon.stop()
    assert stored_prefix(trial.state, sentences, expected) == len(sentences)
    return (
        f"with two subscribers, a client and standard output stalled, {len(log):,} versions were"
        " made; a subscriber then got each once, and SIGTERM ended the daemon"
    )
