"""The daemon as an operator meets it: sources, commands against it, stops and restarts."""

import json
import os
import socket
import stat
import subprocess

import pytest

from streamlearn.client.common import Disconnected
from streamlearn.store import snapshots
from tests.faults.trial import failures, restless, stored_prefix
from tests.harness import Served, as_input, objects, read_to_end, run, start, until

PIPE = subprocess.PIPE


def test_all_kinds_of_source_at_once(serve, state, tmp_path):
    (tmp_path / "file").write_text("from-file")
    os.mkfifo(tmp_path / "fifo")
    text = "--listen-text", f"unix:{tmp_path}/text", "--listen-text", "127.0.0.1:0"
    daemon = serve(*text, tmp_path / "fifo", "-", tmp_path / "file", stdin=PIPE, bufsize=0)
    assert stat.S_IMODE((tmp_path / "text").stat().st_mode) == 0o600
    daemon.process.stdin.write(b"from-stdin\n")
    for index, opening in enumerate([b"", (state / "token").read_bytes()]):
        with daemon.socket("listen_text", index) as raw:
            raw.sendall(opening + b"from-text-%d\r\n" % index)
            raw.shutdown(socket.SHUT_WR)
            assert read_to_end(raw) == b""
    run("send", "--state", state, input="from-send")
    (tmp_path / "fifo").write_text("from-fifo\n")
    until(lambda: len(daemon.printed) == 6)
    daemon.stop()
    sources = ["fifo", "file", "send", "stdin", "text-0", "text-1"]
    assert sorted(line["sentence"] for line in daemon.printed) == [f"from-{s}" for s in sources]
    assert objects((state / "changes.jsonl").read_text()) == daemon.printed
    assert all(json.loads(line)["level"] == "info" for line in daemon.said.splitlines())
    assert not (tmp_path / "text").exists() and not (state / "socket").exists()


def test_commands_against_a_daemon(serve, state):
    daemon, at = serve("--tokens", "chars", "--listen", "127.0.0.1:0"), ("--state", state)
    tcp = "--connect", daemon.info["listen"][1], "--token-file", state / "token"
    sent = run("send", *tcp, "--json", input=["c", "", "acb", "a" * 1001, "aacbb"], code=2)
    assert "<stdin>:4: the line has 1001 tokens" in sent.err
    assert sent.json == [{"event": "sent", "accepted": 1, "failed": 2, "resent": 0, "refused": 1}]
    verdicts = run("check", *tcp, "--json", input=["aaacbbb", "", "ac"], code=1).json
    assert [(v["line"], v["accepted"]) for v in verdicts] == [(1, True), (3, False)]
    run("check", *at, "--version", 1, input="acb", code=1)
    assert run("log", *tcp, "--json").json == daemon.printed
    assert "sentences per second" in run("status", *at).out
    assert run("forget", *at, "--json", input="acb").changes[0]["version"] == 3
    assert "the state was made with 'chars'" in run("send", *at, "--tokens", "words", code=2).err
    assert "streamlearn send" in run("serve", *at, code=2).err
    daemon.stop()
    assert "no daemon listens" in run("send", *at, "--wait", 0, input="c", code=2).err


def test_sigterm_learns_all_that_has_arrived(serve, state, tmp_path):
    daemon = serve("--listen-text", f"unix:{tmp_path}/text", stdin=PIPE, bufsize=0)
    sentences = restless(4000)
    with daemon.client() as subscriber, daemon.socket("listen_text") as raw:
        events = subscriber.subscribe(0)
        raw.sendall(as_input(sentences[:2000]) + b"half a li")
        daemon.process.stdin.write(as_input(sentences[2000:]))
        daemon.process.terminate()
        heard = []
        with pytest.raises(Disconnected):
            heard.extend(events)
        assert daemon.process.wait() == 0 and heard == daemon.printed
        status = run("status", "--state", state, "--json").json[0]
        assert status["sentences"] == len(sentences) and "text client" in daemon.said
        assert snapshots.versions(state / "snapshots")[-1] == status["version"]
        assert daemon.printed[-1]["version"] == status["version"]


def test_send_and_follow_carry_on_across_a_crash(serve, state):
    sentences, at = restless(6000), ("--state", state)
    expected, daemon = failures(sentences), serve()
    with (
        (state.parent / "followed").open("wb") as followed,
        start("log", *at, "--follow", "--json", stdout=followed) as follower,
        start("send", *at, "--wait", 60, "--stream", "s", stdin=PIPE, bufsize=0) as sender,
    ):

        def seen():
            lines = objects((state.parent / "followed").read_text())
            return [line["n"] for line in lines if line["event"] == "hypothesis"]

        try:
            sender.stdin.write(as_input(sentences[:3000]))
            until(seen)
            daemon.kill()
            serve()
            sender.communicate(as_input(sentences[3000:]))
            until(lambda: len(seen()) >= len(expected))
        finally:
            follower.kill()
            sender.kill()
    assert sender.returncode == 0 and seen() == expected
    assert run("send", *at, "--stream", "s", "--json", input=sentences).json[0]["resent"] == 6000
    assert stored_prefix(state, sentences, expected) == len(sentences)


def test_a_sender_of_plain_lines_is_told_what_was_not_stored(serve, tmp_path):
    daemon = serve("--listen-text", f"unix:{tmp_path}/text", "--listen-text", "127.0.0.1:0")
    with daemon.socket("listen_text", 0) as raw:
        raw.sendall(b"good\nbad\0\ngood\nno end")
        raw.shutdown(socket.SHUT_WR)
        told = read_to_end(raw).decode().splitlines()
    assert told[0].startswith("streamlearn: line 2: the line holds a NUL")
    assert told[1].startswith("streamlearn: line 4: cut off")
    assert told[2:] == ["streamlearn: 2 refused; the rest is stored"]
    with daemon.socket("listen_text", 0) as raw:
        raw.sendall(b"one\n")
        until(lambda: daemon.status()["sentences"] == 3)
        daemon.stop()
        assert (
            read_to_end(raw) == b"streamlearn: the daemon is stopping; it is stored up to line 1\n"
        )


def test_a_crash_does_not_pass_for_a_close_in_good_order(serve, state):
    daemon = serve("--listen-text", "127.0.0.1:0")
    with daemon.socket("listen_text") as raw, pytest.raises(ConnectionResetError):
        raw.sendall((state / "token").read_bytes() + b"one\n")
        until(lambda: daemon.printed)
        daemon.kill()
        read_to_end(raw)


def test_send_does_not_take_other_input_for_a_streams_own(serve, state):
    def send(texts, code=0):
        return run("send", "--state", state, "--stream", "s", "--json", input=texts, code=code)

    daemon, texts = serve(), [f"line {n}" for n in range(100)]
    send(texts)
    assert "other input" in send([*texts[:99], "other", "more"], code=2).err
    assert "shorter" in send([*texts[:69], "other"], code=2).err
    assert send([*texts, "more"]).json[0]["resent"] == 100
    assert daemon.status()["sentences"] == 101


def test_a_fast_sender_is_pushed_back(serve, tmp_path):
    daemon = serve("--listen-text", f"unix:{tmp_path}/text")
    with daemon.socket("listen_text") as raw:
        line = b"a known line of forty bytes, more or so\n"
        raw.sendall(line * 100_000)
        assert daemon.status()["sentences"] > 100_000 - (1 << 20) // len(line)


def test_it_takes_over_no_live_socket_and_no_file(state, tmp_path):
    (tmp_path / "file").write_text("mine")
    with socket.socket(socket.AF_UNIX) as live:
        live.bind(str(tmp_path / "live"))
        live.listen()
        for name, cause in (("live", "listens there already"), ("file", "is not a socket")):
            address = f"unix:{tmp_path / name}"
            assert cause in run("serve", "--state", state, "--listen", address, code=2).err
            assert (tmp_path / name).exists()


def test_a_state_too_deep_for_a_socket_path(tmp_path):
    with Served(tmp_path / ("deep" * 40), beside=tmp_path) as daemon:
        assert daemon.status()["version"] == 0


def test_unread_diagnostics_and_a_closed_output_stop_nothing(serve):
    daemon = serve(stdout=PIPE, stderr=PIPE)
    daemon.process.stdout.close()
    with daemon.client() as client:
        for word in "ab":
            assert client.learn([word, *["\0"] * 600]).verdicts[:2] == ["failed", "refused"]
    daemon.stop()


def test_a_sentence_over_the_work_limit_is_undecided_and_learned(serve):
    with serve("--max-work", 1).client() as client:
        learned = client.learn(["c", "a c b", "a a a c b b b"])
    assert (learned.verdicts[2], learned.reasons[2]) == ("failed", "undecided")


def test_follow_waits_for_a_missing_file_and_refuses_what_can_never_be_one(serve, state, tmp_path):
    for arguments, cause in [
        ((), "needs the name of a file"),
        ((tmp_path / "no" / "app.log",), "no such file"),
        (("--batch", tmp_path / "app.log"), "needs the input to end"),
        (("--whole-files", tmp_path / "app.log"), "needs each file to end"),
    ]:
        assert cause in run("learn", "--follow", *arguments, code=2).err
    daemon = serve("--follow", log := tmp_path / "app.log", f"{tmp_path}/./app.log")
    assert "waiting for it" in daemon.said and daemon.info["following"] == [str(log)]
    log.write_text("one\n\ntwo\nhalf")
    until(lambda: daemon.status()["sources"] == [{"path": str(log), "line": 3}])
    daemon.stop()
    assert f"{log}:3" in run("status", "--state", state).out and len(daemon.printed) == 2
